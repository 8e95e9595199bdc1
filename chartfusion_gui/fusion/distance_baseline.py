"""The paper's second baseline: a learned range for each box, smoothed along its track and matched
on the water. Matches that last calibrate the heading and the focal length.
"""

import math
from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np

from chartfusion_gui.fusion.baselines import pairs_on_the_water
from chartfusion_gui.fusion.byte_track import LOST_AFTER_S, UNTRACKED, ByteTrack
from chartfusion_gui.fusion.image_matcher import RANGE_UNIT_M
from chartfusion_gui.fusion.matchers import Matches, Shot
from chartfusion_gui.fusion.queries import Queries, angles_of
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.vision.detections import SHOWN_FROM, Detections
from chartfusion_gui.vision.runtime import open_session

DISTANCE_FILE = "distance.onnx"
BOX_FEATURES = 4
_AVERAGED_FRAMES = 10
# A pair farther apart than this share of the mark's range is not one thing.
_GATE_SHARE = 0.6
_CONFIDENCE_GAIN, _CALIBRATES_FROM = 0.3, 0.8
_CALIBRATION_PAIRS = 200


def box_features(view: View, xyxy: Array) -> Array:
    """In angles, so that one network serves any lens."""
    _, foot_deg, height_deg, aspect = angles_of(view, xyxy)
    camera = np.full(len(xyxy), math.log(view.height_m) - 1)
    columns = [np.log(height_deg), np.log(aspect), np.arcsinh(-foot_deg), camera]
    return np.column_stack(columns).astype(np.float32)


@dataclass
class Calibration:
    """What must be added to the heading, and what the focal length must be multiplied by."""

    heading_deg: float = 0.0
    focal_scale: float = 1.0
    _pairs: deque[tuple[float, float]] = field(
        default_factory=partial(deque, maxlen=_CALIBRATION_PAIRS)
    )

    def observe(self, seen_off_axis_deg: float, charted_off_axis_deg: float) -> None:
        self._pairs.append((seen_off_axis_deg, charted_off_axis_deg))
        seen, charted = np.radians(self._pairs).T
        # A longer lens draws bearings towards the axis, by this much for each unit of its log.
        slopes = np.column_stack([np.ones(len(seen)), -np.sin(2 * seen) / 2])
        bias, log_scale = np.linalg.solve(
            slopes.T @ slopes + np.eye(2), slopes.T @ (charted - seen)
        )
        self.heading_deg, self.focal_scale = math.degrees(bias), math.exp(log_scale)

    def applied_to(self, view: View) -> View:
        return replace(
            view,
            lens=replace(view.lens, focal_px=view.lens.focal_px * self.focal_scale),
            attitude=replace(view.attitude, yaw_deg=view.attitude.yaw_deg + self.heading_deg),
        )


@dataclass
class Memory:
    """`confidence` is for each track's present match. Angles count from `yaw_deg`."""

    yaw_deg: float
    time_s: float | None = None
    tracker: ByteTrack = field(default_factory=ByteTrack)
    calibration: Calibration = field(default_factory=Calibration)
    confidence: dict[tuple[int, Mark], float] = field(default_factory=dict)
    ranges_m: defaultdict[int, deque[float]] = field(
        default_factory=lambda: defaultdict(partial(deque, maxlen=_AVERAGED_FRAMES))
    )

    def goes_on_to(self, time_s: float | None) -> bool:
        if time_s is None or self.time_s is None:
            return False
        return 0 < time_s - self.time_s <= LOST_AFTER_S


class DistanceMatcher:
    """It starts afresh with each still, and whenever time jumps."""

    def __init__(self, model: Path) -> None:
        self._session = open_session(model / DISTANCE_FILE, threads=1)
        self._lock = Lock()
        self.memory = Memory(0.0)

    def ranges_m(self, view: View, xyxy: Array) -> Array:
        shares = self._session.run(None, {"features": box_features(view, xyxy)})[0]
        return np.asarray(shares * RANGE_UNIT_M)

    def __call__(self, queries: Queries, aids: Detections, shot: Shot) -> Matches:
        with self._lock:
            if not self.memory.goes_on_to(shot.time_s):
                self.memory = Memory(queries.view.attitude.yaw_deg)
            self.memory.time_s = shot.time_s
            return Matches.of(queries, aids, self._pairings(queries, aids) if len(aids) else None)

    def _pairings(self, queries: Queries, aids: Detections) -> Array:
        memory, yaw_deg = self.memory, queries.view.attitude.yaw_deg
        seen_deg, foot_deg, height_deg, aspect = angles_of(queries.view, aids.xyxy)
        # Tracked in angles, since a boat's pitching moves a far buoy by more than its own height.
        angular = boxes.from_centres(
            np.column_stack([wrap_deg(seen_deg - memory.yaw_deg), foot_deg + height_deg / 2]),
            np.column_stack([height_deg * aspect, height_deg]),
        )
        strong = aids.scores >= SHOWN_FROM[aids.kinds]
        numbers = memory.tracker.step(memory.time_s or 0.0, angular, strong)
        for number in memory.ranges_m.keys() - memory.tracker.tracks.keys():
            del memory.ranges_m[number]

        tracked, view = (
            np.flatnonzero(numbers != UNTRACKED),
            memory.calibration.applied_to(queries.view),
        )
        for row, range_m in zip(tracked, self.ranges_m(view, aids.xyxy)[tracked], strict=True):
            memory.ranges_m[numbers[row]].append(range_m)
        averaged_m = np.array([np.mean(memory.ranges_m[number]) for number in numbers[tracked]])
        bearing_deg = angles_of(view, aids.xyxy)[0][tracked]
        rows, columns = pairs_on_the_water(queries, averaged_m, bearing_deg, _GATE_SHARE)

        probability, before = np.zeros((len(queries), len(aids))), memory.confidence
        memory.confidence = {}
        for row, column in zip(rows, tracked[columns], strict=True):
            probability[row, column] = 1
            match = int(numbers[column]), queries.marks[row]
            memory.confidence[match] = 1 - (1 - before.get(match, 0)) * (1 - _CONFIDENCE_GAIN)
            if memory.confidence[match] >= _CALIBRATES_FROM:
                memory.calibration.observe(
                    wrap_deg(seen_deg[column] - yaw_deg), queries.off_axis_deg[row]
                )
        return probability
