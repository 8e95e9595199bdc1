"""Each vessel once, in words, whether the camera, AIS or both know of it."""

import math
from dataclasses import dataclass, replace

from chartfusion_gui.drawing.units import Units
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.scene import Place, Scene, SceneAisTarget
from chartfusion_gui.scene.vessels import Approach, CameraVessel, TrackId

DISAGREES, NO_AIS = "position disagrees", "no AIS received"
_CPA_TOLD_WITHIN_S = 1200.0


@dataclass(frozen=True)
class Contact:
    """`source` says where its place came from, and `remark` what most needs saying of it."""

    thing: TrackId | AisIdentity
    name: str
    source: str
    place: Place | None = None
    course_deg: float | None = None
    speed_mps: float | None = None
    approach: Approach | None = None
    remark: str | None = None
    xyxy: Box | None = None
    foot_px: tuple[float, float] | None = None

    @property
    def alarming(self) -> bool:
        return self.remark == DISAGREES or bool(self.approach and self.approach.dangerous)

    @property
    def range_m(self) -> float:
        return self.place.range_m if self.place else math.inf

    @property
    def ranged_by(self) -> str:
        """The source, in a word."""
        return next((word for word in ("AIS", "stereo") if word in self.source), "camera")

    def headline(self, units: Units) -> str | None:
        """What goes beside its range."""
        near = self.approach
        if near and (near.dangerous or (not self.remark and 0 < near.tcpa_s < _CPA_TOLD_WITHIN_S)):
            return units.cpa(near)
        return self.remark


def contacts(scene: Scene) -> list[Contact]:
    """An AIS target that disagrees with its boat is shown as well, where it says that it is."""
    targets = {target.identity.mmsi: target for target in scene.ais}
    found, doubted = [], set()
    for vessel in scene.vessels:
        mmsi = vessel.ais.identity.mmsi if vessel.ais else -1
        if vessel.ais and vessel.ais.verdict == "inconsistent":
            doubted.add(mmsi)
        found.append(_pictured(vessel, None if mmsi in doubted else targets.pop(mmsi, None)))
    return found + [_reported(target, mmsi in doubted) for mmsi, target in targets.items()]


def _reported(target: SceneAisTarget, doubted: bool = False) -> Contact:
    return Contact(
        target.identity,
        target.identity.label + " by AIS" * doubted,
        f"AIS {target.age_s:.0f} s ago",
        target.place,
        target.course_deg,
        target.speed_mps,
        None if doubted else target.approach,
        "overdue" if target.overdue else None,
        foot_px=target.foot_px,
    )


def _pictured(vessel: CameraVessel, target: SceneAisTarget | None) -> Contact:
    at, remark = vessel.measured, None
    if vessel.ais and vessel.ais.verdict == "inconsistent":
        remark = DISAGREES
    elif vessel.recognised_as:
        remark = f"looks like {vessel.recognised_as}"
    elif vessel.no_ais_received:
        remark = NO_AIS
    contact = Contact(vessel.key, vessel.name, "seen, no range", remark=remark, xyxy=vessel.xyxy)
    if target and vessel.placed_by_mmsi is not None:
        return replace(_reported(target), thing=vessel.key, remark=remark, xyxy=vessel.xyxy)
    if at is None:
        return contact
    told = target.approach if target else None
    return replace(
        contact,
        source=at.source + ", hidden" * (vessel.xyxy is None),
        place=Place(at.range_m, at.bearing_deg, at.sigma_m),
        course_deg=at.course_deg,
        speed_mps=at.speed_mps,
        approach=told if told and told.dangerous else vessel.approach,
    )
