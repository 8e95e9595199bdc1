"""Numbers and names as a crew reads them."""

import re
from datetime import UTC, datetime

from chartfusion_gui.drawing.units import UNKNOWN
from chartfusion_gui.geometry.geodesy import (
    Position,
    degrees_and_minutes,
)
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.own_ship import HeadingSource, OwnShip
from chartfusion_gui.scene.vessels import TrackId

_LONGEST_LABEL = 22
_LETTERS = {"blue": "Bu", "brown": "Br", "orange": "Or", "amber": "Am", "grey": "Gy"}
# American names end in the number painted on the mark.
_DESIGNATION = re.compile(r"\b(?:Buoy|Light|Daybeacon) [0-9A-Z]{1,4}$")


def bearing(angle_deg: float | None, north: str = "T") -> str:
    return UNKNOWN if angle_deg is None else f"{round(angle_deg) % 360:03}°{north}"


def heading(own: OwnShip) -> str:
    """Magnetic is never shown as true, nor a course as a heading."""
    if own.heading_deg is None:
        return bearing(own.magnetic_deg, "M")
    return bearing(own.heading_deg) + " from COG" * (own.heading_source is HeadingSource.COURSE)


def duration(seconds: float) -> str:
    if seconds >= 7200:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds:.0f} s" if seconds < 119.5 else f"{seconds / 60:.0f} min"


def colours(mark: Mark) -> str:
    """As a chart abbreviates them, so that colour is never the only sign."""
    return "".join(_LETTERS.get(colour) or colour[0].upper() for colour in mark.colours[:3])


def described(thing: Mark | Landmark) -> str:
    if isinstance(thing, Landmark):
        return f"Charted {thing.kind}"
    words = ["-".join(thing.colours), thing.shape, thing.structure or "mark"]
    return " ".join(filter(None, words)).capitalize()


def position(place: Position | None) -> str:
    parts = degrees_and_minutes(place, 3) if place else []
    return "  ".join(f"{whole}°{minutes}′{letter}" for whole, minutes, letter in parts) or UNKNOWN


def clock(time_s: float, dated: bool, exact: bool = False) -> str:
    moment = datetime.fromtimestamp(time_s + 0.001, UTC)
    time = f"{moment:%H:%M:%S}" + f".{moment.microsecond // 10_000:02}" * exact
    return f"{moment:%Y-%m-%d}  {time} UTC" if dated else time


def time_of_day(time_s: float) -> str:
    return clock(time_s, dated=False)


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
