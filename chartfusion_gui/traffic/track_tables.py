"""Tracks in CSV, in the frame of a stereo rig or as latitudes and longitudes."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from chartfusion_gui.chart.coordinates import degrees
from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.gps_clock import DAY_S
from chartfusion_gui.tables import Table, key, read_table
from chartfusion_gui.timestamps import parse_time
from chartfusion_gui.written_times import time_on_clock

_MISSING = {"", "nan", "na", "n/a", "#n/a", "null"}
# A spreadsheet counts days from 1900. These are 1970 and 2100.
_SERIAL_DAYS = (25_569, 73_051)
_TIMES = ("time", "timesec", "times", "timestamp", "datetime", "basedatetime", "utc")
_RIG_COLUMNS = (_TIMES, ("sensorx", "x", "xm"), ("sensory", "y", "ym"))
_EARTH_COLUMNS = (_TIMES, ("lat", "latitude"), ("lon", "long", "lng", "longitude"))


def _columns(header: Sequence[str], wanted: Sequence[Sequence[str]]) -> list[int] | None:
    keys = [key(heading) for heading in header]
    found = [keys.index(name) for names in wanted for name in [n for n in names if n in keys][:1]]
    return found if len(found) == len(wanted) else None


def _number(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text!r} is not a number.")
    return value


def time_s(text: str) -> float:
    """From Unix time, ISO 8601, or a date that can be read only one way. Raises ValueError."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return parse_time(text).timestamp()
    if ":" in text or not re.search(r"\d", text):
        written = time_on_clock(text)
        if written is None or written.time_s < DAY_S:
            raise ValueError(f"{text!r} is not a sure date and time. Write 2025-04-28 10:13:07.")
        return written.time_s
    count = _number(text)
    # Milliseconds or finer: as seconds, this would be three thousand years from now.
    while abs(count) > 1e11:
        count /= 1000
    return count


def read_track_table(path: Path, mmsi: int | None = None) -> tuple[Array, bool]:
    """Rows of Unix time and a place, in order of time, and whether that is on the earth. If not, it
    is metres away from the rig and to its right. `mmsi` picks one vessel from a table of several.
    """
    table = read_table(
        path,
        lambda row: bool(_columns(row, _RIG_COLUMNS) or _columns(row, _EARTH_COLUMNS)),
        "time and either sensor_x and sensor_y, or latitude and longitude,",
    )
    on_earth, rows = _columns(table.header, _RIG_COLUMNS) is None, []
    columns = _columns(table.header, _EARTH_COLUMNS if on_earth else _RIG_COLUMNS) or []
    nanoseconds = _columns(table.header, [["timensec"]]) or []
    for line, cells in _of_one_vessel(path, table, mmsi):
        time, x, y = (cells[i] for i in columns)
        if not {x.casefold(), y.casefold()} & _MISSING:
            try:
                when_s = time_s(time) + sum(_number(cells[i] or "0") for i in nanoseconds) / 1e9
                if on_earth:
                    rows.append((when_s, degrees(x, "latitude"), degrees(y, "longitude")))
                else:
                    rows.append((when_s, _number(x), _number(y)))
            except ValueError as error:
                raise FileError(path, f"line {line}: {error}") from error
    if len(rows) < 2:
        raise FileError(path, "it holds fewer than two positions.")
    track = np.array(sorted(rows))
    first, last = track[[0, -1], 0]
    if _SERIAL_DAYS[0] < first < last < min(first + 1, _SERIAL_DAYS[1]):
        track[:, 0] = ((track[:, 0] - _SERIAL_DAYS[0]) * DAY_S).round(3)
    return track, on_earth


def _of_one_vessel(path: Path, table: Table, mmsi: int | None) -> list[tuple[int, list[str]]]:
    for column in _columns(table.header, [["mmsi"]]) or []:
        numbers = {cells[column].lstrip("0") for _, cells in table.rows} - {""}
        if len(numbers) > 1 and str(mmsi) not in numbers:
            held = ", ".join(sorted(numbers)[:12])
            raise FileError(path, f"choose one of its tracks with --mmsi: {held}.")
        if len(numbers) > 1:
            return [row for row in table.rows if row[1][column].lstrip("0") == str(mmsi)]
    return table.rows
