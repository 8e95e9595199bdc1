"""The ATON challenge's score."""

from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array

STRICT_IOU = 0.5
# Asks only that the name lands on the right object.
LOOSE_IOU = 0.2


@dataclass
class Tally:
    claims: int = 0
    labels: int = 0
    overlaps: list[float] = field(default_factory=list)

    def add(self, claimed: Array | None, labelled: Array | None) -> None:
        """One query's claimed box and its true box, where it has them."""
        self.claims += claimed is not None
        self.labels += labelled is not None
        if claimed is not None and labelled is not None:
            self.overlaps.append(float(boxes.iou(claimed[None], labelled[None])[0, 0]))

    def right(self, least_iou: float = STRICT_IOU) -> int:
        return sum(overlap >= least_iou for overlap in self.overlaps)

    def scores(self) -> dict[str, float]:
        """A claim on a labelled query with a poor box is both a false claim and a miss."""
        strict, loose = self.right(), self.right(LOOSE_IOU)
        half_total = max(self.claims + self.labels, 1) / 2
        miou = float(np.mean(self.overlaps)) if self.overlaps else 0.0
        return {
            "precision": strict / max(self.claims, 1),
            "recall": strict / max(self.labels, 1),
            "f1": strict / half_total,
            "miou": miou,
            "overall": (strict / half_total + miou) / 2,
            "f1_loose": loose / half_total,
            "claims": self.claims,
            "labels": self.labels,
        }
