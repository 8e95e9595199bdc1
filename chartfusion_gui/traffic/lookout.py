"""Keeps watch on other vessels: from frames to an immutable account of the traffic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import Approach, CameraVessel
from chartfusion_gui.sensors.ais import AisReport
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Boat, Rig
from chartfusion_gui.stereo.ranging import DriftWatch, Ranger
from chartfusion_gui.traffic.closest_approach import Hulls, approaches
from chartfusion_gui.traffic.hulls import BEAM_SHARE, Hull, hull_of
from chartfusion_gui.traffic.joining import Join, Joining
from chartfusion_gui.traffic.measuring import Measurer
from chartfusion_gui.traffic.tracker import Tracking
from chartfusion_gui.traffic.tracks import Track
from chartfusion_gui.traffic.viewpoint import Viewpoint
from chartfusion_gui.vision.detections import Detections

# A track must be this old and this well believed before anything is said of it.
_SETTLED_AFTER_S, _SETTLED_BELIEF = 5.0, 2.5
_NO_AIS_AFTER_S = 10.0
_STAYS_DANGEROUS_WITHIN = 1.5
_BOX_LASTS_S = 1.5
_DETECTION_IOU, _DETECTION_SHARE = 0.5, 0.15


@dataclass(frozen=True, eq=False)
class Traffic:
    """All that is known of other boats after one frame. Boats go by their tracks' numbers."""

    tracking: Tracking
    drift: DriftWatch = field(default_factory=DriftWatch)
    joining: Joining = field(default_factory=Joining)
    unclaimed_since_s: Mapping[int, float] = field(default_factory=dict)
    dangerous: frozenset[int] = frozenset()

    def join_of(self, number: int) -> Join | None:
        join = self.joining.joins.get(number)
        return join if join and self.tracking.at.time_s >= join.firm_s else None


@dataclass(frozen=True)
class Lookout:
    """What does not change from frame to frame, and own hull as it moves now."""

    boat: Boat
    rig: Rig | None
    own: Hulls | None

    def step(
        self,
        before: Traffic | None,
        frames: tuple[Frame | None, Frame],
        found: Detections,
        at: Viewpoint,
        right_view: View,
        reports: Sequence[AisReport],
    ) -> Traffic:
        """`frames` are that of `before` and this one, whose vessels, faint ones too, are `found`.
        `right_view` is the camera's at the time of this frame's partner.
        """
        (earlier, frame), before = frames, before or Traffic(Tracking(at))
        then = before.tracking.at
        pictured = (earlier, then.steady) if earlier else None
        ranger = Ranger(self.rig, frame, at.steady, right_view, pictured, before.drift, found.xyxy)
        tracking = before.tracking.step(
            at, Measurer(ranger).measure(frame, found, at, before.tracking)
        )
        boats = [(track, hull_of(track, at)) for track in tracking.shown]
        joining = before.joining.step(at, at.run_m(then), boats, reports)
        since_s = {n: before.unclaimed_since_s.get(n, at.time_s) for n in joining.unclaimed}
        dangerous = frozenset(
            track.number
            for track, hull in boats
            if _is_settled(track, at) and self._is_dangerous(hull, track.number in before.dangerous)
        )
        return Traffic(tracking, ranger.watch, joining, since_s if at.trusted else {}, dangerous)

    def _approach(self, hull: Hull | None, dangerous: bool) -> Approach | None:
        if hull is None or self.own is None:
            return None
        length_m, heading_deg = np.array([[hull.length_m], [hull.course_deg]], float)
        other = Hulls(
            hull.state[None], hull.covariance[None], length_m, BEAM_SHARE * length_m, heading_deg
        )
        return approaches(other, self.own, self.boat, _STAYS_DANGEROUS_WITHIN if dangerous else 1)[
            0
        ]

    def _is_dangerous(self, hull: Hull | None, was: bool) -> bool:
        """A rough guess at a passing distance is no cause for alarm."""
        near = self._approach(hull, was)
        return bool(
            near and near.dangerous and (was or near.cpa_sigma_m < self.boat.cpa_limit_m / 2)
        )

    def vessels(
        self, traffic: Traffic, at: Viewpoint, detected: Array | None
    ) -> tuple[CameraVessel, ...]:
        """The boats at a moment after the step. Their boxes lean towards those just `detected`,
        which is None if the camera is blind or lost.
        """
        then, lens, vessels = traffic.tracking.at, at.view.lens, []
        for stored in traffic.tracking.shown:
            track, number = stored.predicted(then, at), stored.number
            xyxy = boxes.clipped(track.xyxy, lens.width_px, lens.height_px)
            if detected is not None and len(detected) and at.time_s > then.time_s:
                overlaps = boxes.iou(xyxy[None], detected)[0]
                share = _DETECTION_SHARE * (overlaps.max() > _DETECTION_IOU)
                xyxy = xyxy + share * (detected[overlaps.argmax()] - xyxy)
            fresh = stored.seen_s == then.time_s and at.time_s - then.time_s <= _BOX_LASTS_S
            fresh = fresh and detected is not None
            seen, hull = fresh and bool(boxes.areas(xyxy) > 0), hull_of(track, at)
            if not (seen or (hull and _is_settled(track, at))):
                continue
            join, dangerous = traffic.join_of(number), number in traffic.dangerous
            near = self._approach(hull, dangerous)
            unclaimed_s = at.time_s - traffic.unclaimed_since_s.get(number, at.time_s)
            vessels.append(
                CameraVessel(
                    number,
                    track.born_s,
                    boxes.as_box(xyxy) if seen else None,
                    hull.measured if hull else None,
                    near and replace(near, dangerous=dangerous),
                    join.shown(at.trusted) if join else None,
                    at.trusted and unclaimed_s >= _NO_AIS_AFTER_S,
                )
            )
        return tuple(vessels)


def _is_settled(track: Track, at: Viewpoint) -> bool:
    return at.time_s - track.born_s >= _SETTLED_AFTER_S and track.belief >= _SETTLED_BELIEF
