"""Rays against lines on a plane of east and north metres."""

from collections.abc import Sequence

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m


class Outlines:
    def __init__(self, lines_m: Sequence[Array]) -> None:
        self._starts = np.concatenate([np.empty((0, 2)), *(line[:-1] for line in lines_m)])
        self._spans = np.concatenate(
            [np.empty((0, 2)), *(np.diff(line, axis=0) for line in lines_m)]
        )
        self._lengths_m = np.hypot(*self._spans.T)
        self._along_m = np.cumsum(self._lengths_m) - self._lengths_m

    def hits(self, eye_m: Array, bearing_deg: Array) -> tuple[Array, Array]:
        """For each bearing: the range to a line, or infinity, and how far along the lines it is."""
        if not len(self._starts) or not len(bearing_deg):
            return np.full(len(bearing_deg), np.inf), np.zeros(len(bearing_deg))
        east, north = east_north_m(1.0, bearing_deg).T[:, :, None]
        (start_east, start_north), (span_east, span_north) = (self._starts - eye_m).T, self._spans.T
        cross = east * span_north - north * span_east + 1e-12
        range_m = (start_east * span_north - start_north * span_east) / cross
        fraction = (start_east * north - start_north * east) / cross
        range_m[(range_m < 1) | (fraction < 0) | (fraction > 1)] = np.inf
        rays, nearest = np.arange(len(bearing_deg)), range_m.argmin(axis=1)
        into_m = fraction[rays, nearest].clip(0, 1) * self._lengths_m[nearest]
        return range_m[rays, nearest], self._along_m[nearest] + into_m
