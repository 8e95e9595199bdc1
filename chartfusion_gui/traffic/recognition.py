"""Finds a vessel of interest again, by how it looks."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.traffic.appearance import appearance

NARROWEST_PX = 32
# DINO tells a blurred picture from a sharp one, so each reference is also kept as if from afar.
_REFERENCE_WIDTHS_PX = (224, 100, 56)
# Of DINO's cosine, less what the colours differ by.
_SAME_FROM = 0.72
_LOOKS_JUDGED, _MOST_REFERENCES = 3, 600


def crop_of(picture: Array, xyxy: Box) -> Array:
    """Without the top of a tall box, which is mostly sky."""
    x0, y0, x1, y1 = (max(0, round(side)) for side in xyxy)
    return picture[max(y0, y1 - (x1 - x0) * 3 // 4) : y1, x0:x1, :3].copy()


@dataclass
class Gallery:
    """What one vessel looks like, and how much each track has looked like it of late."""

    embed: Callable[[Sequence[Array]], Array]
    _references: list[tuple[Array, Array]] = field(default_factory=list)
    _likenesses: dict[Hashable, list[float]] = field(default_factory=dict)

    def _described(self, crops: Sequence[Array]) -> list[tuple[Array, Array]]:
        colours = [appearance(crop, np.array([0, 0, *crop.shape[1::-1]])) for crop in crops]
        return list(zip(self.embed(crops), colours, strict=True))

    def learn(self, crop: Array) -> None:
        scales = {min(1.0, width_px / crop.shape[1]) for width_px in _REFERENCE_WIDTHS_PX}
        sizes = [
            np.ceil(np.multiply(crop.shape[1::-1], scale)).astype(int).tolist() for scale in scales
        ]
        copies = [cv2.resize(crop, size, interpolation=cv2.INTER_AREA) for size in sizes]
        self._references += self._described(copies)[: _MOST_REFERENCES - len(self._references)]

    def likeness(self, crop: Array) -> float:
        ((shape, colours),) = self._described([crop])
        return max((float(s @ shape + c @ colours - 1) for s, c in self._references), default=0.0)

    def is_track(self, track: Hashable, crop: Array) -> bool:
        """By the middle one of its last few looks, since some views of any boat are poor."""
        looks = self._likenesses.setdefault(track, [])
        looks[:] = [*looks[1 - _LOOKS_JUDGED :], self.likeness(crop)]
        return float(np.median(looks)) >= _SAME_FROM
