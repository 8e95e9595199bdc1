"""Follows boxes between a camera's frames and, with a rig, into its right frames."""

import math
from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Rig
from chartfusion_gui.stereo.correlation import Tiles, consensus, find_tiles
from chartfusion_gui.stereo.disparity import RIG_SIGMA_PX, Disparity, Search
from chartfusion_gui.stereo.drift import Drift, measure_drift
from chartfusion_gui.stereo.rectifying import Rectifier
from chartfusion_gui.stereo.sift import by_sift

_SAME_MOMENT_S = 0.002
_LONGEST_STEP_S = 6.5
# A fast boat covers its own length in about a second.
_LENGTHS_A_SECOND = 1.1
_GROWTH_A_SECOND = 0.035
_DRIFT_EVERY_S, _DRIFTS_KEPT = 2.0, 7
# Clouds sail at a few pixels a second, so they mark infinity only in frames this close in time.
_CLOUDS_WITHIN_S = 0.04
_SKY_FROM_DEG = 4.0
_DRIFT_SIGMA_PX = 0.12
_PAPERS_REACH_M = 250.0
# How a hull's rocking moves what is matched, and the sensed attitude errs, within a second.
_ROCKING_SHARE, _TURNING_SIGMA_DEG = 0.004, 0.05


@dataclass(frozen=True)
class Followed:
    """A box's speed across and down the picture, less the camera's turning, and its disparity."""

    speed_px: Array | None
    disparity: Disparity | None


class Ranger:
    """Takes frames in order of time."""

    def __init__(self, rig: Rig | None) -> None:
        self.rig = rig
        self.drift = Drift()
        self.focal_px = 0.0
        self._drifts: deque[Drift] = deque(maxlen=_DRIFTS_KEPT)
        self._drift_s = self._time_s = -math.inf
        self._rectifier: Rectifier | None = None
        self._view: View | None = None
        self._left = np.empty((0, 0), np.uint8)
        self._before: Array | None = None
        self._right: Array | None = None
        self._step_s = self._skew_s = 0.0
        self._turning = False

    @property
    def rig_sigma_px(self) -> float:
        """The error that every disparity shares."""
        return RIG_SIGMA_PX if self.drift.columns_px is None else _DRIFT_SIGMA_PX

    def take(self, frame: Frame, view: View, right_view: View) -> None:
        """`right_view` is the left camera's at the time of the right frame."""
        rig, left = self.rig, frame.grey()
        resized = left.shape != self._left.shape
        if rig and rig.raw:
            if resized or self._rectifier is None:
                self._rectifier = Rectifier(rig.raw, frame.size_px)
            left = self._rectifier.left(left)
        self.focal_px = self._rectifier.focal_px if self._rectifier else view.lens.focal_px
        self._step_s = frame.time_s - self._time_s
        recent = 0 < self._step_s <= _LONGEST_STEP_S and not resized
        self._before = _turned(self._left, self._view, view) if recent and self._view else None
        self._left, self._view, self._time_s, self._right = left, view, frame.time_s, None
        if rig and frame.right and frame.right.size_px == frame.size_px:
            right = frame.right.grey()
            right = self._rectifier.right(right) if self._rectifier else right
            self._skew_s = frame.right.time_s - frame.time_s
            self._turning = right_view.attitude != view.attitude
            right = _turned(right, right_view, view)
            self._watch_drift(rig, right, view)
            self._right = self.drift.rows_undone(right)

    def _watch_drift(self, rig: Rig, right: Array, view: View) -> None:
        together = abs(self._skew_s) + rig.time_step_s <= _CLOUDS_WITHIN_S
        if self._time_s - self._drift_s < _DRIFT_EVERY_S or (self._turning and not together):
            return
        self._drift_s = self._time_s
        sky_px = np.nan_to_num(view.horizon_px()[:, 1].min(initial=len(right)))
        sky_px -= self.focal_px * math.radians(_SKY_FROM_DEG)
        farthest_px = rig.background_m and self.focal_px * rig.baseline_m / rig.background_m
        if drift := measure_drift(self._left, right, int(sky_px) * together, farthest_px):
            self._drifts.append(drift)
            self.drift = Drift.usual(self._drifts)

    def follow(self, xyxy: Array) -> Followed:
        box = self._rectifier.box(xyxy) if self._rectifier else xyxy
        earlier, speed_px = None, None
        if self._before is not None:
            earlier = find_tiles(self._left, self._before, box, _motion_search(box, self._step_s))
        if earlier and (shift := earlier.consensus()):
            speed_px = np.array([shift.value_px, -earlier.down_px]) / self._step_s
        found = self._disparity(box, earlier, speed_px)
        return Followed(speed_px, found and found.less(self.drift.columns_px or 0.0))

    def _disparity(
        self, box: Array, earlier: Tiles | None, speed_px: Array | None
    ) -> Disparity | None:
        rig, right, skew_s = self.rig, self._right, self._skew_s
        if rig is None or right is None:
            return None
        if rig.method == "sift":
            return by_sift(self._left, right, box, self.focal_px * rig.baseline_m / _PAPERS_REACH_M)
        search = Search.synchronised(right.shape[1], min(self.drift.columns_px or 0, 0) - 3)
        if abs(skew_s) + rig.time_step_s <= _SAME_MOMENT_S:
            tiles = find_tiles(self._left, right, box, search)
            return tiles.consensus() if tiles else None
        if earlier is None or speed_px is None:
            return None
        # By the right frame's time the thing has moved on, as it did since the frame before.
        apart_s = abs(skew_s) + rig.time_step_s
        motion = _motion_search(box, apart_s)
        moved_px, doubt_px = (
            speed_px[0] * skew_s,
            abs(speed_px[0]) * (0.2 * apart_s + rig.time_step_s),
        )
        search = replace(
            motion,
            least_px=search.least_px - moved_px - doubt_px,
            most_px=search.most_px / 2 - moved_px + doubt_px,
        )
        tiles = find_tiles(self._left, right, box, search)
        if tiles is None:
            return None
        share = skew_s / self._step_s
        found = consensus(
            tiles.left_px + share * earlier.left_px,
            np.hypot(tiles.sigma_px, share * earlier.sigma_px),
        )
        if found is None:
            return None
        unsteady_px = math.hypot(
            _ROCKING_SHARE * float(boxes.sizes(box)[0]),
            self._turning * self.focal_px * math.radians(_TURNING_SIGMA_DEG),
        )
        # Two times cut to whole steps leave this much doubt between them.
        timing_px = abs(speed_px[0]) * rig.time_step_s / math.sqrt(6)
        return Disparity(
            found.value_px,
            math.hypot(found.sigma_px, unsteady_px * min(4 * apart_s, 1 + apart_s), timing_px),
            skew_s * (found.value_px - speed_px[0] * (skew_s + self._step_s)),
        )


def _motion_search(xyxy: Array, seconds: float) -> Search:
    width_px, height_px = boxes.sizes(xyxy).tolist()
    reach_px = 8 + _LENGTHS_A_SECOND * seconds * max(width_px, min(height_px, 3 * width_px))
    rows_px = 3 + 0.1 * min(width_px, height_px) * seconds
    return Search(-reach_px, reach_px, rows_px, _GROWTH_A_SECOND * seconds)


def _turned(picture: Array, then: View, now: View) -> Array:
    """As it would look had the camera been aimed as it is now."""
    if then.attitude == now.attitude:
        return picture
    matrix = now.lens.matrix
    turn = matrix @ now.camera_from_world @ then.camera_from_world.T @ np.linalg.inv(matrix)
    return cv2.warpPerspective(picture, turn, picture.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
