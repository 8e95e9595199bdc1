"""Finds the thing in a box in another grey picture, to a fraction of a pixel.

The whole box is found coarsely, then tiles of it finely. The tiles that agree are the thing, and
the rest are its background. Normalised correlation ignores differences of exposure.
"""

import math
from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.stereo.disparity import Disparity, Search

_SMALLEST_PX = 6
_COARSE_AREA_PX = 500
_LEAST_COARSE, _LEAST_FINE = 0.3, 0.6
_CANDIDATES, _RIVAL_SHARE = 2, 0.7
_HULL_SHARE, _MARGIN_SHARE = 0.2, 0.06
_LEAST_SUPPORT = 0.25
_TILES = (4, 3)
_SMALLEST_TILE_PX = 9
_BEST_TILE_PX = 0.12
_WORST_TILE_PX = 3.0


@dataclass(frozen=True)
class Tiles:
    """How far left each tile of a box lies in the other picture, NaN where it was not found, and
    how far down the box as a whole.
    """

    left_px: Array
    sigma_px: Array
    scores: Array
    down_px: float

    def consensus(self) -> Disparity | None:
        return consensus(self.left_px, self.sigma_px)


def consensus(values_px: Array, sigmas_px: Array) -> Disparity | None:
    """The weighted mean of the values that lie near the weighted median."""
    found = np.isfinite(values_px)
    if found.sum() < min(2, len(found)):
        return None
    order = np.argsort(values_px[found])
    values_px, sigmas_px = values_px[found][order], sigmas_px[found][order]

    def median(values: Array) -> float:
        ranks = np.argsort(values)
        weights = np.cumsum(1 / sigmas_px[ranks])
        return float(values[ranks][np.searchsorted(weights, weights[-1] / 2)])

    off_px = np.abs(values_px - median(values_px))
    spread_px = 1.4826 * median(off_px)
    weights = (off_px <= 2.5 * np.hypot(sigmas_px, spread_px)) / (sigmas_px**2 + spread_px**2)
    return Disparity(float(weights @ values_px / weights.sum()), float(weights.sum() ** -0.5))


def peak(scores: Array) -> tuple[float, float, float]:
    """The sub-pixel place, height and sharpness of the best score. A peak at an end is no peak."""
    best = int(scores.argmax())
    if not 0 < best < len(scores) - 1:
        return best, 0.0, 1e-9
    before, top, after = scores[best - 1 : best + 2].tolist()
    sharpness = max(2 * top - before - after, 1e-9)
    return best + 0.5 * (after - before) / sharpness, top, sharpness


def _scores(patch: Array, area: Array) -> Array:
    return cv2.matchTemplate(area, patch, cv2.TM_CCOEFF_NORMED)


def whole_pixels(xyxy: Array, picture: Array) -> list[int] | None:
    """The part of a box that is in the picture, unless that is too small to match."""
    x0, y0, x1, y1 = corners = np.rint(boxes.clipped(xyxy, *picture.shape[1::-1])).astype(int)
    return corners.tolist() if min(x1 - x0, y1 - y0) >= _SMALLEST_PX else None


def find_tiles(left: Array, other: Array, xyxy: Array, search: Search) -> Tiles | None:
    if not (corners := whole_pixels(_body(xyxy), left)):
        return None
    x0, y0, x1, y1 = corners
    hull_top = max(y0, y1 - max(_SMALLEST_PX + 2, round(_HULL_SHARE * (x1 - x0))))
    shrink = math.sqrt((x1 - x0) * (y1 - y0) / _COARSE_AREA_PX)
    shrink = max(1, int(min(shrink, (y1 - hull_top) / 4, (x1 - x0) / 4)))
    places: list[tuple[int, int]] = []
    for top in dict.fromkeys((hull_top, y0)):
        for place in _coarse_places(left, other, (x0, top, x1, y1), shrink, search):
            if all(abs(place[0] - known[0]) > 2 + shrink for known in places):
                places.append(place)
    columns, rows = _edges_px(x0, x1, _TILES[0]), _edges_px(y0, y1, _TILES[1])
    candidates = []
    for left_px, down_px in places:
        # A deep thing's parts differ in disparity, and a moving one grows and turns.
        spread_px = shrink + (search.growth_share * (x1 - x0) or 0.08 * abs(left_px))
        reach_px = round(2 + spread_px), round(search.rows_px and 1 + spread_px / 2)
        found = np.array(
            [
                _tile(left, other, (start, top, end, bottom), left_px, down_px, reach_px)
                for (top, bottom), (start, end) in product(pairwise(rows), pairwise(columns))
            ]
        )
        candidates.append(Tiles(found[:, 0], found[:, 1], found[:, 2], down_px))
    # The shore fills the top of the box. At the bottom there is only the hull, and water.
    lower = np.repeat(np.arange(1, len(rows)) ** 3, len(columns) - 1)
    best = max(candidates, key=lambda tiles: tiles.scores @ lower, default=None)
    return best if best and best.scores @ lower >= _LEAST_SUPPORT * lower.sum() else None


def _body(xyxy: Array) -> Array:
    """Without masts and sails, which swing and leave their part of the box to the background, and
    with a margin, since a bow and a stern are a hull's best edges and boxes often clip them.
    """
    x0, y0, x1, y1 = xyxy.tolist()
    height_px = min(y1 - y0, max(0.5 * (x1 - x0), 0.3 * (y1 - y0)))
    beside_px, below_px = _MARGIN_SHARE * (x1 - x0), _MARGIN_SHARE * height_px
    return np.array([x0 - beside_px, y1 - height_px, x1 + beside_px, y1 + below_px])


def _edges_px(low: int, high: int, most: int) -> list[int]:
    count = min(most, max(1, (high - low) // _SMALLEST_TILE_PX))
    return [low + (high - low) * i // count for i in range(count + 1)]


def _coarse_places(
    left: Array, other: Array, xyxy: tuple[int, int, int, int], shrink: int, search: Search
) -> list[tuple[int, int]]:
    """How far left and down the box may lie, likeliest first."""
    x0, y0, x1, y1 = xyxy
    rows_px = int(np.ceil(search.rows_px / shrink)) * shrink
    first = x0 - min(round(search.most_px), x0) // shrink * shrink
    top = y0 - min(rows_px, y0 // shrink * shrink)
    last = max(x1 - round(search.least_px) + 2 * shrink, first + 1)

    def small(part: Array) -> Array:
        rows, columns = (side // shrink for side in part.shape)
        whole = part[: rows * shrink, : columns * shrink]
        return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)

    area = other[top : y1 + rows_px, first:last]
    if area.shape[1] < x1 - x0:
        return []
    patch = small(left[y0:y1, x0:x1])
    scores = _scores(_upright_edges(patch), _upright_edges(small(area)))
    across = scores.max(axis=0)
    places: list[tuple[int, int]] = []
    least = max(_LEAST_COARSE, _RIVAL_SHARE * float(across.max()))
    while len(places) < _CANDIDATES and across[column := int(across.argmax())] >= least:
        row = int(scores[:, column].argmax())
        places.append((x0 - first - column * shrink, top + row * shrink - y0))
        apart = max(2, patch.shape[1] // 8)
        across[max(0, column - apart) : column + apart + 1] = -1
    return places


def _upright_edges(grey: Array) -> Array:
    """Shores, waves and rubbing strakes are level, and match at any disparity."""
    return cv2.Sobel(grey, cv2.CV_32F, 1, 0, borderType=cv2.BORDER_REPLICATE)


def _tile(
    left: Array,
    other: Array,
    xyxy: tuple[int, int, int, int],
    left_px: int,
    down_px: int,
    reach_px: tuple[int, int],
) -> tuple[float, float, float]:
    """How far left it lies, how sure that is, and its score."""
    x0, y0, x1, y1 = xyxy
    first, top = max(0, x0 - left_px - reach_px[0]), max(0, y0 + down_px - reach_px[1])
    area = other[top : y1 + down_px + reach_px[1], first : max(0, x1 - left_px + reach_px[0])]
    if area.shape[0] >= y1 - y0 and area.shape[1] > x1 - x0 + 1:
        at, score, sharpness = peak(_scores(left[y0:y1, x0:x1], area).max(axis=0))
        # What is left unexplained, over the sharpness and a count of independent pixels.
        pixels = math.sqrt((x1 - x0) * (y1 - y0))
        sigma_px = math.sqrt(_BEST_TILE_PX**2 + 4 * (1.005 - score) / sharpness / pixels)
        if score >= _LEAST_FINE and sigma_px <= _WORST_TILE_PX:
            return x0 - first - at, sigma_px, score
    return np.nan, np.nan, 0.0


def by_correlation(
    left: Array, right: Array, xyxy: Array, least_px: float = -3.0
) -> Disparity | None:
    """In a rectified pair taken at one moment."""
    tiles = find_tiles(left, right, xyxy, Search.synchronised(left, xyxy, least_px))
    return tiles.consensus() if tiles else None
