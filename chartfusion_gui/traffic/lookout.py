"""Keeps watch on other vessels: from frames to an immutable account of the traffic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import AisJoin, Approach, CameraVessel, TrackId
from chartfusion_gui.sensors.ais import AisReport
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Boat, Rig
from chartfusion_gui.stereo.ranging import DriftWatch, Ranger
from chartfusion_gui.traffic.carrying import Watched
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
_TRAIL_EVERY_S, _TRAIL_POINTS = 2.0, 30
_STAYS_DANGEROUS_WITHIN = 1.5


@dataclass(frozen=True, eq=False)
class Traffic:
    """All that is known of other boats after one frame. Boats go by their tracks' numbers.

    `trails` have rows of time, latitude and longitude.
    """

    tracking: Tracking
    drift: DriftWatch = field(default_factory=DriftWatch)
    joining: Joining = field(default_factory=Joining)
    unclaimed_since_s: Mapping[int, float] = field(default_factory=dict)
    boats: tuple[Watched, ...] = ()
    trails: Mapping[TrackId, Array] = field(default_factory=dict)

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
        traffic = Traffic(tracking, ranger.watch, joining, since_s if at.trusted else {})
        dangerous = {
            b.vessel.number
            for b in before.boats
            if b.vessel.approach and b.vessel.approach.dangerous
        }
        watched = tuple(self._watched(traffic, t, hull, t.number in dangerous) for t, hull in boats)
        return replace(traffic, boats=watched, trails=_lengthened(before.trails, watched, at))

    def _watched(
        self, traffic: Traffic, track: Track, hull: Hull | None, was_dangerous: bool
    ) -> Watched:
        at, number = traffic.tracking.at, track.number
        settled = at.time_s - track.born_s >= _SETTLED_AFTER_S and track.belief >= _SETTLED_BELIEF
        near, join = self._approach(hull, was_dangerous), traffic.join_of(number)
        # A rough guess at a passing distance is no cause for alarm.
        if near and not (
            settled and (was_dangerous or near.cpa_sigma_m < self.boat.cpa_limit_m / 2)
        ):
            near = replace(near, dangerous=False)
        vessel = CameraVessel(
            number,
            track.born_s,
            boxes.as_box(track.xyxy) if track.seen_s == at.time_s else None,
            hull.measured if hull else None,
            near,
            AisJoin(join.identity, join.verdict, join.apart_m) if join else None,
            at.time_s - traffic.unclaimed_since_s.get(number, at.time_s) >= _NO_AIS_AFTER_S,
        )
        return Watched(vessel, track, hull, settled)

    def _approach(self, hull: Hull | None, was_dangerous: bool) -> Approach | None:
        if hull is None or self.own is None:
            return None
        length_m, heading_deg = np.array([[hull.length_m], [hull.course_deg]], float)
        other = Hulls(
            hull.state[None], hull.covariance[None], length_m, BEAM_SHARE * length_m, heading_deg
        )
        margin = _STAYS_DANGEROUS_WITHIN if was_dangerous else 1
        return approaches(other, self.own, self.boat, margin)[0]


def _lengthened(
    trails: Mapping[TrackId, Array], boats: Sequence[Watched], at: Viewpoint
) -> dict[TrackId, Array]:
    longer = {}
    for boat in boats:
        trail = trails.get(boat.vessel.key, np.empty((0, 3)))
        due = not len(trail) or at.time_s - trail[-1, 0] >= _TRAIL_EVERY_S
        if due and at.eye and boat.hull and boat.vessel.xyxy:
            place = at.eye.moved(*boat.hull.state[:2])
            trail = np.vstack([trail, (at.time_s, place.lat_deg, place.lon_deg)])[-_TRAIL_POINTS:]
        longer[boat.vessel.key] = trail
    return longer
