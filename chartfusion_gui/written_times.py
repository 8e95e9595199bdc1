"""Times as file names and cameras' clocks write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

_FRACTION = r"(?:[.,_-]?(\d{1,9}))?(?!\d)"
_DATE_AND_TIME = re.compile(
    rf"(?<!\d)((?:19|20)\d\d)\D?(\d\d)\D?(\d\d)\D{{0,4}}(\d\d)\D?(\d\d)\D?(\d\d){_FRACTION}"
)
_UNIX = re.compile(rf"(?<!\d)(1\d{{9}}|2[0-4]\d{{8}}){_FRACTION}")
_CLOCK = re.compile(r"(\d?\d)[:：] ?(\d\d)[:：] ?(\d\d)(?:[.,](\d{1,6}))? ?([AP]M)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"((?:19|20)\d\d)[-/.年](\d\d?)[-/.月](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.]((?:19|20)\d\d)")


class WrittenTime(NamedTuple):
    """Unix seconds, taken as UTC, or from midnight if no date is sure. The last digit counts
    `step_s`.
    """

    time_s: float
    step_s: float


def _written(whole_s: float, digits: str | None) -> WrittenTime:
    return WrittenTime(whole_s + float(f"0.{digits or 0}"), 10.0 ** -len(digits or ""))


def _unix_s(*parts: str) -> float:
    return datetime(*map(int, parts), tzinfo=UTC).timestamp()  # type: ignore[arg-type, misc]


def time_in_name(name: str) -> WrittenTime | None:
    """`1745835187.5`, `1745835187500000000`, `20250428_101307_250` or `2025-04-28 10-13-07`."""
    if found := _DATE_AND_TIME.search(name):
        with suppress(ValueError):
            return _written(_unix_s(*found.groups()[:6]), found[7])
    found = _UNIX.search(name)
    return _written(float(found[1]), found[2]) if found else None


def time_on_clock(text: str) -> WrittenTime | None:
    """Of a date such as 04/05/2025, which may be in April or in May, only the time is taken."""
    date = None
    if found := _YEAR_FIRST.search(text):
        date = found.groups()
    elif found := _YEAR_LAST.search(text):
        first, separator, second, year = found.groups()
        if separator == "." or int(first) > 12 or int(first) == int(second):
            date = year, second, first
        elif int(second) > 12:
            date = year, first, second
    clock = _CLOCK.search(text.replace(found[0], " ") if found else text)
    if not clock:
        return None
    hours = int(clock[1]) % 12 + 12 * (clock[5].upper() == "PM") if clock[5] else int(clock[1])
    try:
        return _written(
            _unix_s(*date or ("1970", "1", "1"), str(hours), clock[2], clock[3]), clock[4]
        )
    except ValueError:
        return None
