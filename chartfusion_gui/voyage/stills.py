"""Pictures that are stored one by one, in a folder or a bag, laid along a voyage's time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame, as_bgra
from chartfusion_gui.vision.images import read_image

Loader = Callable[[], Array]


def read_still(path: Path) -> Array:
    """Grey or BGR, as deep as it was stored."""
    return read_image(path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)


@dataclass(frozen=True)
class Stills:
    """`loaders` gives what decodes each picture, from a given one on. `offsets_s` rise from zero.

    Times are known only to `time_step_s`.
    """

    path: Path
    start_s: float
    offsets_s: Array
    size_px: tuple[int, int]
    loaders: Callable[[int], Iterator[Loader]]
    time_step_s: float = 0.0

    @classmethod
    def of(
        cls,
        path: Path,
        times_s: Array,
        loaders: Callable[[int], Iterator[Loader]],
        time_step_s: float = 0.0,
    ) -> "Stills":
        height_px, width_px = next(loaders(0))().shape[:2]
        start_s = float(times_s[0])
        return cls(path, start_s, times_s - start_s, (width_px, height_px), loaders, time_step_s)

    @property
    def end_s(self) -> float:
        usual_s = np.median(np.diff(self.offsets_s)) if len(self.offsets_s) > 1 else 1.0
        return float(self.start_s + self.offsets_s[-1] + usual_s)

    def times_s(self) -> Array:
        return self.start_s + self.offsets_s

    def frames(self, from_s: float) -> Iterator[Frame]:
        """From the last picture at or before `from_s`."""
        times_s = self.times_s()
        first = max(int(np.searchsorted(times_s, from_s, "right")) - 1, 0)
        for time_s, load in zip(times_s[first:].tolist(), self.loaders(first), strict=False):
            yield Frame(time_s, self.size_px, partial(self._bgra, load))

    def _bgra(self, load: Loader) -> Array:
        picture = load()
        if picture.shape[1::-1] != self.size_px:
            raise FileError(self.path, "its pictures are not all of one size.")
        return as_bgra(picture)
