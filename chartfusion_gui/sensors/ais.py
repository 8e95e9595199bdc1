"""AIS messages, joined and decoded by pyais, and the targets that they describe over time."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

from pyais import bit_vector
from pyais.exceptions import AISBaseException
from pyais.messages import MSG_CLASS

from chartfusion_gui.geometry.geodesy import MPS_PER_KNOT
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.sensors.readings import Quantity, Reading, Report

_POSITION_TYPES = {1: 168, 2: 168, 3: 168, 18: 168, 19: 312}  # With the bits that each must have.
_AID_TYPE = 21
_LEAST_BITS = {**_POSITION_TYPES, 5: 420, _AID_TYPE: 272, 24: 160}
_CLASS_B_TYPES = (18, 19)
_ONLY_MOTION = (1, 2, 3, 18)
_MOST_UNFINISHED = 200
_TIME = itemgetter(0)
# About twice the slowest rate at which each reports while it lies still.
_EXPIRES_S = {"A": 390.0, "B": 600.0, "aid": 1080.0}
# Six of the slowest reports under way, and the speeds above which each class sends those.
_OVERDUE_S, _UNDER_WAY_MPS = {"A": 60.0, "B": 180.0}, {"A": 3 * MPS_PER_KNOT, "B": 2 * MPS_PER_KNOT}


# As in an AisFix.
Motion = tuple[float, float, float | None, float | None, float | None]


class AisMessage(NamedTuple):
    """`second` is that of the minute, and `particulars` hold any name and size."""

    mmsi: int
    kind: int
    own: bool
    motion: Motion | None
    second: int | None
    particulars: dict[str, Any] | None

    @property
    def own_report(self) -> Report | None:
        """What a VDO message says of own ship."""
        if not (self.own and self.motion and self.kind in _POSITION_TYPES):
            return None
        lat_deg, lon_deg, *values = self.motion
        told = zip((Quantity.COURSE, Quantity.SPEED, Quantity.HEADING), values, strict=True)
        readings = [Reading(quantity, value) for quantity, value in told if value is not None]
        return Report("AI", "VDO", [Reading(Quantity.POSITION, lat_deg, lon_deg), *readings])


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

    def __reduce__(self) -> tuple[object, ...]:
        """As plain tuples, a day's fixes load from the cache sooner."""
        return _target_of, (self.identity, self.kind, list(map(tuple, self.fixes)))


def _target_of(identity: AisIdentity, kind: str, fixes: list[tuple[Any, ...]]) -> AisTarget:
    return AisTarget(identity, kind, list(map(partial(tuple.__new__, AisFix), fixes)))


class AisReport(NamedTuple):
    """A target's last fix. It is `overdue` once it has missed several reports."""

    identity: AisIdentity
    fix: AisFix
    overdue: bool


class AisDecoder:
    """Joins the parts of messages by link, channel and sequence number."""

    def __init__(self) -> None:
        self._unfinished: dict[tuple[str, ...], list[str]] = {}

    def decode(self, link: str, fields: list[str]) -> AisMessage | None:
        if len(fields) < 7 or not (
            fields[1].isdigit() and fields[2].isdigit() and fields[6].isdigit()
        ):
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
        kind = ord(payload[0]) - 48 if payload else 0
        if 6 * len(payload) < _LEAST_BITS.get(kind, 10_000) or int(fill) > 5:
            return None
        try:
            content: Any = MSG_CLASS[kind].from_vector(bit_vector(payload.encode(), int(fill)))
        except (AISBaseException, ValueError):
            return None
        particulars = None if kind in _ONLY_MOTION else dict(content.asdict())
        motion, second = _motion_of(content), getattr(content, "second", None)
        second = second if second is not None and second < 60 else None
        own = fields[0].endswith("O")
        return AisMessage(content.mmsi, kind, own, motion, second, particulars)


def _motion_of(content: Any) -> Motion | None:
    """None for a message without a real position."""
    lat_deg, lon_deg = getattr(content, "lat", None), getattr(content, "lon", None)
    if lat_deg is None or lon_deg is None or abs(lat_deg) > 90 or abs(lon_deg) > 180:
        return None
    course_deg, knots = getattr(content, "course", None), getattr(content, "speed", None)
    heading_deg = getattr(content, "heading", None)
    return (
        lat_deg,
        lon_deg,
        float(course_deg) if course_deg is not None and course_deg < 360 else None,
        knots * MPS_PER_KNOT if knots is not None and knots < 102.25 else None,
        float(heading_deg) if heading_deg is not None and heading_deg < 360 else None,
    )


def _described(identity: AisIdentity, told: dict[str, Any], is_aid: bool) -> AisIdentity:
    name = (told.get("shipname") or told.get("name") or "") + (told.get("name_ext") or "")
    if name.strip():
        identity = replace(identity, name=name.strip())
    bow_m, stern_m, port_m, starboard_m = (
        float(told.get(f"to_{side}") or 0) for side in ("bow", "stern", "port", "starboard")
    )
    if bow_m + stern_m:
        # With none of the hull ahead of it or to port, the antenna's place is not known.
        placed = bool(bow_m or port_m)
        identity = replace(
            identity,
            length_m=bow_m + stern_m,
            beam_m=port_m + starboard_m or None,
            antenna_forward_m=(stern_m - bow_m) / 2 * placed,
            antenna_starboard_m=(port_m - starboard_m) / 2 * placed,
        )
    if is_aid:
        identity = replace(identity, is_aid=True, is_virtual=bool(told.get("virtual_aid")))
    return identity


class AisLog:
    """One thread may add while others read."""

    def __init__(self, targets: dict[int, AisTarget] | None = None) -> None:
        self.targets = targets or {}
        self.own_mmsis: set[int] = set()

    def add(self, time_s: float, message: AisMessage) -> None:
        mmsi, kind = message.mmsi, message.kind
        if message.own and kind != _AID_TYPE:
            self.own_mmsis.add(mmsi)
            self.targets.pop(mmsi, None)
        if mmsi in self.own_mmsis:
            return
        if (target := self.targets.get(mmsi)) is None:
            target = self.targets[mmsi] = AisTarget(AisIdentity(mmsi))
        if message.particulars:
            target.identity = _described(target.identity, message.particulars, kind == _AID_TYPE)
        if message.motion and not (target.fixes and time_s < target.fixes[-1].time_s):
            target.kind = "aid" if kind == _AID_TYPE else "B" if kind in _CLASS_B_TYPES else "A"
            target.fixes.append(AisFix(time_s, *message.motion))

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
