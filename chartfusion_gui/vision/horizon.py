"""Where the water ends in a picture: at the horizon, or lower, at a shore."""

from itertools import combinations

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array

_COLUMNS = 24
_WET_CELLS = 3
_LEAST_POINTS = 8
# In cells of the water map.
_ON_THE_LINE = 0.6
_STEEPEST = 0.6


def waterline_cells(water_logits: Array) -> Array:
    """Points along the far edge of the water, as column and row of the map. There are none
    unless many lie on one line, and they are the ones that do.
    """
    rows, columns = water_logits.shape
    strips = cv2.resize(water_logits, (_COLUMNS, rows), interpolation=cv2.INTER_AREA)
    wet = np.lib.stride_tricks.sliding_window_view(strips > 0, _WET_CELLS, axis=0).all(axis=2)
    first = wet.argmax(axis=0)
    strip = np.flatnonzero(first > 0)
    if len(strip) < _LEAST_POINTS:
        return np.empty((0, 2))
    dry, damp = strips[first[strip] - 1, strip], strips[first[strip], strip]
    x, y = (strip + 0.5) * columns / _COLUMNS, first[strip] + 0.5 - damp / (damp - dry)
    left, right = np.array(list(combinations(range(0, len(x), 2), 2))).T
    slope = (y[right] - y[left]) / (x[right] - x[left])
    below = y - (y[left, None] + slope[:, None] * (x - x[left, None]))
    on_line = np.abs(below) < _ON_THE_LINE
    # Boats and near shores push the edge down, but nothing lifts it.
    merit = (on_line * (1 - np.abs(below) / 2) - 0.5 * (below < -_ON_THE_LINE)).sum(axis=1)
    best = on_line[np.argmax(merit * (np.abs(slope) < _STEEPEST))]
    return np.asarray(np.column_stack([x, y])[best & (best.sum() >= _LEAST_POINTS)])
