"""What the network found in one picture."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import SEEN_COLOURS

KINDS = ("aid", "vessel")
AID, VESSEL = range(len(KINDS))
# Scores from which a detection is shown without a chart to back it; chosen on the val images.
SHOWN_FROM = np.array([0.5, 0.42])
FAINTEST_SCORE = 0.1


@dataclass(frozen=True)
class Detections:
    """A row each. `kinds` index KINDS, and `colours` are probabilities of SEEN_COLOURS."""

    kinds: Array
    scores: Array
    xyxy: Array
    colours: Array

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: Array | slice) -> "Detections":
        return Detections(self.kinds[rows], self.scores[rows], self.xyxy[rows], self.colours[rows])

    @classmethod
    def joined(cls, parts: Sequence["Detections"]) -> "Detections":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @classmethod
    def none(cls) -> "Detections":
        return cls(
            np.empty(0, int), np.empty(0), np.empty((0, 4)), np.empty((0, len(SEEN_COLOURS)))
        )

    def of_kind(self, kind: int) -> "Detections":
        return self[self.kinds == kind]

    def confident(self) -> "Detections":
        return self[self.scores >= SHOWN_FROM[self.kinds]]
