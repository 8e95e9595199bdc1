"""Pictures with their times."""

from collections.abc import Callable
from functools import partial
from threading import Lock, local

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from chartfusion_gui.geometry.frames import Array


class Frame:
    """Makes its pixels only when someone looks at them. `right` is its partner in a stereo pair."""

    def __init__(self, time_s: float, size_px: tuple[int, int], bgra: Callable[[], Array]) -> None:
        self.time_s, self.size_px = time_s, size_px
        self.right: Frame | None = None
        self._make = bgra
        self._lock = Lock()
        self._pixels: Array | None = None

    @classmethod
    def decoded(cls, time_s: float, picture: av.VideoFrame) -> "Frame":
        # Phones store the picture as the sensor saw it, with the turn that puts it upright.
        quarter_turns = round(picture.rotation / 90) % 4
        size_px = picture.width, picture.height

        def bgra() -> Array:
            if picture.format.name.startswith("gray16"):
                return np.rot90(as_bgra(picture.to_ndarray()), quarter_turns)
            converted = _converter.reformatter.reformat(picture, format="bgra")
            return np.rot90(converted.to_ndarray(), quarter_turns)

        return cls(time_s, size_px[::-1] if quarter_turns % 2 else size_px, bgra)

    def pixels(self) -> Array:
        """BGRA, which Qt draws quickest."""
        with self._lock:
            if self._pixels is None:
                pixels = self._pixels = np.ascontiguousarray(self._make())
                # Lets go of the decoder's copy.
                self._make = lambda: pixels
            return self._pixels

    def grey(self) -> Array:
        return cv2.cvtColor(self.pixels(), cv2.COLOR_BGRA2GRAY)

    def later(self, delay_s: float) -> "Frame":
        return Frame(self.time_s + delay_s, self.size_px, self.pixels)

    def split(self) -> "Frame":
        """The left half of a side-by-side picture, with the other as its partner."""
        width_px, height_px = self.size_px[0] // 2, self.size_px[1]

        def half(first_px: int) -> Array:
            return self.pixels()[:, first_px : first_px + width_px]

        left, right = (
            Frame(self.time_s, (width_px, height_px), partial(half, first_px))
            for first_px in (0, width_px)
        )
        left.right = right
        return left


def as_bgra(picture: Array) -> Array:
    """From grey, BGR or BGRA. A thermal camera's deep pixels are stretched to what they use."""
    if picture.dtype != np.uint8:
        picture = np.nan_to_num(picture.astype(np.float32))
        low, high = np.percentile(picture[::4, ::4], (0.1, 99.9))
        picture = ((picture - low) * 255 / max(high - low, 1e-6)).clip(0, 255).astype(np.uint8)
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGRA if picture.ndim == 2 else cv2.COLOR_BGR2BGRA)


class _Converter(local):
    """Setting one up costs more than converting a frame, and threads cannot share one."""

    def __init__(self) -> None:
        self.reformatter = VideoReformatter()


_converter = _Converter()
