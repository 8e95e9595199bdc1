"""Ranges and bearings on the WGS 84 ellipsoid, and the curve of the earth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Geod

from chartfusion_gui.geometry.frames import Array

EARTH_RADIUS_M = 6_371_000.0
METRES_PER_NAUTICAL_MILE = 1852.0
MPS_PER_KNOT = METRES_PER_NAUTICAL_MILE / 3600.0
# Standard refraction bends light as if the earth were this much larger.
_OPTICAL_RADIUS_M = EARTH_RADIUS_M * 7 / 6
_WGS84 = Geod(ellps="WGS84")


@dataclass(frozen=True)
class Position:
    lat_deg: float
    lon_deg: float

    def ranges_and_bearings(self, lat_deg: ArrayLike, lon_deg: ArrayLike) -> tuple[Array, Array]:
        """Metres and degrees true (0 to 360) from here to each point."""
        lat, lon = np.atleast_1d(lat_deg).tolist(), np.atleast_1d(lon_deg).tolist()
        bearing_deg, _, range_m = _WGS84.inv(
            [self.lon_deg] * len(lon), [self.lat_deg] * len(lat), lon, lat
        )
        return np.array(range_m), np.array(bearing_deg) % 360.0

    def range_m(self, other: "Position") -> float:
        return float(self.ranges_and_bearings(other.lat_deg, other.lon_deg)[0][0])

    def east_north_m(self, lat_deg: ArrayLike, lon_deg: ArrayLike) -> Array:
        """Points on an azimuthal equidistant plane centred here, shape (N, 2)."""
        return east_north_m(*self.ranges_and_bearings(lat_deg, lon_deg))

    def moved(self, east_m: float, north_m: float) -> "Position":
        bearing_deg = np.degrees(np.arctan2(east_m, north_m))
        lon, lat, _ = _WGS84.fwd(self.lon_deg, self.lat_deg, bearing_deg, np.hypot(east_m, north_m))
        return Position(float(lat), float(lon))


def east_north_m(range_m: ArrayLike, bearing_deg: ArrayLike) -> Array:
    bearing = np.radians(bearing_deg)
    return np.stack([range_m * np.sin(bearing), range_m * np.cos(bearing)], -1)


def polar(places_m: Array) -> tuple[Array, Array]:
    """The ranges and bearings of places whose last axis is east and north."""
    east_m, north_m = places_m[..., 0], places_m[..., 1]
    return np.hypot(east_m, north_m), np.degrees(np.arctan2(east_m, north_m))


def earth_centred_m(lat_deg: ArrayLike, lon_deg: ArrayLike) -> Array:
    """Points on a sphere, for spatial indexes that have no seam at 180 degrees."""
    lat, lon = np.radians(lat_deg), np.radians(lon_deg)
    unit = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)
    return np.asarray(EARTH_RADIUS_M * unit)


def elevation_deg(range_m: Array, above_eye_m: Array | float) -> Array:
    """The angle above level of a point at `range_m`, allowing for the earth's curve."""
    drop_m = range_m**2 / (2 * _OPTICAL_RADIUS_M)
    return np.asarray(np.degrees(np.arctan2(above_eye_m - drop_m, range_m)))


def degrees_and_minutes(position: Position, decimals: int) -> list[tuple[str, str, str]]:
    """Latitude, then longitude, each as padded degrees, padded minutes and a letter."""
    parts = []
    for value_deg, width, letters in (position.lat_deg, 2, "NS"), (position.lon_deg, 3, "EW"):
        whole, minutes = divmod(round(abs(value_deg) * 60, decimals), 60)
        parts.append(
            (
                f"{whole:0{width}.0f}",
                f"{minutes:0{decimals + 3}.{decimals}f}",
                letters[int(value_deg < 0)],
            )
        )
    return parts


def horizon_dip_deg(height_m: float) -> float:
    """How far the sea horizon lies below level."""
    return float(np.degrees(np.sqrt(2 * height_m / _OPTICAL_RADIUS_M)))
