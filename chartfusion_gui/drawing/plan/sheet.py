"""The part of the view from above that holds still: land, shallows and the chart's marks.

It is costly, so it is made now and then, off the window's thread, and larger than the view.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
import shapely
from PySide6.QtGui import QColor

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.drawing.palette import DEPTH_BANDS_M, Palette
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import Landmark, Mark

_SPARE_SHARE = 0.3
_SUBPIXEL_BITS = 4
# More than this would hide each other and be slow to draw, so they become dots on the sheet.
_MOST_SYMBOLS = 700
_DOT_PX = 3


@dataclass(frozen=True, eq=False)
class Sheet:
    """North is up. `features` are to be drawn over it, upright."""

    chart: Chart
    palette: Palette
    viewport: Viewport
    density: float
    bgra: Array
    features: Sequence[Mark | Landmark]
    lat_lon: Array

    def serves(self, chart: Chart, palette: Palette, view: Viewport, density: float) -> bool:
        centre_px = self.viewport.pixels(view.centre.lat_deg, view.centre.lon_deg)[0]
        half_px = self.viewport.size_px[0] / 2
        reach_px = np.abs(centre_px - half_px).max() + math.hypot(*view.size_px) / 2 * density
        return (
            (chart is self.chart and palette is self.palette and density == self.density)
            and math.isclose(view.pixel_m / density, self.viewport.pixel_m, rel_tol=0.02)
            and bool(reach_px < half_px)
        )


def _bgra(colour: QColor) -> tuple[int, int, int, int]:
    return colour.blue(), colour.green(), colour.red(), 255


def make_sheet(chart: Chart, palette: Palette, view: Viewport, density: float = 1.0) -> Sheet:
    side_px = math.ceil(math.hypot(*view.size_px) * (1 + _SPARE_SHARE) * density)
    viewport = Viewport(view.centre, view.pixel_m / density, (side_px, side_px))
    bgra = np.empty((side_px, side_px, 4), np.uint8)
    cv2.rectangle(bgra, (0, 0), (side_px, side_px), _bgra(palette.water), cv2.FILLED)
    shallows = sorted(chart.shallows_within(viewport.bounds), key=lambda shallow: -shallow.least_m)
    for shallow, rings in zip(shallows, _rings([s.area for s in shallows], viewport), strict=True):
        tint = palette.shallows[bisect_right(DEPTH_BANDS_M, shallow.least_m)]
        cv2.fillPoly(bgra, rings, _bgra(tint), cv2.LINE_AA, _SUBPIXEL_BITS)
    land = list(_rings(chart.land_within(viewport.bounds), viewport))
    # Coasts first, so that land covers the seams between one cell's and the next's.
    for rings in land:
        cv2.polylines(bgra, rings, True, _bgra(palette.coast), 2, cv2.LINE_AA, _SUBPIXEL_BITS)
    for rings in land:
        cv2.fillPoly(bgra, rings, _bgra(palette.land), cv2.LINE_AA, _SUBPIXEL_BITS)

    features: list[Mark | Landmark] = [*chart.marks, *chart.landmarks]
    lat_lon = np.concatenate([chart.mark_index.lat_lon, chart.landmark_index.lat_lon])
    pixels = viewport.pixels(*lat_lon.T)
    rows = np.flatnonzero(((pixels >= 0) & (pixels < side_px)).all(axis=1))
    if len(rows) > _MOST_SYMBOLS:
        _dot(bgra, features, rows, pixels, palette, round(_DOT_PX * density))
        rows = rows[:0]
    return Sheet(
        chart, palette, viewport, density, bgra, [features[row] for row in rows], lat_lon[rows]
    )


def _rings(areas: Sequence[shapely.Polygon], viewport: Viewport) -> Iterator[list[Array]]:
    if not areas:
        return
    _, lon_lat, (ring_starts, area_starts) = shapely.to_ragged_array(areas, include_z=False)
    points = (viewport.pixels(lon_lat[:, 1], lon_lat[:, 0]) - 0.5) * 2**_SUBPIXEL_BITS
    rings = np.split(points.round().astype(np.int32), ring_starts[1:-1])
    for first, last in pairwise(area_starts):
        yield rings[first:last]


def _dot(
    bgra: Array,
    features: Sequence[Mark | Landmark],
    rows: Array,
    pixels: Array,
    palette: Palette,
    dot_px: int,
) -> None:
    """One to a cell. Hazards come last among the features, and win."""
    rows, side_px = rows[::-1], len(bgra)
    cells = (pixels[rows] // (dot_px + 1)).astype(int)
    rows = rows[np.unique(cells[:, 0] * side_px + cells[:, 1], return_index=True)[1]]
    chosen = (features[row] for row in rows.tolist())
    names = ["".join(f.colours[:1]) if isinstance(f, Mark) else None for f in chosen]
    inks = {n: _bgra(palette.hazard if n is None else palette.paint(n)) for n in set(names)}
    colours = np.array([inks[name] for name in names], np.uint8)
    columns, lines = (pixels[rows] - dot_px / 2).round().astype(int).clip(0, side_px - dot_px).T
    for down, across in np.ndindex(dot_px, dot_px):
        bgra[lines + down, columns + across] = colours
