"""What watching the marks over time has shown about the camera, the GPS and the chart."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from chartfusion_gui.geometry.geodesy import Position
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
    """Where the marks alone put the camera, as metres from where the GPS puts it."""

    east_m: float
    north_m: float
    ellipse: Ellipse
    marks: int
    disagrees: bool


@dataclass(frozen=True)
class Discrepancy:
    """`position` is where the thing was seen or, for a missing mark, where it is charted.

    One is `unexplained` when a moved mark and a wrong GPS would look the same.
    """

    kind: DiscrepancyKind
    mark: Mark | None
    position: Position
    sigma_m: float
    time_s: float
    colour: str | None = None
    picture_jpeg: Annotated[bytes, Field(exclude=True)] = field(default=b"", repr=False)
