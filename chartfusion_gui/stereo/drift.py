"""How a rig's right camera has turned since it was calibrated, from the far background."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.stereo.correlation import peak

_SIDE_PX, _ROWS_PX, _CORNERS = 32, 12, 60
_LEAST_MATCHES = 5
NO_BOXES = np.empty((0, 4))
_LEAST_SCORE = 0.8
_SKY_TILES = (6, 3)
_SKY_REACH_PX = 16
_SMOOTH_BELOW = 12.0
# Less than this is within the estimate's own error, and resampling would only blur.
_NEGLIGIBLE_PX = 0.3


@dataclass(frozen=True)
class Drift:
    """Things lie `rows_px` lower in the left picture than in the right at its middle, and `slope`
    more for each pixel to the right. Infinity has a disparity of `columns_px`, if that is known.
    `median_rows_px` is the row offset of the features, wherever they lie.
    """

    rows_px: float = 0.0
    slope: float = 0.0
    median_rows_px: float = 0.0
    columns_px: float | None = None

    @classmethod
    def usual(cls, drifts: Sequence["Drift"]) -> "Drift":
        """The median of each value that at least half of them know."""
        columns = zip(*map(astuple, drifts), strict=True)
        known = [[value for value in column if value is not None] for column in columns]
        return cls(
            *(float(np.median(values)) for values in known if 2 * len(values) >= len(drifts))
        )

    def rows_undone(self, right: Array) -> Array:
        """`right`, turned about its middle and moved up or down to line up with the left."""
        height_px, width_px = right.shape
        if abs(self.rows_px) + abs(self.slope) * width_px / 2 < _NEGLIGIBLE_PX:
            return right
        turn = cv2.getRotationMatrix2D((width_px / 2, height_px / 2), -np.degrees(self.slope), 1)
        turn[1, 2] += self.rows_px
        return cv2.warpAffine(right, turn, (width_px, height_px), borderMode=cv2.BORDER_REPLICATE)


def _shift(left: Array, right: Array, xyxy: Sequence[int], before: int, after: int) -> Array | None:
    """A patch's middle, its disparity and its row offset."""
    x0, y0, x1, y1 = xyxy
    if x0 < 0 or x1 > left.shape[1] or y0 < _ROWS_PX or y1 > len(left) - _ROWS_PX:
        return None
    first = max(0, x0 - before)
    area = right[y0 - _ROWS_PX : y1 + _ROWS_PX, first : x1 + after]
    scores = cv2.matchTemplate(area, left[y0:y1, x0:x1], cv2.TM_CCOEFF_NORMED)
    column, row = cv2.minMaxLoc(scores)[3]
    (across, score, _), (down, other_score, _) = peak(scores[row]), peak(scores[:, column])
    if min(score, other_score) < _LEAST_SCORE:
        return None
    return np.array([(x0 + x1) / 2, (y0 + y1) / 2, x0 - first - across, _ROWS_PX - down])


def _corner_shifts(left: Array, right: Array, moving: Array) -> list[Array]:
    half = cv2.pyrDown(left)
    still = np.ones_like(half)
    for x0, y0, x1, y1 in (
        ((moving + _SIDE_PX * np.array([-1, -0.5, 1, 0.5])) / 2).clip(min=0).astype(int)
    ):
        still[y0:y1, x0:x1] = 0
    corners = cv2.goodFeaturesToTrack(half, _CORNERS, 0.02, _SIDE_PX / 2, mask=still)
    places = [] if corners is None else (2 * corners.reshape(-1, 2) - _SIDE_PX // 2).astype(int)
    shifts = (
        _shift(left, right, (x, y, x + _SIDE_PX, y + _SIDE_PX), left.shape[1] // 8, _SIDE_PX)
        for x, y in places
    )
    return [shift for shift in shifts if shift is not None]


def _cloud_shifts(left: Array, right: Array, sky_rows: int) -> list[Array]:
    """Of tiles above `sky_rows` that are bright and have no sharp edge."""
    if sky_rows < 2 * _ROWS_PX + _SKY_TILES[1] * _SIDE_PX:
        return []
    tops = [picture[:sky_rows].astype(np.float32) for picture in (left, right)]
    # Without the sensor's fixed speckle and the lens's shading, which never move.
    clouds = [cv2.blur(top, (3, 3)) - cv2.blur(top, (31, 31)) for top in tops]
    columns = np.linspace(_SKY_REACH_PX, left.shape[1] - _SKY_REACH_PX, _SKY_TILES[0] + 1)
    rows = np.linspace(_ROWS_PX, sky_rows - _ROWS_PX, _SKY_TILES[1] + 1)
    bright, shifts = left[::8, ::8].mean(), []
    for row, column in np.ndindex(_SKY_TILES[::-1]):
        (x0, x1), (y0, y1) = columns[column:][:2].astype(int), rows[row:][:2].astype(int)
        tile = tops[0][y0:y1, x0:x1]
        sharpest = np.abs(tile - cv2.blur(tile, (3, 3))).max()
        if tile.mean() > bright and sharpest < _SMOOTH_BELOW:
            shifts.append(
                _shift(clouds[0], clouds[1], (x0, y0, x1, y1), _SKY_REACH_PX, _SKY_REACH_PX)
            )
    return [shift for shift in shifts if shift is not None]


def measure_drift(
    left: Array,
    right: Array,
    sky_rows: int = 0,
    farthest_px: float | None = None,
    moving: Array = NO_BOXES,
) -> Drift | None:
    """None if too little matches. Clouds are looked for above `sky_rows`, and nothing in the
    `moving` boxes is used.

    A shore at 800 m has a disparity of its own, so the farthest land is not taken for infinity.
    It sets the columns only if its true disparity, `farthest_px`, is known, or if it seems to
    lie beyond infinity.
    """
    shifts = np.array(_corner_shifts(left, right, moving)).reshape(-1, 4)
    if len(shifts) < _LEAST_MATCHES:
        return None
    middle_px = np.array(left.shape[::-1]) / 2
    across_px, rows_px = shifts[:, 0] - middle_px[0], shifts[:, 3]
    apart_px = across_px[:, None] - across_px
    wide = apart_px > left.shape[1] / 4
    slopes = (rows_px[:, None] - rows_px)[wide] / apart_px[wide]
    slope = float(np.median(slopes)) if len(slopes) >= 4 * _LEAST_MATCHES else 0.0
    offset_px = float(np.median(rows_px - slope * across_px))

    def disparities_px(rows: Array) -> Array:
        return np.asarray(rows[:, 2] + slope * (rows[:, 1] - middle_px[1]))

    on_row = np.abs(rows_px - slope * across_px - offset_px) < 1
    far_px = _farthest_cluster_px(disparities_px(shifts[on_row]))
    clouds_px = disparities_px(np.array(_cloud_shifts(left, right, sky_rows)).reshape(-1, 4))
    columns_px = far_px if far_px is not None and far_px < 0 else None
    if farthest_px is not None and far_px is not None:
        columns_px = far_px - farthest_px
    elif (cloud_px := _farthest_cluster_px(clouds_px)) is not None:
        columns_px = min(cloud_px, np.inf if far_px is None else far_px)
    return Drift(offset_px, slope, float(np.median(rows_px)), columns_px)


def _farthest_cluster_px(disparities_px: Array) -> float | None:
    """The smallest disparity that several patches share. A lone one may be a false match."""
    for least_px in np.sort(disparities_px):
        near_px = disparities_px[(disparities_px >= least_px) & (disparities_px < least_px + 1)]
        if len(near_px) >= _LEAST_MATCHES:
            return float(np.median(near_px))
    return None
