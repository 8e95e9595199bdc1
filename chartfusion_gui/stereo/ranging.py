"""Follows boxes between a camera's frames and, with a rig, into its right frames."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Rig
from chartfusion_gui.stereo.correlation import Tiles, consensus, find_tiles
from chartfusion_gui.stereo.disparity import RIG_SIGMA_PX, Disparity, Search
from chartfusion_gui.stereo.drift import NO_BOXES, Drift, measure_drift
from chartfusion_gui.stereo.rectifying import Rectifier
from chartfusion_gui.stereo.sift import by_sift

_SAME_MOMENT_S = 0.002
LONGEST_STEP_S = 6.5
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

_rectifier = lru_cache(maxsize=2)(Rectifier)


@dataclass(frozen=True)
class Followed:
    """A box's speed across and down the picture, less the camera's turning, and its disparity."""

    speed_px: Array | None
    disparity: Disparity | None


@dataclass(frozen=True)
class DriftWatch:
    """The last few measurements of a rig's drift, and when it was last looked for."""

    drifts: tuple[Drift, ...] = ()
    looked_s: float = -math.inf


class Ranger:
    """Works on one frame. `earlier` is a frame before it, with the view that it had, and
    `right_view` is the left camera's at the time of the right frame. What is in the `moving`
    boxes is no background.
    """

    def __init__(
        self,
        rig: Rig | None,
        frame: Frame,
        view: View,
        right_view: View,
        earlier: tuple[Frame, View] | None,
        watch: DriftWatch,
        moving: Array = NO_BOXES,
    ) -> None:
        self.rig, self.watch = rig, watch
        rectifier = self._rectifier = (
            _rectifier(rig.raw, frame.size_px) if rig and rig.raw else None
        )
        self.focal_px = rectifier.focal_px if rectifier else view.lens.focal_px

        def left_of(frame: Frame) -> Array:
            return rectifier.left(frame.grey()) if rectifier else frame.grey()

        self._left = left_of(frame)
        self._step_s = frame.time_s - earlier[0].time_s if earlier else math.inf
        self._before = None
        if earlier and self._step_s <= LONGEST_STEP_S and earlier[0].size_px == frame.size_px:
            self._before = _turned(left_of(earlier[0]), earlier[1], view)
        self._skew_s = frame.right.time_s - frame.time_s if frame.right else 0.0
        self._turning = right_view.attitude != view.attitude
        right = None
        if rig and frame.right and frame.right.size_px == frame.size_px:
            right = rectifier.right(frame.right.grey()) if rectifier else frame.right.grey()
            right = _turned(right, right_view, view)
            self._watch_drift(rig, frame.time_s, right, view, moving)
        self.drift = Drift.usual(self.watch.drifts)
        self._right = None if right is None else self.drift.rows_undone(right)

    @property
    def rig_sigma_px(self) -> float:
        """The error that every disparity shares."""
        return RIG_SIGMA_PX if self.drift.columns_px is None else _DRIFT_SIGMA_PX

    def _watch_drift(
        self, rig: Rig, time_s: float, right: Array, view: View, moving: Array
    ) -> None:
        together = abs(self._skew_s) + rig.time_step_s <= _CLOUDS_WITHIN_S
        if time_s - self.watch.looked_s < _DRIFT_EVERY_S or (self._turning and not together):
            return
        sky_px = view.horizon_px()[:, 1].min(initial=len(right))
        sky_px -= self.focal_px * math.radians(_SKY_FROM_DEG)
        farthest_px = rig.background_m and self.focal_px * rig.baseline_m / rig.background_m
        drift = measure_drift(self._left, right, int(sky_px) * together, farthest_px, moving)
        drifts = (*self.watch.drifts, drift) if drift else self.watch.drifts
        self.watch = DriftWatch(drifts[-_DRIFTS_KEPT:], time_s)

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
        search = Search.synchronised(right, box, min(self.drift.columns_px or 0, 0) - 3)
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
