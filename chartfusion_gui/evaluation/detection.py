"""Scores the detector alone, on images with boxes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from chartfusion_gui.datasets.indexed import IndexedImage
from chartfusion_gui.errors import UserError
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import AID, KINDS, SHOWN_FROM, VESSEL, Detections
from chartfusion_gui.vision.images import read_image

SMALLEST_VESSEL_PX = 12
_IOU = 0.5
_COCO_IOUS = np.linspace(0.5, 0.95, 10).tolist()


class Finder(Protocol):
    def everywhere(self, bgr: Array, /) -> Detections: ...


@dataclass
class Ranking:
    """Every counted detection of one kind, with whether it was right."""

    kind: int
    least_iou: float = _IOU
    objects: int = 0
    scores: list[float] = field(default_factory=list)
    right: list[bool] = field(default_factory=list)

    def add(self, found: Detections, wanted: Array, excused: Array, count_extras: bool) -> None:
        """A detection on an `excused` box counts neither way."""
        found = found.of_kind(self.kind)
        overlap, on_excused = boxes.iou(found.xyxy, wanted), boxes.iou(found.xyxy, excused) > 0.1
        too_small = (self.kind == VESSEL) & (boxes.sizes(found.xyxy)[:, 0] < SMALLEST_VESSEL_PX)
        self.objects += len(wanted)
        for i, score in enumerate(found.scores.tolist()):
            right = bool(overlap[i].max(initial=0) >= self.least_iou)
            if right:
                overlap[:, overlap[i].argmax()] = 0
            if right or (count_extras and not on_excused[i].any() and not too_small[i]):
                self.scores.append(score)
                self.right.append(right)

    def add_image(self, image: IndexedImage, found: Detections) -> None:
        labelled = image.xyxy([KINDS[self.kind]])
        small = (self.kind == VESSEL) & (boxes.sizes(labelled)[:, 0] < SMALLEST_VESSEL_PX)
        floats = image.xyxy(["float"] if self.kind == AID else [])
        self.add(found, labelled[~small], np.concatenate([labelled[small], floats]), True)

    def summary(self) -> dict[str, float]:
        order = np.argsort(self.scores)[::-1]
        scores, right = np.array(self.scores)[order], np.array(self.right, dtype=bool)[order]
        precision = np.cumsum(right) / np.arange(1, len(right) + 1)
        shown = right[scores >= SHOWN_FROM[self.kind]]
        f1s = 2 * np.cumsum(right) / (np.arange(1, len(right) + 1) + self.objects)
        return {
            "objects": self.objects,
            "average_precision": float(precision[right].sum() / max(self.objects, 1)),
            "precision": float(shown.sum() / max(len(shown), 1)),
            "recall": float(shown.sum() / max(self.objects, 1)),
            "f1": float(2 * shown.sum() / max(len(shown) + self.objects, 1)),
            "best_f1": float(f1s.max(initial=0)),
            "best_threshold": float(scores[f1s.argmax()]) if len(scores) else 1.0,
        }


def rank_detections(
    detector: Finder, images: Iterable[IndexedImage], aids_are_boxed: bool
) -> Ranking:
    """Ranks aids if the images' folder boxes aids, and vessels otherwise."""
    ranking = Ranking(AID if aids_are_boxed else VESSEL)
    for image in images:
        if image.complete or aids_are_boxed:
            ranking.add_image(image, detector.everywhere(read_image(image.file)))
    return ranking


def mean_average_precision(
    pictures: Sequence[tuple[Detections, Array]], kind: int = AID
) -> dict[str, float]:
    """From what was found and what is there: at IoU 0.5, and averaged from 0.5 to 0.95."""
    precisions = []
    for least_iou in _COCO_IOUS:
        ranking = Ranking(kind, least_iou)
        for found, wanted in pictures:
            ranking.add(found, wanted, np.empty((0, 4)), True)
        precisions.append(ranking.summary()["average_precision"])
    return {"map50": precisions[0], "map50_95": float(np.mean(precisions))}


def score_boxed(
    find: Callable[[Array], Detections], images: Iterable[IndexedImage]
) -> dict[str, float]:
    """Averaged over the kinds that the images have boxes of."""
    found = [(find(read_image(image.file)), image) for image in images]
    by_kind = [
        mean_average_precision([(seen, image.xyxy([name])) for seen, image in found], kind)
        for kind, name in enumerate(KINDS)
        if any(len(image.xyxy([name])) for _, image in found)
    ]
    if not by_kind:
        raise UserError("The pictures to score have no box of an aid or a vessel.")
    return {key: float(np.mean([scores[key] for scores in by_kind])) for key in by_kind[0]}
