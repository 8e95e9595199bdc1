"""AIS messages, joined and decoded by pyais, and the targets that they describe over time."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any, NamedTuple

import pyais
from pyais.exceptions import AISBaseException

from chartfusion_gui.geometry.geodesy import MPS_PER_KNOT
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.sensors.readings import Quantity, Reading, Report
from chartfusion_gui.sensors.sentences import with_checksum

_POSITION_TYPES = {1: 168, 2: 168, 3: 168, 18: 168, 19: 312}  # With the bits that each must have.
_AID_TYPE = 21
_LEAST_BITS = {**_POSITION_TYPES, 5: 420, _AID_TYPE: 272, 24: 160}
_CLASS_B_TYPES = (18, 19)
_MOST_UNFINISHED = 200
_TIME = itemgetter(0)
# About twice the slowest rate at which each reports while it lies still.
_EXPIRES_S = {"A": 390.0, "B": 600.0, "aid": 1080.0}
# Six of the slowest reports under way, and the speeds above which each class sends those.
_OVERDUE_S, _UNDER_WAY_MPS = {"A": 60.0, "B": 180.0}, {"A": 3 * MPS_PER_KNOT, "B": 2 * MPS_PER_KNOT}


class AisFix(NamedTuple):
    time_s: float
    lat_deg: float
    lon_deg: float
    course_deg: float | None
    speed_mps: float | None
    heading_deg: float | None


@dataclass
class AisTarget:
    identity: AisIdentity
    kind: str = "A"
    fixes: list[AisFix] = field(default_factory=list)


class AisReport(NamedTuple):
    """A target's last fix. It is `overdue` once it has missed several reports."""

    identity: AisIdentity
    fix: AisFix
    overdue: bool


class AisDecoder:
    """Joins the parts of messages by link, channel and sequence number."""

    def __init__(self) -> None:
        self._unfinished: dict[tuple[str, ...], list[str]] = {}

    def decode(self, link: str, fields: list[str]) -> dict[str, Any] | None:
        if len(fields) < 7 or not all(fields[i].isdigit() for i in (1, 2, 6)):
            return None
        count, number, payload, fill = int(fields[1]), int(fields[2]), fields[5], fields[6]
        key = (link, *fields[:2], *fields[3:5])
        parts = [*self._unfinished.pop(key, []), payload] if number > 1 else [payload]
        if len(parts) != number:
            return None
        if number < count:
            if len(self._unfinished) >= _MOST_UNFINISHED:
                del self._unfinished[next(iter(self._unfinished))]
            self._unfinished[key] = parts
            return None
        payload = "".join(parts)
        if not payload or 6 * len(payload) < _LEAST_BITS.get(ord(payload[0]) - 48, 10_000):
            return None
        try:
            message = pyais.decode(with_checksum(f"AIVDM,1,1,,A,{payload},{fill}", "!"))
        except (AISBaseException, ValueError):
            return None
        return dict(message.asdict())


def fix_of(message: dict[str, Any], time_s: float) -> AisFix | None:
    """None for a message without a real position."""

    def known(key: str, limit: float, scale: float = 1.0) -> float | None:
        value = message.get(key)
        return float(value) * scale if value is not None and value < limit else None

    lat_deg, lon_deg = message.get("lat"), message.get("lon")
    if lat_deg is None or lon_deg is None or abs(lat_deg) > 90 or abs(lon_deg) > 180:
        return None
    return AisFix(
        time_s,
        lat_deg,
        lon_deg,
        known("course", 360),
        known("speed", 102.25, MPS_PER_KNOT),
        known("heading", 360),
    )


def own_ship_report(message: dict[str, Any]) -> Report:
    """What a VDO message says of own ship."""
    report = Report("AI", "VDO")
    if message["msg_type"] in _POSITION_TYPES and (fix := fix_of(message, 0.0)):
        report.readings.append(Reading(Quantity.POSITION, fix.lat_deg, fix.lon_deg))
        values = {
            Quantity.COURSE: fix.course_deg,
            Quantity.SPEED: fix.speed_mps,
            Quantity.HEADING: fix.heading_deg,
        }
        report.readings += [
            Reading(quantity, value) for quantity, value in values.items() if value is not None
        ]
    return report


class AisLog:
    """One thread may add while others read."""

    def __init__(self, targets: dict[int, AisTarget] | None = None) -> None:
        self.targets = targets or {}
        self.own_mmsis: set[int] = set()

    def add(self, time_s: float, message: dict[str, Any], own: bool) -> None:
        mmsi, kind = int(message["mmsi"]), message["msg_type"]
        if own and kind != _AID_TYPE:
            self.own_mmsis.add(mmsi)
            self.targets.pop(mmsi, None)
        if mmsi in self.own_mmsis:
            return
        target = self.targets.setdefault(mmsi, AisTarget(AisIdentity(mmsi)))
        name = (message.get("shipname") or message.get("name") or "") + (
            message.get("name_ext") or ""
        )
        if name.strip():
            target.identity = replace(target.identity, name=name.strip())
        bow_m, stern_m, port_m, starboard_m = (
            float(message.get(f"to_{side}") or 0) for side in ("bow", "stern", "port", "starboard")
        )
        if bow_m + stern_m:
            # With none of the hull ahead of it or to port, the antenna's place is not known.
            placed = bool(bow_m or port_m)
            target.identity = replace(
                target.identity,
                length_m=bow_m + stern_m,
                beam_m=port_m + starboard_m or None,
                antenna_forward_m=(stern_m - bow_m) / 2 * placed,
                antenna_starboard_m=(port_m - starboard_m) / 2 * placed,
            )
        if kind == _AID_TYPE:
            target.identity = replace(
                target.identity, is_aid=True, is_virtual=bool(message.get("virtual_aid"))
            )
        fix = fix_of(message, time_s)
        if fix and not (target.fixes and time_s < target.fixes[-1].time_s):
            target.kind = "aid" if kind == _AID_TYPE else "B" if kind in _CLASS_B_TYPES else "A"
            target.fixes.append(fix)

    def span_s(self) -> tuple[float, float] | None:
        times_s = [fix.time_s for target in self.targets.values() for fix in target.fixes]
        return (min(times_s), max(times_s)) if times_s else None

    def vessels_with_position(self) -> int:
        return sum(
            bool(target.fixes) and not target.identity.is_aid for target in self.targets.values()
        )

    def at(self, time_s: float) -> list[AisReport]:
        """Each target's last report up to `time_s`, unless that has expired."""
        current = []
        for target in list(self.targets.values()):
            fixes = target.fixes
            count = bisect_right(fixes, time_s, key=_TIME)
            if count and (age_s := time_s - fixes[count - 1].time_s) <= _EXPIRES_S[target.kind]:
                fix = fixes[count - 1]
                under_way = (fix.speed_mps or 0) > _UNDER_WAY_MPS.get(target.kind, math.inf)
                overdue = under_way and age_s > _OVERDUE_S[target.kind]
                current.append(AisReport(target.identity, fix, overdue))
        return current
