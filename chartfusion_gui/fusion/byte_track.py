"""ByteTrack: boxes followed by Kalman filters, with faint detections keeping tracks alive."""

from dataclasses import dataclass, field
from itertools import count

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array

UNTRACKED = -1
LOST_AFTER_S = 2.0
_STRONG_IOU, _FAINT_IOU = 0.2, 0.5
# Standard deviations, in heights of the box: of a detection, and of a second's change of speed.
_MEASURED, _ACCELERATION = 0.1, 0.5


class _Track:
    """The state is centre and size, then how fast each changes."""

    def __init__(self, xyxy: Array, time_s: float) -> None:
        self.seen_s, self._height = time_s, boxes.sizes(xyxy)[1]
        self._filter = cv2.KalmanFilter(8, 4, 0, cv2.CV_64F)
        self._filter.measurementMatrix = np.eye(4, 8)
        self._filter.statePost = np.vstack([_measured(xyxy), np.zeros((4, 1))])
        self._filter.errorCovPost = np.diag(np.repeat([_MEASURED, 1.0], 4) * self._height) ** 2

    def predict(self, elapsed_s: float) -> Array:
        push = np.array([elapsed_s**2 / 2, elapsed_s]) * _ACCELERATION * self._height
        self._filter.transitionMatrix = np.eye(8) + elapsed_s * np.eye(8, k=4)
        self._filter.processNoiseCov = np.kron(np.outer(push, push), np.eye(4))
        state = self._filter.predict().ravel()
        return boxes.from_centres(state[:2], state[2:4])

    def correct(self, xyxy: Array, time_s: float) -> None:
        self.seen_s, self._height = time_s, boxes.sizes(xyxy)[1]
        self._filter.measurementNoiseCov = np.eye(4) * (_MEASURED * self._height) ** 2
        self._filter.correct(_measured(xyxy))


def _measured(xyxy: Array) -> Array:
    return np.concatenate([boxes.centres(xyxy), boxes.sizes(xyxy)], dtype=float)[:, None]


@dataclass
class ByteTrack:
    tracks: dict[int, _Track] = field(default_factory=dict)
    _time_s: float = 0.0
    _numbers: "count[int]" = field(default_factory=count)

    def step(self, time_s: float, xyxy: Array, strong: Array) -> Array:
        """Each box's track number, or UNTRACKED. Only a `strong` box starts a track."""
        self.tracks = {n: t for n, t in self.tracks.items() if time_s - t.seen_s <= LOST_AFTER_S}
        waiting = {n: track.predict(time_s - self._time_s) for n, track in self.tracks.items()}
        self._time_s, numbers = time_s, np.full(len(xyxy), UNTRACKED)
        for chosen, least_iou in (strong, _STRONG_IOU), (~strong, _FAINT_IOU):
            rows, candidates = np.flatnonzero(chosen), list(waiting)
            overlap = boxes.iou(xyxy[rows], np.array(list(waiting.values())).reshape(-1, 4))
            for i, j in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
                if overlap[i, j] >= least_iou:
                    numbers[rows[i]] = candidates[j]
                    self.tracks[candidates[j]].correct(xyxy[rows[i]], time_s)
                    del waiting[candidates[j]]
        for row in np.flatnonzero(strong & (numbers == UNTRACKED)):
            numbers[row] = number = next(self._numbers)
            self.tracks[number] = _Track(xyxy[row], time_s)
        return numbers
