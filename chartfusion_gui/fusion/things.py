"""What is remembered of each thing that may be an aid, apart from its place."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import AID, Detections
from chartfusion_gui.vision.inspector import blended

_FOLLOWS = 0.35
_LEAST_STEADINESS = 0.05


@dataclass(frozen=True, eq=False)
class Things:
    """A row each, in the order of the belief's.

    `steadiness` is how often it was detected lately when it should have been, and `verdict` is the
    inspector's log odds, last given when it was `inspected_deg` tall.
    """

    number: Array
    height_deg: Array
    aspect: Array
    colours: Array
    detected: Array
    steadiness: Array
    sightings: Array
    seen_s: Array
    verdict: Array
    inspections: Array
    inspected_deg: Array

    @classmethod
    def new(
        cls, first_number: int, aids: Detections, height_deg: Array, aspect: Array, time_s: float
    ) -> "Things":
        ones = np.ones(len(aids))
        return cls(
            first_number + np.arange(len(aids)),
            height_deg,
            aspect,
            aids.colours,
            aids.scores,
            steadiness=ones,
            sightings=ones,
            seen_s=ones * time_s,
            verdict=0 * ones,
            inspections=0 * ones,
            inspected_deg=0 * ones,
        )

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, rows: Array) -> "Things":
        return Things(*(getattr(self, f.name)[rows] for f in fields(self)))

    def __add__(self, other: "Things") -> "Things":
        return Things(
            *(np.concatenate([getattr(t, f.name) for t in (self, other)]) for f in fields(self))
        )

    @cached_property
    def scores(self) -> Array:
        """On the scale of an inspected detection's. Lasting counts for it, and flickering
        against.
        """
        lasting = 0.4 * np.log(self.sightings.clip(max=8)) + 1.5 * np.log(
            self.steadiness.clip(min=_LEAST_STEADINESS)
        )
        return np.asarray(expit(logit(blended(AID, self.detected, self.verdict)) + lasting))

    def sighted(
        self, rows: Array, aids: Detections, height_deg: Array, aspect: Array, time_s: float
    ) -> "Things":
        share = np.maximum(1 / (self.sightings[rows] + 1), _FOLLOWS)
        return replace(
            self,
            height_deg=_eased(self.height_deg, rows, height_deg, share),
            aspect=_eased(self.aspect, rows, aspect, share),
            colours=_eased(self.colours, rows, aids.colours, share[:, None]),
            detected=_eased(self.detected, rows, aids.scores, share),
            steadiness=_eased(self.steadiness, rows, 1, _FOLLOWS),
            sightings=_eased(self.sightings, rows, self.sightings[rows] + 1, 1),
            seen_s=_eased(self.seen_s, rows, time_s, 1),
        )

    def missed(self, rows: Array) -> "Things":
        share = np.maximum(1 / (self.sightings[rows] + 1), _FOLLOWS / 3)
        return replace(self, steadiness=_eased(self.steadiness, rows, 0, share))

    @property
    def credible(self) -> Array:
        """Whether each is surely enough an aid to speak against the instruments."""
        return np.asarray((self.scores > 0.7) & (self.sightings >= 3))

    def inspected(self, rows: Array, odds: Array) -> "Things":
        share = np.maximum(1 / (self.inspections[rows] + 1), _FOLLOWS)
        return replace(
            self,
            verdict=_eased(self.verdict, rows, odds, share),
            inspections=_eased(self.inspections, rows, self.inspections[rows] + 1, 1),
            inspected_deg=_eased(self.inspected_deg, rows, self.height_deg[rows], 1),
        )


def _eased(values: Array, rows: Array, towards: Array | float, share: Array | float) -> Array:
    result = values.copy()
    result[rows] += (towards - values[rows]) * share
    return result
