"""Close-ups of candidates, each with some of its surroundings, all at one size."""

import math

import cv2
import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.cuts import warp

PATCH_PX = 84
_CONTEXT = 1.7
_LEAST_ASPECT = 0.65
_SMALLEST_WINDOW_PX = 26.0
_MOST_OVERSAMPLING = 4
_BRIGHTEST = 190


def windows(xyxy: Array) -> Array:
    """The part of the picture that each box's patch shows."""
    size_px = boxes.sizes(xyxy)
    squarer_px = np.maximum(size_px, _LEAST_ASPECT * size_px.max(axis=1, keepdims=True))
    return boxes.from_centres(
        boxes.centres(xyxy), (_CONTEXT * squarer_px).clip(min=_SMALLEST_WINDOW_PX)
    )


def patches(pixels: Array, xyxy: Array) -> Array:
    """BGR, shape (N, PATCH_PX, PATCH_PX, 3), brightened where it is dim."""
    result = np.empty((len(xyxy), PATCH_PX, PATCH_PX, 3), np.uint8)
    for patch, (left, top, right, bottom) in zip(result, windows(xyxy).tolist(), strict=True):
        width_px, height_px = right - left, bottom - top
        over = min(_MOST_OVERSAMPLING, math.ceil(0.8 * max(width_px, height_px) / PATCH_PX))
        side_px = PATCH_PX * over
        picture_from_patch = np.array(
            [[width_px / side_px, 0, left], [0, height_px / side_px, top]]
        )
        large = warp(pixels, picture_from_patch, side_px, side_px)
        bgr = cv2.resize(large, (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA)[..., :3]
        brightest = float(bgr[::3, ::3].max())
        patch[:] = cv2.convertScaleAbs(bgr, alpha=np.clip(_BRIGHTEST / (brightest + 1), 1, 3))
    return result


def framing(xyxy: Array) -> Array:
    """What a patch does not show: how much of it the box fills, and how large the box was."""
    size_px = boxes.sizes(xyxy).clip(min=1)
    filled = size_px / boxes.sizes(windows(xyxy))
    return np.column_stack([2 * filled, np.log(size_px.clip(max=100)) - 3]).astype(np.float32)
