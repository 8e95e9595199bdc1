"""Where the instruments put the camera at one moment, and how it is moving."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.own_ship import HeadingSource, OwnShip
from chartfusion_gui.settings.boat import Mount


@dataclass(frozen=True, eq=False)
class Pose:
    """The instruments were read `delay_s` earlier than the mount's own delay asks.

    `velocity_mps` is the antenna's and `lever_m` runs from it to the camera, both east and north.
    `turning_dps` holds the rates of the view's yaw, pitch and roll.
    """

    time_s: float
    delay_s: float
    own: OwnShip
    mount: Mount
    eye: Position
    view: View
    velocity_mps: Array
    lever_m: Array
    turning_dps: Array

    def run_m(self, earlier: "Pose") -> Array:
        """How far east and north the camera has moved since, by course and speed alone."""
        mean_mps = (earlier.velocity_mps + self.velocity_mps) / 2
        passed_s = max(self.time_s - earlier.time_s, 0)
        return np.asarray(mean_mps * passed_s + self.lever_m - earlier.lever_m)

    @property
    def has_compass(self) -> bool:
        return self.own.heading_source is not HeadingSource.COURSE

    @property
    def has_tilt(self) -> bool:
        return self.own.roll_deg is not None and self.own.pitch_deg is not None
