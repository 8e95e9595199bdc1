"""Which part of the world the view from above shows. It is a Mercator chart."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF

from chartfusion_gui.chart.chart import Bounds
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import EARTH_RADIUS_M, Position

_POLE_DEG = 89.0


def _northing(lat_deg: ArrayLike) -> Array:
    return np.asarray(np.arcsinh(np.tan(np.radians(np.clip(lat_deg, -_POLE_DEG, _POLE_DEG)))))


@dataclass(frozen=True)
class Viewport:
    """`pixel_m` holds at the `centre`, and `up_deg` is the true bearing that points up."""

    centre: Position
    pixel_m: float
    size_px: tuple[float, float]
    up_deg: float = 0.0

    @classmethod
    def holding(cls, lat_deg: Array, lon_deg: Array, size_px: tuple[int, int]) -> "Viewport":
        """With a margin round these points."""
        lon_deg = lon_deg[0] + wrap_deg(lon_deg - lon_deg[0])
        centre = Position(*(float(deg.min() + deg.max()) / 2 for deg in (lat_deg, lon_deg)))
        reach_m = np.abs(cls(centre, 1.0, (0, 0)).pixels(lat_deg, lon_deg)).max(axis=0) + 150
        return cls(centre, float((2.3 * reach_m / size_px).max()), size_px)

    @cached_property
    def _radian_px(self) -> float:
        lat_deg = min(abs(self.centre.lat_deg), _POLE_DEG)
        return EARTH_RADIUS_M * math.cos(math.radians(lat_deg)) / self.pixel_m

    @cached_property
    def _screen_from_world(self) -> Array:
        """Of east and north. It is its own inverse."""
        cos, sin = math.cos(math.radians(self.up_deg)), math.sin(math.radians(self.up_deg))
        return np.array([[cos, -sin], [-sin, -cos]])

    def pixels(self, lat_deg: ArrayLike, lon_deg: ArrayLike) -> Array:
        east = np.radians(wrap_deg(np.atleast_1d(lon_deg) - self.centre.lon_deg))
        north = _northing(np.atleast_1d(lat_deg)) - _northing(self.centre.lat_deg)
        world_px = np.column_stack([east, north]) * self._radian_px
        return np.asarray(world_px @ self._screen_from_world + np.divide(self.size_px, 2))

    def point(self, position: Position) -> QPointF:
        return QPointF(*self.pixels(position.lat_deg, position.lon_deg)[0])

    def position(self, at: QPointF) -> Position:
        offset_px = np.subtract((at.x(), at.y()), np.divide(self.size_px, 2))
        east, north = offset_px @ self._screen_from_world / self._radian_px
        lat_deg = math.degrees(math.atan(math.sinh(north + _northing(self.centre.lat_deg))))
        lon_deg = wrap_deg(self.centre.lon_deg + math.degrees(east))
        return Position(min(max(lat_deg, -_POLE_DEG), _POLE_DEG), lon_deg)

    def metre_px(self, at: Position) -> float:
        return self._radian_px / EARTH_RADIUS_M / max(math.cos(math.radians(at.lat_deg)), 0.01)

    def shifts_px(self, at: Position, east_north_m: Array) -> Array:
        """Of short ways from `at`."""
        return np.asarray(east_north_m @ self._screen_from_world * self.metre_px(at))

    @property
    def bounds(self) -> Bounds:
        """While north is up."""
        north, south = (self.position(QPointF(0, y)).lat_deg for y in (0, self.size_px[1]))
        half_deg = min(math.degrees(self.size_px[0] / 2 / self._radian_px), 179.9)
        return self.centre.lon_deg - half_deg, south, self.centre.lon_deg + half_deg, north
