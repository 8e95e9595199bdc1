"""Small pictures along the timeline, fetched one by one in a worker."""

from threading import Event

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.voyage.footage import Footage
from chartfusion_gui.workers import Worker, give_way

_HEIGHT_PX = 72
# The first frames of a replay come first, and so does each one after them.
_FIRST_REST_S, _REST_S = 0.5, 0.06
# In a cell this long, the key frame before its middle will do.
_KEY_FRAME_DOES_FROM_S = 3.0


class Thumbnails:
    """`pictures` are BGRA, by cell. A cell with no video gets none."""

    def __init__(self, footage: Footage, span_s: tuple[float, float], cells: int) -> None:
        self.wanted = footage, span_s, cells
        self.pictures: dict[int, Array] = {}
        self.worker = Worker("Thumbnails", self._fetch)

    def _fetch(self, stop: Event) -> None:
        footage, (first_s, last_s), cells = self.wanted
        one_eye, cell_s = Footage(footage.clips), (last_s - first_s) / cells
        give_way()
        stop.wait(_FIRST_REST_S)
        for cell in range(cells):
            time_s = first_s + (cell + 0.5) * cell_s
            if stop.is_set():
                return
            if not any(clip.start_s <= time_s <= clip.end_s for clip in footage.clips):
                continue
            quick = cell_s >= _KEY_FRAME_DOES_FROM_S
            if frame := next(one_eye.frames(time_s), None) if quick else one_eye.frame_at(time_s):
                pixels = frame.pixels()[:, : footage.size_px[0]]
                every = max(len(pixels) // (3 * _HEIGHT_PX), 1)
                size_px = round(_HEIGHT_PX * pixels.shape[1] / len(pixels)), _HEIGHT_PX
                coarse = np.ascontiguousarray(pixels[::every, ::every])
                self.pictures[cell] = cv2.resize(coarse, size_px, interpolation=cv2.INTER_AREA)
            stop.wait(_REST_S)
