"""Turns a raw pair into one whose rows line up."""

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.settings.boat import RawPair
from chartfusion_gui.stereo.calibration import Intrinsics


class Rectifier:
    """Both rectified pictures have the pinhole `matrix`."""

    def __init__(self, raw: RawPair, size_px: tuple[int, int]) -> None:
        lenses = [Intrinsics.of(lens).resized(size_px) for lens in (raw.left, raw.right)]
        # The turns that align the rows depend on the pose alone.
        turns = cv2.stereoRectify(
            lenses[0].matrix,
            np.zeros(5),
            lenses[1].matrix,
            np.zeros(5),
            size_px,
            cv2.Rodrigues(np.array(raw.rotation))[0],
            np.array(raw.translation_m).reshape(3, 1),
        )[:2]
        self._left, self._left_turn = lenses[0], turns[0]
        self.matrix = lenses[0].matrix.copy()
        self.matrix[1, 1] = self.focal_px = float(self.matrix[0, 0])
        self._maps = [
            lens.model.initUndistortRectifyMap(
                lens.matrix, lens.distortion, turn, self.matrix, size_px, cv2.CV_32FC1
            )
            for lens, turn in zip(lenses, turns, strict=True)
        ]

    def left(self, picture: Array) -> Array:
        return cv2.remap(picture, self._maps[0][0], self._maps[0][1], cv2.INTER_LINEAR)

    def right(self, picture: Array) -> Array:
        return cv2.remap(picture, self._maps[1][0], self._maps[1][1], cv2.INTER_LINEAR)

    def box(self, xyxy: Array) -> Array:
        """Where a box in the raw left picture lies in the rectified one."""
        corners = np.array(xyxy, float)[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(4, 1, 2)
        lens = self._left
        moved = lens.model.undistortPoints(
            corners, lens.matrix, lens.distortion, R=self._left_turn, P=self.matrix
        )[:, 0]
        return np.concatenate([moved.min(axis=0), moved.max(axis=0)])
