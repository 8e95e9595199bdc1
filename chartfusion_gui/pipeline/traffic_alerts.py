"""What other vessels give cause to say. It says what was observed, and accuses no one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.scene import Alert, Scene, SceneAisTarget
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.traffic.ais_targets import ais_targets
from chartfusion_gui.traffic.closest_approach import own_hull

# A target that was dangerous this lately stays so while it is near the limits.
_LINGERS_S, _LOOKED_EVERY_S = 20, 4
_NEAR_THE_LIMITS = 1.5
_SAME_BOAT_M = 20.0
CLOSE = "close "


@lru_cache(maxsize=256)
def _dangerous_at(situation: Situation, time_s: int) -> frozenset[int]:
    """MMSIs, by the log alone, so that a moment's alerts do not depend on what was shown before."""
    own = situation.instruments.ship.at(time_s)
    if own.position is None:
        return frozenset()
    hull = own_hull(own, situation.boat, situation.mount)
    targets = ais_targets(
        situation.instruments.ais, time_s, own.position, None, hull, situation.boat
    )
    return frozenset(t.identity.mmsi for t in targets if t.approach and t.approach.dangerous)


def _steadied(target: SceneAisTarget, time_s: float, situation: Situation) -> SceneAisTarget:
    near, boat = target.approach, situation.boat
    if not near or near.dangerous or near.cpa_m > _NEAR_THE_LIMITS * boat.cpa_limit_m:
        return target
    last_s = int(time_s // _LOOKED_EVERY_S * _LOOKED_EVERY_S)
    lately = near.tcpa_s < _NEAR_THE_LIMITS * boat.tcpa_limit_s and any(
        target.identity.mmsi in _dangerous_at(situation, earlier_s)
        for earlier_s in range(last_s, last_s - _LINGERS_S, -_LOOKED_EVERY_S)
    )
    return replace(target, approach=replace(near, dangerous=True)) if lately else target


def _is_reported(vessel: CameraVessel, ais: Sequence[SceneAisTarget]) -> bool:
    """Whether a dangerous AIS target lies on it. Its alert then stands for both."""
    places = [vessel.measured, *(t.place for t in ais if t.approach and t.approach.dangerous)]
    places_m = np.array([east_north_m(at.range_m, at.bearing_deg) for at in places if at])
    return bool((np.hypot(*(places_m[1:] - places_m[:1]).reshape(-1, 2).T) < _SAME_BOAT_M).any())


def with_traffic_alerts(scene: Scene, situation: Situation) -> Scene:
    ais = tuple(_steadied(target, scene.time_s, situation) for target in scene.ais)
    close: dict[str, str] = {}
    alerts, measured = [], set()
    for vessel in scene.vessels:
        who = vessel.ais.identity if vessel.ais else None
        if vessel.approach and vessel.approach.dangerous and (who or not _is_reported(vessel, ais)):
            close[str(who.mmsi) if who else f"boat {vessel.number}"] = vessel.name
        if who and vessel.ais and vessel.ais.verdict == "inconsistent":
            measured.add(who.mmsi)
            apart_m = round(vessel.ais.apart_m or 0, -1)
            text = (
                f"{who.label}: position disagrees. AIS puts it about {apart_m:.0f} m from where "
                "the "
                "cameras see it."
            )
            alerts.append(Alert(f"AIS position {who.mmsi}", text, apart_m))
    for target in ais:
        who, heard_s = target.identity, math.ceil(scene.time_s - target.age_s)
        if target.overdue and who.mmsi in _dangerous_at(situation, heard_s):
            text = f"{who.label}: AIS lost while it was on course to pass close. Keep a lookout."
            alerts.append(Alert(f"AIS lost {who.mmsi}", text))
        elif target.approach and target.approach.dangerous and who.mmsi not in measured:
            close[str(who.mmsi)] = who.label
    limit_m = situation.boat.cpa_limit_m
    warnings = [
        Alert(f"{CLOSE}{key}", f"{name} is on course to pass within {limit_m:.0f} m.", limit_m)
        for key, name in close.items()
    ]
    return replace(scene, ais=ais, alerts=(*scene.alerts, *warnings, *alerts))
