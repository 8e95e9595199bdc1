"""The one immutable picture of the world that every view and export reads."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.scene.reports import Alignment, Discrepancy, VisualFix
from chartfusion_gui.scene.vessels import Approach, CameraVessel


class Mode(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    SIMULATION = "simulation"


@dataclass(frozen=True)
class Place:
    """Where something lies from the camera. The bearing is true."""

    range_m: float
    bearing_deg: float
    sigma_m: float


@dataclass(frozen=True)
class SceneMark:
    """A seen mark's box is where it was found. A charted mark's is a projection, and it may lie
    anywhere within `spread_px` to either side. There is no box for a mark outside the picture.
    """

    mark: Mark
    place: Place
    seen: bool = False
    xyxy: Box | None = None
    spread_px: float = 0.0


@dataclass(frozen=True)
class SceneLandmark:
    landmark: Landmark
    place: Place
    foot_px: tuple[float, float] | None = None


@dataclass(frozen=True)
class SceneAisTarget:
    """A vessel or aid as it reports itself, carried forward over the report's age. It is
    `overdue` once it has missed several reports.
    """

    identity: AisIdentity
    place: Place
    age_s: float
    course_deg: float | None = None
    speed_mps: float | None = None
    heading_deg: float | None = None
    foot_px: tuple[float, float] | None = None
    approach: Approach | None = None
    overdue: bool = False


@dataclass(frozen=True)
class Alert:
    """`cause` stays the same for as long as the trouble lasts. `distance_m` is the one that the
    text gives in metres, so that it can be shown in other units.
    """

    cause: str
    text: str
    distance_m: float | None = None


@dataclass(frozen=True)
class Scene:
    """Pixels are those of a picture of `size_px`.

    `eye` is the camera's position, by the GPS unless the `fix` disagrees. There is no `view`
    without a true heading. `discrepancies` are those within the listed range. A scene is
    `provisional` until the replay has surveyed all that came before it. In the replay of a
    recording, `basis` says whether this is what the crew saw. Live, it owns up to a file that
    stands in for the camera.
    """

    time_s: float
    dated: bool
    mode: Mode
    own: OwnShip
    size_px: tuple[int, int]
    eye: Position | None = None
    view: View | None = None
    marks: tuple[SceneMark, ...] = ()
    landmarks: tuple[SceneLandmark, ...] = ()
    unnamed_aids: tuple[Box, ...] = ()
    vessels: tuple[CameraVessel, ...] = ()
    ais: tuple[SceneAisTarget, ...] = ()
    alerts: tuple[Alert, ...] = ()
    blind: bool = False
    alignment: Alignment | None = None
    fix: VisualFix | None = None
    discrepancies: tuple[Discrepancy, ...] = ()
    provisional: bool = False
    basis: Literal["recomputed", "as shown", "not shown then", "video file"] | None = None
    added_compass_deg: float = 0.0

    @property
    def title(self) -> str:
        """Which kind of scene this is, in words that go on every view of it."""
        added = self.added_compass_deg and f"{self.added_compass_deg:+.0f}° added to the compass"
        parts = [self.mode, self.basis, added or None, "provisional" * self.provisional]
        return " · ".join(filter(None, parts)).upper()
