"""Where the camera is and what it should see, by the instruments and the chart alone."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chartfusion_gui.chart.chart import Chart, Nearby
from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.fusion.queries import Doubt, Queries
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array, Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import METRES_PER_NAUTICAL_MILE, Position
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.own_ship import HeadingSource, OwnShip
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.settings.boat import Boat, Mount
from chartfusion_gui.voyage.voyage import Voyage

LISTED_TO_M = METRES_PER_NAUTICAL_MILE
POSITION_SIGMA_M = 4.0
_RATE_SPAN_S = 0.2
_COMPASS_DRIFTS_DPS = 4.0
# Stands in where there is no camera, and the horizon is drawn.
DRAWN_MOUNT = Mount(aligned=True, lens_known=True)
_HEADING_SIGMAS_DEG = {
    HeadingSource.COMPASS: 3.0,
    HeadingSource.MODEL: 3.5,
    HeadingSource.SITE: 3.0,
    HeadingSource.COURSE: 8.0,
    None: 180.0,
}


@dataclass(frozen=True)
class Outlook:
    """`eye` is the camera's position. `queries` needs both that and a true heading."""

    situation: "Situation"
    own: OwnShip
    eye: Position | None
    view: View | None

    @cached_property
    def nearby(self) -> Nearby[Mark] | None:
        return self.situation.chart.mark_index.around(self.eye, LISTED_TO_M) if self.eye else None

    @cached_property
    def queries(self) -> Queries | None:
        if self.nearby is None or self.view is None:
            return None
        view, doubt = self.view, self.situation.doubt(self.own)
        chosen = self.nearby.selected(view.attitude.yaw_deg, view.lens.field_of_view_deg)
        return Queries(view, doubt, chosen.features, chosen.range_m, chosen.bearing_deg)


@dataclass(frozen=True, eq=False)
class Situation:
    """`compass_errors` are for demonstrations: times, and the degrees added by then."""

    instruments: Instruments
    chart: Chart
    boat: Boat
    mount: Mount
    mode: Mode
    dated: bool = True
    compass_errors: tuple[tuple[float, float], ...] = ()

    @classmethod
    def of(cls, voyage: Voyage, camera: int = 0) -> "Situation":
        mount = voyage.cameras[camera].mount if voyage.cameras else DRAWN_MOUNT
        return cls(
            voyage.log.instruments, voyage.chart, voyage.boat, mount, voyage.mode, voyage.dated
        )

    def added_compass_deg(self, time_s: float) -> float:
        if not self.compass_errors:
            return 0.0
        return float(np.interp(time_s, *np.transpose(self.compass_errors)))

    def with_compass_error(self, from_s: float, added_deg: float) -> "Situation":
        """It drifts there, as a compass near iron does."""
        now_deg = self.added_compass_deg(from_s)
        reached_s = from_s + abs(added_deg - now_deg) / _COMPASS_DRIFTS_DPS
        earlier = (knot for knot in self.compass_errors if knot[0] < from_s)
        return replace(self, compass_errors=(*earlier, (from_s, now_deg), (reached_s, added_deg)))

    def own_ship(self, time_s: float) -> OwnShip:
        own = self.instruments.ship.at(time_s)
        if own.heading_deg is None or not (added_deg := self.added_compass_deg(time_s)):
            return own
        return replace(own, heading_deg=(own.heading_deg + added_deg) % 360)

    def outlook(self, frame_time_s: float, size_px: tuple[int, int]) -> Outlook:
        own, view, lever_m = self._aimed(frame_time_s, size_px)
        eye = own.position.moved(*lever_m) if own.position and lever_m.any() else own.position
        return Outlook(self, own, eye, view)

    def pose(
        self, frame_time_s: float, size_px: tuple[int, int], delay_s: float | None = None
    ) -> Pose | None:
        """None without both a position and a true heading. `delay_s` adds to the mount's own, and
        defaults to what was learnt before.
        """
        if delay_s is None:
            delay_s = self.mount.learnt.delay_s if self.mount.learnt else 0.0
        own, view, lever_m = self._aimed(frame_time_s - delay_s, size_px)
        if view is None or own.position is None:
            return None
        earlier = self._aimed(frame_time_s - delay_s - _RATE_SPAN_S, size_px)[1] or view
        turned_deg = view.attitude.angles_deg - earlier.attitude.angles_deg
        return Pose(
            frame_time_s,
            delay_s,
            own,
            self.mount,
            own.position.moved(*lever_m),
            view,
            own.assumed_velocity_mps,
            lever_m,
            wrap_deg(turned_deg) / _RATE_SPAN_S,
        )

    def _aimed(
        self, frame_time_s: float, size_px: tuple[int, int]
    ) -> tuple[OwnShip, View | None, Array]:
        """With the camera's place from the antenna, east and north."""
        own = self.own_ship(frame_time_s - self.mount.delay_s)
        if own.heading_deg is None:
            return own, None, np.zeros(2)
        hull = self.hull_attitude(own, own.heading_deg)
        aboard_m = (
            self.boat.antenna_from_bow_m - self.mount.from_bow_m,
            self.mount.starboard_m - self.boat.antenna_starboard_m,
            0.0,
        )
        return own, self.mount.view(hull, size_px), (hull.parent_from_body() @ aboard_m)[1::-1]

    def knows_level(self, own: OwnShip) -> bool:
        return self.mount.aligned and own.roll_deg is not None and own.pitch_deg is not None

    def hull_attitude(self, own: OwnShip, heading_deg: float) -> Attitude:
        """Level where roll or pitch is unknown. The doubt allows for that."""
        pitch_deg = (own.pitch_deg or 0.0) * (-1 if self.boat.flip_pitch else 1)
        return Attitude(
            heading_deg, pitch_deg, (own.roll_deg or 0.0) * (-1 if self.boat.flip_roll else 1)
        )

    def doubt(self, own: OwnShip) -> Doubt:
        guessed = not self.mount.aligned
        sensed_deg = 4.0 if own.roll_deg is None else 2.0 if own.pitch_deg is None else 0.6
        return Doubt(
            heading_deg=math.hypot(_HEADING_SIGMAS_DEG[own.heading_source], 4.0 * guessed),
            tilt_deg=math.hypot(sensed_deg, 3.5 * guessed),
            position_m=POSITION_SIGMA_M,
            focal_share=0.03 if self.mount.lens_known else 0.25,
            height_share=0.45 if guessed else 0.2,
        )
