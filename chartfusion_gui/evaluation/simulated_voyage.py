"""Scores the scenes of a simulated voyage against its truth."""

from collections.abc import Iterable

import numpy as np

from chartfusion_gui.chart.chart import SELECTION_RANGE_M
from chartfusion_gui.datasets.truth import TrueFrame, TrueMark
from chartfusion_gui.evaluation.tally import LOOSE_IOU, Tally
from chartfusion_gui.geometry import boxes
from chartfusion_gui.scene.scene import Scene

SMALLEST_MARK_PX = 6.0
_MOST_HIDDEN = 0.5


def _counts(mark: TrueMark) -> bool:
    tall_px = mark.xyxy[3] - mark.xyxy[1]
    return (
        mark.as_charted
        and tall_px >= SMALLEST_MARK_PX
        and mark.hidden <= _MOST_HIDDEN
        and mark.range_m <= SELECTION_RANGE_M
    )


def evaluate_voyage(frames: Iterable[tuple[Scene, TrueFrame]]) -> dict[str, float]:
    """A mark too small, far or hidden to count is not missed. Nor is its name wrong, unless it
    is put on something else.
    """
    tally, seen_labels, wrong_names = Tally(), 0, 0
    for scene, truth in frames:
        claims = {
            (m.mark.name, m.mark.lat_deg, m.mark.lon_deg): np.array(m.xyxy)
            for m in scene.marks
            if m.seen
        }
        marks = {(mark.name, mark.lat, mark.lon): mark for mark in truth.marks}
        true_xyxy = np.array([mark.xyxy for mark in marks.values()]).reshape(-1, 4)
        for key, mark in marks.items():
            if _counts(mark):
                tally.add(claims.get(key), np.array(mark.xyxy))
        for key, xyxy in claims.items():
            overlaps = dict(zip(marks, boxes.iou(xyxy[None], true_xyxy)[0].tolist(), strict=True))
            own_overlap = overlaps.pop(key, 0.0)
            seen_labels += 1
            wrong_names += own_overlap < LOOSE_IOU <= max(overlaps.values(), default=0.0)
            if key not in marks or (not _counts(marks[key]) and own_overlap == 0):
                tally.add(xyxy, None)
    return tally.scores() | {"wrong_name_rate": wrong_names / max(seen_labels, 1)}
