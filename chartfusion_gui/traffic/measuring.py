"""From a frame and its detections to measurements of boats."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.stereo.ranging import Followed, Ranger
from chartfusion_gui.traffic.appearance import appearance
from chartfusion_gui.traffic.measurements import Measurement, Nearness, by_stereo, by_waterline
from chartfusion_gui.traffic.tracker import SHOWN_BELIEF, SURE_SCORE, Tracking
from chartfusion_gui.traffic.viewpoint import Viewpoint
from chartfusion_gui.vision.detections import Detections

_FAINTEST_SHARE = 0.45
_MOST_BOXES = 24
_FOLLOWED_FOR_S = 6.5
_SAME_BOX_IOU = 0.65


@dataclass(frozen=True)
class Measurer:
    ranger: Ranger

    def measure(
        self, frame: Frame, found: Detections, at: Viewpoint, before: Tracking
    ) -> list[Measurement]:
        """`found` are vessels, faint ones too. Any track that they miss is looked for."""
        tracks, then = before.tracks, before.at
        found = found[(found.scores >= _FAINTEST_SHARE * SURE_SCORE) & _afloat(found.xyxy, at)]
        # A faint detection can only carry on a track.
        found = found[(found.scores >= SURE_SCORE) | bool(tracks)][:_MOST_BOXES]
        solid = found.xyxy[found.scores >= SURE_SCORE]
        measurements = [
            self._measured(frame, xyxy, score, solid, at)
            for xyxy, score in zip(found.xyxy, found.scores.tolist(), strict=True)
        ]
        for track in tracks:
            if track.belief <= SHOWN_BELIEF or at.time_s - track.detected_s > _FOLLOWED_FOR_S:
                continue
            expected = track.predicted(then, at)
            xyxy = boxes.clipped(expected.xyxy, *frame.size_px)
            detected = (boxes.iou(xyxy[None], found.xyxy) > _SAME_BOX_IOU).any()
            if detected or boxes.areas(xyxy) <= 0:
                continue
            seen = self._measured(frame, xyxy, 0.0, solid, at)
            if expected.moves_as(seen, at, at.time_s - then.time_s):
                measurements.append(replace(seen, follows=track.number))
        return measurements

    def _measured(
        self, frame: Frame, xyxy: Array, score: float, solid: Array, at: Viewpoint
    ) -> Measurement:
        clear = _clear_part(xyxy, solid)
        followed = self.ranger.follow(clear)
        return Measurement(
            xyxy,
            score,
            appearance(frame.pixels(), clear),
            followed.speed_px,
            self._nearness(xyxy, score > 0, followed, at),
            bool((clear == xyxy).all() and xyxy[0] > 2 and xyxy[2] < frame.size_px[0] - 2),
        )

    def _nearness(
        self, xyxy: Array, detected: bool, followed: Followed, at: Viewpoint
    ) -> Nearness | None:
        """The surer of the stereo range and the waterline's. The paper's method has only one."""
        ranger, rig = self.ranger, self.ranger.rig
        waterline = None if rig and rig.method == "sift" else by_waterline(xyxy, at)
        choices = [waterline] * detected
        if rig and followed.disparity:
            ray = at.view.lens.rays(boxes.centres(xyxy)[None])[0]
            stereo = by_stereo(
                followed.disparity, ranger.rig_sigma_px, ranger.focal_px, rig.baseline_m, ray
            )
            # A match on the shore behind a boat puts it far beyond its own waterline.
            if waterline is None or stereo.agrees_with(waterline):
                choices.append(stereo)
        usable = [choice for choice in choices if choice and choice.usable]
        return min(usable, key=lambda choice: choice.whole_sigma / choice.per_m, default=None)


def _afloat(xyxy: Array, at: Viewpoint) -> Array:
    """Whether each box reaches down to where the horizon may be."""
    feet_px = np.column_stack([boxes.centres(xyxy)[:, 0], xyxy[:, 3]])
    slack_deg = 4 * at.tilt_sigma_deg + math.degrees(3 / at.view.lens.focal_px)
    return at.view.angles_deg(feet_px)[1] < (slack_deg if at.tilt_sigma_deg < 1 else 90)


def _clear_part(xyxy: Array, others: Array) -> Array:
    """The box without the end that a nearer boat covers."""
    x0, y0, x1, y1 = xyxy.tolist()
    for left, top, right, bottom in others.tolist():
        nearer = bottom > y1 + max(1.5, 0.1 * min(x1 - x0, y1 - y0))
        if nearer and top < y1 - 0.25 * min(0.4 * (x1 - x0), y1 - y0) and left < x1 and right > x0:
            kept = (x0, left) if left - x0 > x1 - right else (right, x1)
            # The nearer box is mostly air at its top, so something may still show through it.
            if kept[1] - kept[0] >= 0.25 * (xyxy[2] - xyxy[0]):
                x0, x1 = kept
    return np.array([x0, y0, x1, y1])
