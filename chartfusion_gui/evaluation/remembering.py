"""A detector for running the same pictures many times: it looks at the same pixels only once."""

import hashlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.cuts import Cut
from chartfusion_gui.vision.detector import Detector, Reading
from chartfusion_gui.vision.inspector import Inspector


def _digest(*arrays: Array) -> bytes:
    return hashlib.sha1(b"".join(array.tobytes() for array in arrays)).digest()


class _RememberingInspector(Inspector):
    def __init__(self, model: Path) -> None:
        super().__init__(model)
        self.known: dict[bytes, Array] = {}

    def odds(self, bgr: Array, framing: Array) -> Array:
        keys = [_digest(*pair) for pair in zip(bgr, framing, strict=True)]
        if new := [i for i, key in enumerate(keys) if key not in self.known]:
            self.known |= zip(
                [keys[i] for i in new], super().odds(bgr[new], framing[new]), strict=True
            )
        return np.array([self.known[key] for key in keys])


class RememberingDetector(Detector):
    def __init__(self, model: Path) -> None:
        super().__init__(model)
        self.known: dict[bytes, Reading] = {}

    @cached_property
    def inspector(self) -> Inspector:
        return _RememberingInspector(self.folder)

    def read(self, cut: Cut) -> Reading:
        key = _digest(cut.bgr, cut.frame_from_cut)
        if key not in self.known:
            self.known[key] = replace(super().read(cut), cut=replace(cut, bgr=np.empty(0)))
        return replace(self.known[key], cut=cut)
