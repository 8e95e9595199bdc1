"""Scores the scenes of a simulated voyage against its truth."""

from collections.abc import Iterable

import numpy as np

from chartfusion_gui.chart.chart import SELECTION_RANGE_M
from chartfusion_gui.datasets.truth import TrueFrame, TrueMark
from chartfusion_gui.evaluation.tally import LOOSE_IOU, Tally
from chartfusion_gui.evaluation.verdicts import Verdict
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.scene.scene import Scene

SMALLEST_MARK_PX = 6.0
_MOST_HIDDEN = 0.5
_SMOOTH_STEP_S = 0.11

Key = tuple[str | None, float, float]


def counts(mark: TrueMark) -> bool:
    tall_px = mark.xyxy[3] - mark.xyxy[1]
    return (
        mark.as_charted
        and tall_px >= SMALLEST_MARK_PX
        and mark.hidden <= _MOST_HIDDEN
        and mark.range_m <= SELECTION_RANGE_M
    )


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


def heading_error_deg(scene: Scene, truth: TrueFrame) -> float | None:
    """Of the heading as the alignment corrects it."""
    if scene.alignment is None or scene.own.heading_deg is None:
        return None
    return abs(wrap_deg(scene.own.heading_deg + scene.alignment.heading_deg - truth.heading_deg))


class _Steadiness:
    """Jitter is how far a label moves against its mark from one frame to the next."""

    def __init__(self) -> None:
        self._last: tuple[float, dict[Key, Array]] = -np.inf, {}
        self._steps_px: list[float] = []
        self._heading_errors_deg: list[float] = []

    def add(self, scene: Scene, truth: TrueFrame, errors_px: dict[Key, Array]) -> None:
        last_s, last_px = self._last
        if 0 < scene.time_s - last_s <= _SMOOTH_STEP_S:
            self._steps_px += [
                float(np.hypot(*boxes.centres(errors_px[key] - last_px[key])))
                for key in errors_px.keys() & last_px.keys()
            ]
        self._last = scene.time_s, errors_px
        if (error_deg := heading_error_deg(scene, truth)) is not None and scene.fix:
            self._heading_errors_deg.append(error_deg)

    def scores(self) -> dict[str, float]:
        measured = {"jitter_px": self._steps_px, "heading_error_deg": self._heading_errors_deg}
        return {
            name: float(np.sqrt(np.mean(np.square(values))))
            for name, values in measured.items()
            if values
        }


def evaluate_voyage(frames: Iterable[tuple[Scene, TrueFrame]]) -> dict[str, float]:
    """A name is wrong when it sits on another mark, whether or not either counts."""
    tally, seen_labels, wrong_names = Tally(), 0, 0
    steadiness = _Steadiness()
    for scene, truth in frames:
        claims = {
            (m.mark.name, m.mark.lat_deg, m.mark.lon_deg): np.array(m.xyxy)
            for m in scene.marks
            if m.seen
        }
        marks = {(mark.name, mark.lat, mark.lon): mark for mark in truth.marks}
        true_xyxy = np.array([mark.xyxy for mark in marks.values()]).reshape(-1, 4)
        steadiness.add(
            scene,
            truth,
            {
                key: xyxy - marks[key].xyxy
                for key, xyxy in claims.items()
                if key in marks and not marks[key].hidden
            },
        )
        for verdict in verdicts_of(scene, truth):
            tally.add(verdict.claimed, verdict.labelled)
        for key, xyxy in claims.items():
            overlaps = dict(zip(marks, boxes.iou(xyxy[None], true_xyxy)[0].tolist(), strict=True))
            own_overlap = overlaps.pop(key, 0.0)
            seen_labels += 1
            wrong_names += own_overlap < LOOSE_IOU <= max(overlaps.values(), default=0.0)
    return (
        tally.scores()
        | {"wrong_name_rate": wrong_names / max(seen_labels, 1)}
        | steadiness.scores()
    )
