"""Own ship at one moment. Unknown is None, never zero."""

from dataclasses import dataclass
from enum import StrEnum

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m


class Health(StrEnum):
    OK = "ok"
    LOST = "lost"
    ABSENT = "absent"


class HeadingSource(StrEnum):
    COMPASS = "compass"
    MODEL = "compass, with variation from a model"
    SITE = "set on shore"
    COURSE = "course over ground"


@dataclass(frozen=True)
class OwnShip:
    """`heading_deg` is true. `magnetic_deg` is set only for a heading that cannot be made true."""

    position: Position | None = None
    course_deg: float | None = None
    speed_mps: float | None = None
    heading_deg: float | None = None
    heading_source: HeadingSource | None = None
    magnetic_deg: float | None = None
    turn_dps: float | None = None
    roll_deg: float | None = None
    pitch_deg: float | None = None
    gps: Health = Health.ABSENT
    compass: Health = Health.ABSENT
    imu: Health = Health.ABSENT

    @property
    def assumed_velocity_mps(self) -> Array:
        """East and north; taken as at rest while course or speed is unknown."""
        return east_north_m(
            (self.speed_mps or 0.0) * (self.course_deg is not None), self.course_deg or 0.0
        )
