"""Scenes as JSON, a line each. docs/formats.md describes the keys."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.scene.scene import Place, Scene, SceneAisTarget
from chartfusion_gui.scene.vessels import Approach, CameraVessel


def _rounded(values: Sequence[float] | None) -> list[float] | None:
    return None if values is None else [round(value, 1) for value in values]


def _place(place: Place, source: str) -> dict[str, Any]:
    return {
        "range_m": round(place.range_m, 1),
        "bearing_deg": round(place.bearing_deg, 2),
        "range_sigma_m": round(place.sigma_m, 1),
        "range_source": source,
    }


def _figure(value: float | None, decimals: int = 1) -> float | None:
    return None if value is None else round(value, decimals)


def _approach(near: Approach | None) -> dict[str, Any] | None:
    if near is None:
        return None
    return {name: round(value, 1) for name, value in asdict(near).items()} | {
        "dangerous": near.dangerous
    }


def _reported(target: SceneAisTarget) -> dict[str, Any]:
    who = target.identity
    record = {"id": f"ais-{who.mmsi}", "name": who.name, "xyxy": None} | _place(target.place, "ais")
    if who.is_aid:
        return record | {"virtual": who.is_virtual}
    return record | {
        "age_s": round(target.age_s, 1),
        "overdue": target.overdue,
        "course_deg": _figure(target.course_deg),
        "speed_mps": _figure(target.speed_mps, 2),
        "approach": _approach(target.approach),
    }


def _pictured(vessel: CameraVessel, scene: Scene) -> dict[str, Any]:
    at, join = vessel.measured, vessel.ais
    record = {
        "id": f"camera-{vessel.number}",
        "xyxy": _rounded(vessel.xyxy),
        "range_m": None,
        "mmsi": join.identity.mmsi if join else None,
        "name": join.identity.name if join else None,
        "ais_verdict": join.verdict if join else None,
        "no_ais_received": vessel.no_ais_received,
        "recognised_as": vessel.recognised_as,
    }
    if at is None:
        return record
    placed = (
        scene.eye.moved(*east_north_m(at.range_m, at.bearing_deg))
        if scene.eye and scene.view
        else None
    )
    return (
        record
        | _place(Place(at.range_m, at.bearing_deg, at.sigma_m), at.source)
        | {
            "across_sigma_m": round(at.across_sigma_m, 1),
            "lat": placed and round(placed.lat_deg, 7),
            "lon": placed and round(placed.lon_deg, 7),
            "course_deg": _figure(at.course_deg),
            "speed_mps": _figure(at.speed_mps, 2),
            "approach": _approach(vessel.approach),
        }
    )


def scene_record(scene: Scene) -> dict[str, Any]:
    own = scene.own
    marks = [
        {
            "name": shown.mark.name,
            "state": "seen" if shown.seen else "charted",
            "lat": shown.mark.lat_deg,
            "lon": shown.mark.lon_deg,
            "xyxy": _rounded(shown.xyxy),
        }
        | _place(shown.place, "chart")
        for shown in scene.marks
    ]
    reported = [_reported(target) for target in scene.ais]
    return {
        "time": round(scene.time_s, 3),
        "mode": scene.mode,
        "own": {
            "lat": own.position and round(own.position.lat_deg, 7),
            "lon": own.position and round(own.position.lon_deg, 7),
            "heading_deg": own.heading_deg and round(own.heading_deg, 2),
            "heading_source": own.heading_source,
            "course_deg": own.course_deg and round(own.course_deg, 2),
            "speed_mps": own.speed_mps and round(own.speed_mps, 2),
        },
        "marks": marks,
        "vessels": [_pictured(vessel, scene) for vessel in scene.vessels]
        + [record for record in reported if "virtual" not in record],
        "ais_aids": [record for record in reported if "virtual" in record],
        "unnamed_aids": [_rounded(box) for box in scene.unnamed_aids],
        "alignment": scene.alignment and asdict(scene.alignment),
        "fix": scene.fix and asdict(scene.fix),
        "alerts": [alert.text for alert in scene.alerts],
    }
