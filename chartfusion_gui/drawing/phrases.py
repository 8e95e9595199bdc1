"""Numbers and names as a crew reads them."""

import re
from datetime import UTC, datetime

from chartfusion_gui.geometry.geodesy import (
    METRES_PER_NAUTICAL_MILE,
    MPS_PER_KNOT,
    Position,
    degrees_and_minutes,
)
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.vessels import Approach, TrackId

UNKNOWN = "—"
_LONGEST_LABEL = 22
# American names end in the number painted on the mark.
_DESIGNATION = re.compile(r"\b(?:Buoy|Light|Daybeacon) [0-9A-Z]{1,4}$")


def distance(range_m: float) -> str:
    return f"{range_m:.0f} m" if range_m < 999.5 else f"{range_m / METRES_PER_NAUTICAL_MILE:.2f} NM"


def bearing(angle_deg: float | None, north: str = "T") -> str:
    return UNKNOWN if angle_deg is None else f"{round(angle_deg) % 360:03}°{north}"


def speed(speed_mps: float | None) -> str:
    return UNKNOWN if speed_mps is None else f"{speed_mps / MPS_PER_KNOT:.1f} kn"


def doubt(sigma: float, unit: str = "m") -> str:
    """Never zero."""
    return f"±{max(sigma, 1):.0f} {unit}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 119.5 else f"{seconds / 60:.0f} min"


def cpa(near: Approach) -> str:
    return f"CPA {distance(near.cpa_m)}"


def position(place: Position | None) -> str:
    parts = degrees_and_minutes(place, 3) if place else []
    return "  ".join(f"{whole}°{minutes}′{letter}" for whole, minutes, letter in parts) or UNKNOWN


def clock(time_s: float, dated: bool) -> str:
    return datetime.fromtimestamp(time_s + 0.001, UTC).strftime(
        "%Y-%m-%d  %H:%M:%S UTC" if dated else "%H:%M:%S"
    )


def name(thing: Mark | Landmark | AisIdentity | TrackId) -> str:
    match thing:
        case Mark():
            return (
                thing.name or " ".join([*thing.colours[:1], thing.structure or "mark"]).capitalize()
            )
        case Landmark():
            return thing.name or thing.kind.capitalize()
        case AisIdentity() | TrackId():
            return thing.label


def short_name(thing: Mark | Landmark | AisIdentity | TrackId) -> str:
    return shortened(name(thing))


def shortened(full: str) -> str:
    if len(full) <= _LONGEST_LABEL:
        return full
    if designation := _DESIGNATION.search(full):
        return designation[0]
    return f"{full[: _LONGEST_LABEL - 8]}…{full[-7:]}"
