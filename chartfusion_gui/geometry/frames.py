"""Rotations between the world (north, east, down), the boat and the camera."""

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Angle = TypeVar("Angle", float, Array)

# Takes (forward, right, down) to the camera's (right, down, forward).
OPTICAL_FROM_BODY = np.array([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]])


def wrap_deg(angle_deg: Angle) -> Angle:
    """The same angle in [-180, 180)."""
    return (angle_deg + 180.0) % 360.0 - 180.0


@dataclass(frozen=True)
class Attitude:
    """Yaw clockwise from above, then pitch bow-up, then roll starboard-down."""

    yaw_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0

    @property
    def angles_deg(self) -> Array:
        return np.array([self.yaw_deg, self.pitch_deg, self.roll_deg])

    def parent_from_body(self) -> Array:
        yaw, pitch, roll = map(math.radians, (self.yaw_deg, self.pitch_deg, self.roll_deg))
        cy, sy = math.cos(yaw), math.sin(yaw)
        cp, sp = math.cos(pitch), math.sin(pitch)
        cr, sr = math.cos(roll), math.sin(roll)
        return np.array(
            [
                [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
                [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
                [-sp, cp * sr, cp * cr],
            ]
        )

    @classmethod
    def from_rotation(cls, parent_from_body: Array) -> "Attitude":
        return cls(
            math.degrees(math.atan2(parent_from_body[1, 0], parent_from_body[0, 0])),
            -math.degrees(math.asin(min(1.0, max(-1.0, parent_from_body[2, 0])))),
            math.degrees(math.atan2(parent_from_body[2, 1], parent_from_body[2, 2])),
        )

    def carrying(self, child: "Attitude") -> "Attitude":
        """The attitude in our parent's frame of something mounted on us at `child`."""
        return Attitude.from_rotation(self.parent_from_body() @ child.parent_from_body())


def directions(bearing_deg: Array, elevation_deg: Array) -> Array:
    """Unit vectors in the world frame, shape (N, 3)."""
    bearing, elevation = np.radians(bearing_deg), np.radians(elevation_deg)
    level = np.cos(elevation)
    return np.stack([level * np.cos(bearing), level * np.sin(bearing), -np.sin(elevation)], -1)


def bearings_and_elevations_deg(rays_in_world: Array) -> tuple[Array, Array]:
    north, east, down = rays_in_world.T
    return np.degrees(np.arctan2(east, north)), np.degrees(np.arctan2(-down, np.hypot(north, east)))
