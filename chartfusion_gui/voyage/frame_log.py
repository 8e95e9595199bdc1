"""The voyage log of the chart-fusion paper's authors: CSV with no header and no times, a row for
each video frame, of roll, pitch, heading, latitude and longitude.
"""

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from chartfusion_gui.errors import FileError
from chartfusion_gui.sensors.nmea_log import NmeaLog
from chartfusion_gui.sensors.readings import Quantity, Reading, Report
from chartfusion_gui.text_files import read_text
from chartfusion_gui.voyage.voyage import Voyage

_USUAL_FRAMES_A_SECOND = 30.0
_LIMITS = {"roll": 180, "pitch": 90, "heading": 360, "latitude": 90, "longitude": 180}
_ROW = re.compile(rb'(\xef\xbb\xbf)?\s*("?[-+]?\d[\d.e+-]*"? *[,;\t] *){4}"?[-+]?\d')
_FIX_AT_LEAST_EVERY_S = 1.0


def is_frame_log(path: Path, head: bytes) -> bool:
    return path.name.casefold().startswith("furuno") or bool(_ROW.match(head))


def _rows(path: Path) -> list[list[float]]:
    """A value that is empty or NaN was not measured."""
    text = read_text(path)
    separator = next((mark for mark in ";\t" if mark in text.partition("\n")[0].strip()), ",")
    rows, reader = [], csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True)
    try:
        for cells in filter(lambda cells: "".join(cells).strip(), reader):
            values = [float(cell.replace(",", ".") or "nan") for cell in cells[: len(_LIMITS)]]
            for (name, limit), value in zip(_LIMITS.items(), values, strict=True):
                if abs(value) > limit:
                    raise FileError(path, f"line {reader.line_num}: {value:g} is no {name}.")
            rows.append(values)
    except (ValueError, csv.Error) as error:
        raise FileError(
            path, f"line {reader.line_num}: expected {', '.join(_LIMITS)}, with commas between."
        ) from error
    if not rows:
        raise FileError(path, "it has no rows.")
    return rows


def read_frame_log(path: Path, times_s: Sequence[float] | None = None) -> NmeaLog:
    """`times_s` are those of the video's frames."""
    rows, log = _rows(path), NmeaLog()
    log.instruments.ship.dated = False
    if times_s is None:
        times_s = [number / _USUAL_FRAMES_A_SECOND for number in range(len(rows))]
        log.problems.append(f"{path.name} has no times. Without its video, 30 rows make a second.")
    elif abs(len(rows) - len(times_s)) > 1:
        log.problems.append(
            f"{path.name} has {len(rows)} rows but the video has {len(times_s)} frames. "
            "They are paired from the start."
        )
    fix, fixed_s = (0.0, 0.0), -math.inf
    for time_s, (roll_deg, pitch_deg, heading_deg, *place) in zip(times_s, rows, strict=False):
        # It counts roll port-down and pitch bow-down.
        readings = [
            Reading(Quantity.ROLL, -roll_deg),
            Reading(Quantity.PITCH, -pitch_deg),
            Reading(Quantity.HEADING, heading_deg % 360),
        ]
        # Each fix is repeated until the next, and would otherwise move the boat in jerks.
        fresh = tuple(place) != fix or time_s - fixed_s >= _FIX_AT_LEAST_EVERY_S
        if fresh and any(place) and not math.isnan(sum(place)):
            fix, fixed_s = (place[0], place[1]), time_s
            readings.append(Reading(Quantity.POSITION, *fix))
            log.fix_times_s.append(time_s)
        measured = [reading for reading in readings if not math.isnan(reading.value)]
        log.instruments.add(time_s, path.name, Report("", "CSV", measured))
    return log


def with_frame_log(voyage: Voyage, path: Path, times_s: Sequence[float]) -> Voyage:
    """`voyage` is the log's video, opened without it, and `times_s` are its frames' times."""
    log = read_frame_log(path, times_s)
    return replace(voyage, log=log, imported=True, problems=voyage.problems + log.problems)
