"""A simulation's marks as labels: to judge scenes by, and to make ATON-format sets from."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from chartfusion_gui.datasets.truth import TrueFrame, read_truth
from chartfusion_gui.evaluation.simulated_voyage import counts
from chartfusion_gui.evaluation.verdicts import Verdict
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.scene.scene import Scene


def verdicts_of(scene: Scene, truth: TrueFrame) -> list[Verdict]:
    """A mark too small, far or hidden to count is not missed, and may be claimed where it is."""
    true = {(mark.name, mark.lat, mark.lon): mark for mark in truth.marks}
    verdicts = []
    for shown in scene.marks:
        mark = true.pop((shown.mark.name, shown.mark.lat_deg, shown.mark.lon_deg), None)
        claimed = np.array(shown.xyxy) if shown.seen else None
        labelled = np.array(mark.xyxy) if mark and counts(mark) else None
        if mark and labelled is None and claimed is not None:
            claimed = None if boxes.iou(claimed[None], np.array([mark.xyxy])).any() else claimed
        if shown.xyxy or labelled is not None:
            place = shown.place
            verdicts.append(
                Verdict(shown.mark.name or "", place.range_m, place.bearing_deg, claimed, labelled)
            )
    return verdicts + [
        Verdict(mark.name or "", mark.range_m, np.nan, None, np.array(mark.xyxy))
        for mark in true.values()
        if counts(mark)
    ]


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
