"""A simulation's marks as labels, to make ATON-format sets from."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from chartfusion_gui.datasets.truth import read_truth
from chartfusion_gui.evaluation.simulated_voyage import counts
from chartfusion_gui.geometry.boxes import Box


def true_boxes(voyage: Path) -> Callable[[float], dict[tuple[float, float], Box | None]]:
    """For a moment, the marks in the picture by charted position. None for one too faint to
    count.
    """
    truth = read_truth(voyage)
    times_s = np.array([frame.time for frame in truth])

    def at(time_s: float) -> dict[tuple[float, float], Box | None]:
        marks = truth[int(np.abs(times_s - time_s).argmin())].marks
        return {(mark.lat, mark.lon): mark.xyxy if counts(mark) else None for mark in marks}

    return at
