"""What watching the marks over time has shown about the camera, the GPS and the chart."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from chartfusion_gui.geometry.geodesy import METRES_PER_NAUTICAL_MILE, Position
from chartfusion_gui.scene.features import Mark

DiscrepancyKind = Literal["off station", "missing", "uncharted", "unexplained"]


@dataclass(frozen=True)
class Alignment:
    """What is added to the instruments and the mount's settings. `zoom` and `rise` are natural
    logarithms of factors on the focal length and on the height above the water.

    `progress` runs from 0 to 1, where it is settled.
    """

    heading_deg: float
    heading_sigma_deg: float
    pitch_deg: float
    roll_deg: float
    zoom: float
    delay_s: float
    rise: float
    progress: float
    state: Literal["learning", "settled", "paused", "out of bounds"]


@dataclass(frozen=True)
class Ellipse:
    """Holds the truth 95 times in 100. The bearing is the long axis's."""

    long_m: float
    short_m: float
    bearing_deg: float


@dataclass(frozen=True)
class VisualFix:
    """Where the marks alone put the camera, and how far that is from where the GPS does."""

    position: Position
    apart_m: float
    ellipse: Ellipse
    marks: int
    disagrees: bool


@dataclass(frozen=True)
class Discrepancy:
    """`position` is where the thing was seen or, for a missing mark, where it is charted.

    One is `unexplained` when a moved mark and a wrong GPS would look the same.
    """

    number: int
    kind: DiscrepancyKind
    mark: Mark | None
    position: Position
    sigma_m: float
    time_s: float
    colour: str | None = None
    picture_jpeg: Annotated[bytes, Field(exclude=True)] = field(default=b"", repr=False)

    def is_listed_from(self, eye: Position) -> bool:
        return eye.range_m(self.position) <= METRES_PER_NAUTICAL_MILE

    @property
    def moved_m(self) -> float | None:
        """As roughly as it is told."""
        moved = self.kind == "off station"
        return round(self.mark.position.range_m(self.position), -1) if moved and self.mark else None

    @property
    def text(self) -> str:
        name = (self.mark and self.mark.name) or "A charted mark"
        aid = f"A {self.colour} aid" if self.colour else "An aid"
        if self.kind == "off station" and self.mark:
            _, (bearing_deg,) = self.mark.position.ranges_and_bearings(
                self.position.lat_deg, self.position.lon_deg
            )
            where = (
                f"{self.moved_m:.0f} m from its charted place, on "
                f"{round(bearing_deg, -1) % 360:03.0f}°"
            )
            return f"{name} seems off station: a mark like it lies {where}."
        if self.kind == "missing":
            return f"{name} is not seen where it should be plain to see."
        if self.kind == "uncharted":
            return f"{aid} is seen where the chart shows none."
        return (
            f"{aid} is seen where the chart shows none. Too few marks are in view to tell whether "
            "it or the GPS is out."
        )
