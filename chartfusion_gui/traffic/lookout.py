"""Keeps watch on other vessels: from frames to an immutable account of the traffic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import AisJoin, Approach, CameraVessel
from chartfusion_gui.sensors.ais import AisReport
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Boat, Rig
from chartfusion_gui.traffic.closest_approach import Hulls, approaches
from chartfusion_gui.traffic.hulls import BEAM_SHARE, Hull, hull_of
from chartfusion_gui.traffic.joining import Join, Joiner
from chartfusion_gui.traffic.measuring import Measurer
from chartfusion_gui.traffic.tracker import SHOWN_BELIEF, Tracker
from chartfusion_gui.traffic.tracks import Track
from chartfusion_gui.traffic.viewpoint import Viewpoint
from chartfusion_gui.vision.detections import Detections

# A track must be this old and this well believed before anything is said of it.
_SETTLED_AFTER_S, _SETTLED_BELIEF = 5.0, 2.5
_NO_AIS_AFTER_S = 10.0
_STAYS_DANGEROUS_WITHIN = 1.5
_BOX_LASTS_S = 1.5
_DETECTION_IOU, _DETECTION_SHARE = 0.5, 0.3


@dataclass(frozen=True)
class Traffic:
    """The boats after one step. The other fields hold tracks' numbers."""

    at: Viewpoint
    tracks: tuple[Track, ...] = ()
    joins: Mapping[int, Join] = field(default_factory=dict)
    no_ais: frozenset[int] = frozenset()
    dangerous: frozenset[int] = frozenset()


class Lookout:
    """Is stepped in order of time."""

    def __init__(self, boat: Boat, rig: Rig | None) -> None:
        self._boat = boat
        self._measurer, self._tracker, self._joiner = Measurer(rig), Tracker(), Joiner()
        self._dangerous: frozenset[int] = frozenset()
        self._unclaimed_since_s: dict[int, float] = {}

    def step(
        self,
        frame: Frame,
        found: Detections,
        at: Viewpoint,
        right_view: View,
        reports: Sequence[AisReport],
        own: Hulls | None,
    ) -> Traffic:
        """`found` are the frame's vessels, faint ones too. `right_view` is the camera's at the
        time of the frame's partner.
        """
        measurements = self._measurer.measure(frame, found, at, right_view, self._tracker.tracks)
        tracks = tuple(t for t in self._tracker.step(at, measurements) if t.belief >= SHOWN_BELIEF)
        boats = [(track, hull_of(track, at)) for track in tracks]
        self._joiner.step(at, boats, reports)
        self._unclaimed_since_s = {
            number: self._unclaimed_since_s.get(number, at.time_s)
            for number in self._joiner.unclaimed
            if at.trusted
        }
        self._dangerous = frozenset(
            track.number
            for track, hull in boats
            if _is_settled(track, at)
            and (near := _approach(hull, own, self._boat, track.number in self._dangerous))
            and near.dangerous
            # A single camera's guess at a passing distance is no cause for alarm.
            and (track.number in self._dangerous or near.cpa_sigma_m < self._boat.cpa_limit_m)
        )
        return Traffic(
            at,
            tracks,
            {n: join for n, join in self._joiner.joins.items() if at.time_s >= join.firm_s},
            frozenset(
                number
                for number, since_s in self._unclaimed_since_s.items()
                if at.time_s - since_s >= _NO_AIS_AFTER_S
            ),
            self._dangerous,
        )


def _is_settled(track: Track, at: Viewpoint) -> bool:
    return at.time_s - track.born_s >= _SETTLED_AFTER_S and track.belief >= _SETTLED_BELIEF


def _approach(hull: Hull | None, own: Hulls | None, boat: Boat, dangerous: bool) -> Approach | None:
    if hull is None or own is None:
        return None
    length_m = np.array([hull.length_m])
    heading_deg = np.array([hull.course_deg], float)
    other = Hulls(
        hull.state[None], hull.covariance[None], length_m, BEAM_SHARE * length_m, heading_deg
    )
    return approaches(other, own, boat, _STAYS_DANGEROUS_WITHIN if dangerous else 1.0)[0]


def vessels_at(
    traffic: Traffic, at: Viewpoint, detected: Array, own: Hulls | None, boat: Boat
) -> tuple[CameraVessel, ...]:
    """The boats at a moment after the step. Their boxes lean towards those just `detected`."""
    vessels, lens, since_s = [], at.view.lens, at.time_s - traffic.at.time_s
    for stored in traffic.tracks:
        track, number = stored.predicted(traffic.at, at), stored.number
        xyxy = boxes.clipped(track.xyxy, lens.width_px, lens.height_px)
        seen = stored.seen_s == traffic.at.time_s and since_s <= _BOX_LASTS_S
        overlaps = boxes.iou(xyxy[None], detected)[0]
        if since_s > 0 and overlaps.max(initial=0) > _DETECTION_IOU:
            xyxy = xyxy + _DETECTION_SHARE * (detected[overlaps.argmax()] - xyxy)
        seen, hull = seen and bool(boxes.areas(xyxy) > 0), hull_of(track, at)
        if not (seen or (hull and _is_settled(track, at))):
            continue
        join, dangerous = traffic.joins.get(number), number in traffic.dangerous
        near = _approach(hull, own if at.eye else None, boat, dangerous)
        vessels.append(
            CameraVessel(
                number,
                boxes.as_box(xyxy) if seen else None,
                hull.measured if hull else None,
                near and replace(near, dangerous=dangerous),
                AisJoin(join.identity, join.verdict if at.trusted else "undecided", join.apart_m)
                if join
                else None,
                at.trusted and number in traffic.no_ais,
            )
        )
    return tuple(vessels)
