"""What a boat looks like, cheaply enough to ask of every box."""

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array

_THUMBNAIL_PX = (24, 16)
_LEVELS = 5


def appearance(bgra: Array, xyxy: Array) -> Array:
    """A unit vector: the roots of the colour histograms of the hull and of what stands on it."""
    x0, y0, x1, y1 = xyxy.tolist()
    y0 = max(y0, y1 - 0.5 * (x1 - x0))
    inset = 0.12 * (x1 - x0)
    left, top = max(0, int(x0 + inset)), max(0, int(y0))
    crop = bgra[top : max(top + 1, round(y1)), left : max(left + 1, round(x1 - inset)), :3]
    if not crop.size:
        return np.zeros(2 * _LEVELS**3, np.float32)
    small = cv2.resize(crop, _THUMBNAIL_PX, interpolation=cv2.INTER_AREA)
    # Each pixel is shared among the nearest levels, so that a little shade changes little.
    share = (1 - np.abs(small[..., None] / 255 * (_LEVELS - 1) - np.arange(_LEVELS))).clip(min=0)
    halves = share.reshape(2, -1, 3, _LEVELS)
    counts = np.einsum("hpb,hpg,hpr->hbgr", *halves.transpose(2, 0, 1, 3))
    counts[1] *= 2
    return np.asarray(np.sqrt(counts.ravel() / counts.sum()), np.float32)
