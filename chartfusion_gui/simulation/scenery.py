"""Paints the sky, the shore and the sea behind the floating things."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Array, Attitude
from chartfusion_gui.geometry.outlines import Outlines
from chartfusion_gui.simulation import textures
from chartfusion_gui.simulation.weather import Weather

_NO_SHORE_M = 1e6
_SHORE_RAY_STEP_PX = 4
_SWELL_TEXEL_M = 0.7


@lru_cache(maxsize=2)
def _pixel_rays(lens: Lens) -> Array:
    """Where each pixel's ray meets the plane at unit depth, shape (rows, columns, 2)."""
    x, y = np.meshgrid(np.arange(lens.width_px) + 0.5, np.arange(lens.height_px) + 0.5)
    rays = lens.rays(np.column_stack([x.ravel(), y.ravel()]))
    return rays[:, :2].astype(np.float32).reshape(lens.height_px, lens.width_px, 2)


def _wrapped(texels: Array) -> Array:
    """Into one wave tile. OpenCV would do it, at many times the cost."""
    return np.asarray(texels - np.floor(texels / textures.WAVE_TEXELS) * textures.WAVE_TEXELS)


def _sample(texture: Array, x: Array, y: Array, border: int = cv2.BORDER_WRAP) -> Array:
    maps = [np.ascontiguousarray(axis, np.float32) for axis in np.broadcast_arrays(x, y)]
    return cv2.remap(texture, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=border)


class Scenery:
    """Works in a level pinhole picture, where a row is a distance, then turns that to the view."""

    def __init__(
        self, weather: Weather, shores_m: Sequence[Array], rng: np.random.Generator
    ) -> None:
        """`shores_m` are outlines of land, as east and north metres."""
        self._weather = weather
        self._sky = textures.sky_panorama(weather, rng)
        self._shore = textures.shore_strip(rng)
        self._waves = textures.Waves(rng)
        self._shores = Outlines(shores_m)

    def shore_hits(self, eye_m: Array, bearing_deg: Array) -> tuple[Array, Array]:
        """For each bearing: the range to land, and how far along the shore the ray lands."""
        range_m, along_m = self._shores.hits(eye_m, bearing_deg)
        return range_m.clip(max=_NO_SHORE_M), along_m

    def paint(self, view: View, eye_m: Array, time_s: float) -> tuple[Array, Array]:
        """The BGR picture, and a mask of its water."""
        focal_px = view.lens.focal_px
        level = replace(view, attitude=Attitude(view.attitude.yaw_deg))
        level_from_camera = level.camera_from_world @ view.camera_from_world.T
        level_px = cv2.perspectiveTransform(
            _pixel_rays(view.lens), np.diag([focal_px, focal_px, 1]) @ level_from_camera
        )
        rim = np.concatenate([level_px[0], level_px[-1], level_px[:, 0], level_px[:, -1]])
        left, top = np.minimum(np.floor(rim.min(axis=0)), -8).astype(int) - 1
        right, bottom = np.maximum(np.ceil(rim.max(axis=0)), 8).astype(int) + 1
        across = ((np.arange(left, right) + 0.5) / focal_px).astype(np.float32)
        down = ((np.arange(top, bottom) + 0.5) / focal_px).astype(np.float32)[:, None]
        bearing_deg = view.attitude.yaw_deg + np.degrees(np.arctan(across))
        stretch = np.hypot(1, across)

        canvas = np.empty((len(down), len(across), 3), np.uint8)
        canvas[:-top] = self._sky_rows(bearing_deg, -down[:-top] / stretch)
        canvas[-top:] = canvas[-top - 1]
        rays = np.r_[0 : len(across) : _SHORE_RAY_STEP_PX, len(across) - 1]
        shore_m, along_m = (
            np.interp(across, across[rays], hit)
            for hit in self.shore_hits(eye_m, bearing_deg[rays])
        )
        self._add_shore(canvas, view.height_m - down * shore_m / stretch, shore_m, along_m)
        shoreline = (view.height_m * stretch / shore_m).astype(np.float32)
        sea = self._sea_rows(canvas, view, eye_m, time_s, across, down[-top:], shoreline)
        water = np.zeros(canvas.shape[:2], np.uint8)
        water[-top:] = down[-top:] > shoreline
        cv2.copyTo(sea, water[-top:], canvas[-top:])
        level_px -= np.array([left + 0.5, top + 0.5], np.float32)
        x, y = cv2.split(level_px)
        return _sample(canvas, x, y, cv2.BORDER_REPLICATE), cv2.remap(
            water, x, y, cv2.INTER_NEAREST
        )

    def _sky_rows(self, bearing_deg: Array, rise: Array) -> Array:
        rows, columns = self._sky.shape[:2]
        row = (1 - np.degrees(np.arctan(rise)) / textures.SKY_TOP_DEG).clip(0, 1) * (rows - 1)
        return _sample(self._sky, bearing_deg % 360 / 360 * columns, row)

    def _add_shore(
        self, canvas: Array, above_water_m: Array, range_m: Array, along_m: Array
    ) -> None:
        rows = np.flatnonzero(
            ((above_water_m > 0) & (above_water_m < textures.SHORE_HEIGHT_M)).any(axis=1)
        )
        if not len(rows):
            return
        span = slice(rows[0], rows[-1] + 2)
        texel_rows, texel_columns = self._shore.shape[:2]
        row = (texel_rows - above_water_m[span] * textures.SHORE_PX_PER_M).clip(0, texel_rows - 1)
        land = _sample(self._shore, along_m * textures.SHORE_PX_PER_M % texel_columns, row).astype(
            np.float32
        )
        cover, haze = land[..., 3:] / 255, self._weather.haze(range_m)[:, None].astype(np.float32)
        air = self._weather.horizon_bgr.astype(np.float32) * 0.95
        canvas[span] = canvas[span] * (1 - cover) + land[..., :3] * (1 - haze) + air * haze * cover

    def _sea_rows(
        self,
        above: Array,
        view: View,
        eye_m: Array,
        time_s: float,
        across: Array,
        down: Array,
        shoreline: Array,
    ) -> Array:
        """Water that mirrors `above`, the picture over the shoreline, by Fresnel's law."""
        weather, focal_px = self._weather, view.lens.focal_px
        ahead_m = view.height_m / down
        yaw = math.radians(view.attitude.yaw_deg)
        east_m = float(eye_m[0]) + ahead_m * (math.sin(yaw) + across * math.cos(yaw))
        north_m = float(eye_m[1]) + ahead_m * (math.cos(yaw) - across * math.sin(yaw))
        # Each row shows the two scales of wave nearest its own footprint, so none aliases.
        octave = np.log2(0.035 + 0.45 * ahead_m / (down * focal_px))
        finer, tile = np.floor(octave), self._waves.slopes(time_s)
        slopes = np.zeros((len(down), len(across), 2), np.float32)
        swell = (_SWELL_TEXEL_M, 0.25 * np.exp(-((ahead_m / 70) ** 2)))
        for texel_m, power in (2**finer, 1 - octave + finer), (2 * 2**finer, octave - finer), swell:
            slopes += (
                _sample(tile, _wrapped(east_m / texel_m), _wrapped(north_m / texel_m))
                * np.sqrt(power)[..., None]
            )
        steep = (0.02 + 0.07 * weather.roughness) / (1 + ahead_m / 260)
        # Far off, only the faces of waves that tilt towards the eye are seen.
        tilt = (0.03 + 0.13 * weather.roughness) * np.exp(-down * 3) + slopes[..., 0] * steep
        grazing = (down + tilt).clip(0.005, 1)
        horizon_row = above.shape[0] - len(down)
        mirror_row = horizon_row + (2 * shoreline - np.abs(down + 1.2 * tilt - 0.03)) * focal_px
        mirror_column = (
            np.arange(len(across), dtype=np.float32) + slopes[..., 1] * steep * focal_px * 0.2
        )
        mirrored = _sample(
            cv2.blur(above[: horizon_row + 8], (5, 5)),
            mirror_column,
            mirror_row,
            cv2.BORDER_REPLICATE,
        )
        shine = 0.05 + 0.9 * np.exp(-5.2 * grazing)
        haze = weather.haze(ahead_m * 0.35).clip(max=0.55).astype(np.float32)
        own = weather.water_bgr * (1 - haze) + weather.horizon_bgr * haze
        body = cv2.resize(
            own.astype(np.uint8)[:, None], (len(across), len(down)), interpolation=cv2.INTER_NEAREST
        )
        return cv2.blendLinear(mirrored, body, shine, 1 - shine)
