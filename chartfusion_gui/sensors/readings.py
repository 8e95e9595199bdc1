"""What a sentence says about own ship. An empty or unreadable field says nothing."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from chartfusion_gui.geometry.geodesy import MPS_PER_KNOT

_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)")
_TIME = re.compile(r"([01]\d|2[0-3])([0-5]\d)([0-5]\d(?:\.\d*)?)")
_COORDINATE = re.compile(r"(\d{1,3})([0-5]\d(?:\.\d*)?)")
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_FASTEST_KNOTS = 200.0


class Quantity(IntEnum):
    POSITION = auto()
    COURSE = auto()
    SPEED = auto()
    HEADING = auto()
    VARIATION = auto()
    ROLL = auto()
    PITCH = auto()
    TURN_RATE = auto()


_MOST_TILT_DEG = {Quantity.ROLL: 180, Quantity.PITCH: 90}
_XDR_TILTS = dict.fromkeys(("ROLL", "HEEL"), Quantity.ROLL)
_XDR_TILTS |= dict.fromkeys(("PTCH", "PITCH", "TRIM"), Quantity.PITCH)


class Reading(NamedTuple):
    """Degrees, metres a second, or degrees a second.

    `second` is the longitude of a position. For a heading it is what must be added to make
    it true: zero, the sentence's own variation, or NaN when it is magnetic and none is given.
    """

    quantity: Quantity
    value: float
    second: float = 0.0


@dataclass(slots=True)
class Report:
    """One sentence's readings, with its UTC time of day and its day since 1970 if it gives them."""

    talker: str
    kind: str
    readings: list[Reading] = field(default_factory=list)
    day_s: float | None = None
    day: int | None = None

    def add(
        self, quantity: Quantity, text: str, low: float, high: float, scale: float = 1.0
    ) -> None:
        value = _number(text)
        if low <= value <= high:
            self.readings.append(Reading(quantity, value * scale))

    def add_heading(
        self, text: str, deviation_deg: float = 0.0, variation_deg: float = 0.0
    ) -> None:
        heading_deg = _number(text)
        if 0 <= heading_deg <= 360:
            self.readings.append(
                Reading(Quantity.HEADING, (heading_deg + deviation_deg) % 360, variation_deg)
            )

    def add_tilt(self, roll: str, pitch: str) -> None:
        for (tilt, most_deg), text in zip(_MOST_TILT_DEG.items(), (roll, pitch), strict=True):
            self.add(tilt, text, -most_deg, most_deg)

    def add_motion(self, course: str, knots: str) -> None:
        self.add(Quantity.COURSE, course, 0, 360)
        self.add(Quantity.SPEED, knots, 0, _FASTEST_KNOTS, MPS_PER_KNOT)

    def add_position(self, lat: str, north: str, lon: str, east: str) -> None:
        lat_deg, lon_deg = (
            _coordinate(lat) * _sign(north, "NS"),
            _coordinate(lon) * _sign(east, "EW"),
        )
        # Receivers without a fix send zeros, sometimes marked as valid.
        if (
            self.day_s is not None
            and abs(lat_deg) <= 90
            and abs(lon_deg) <= 180
            and (lat_deg or lon_deg)
        ):
            self.readings.append(Reading(Quantity.POSITION, lat_deg, lon_deg))

    def set_time(self, text: str) -> None:
        if match := _TIME.fullmatch(text):
            self.day_s = round(int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3]), 3)

    def set_date(self, day: str, month: str, year: str) -> None:
        if (day + month + year).isdigit() and len(year) in (2, 4):
            # GPS time began in 1980.
            century = 0 if len(year) == 4 else 1900 if int(year) >= 80 else 2000
            try:
                found = date(century + int(year), int(month), int(day))
            except (ValueError, OverflowError):
                return
            self.day = found.toordinal() - _EPOCH_DAY if 1980 <= found.year < 2100 else None


@lru_cache(maxsize=1 << 14)
def _number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def _coordinate(text: str) -> float:
    match = _COORDINATE.fullmatch(text)
    return int(match[1]) + float(match[2]) / 60 if match else math.nan


def _sign(letter: str, letters: str) -> float:
    return 1.0 if letter == letters[0] else -1.0 if letter == letters[1] else math.nan


def _east_deg(text: str, letter: str) -> float:
    value = _number(text) * _sign(letter, "EW")
    return value if abs(value) <= 180 else math.nan


def _rmc(report: Report, f: list[str]) -> None:
    if f[2] == "A" and f[12] != "N":
        report.set_time(f[1])
        report.set_date(f[9][:2], f[9][2:4], f[9][4:])
        report.add_position(*f[3:7])
        report.add_motion(f[8], f[7])
        if not math.isnan(variation_deg := _east_deg(f[10], f[11])):
            report.readings.append(Reading(Quantity.VARIATION, variation_deg))


def _gga(report: Report, f: list[str]) -> None:
    if f[6] in ("1", "2", "3", "4", "5"):
        report.set_time(f[1])
        report.add_position(*f[2:6])


def _gll(report: Report, f: list[str]) -> None:
    if f[6] == "A" and f[7] != "N":
        report.set_time(f[5])
        report.add_position(*f[1:5])


def _vtg(report: Report, f: list[str]) -> None:
    if f[9] != "N" and f[6] == "N":
        report.add_motion(f[1], f[5])


def _zda(report: Report, f: list[str]) -> None:
    report.set_time(f[1])
    report.set_date(*f[2:5])


def _hdt(report: Report, f: list[str]) -> None:
    report.add_heading(f[1])


def _ths(report: Report, f: list[str]) -> None:
    if f[2] in ("A", "E"):
        report.add_heading(f[1])


def _hdg(report: Report, f: list[str]) -> None:
    deviation_deg = _east_deg(f[2], f[3])
    report.add_heading(
        f[1], 0.0 if math.isnan(deviation_deg) else deviation_deg, _east_deg(f[4], f[5])
    )


def _hdm(report: Report, f: list[str]) -> None:
    report.add_heading(f[1], variation_deg=math.nan)


def _rot(report: Report, f: list[str]) -> None:
    if f[2] == "A":
        report.add(Quantity.TURN_RATE, f[1], -10_000, 10_000, 1 / 60)


def _xdr(report: Report, f: list[str]) -> None:
    # By name, since stray fields often break the groups of four.
    for value, unit, name in zip(f[1:], f[2:], f[3 : -len(_PADDING)], strict=False):
        if unit == "D" and (tilt := _XDR_TILTS.get(name.upper())):
            report.add(tilt, value, -_MOST_TILT_DEG[tilt], _MOST_TILT_DEG[tilt])


def _pashr(report: Report, f: list[str]) -> None:
    if f[3] == "T":
        report.add_heading(f[2])
        report.add_tilt(f[4], f[5])


_DECODERS: dict[str, Callable[[Report, list[str]], None]] = {
    "RMC": _rmc,
    "GGA": _gga,
    "GLL": _gll,
    "VTG": _vtg,
    "ZDA": _zda,
    "HDT": _hdt,
    "THS": _ths,
    "HDG": _hdg,
    "HDM": _hdm,
    "ROT": _rot,
    "XDR": _xdr,
    "PASHR": _pashr,
}
_PADDING = [""] * 13
_SEAPATH_INVALID = "2"


class Decoder:
    """Holds the little that one sentence says about the next."""

    def __init__(self) -> None:
        self._seapath_heading_valid = self._seapath_tilt_valid = True

    def decode(self, fields: list[str]) -> Report | None:
        address = fields[0]
        talker, kind = ("P", address) if address[0] == "P" else (address[:2], address[2:])
        if kind != "PSXN" and kind not in _DECODERS:
            return None
        report, f = Report(talker, kind), fields + _PADDING
        if kind != "PSXN":
            _DECODERS[kind](report, f)
        elif f[1] == "20":
            self._seapath_heading_valid, self._seapath_tilt_valid = (
                quality != _SEAPATH_INVALID for quality in f[4:6]
            )
        elif f[1] == "23":
            if self._seapath_heading_valid:
                report.add_heading(f[4])
            if self._seapath_tilt_valid:
                report.add_tilt(f[2], f[3])
        return report
