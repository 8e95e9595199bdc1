"""How the camera has turned since a survey, by the shore and the clouds."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import OPTICAL_FROM_BODY, Array, Attitude

_WIDTH_PX = 320
# The rest are in the thumbnail's pixels.
_BELOW_HORIZON_PX, _ROOM_PX = 2, 24
_CORNERS, _LEAST_CORNERS, _APART_PX = 40, 6, 10
_WINDOW_PX, _LEVELS = (15, 15), 2
_AGREES_PX = 0.7


def _thumbnail(pixels: Array, rows: int) -> Array:
    """Of the top of the picture."""
    shrink = pixels.shape[1] / _WIDTH_PX
    double = cv2.resize(pixels[: round(rows * shrink)], (2 * _WIDTH_PX, 2 * rows))
    return cv2.resize(cv2.cvtColor(double, cv2.COLOR_BGRA2GRAY), (_WIDTH_PX, rows))


@dataclass(frozen=True, eq=False)
class Skyline:
    """A thumbnail of what lay above the moving water, and the corners in it."""

    grey: Array
    corners_px: Array

    @classmethod
    def of(cls, view: View, pixels: Array) -> "Skyline | None":
        shrink = pixels.shape[1] / _WIDTH_PX
        columns_px, rows_px = view.horizon_px().T / shrink
        if len(rows_px) < 2:
            return None
        lowest_px = np.interp(np.arange(_WIDTH_PX), columns_px, rows_px) + _BELOW_HORIZON_PX
        rows = int(min(max(lowest_px.max(), 0) + _ROOM_PX, len(pixels) / shrink))
        grey, above = _thumbnail(pixels, rows), np.arange(rows)[:, None] < lowest_px
        corners_px = cv2.goodFeaturesToTrack(
            grey, _CORNERS, 0.01, _APART_PX, mask=above.astype(np.uint8)
        )
        return None if corners_px is None else cls(grey, corners_px.reshape(-1, 2))

    def aim(self, then: View, pixels: Array) -> Attitude | None:
        """That of the camera which took `pixels`. None unless most corners have moved as one."""
        places_px, found, _ = cv2.calcOpticalFlowPyrLK(
            self.grey,
            _thumbnail(pixels, len(self.grey)),
            self.corners_px,
            self.corners_px.copy(),
            winSize=_WINDOW_PX,
            maxLevel=_LEVELS,
        )
        kept = found.ravel() == 1
        before_px, after_px = self.corners_px[kept], places_px[kept]
        if len(before_px) < _LEAST_CORNERS:
            return None
        _, agree = cv2.estimateAffinePartial2D(before_px, after_px, None, cv2.RANSAC, _AGREES_PX)
        if agree.sum() < max(_LEAST_CORNERS, len(self.corners_px) / 2):
            return None

        shrink = pixels.shape[1] / _WIDTH_PX

        def directions(small_px: Array) -> Array:
            rays = then.lens.rays((small_px[agree.ravel() == 1] + 0.5) * shrink)
            return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))

        before, after = directions(before_px), directions(after_px)
        world_from_camera = Rotation.align_vectors(before @ then.camera_from_world, after)[0]
        return Attitude.from_rotation(world_from_camera.as_matrix() @ OPTICAL_FROM_BODY)
