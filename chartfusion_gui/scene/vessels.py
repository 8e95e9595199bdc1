"""Other vessels as a scene holds them."""

from dataclasses import dataclass
from typing import Literal

from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.scene.ais import AisIdentity

RangeSource = Literal["stereo", "single camera"]
VerdictWord = Literal["consistent", "inconsistent", "undecided"]


@dataclass(frozen=True)
class Approach:
    """The closest that two hulls will come, and how soon, if neither alters."""

    cpa_m: float
    cpa_sigma_m: float
    tcpa_s: float
    tcpa_sigma_s: float
    dangerous: bool = False


@dataclass(frozen=True)
class Measured:
    """Where the camera puts the middle of a hull. The sigmas are along and across the line of
    sight. The bearing and the course are true, or from the bow in a scene with no view.
    """

    source: RangeSource
    range_m: float
    bearing_deg: float
    sigma_m: float
    across_sigma_m: float
    course_deg: float | None = None
    speed_mps: float | None = None


@dataclass(frozen=True)
class AisJoin:
    """The AIS target that a boat in the picture is, and how its reports compare."""

    identity: AisIdentity
    verdict: VerdictWord
    apart_m: float | None


@dataclass(frozen=True)
class TrackId:
    """A replay that skips ahead may give a number to another boat, but not at the same time."""

    number: int
    first_seen_s: float

    @property
    def label(self) -> str:
        return f"Boat {self.number}"


@dataclass(frozen=True)
class CameraVessel:
    """A tracked boat. One that is hidden or missed has no box."""

    number: int
    first_seen_s: float
    xyxy: Box | None
    measured: Measured | None = None
    approach: Approach | None = None
    ais: AisJoin | None = None
    no_ais_received: bool = False
    recognised_as: str | None = None

    @property
    def key(self) -> TrackId:
        return TrackId(self.number, self.first_seen_s)

    @property
    def placed_by_mmsi(self) -> int | None:
        """AIS is surer of a range than one camera is, and stereo is surer than AIS."""
        by_stereo = self.measured is not None and self.measured.source == "stereo"
        if self.ais is None or self.ais.verdict == "inconsistent" or by_stereo:
            return None
        return self.ais.identity.mmsi

    @property
    def name(self) -> str:
        return self.ais.identity.label if self.ais else self.key.label
