"""Turns the times of day and occasional dates in a log into one running time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

DAY_S = 86_400
_WEEK_ROLLOVER_S = 1024 * 7 * DAY_S


class Clock(NamedTuple):
    """A sentence's time of day, and its day since 1970 or NaN. It may have no `readings`
    besides.
    """

    day_s: float
    day: float
    readings: float
    is_fix: float


def fix_times_s(reports: Sequence[Clock]) -> tuple[dict[int, float], bool]:
    """The time of each report that holds a fix, by its index, and whether the times have a date.

    Without any date, they count from the midnight before the first fix.
    """
    times_s: dict[int, float] = {}
    now_s: float | None = None
    dated = False
    fixes_are_dated = any(not math.isnan(report.day) and report.readings for report in reports)
    for index, report in enumerate(reports):
        is_fix, has_day = report.is_fix, not math.isnan(report.day)
        if not is_fix and (fixes_are_dated or not has_day):
            # A plotter's own clock may be unset or wrong: it only supplies a missing date.
            continue
        nearest_s = (
            report.day_s
            if now_s is None
            else report.day_s + round((now_s - report.day_s) / DAY_S) * DAY_S
        )
        if has_day:
            stated_s = report.day * DAY_S + report.day_s
            if not dated:
                shift_s = stated_s - nearest_s
                times_s = {i: time_s + shift_s for i, time_s in times_s.items()}
                nearest_s, dated = stated_s, True
            elif not _is_date_glitch(stated_s - nearest_s, report.day_s, nearest_s - (now_s or 0)):
                nearest_s = stated_s
        now_s = nearest_s
        if is_fix:
            times_s[index] = now_s
    return times_s, dated


def _is_date_glitch(jump_s: float, day_s: float, step_s: float) -> bool:
    """Whether the date jumps as no voyage does: by a GPS week rollover, or turning late at
    midnight.
    """
    whole_days = round(jump_s / DAY_S)
    at_midnight = min(day_s, DAY_S - day_s) < 5 and abs(step_s) < 60
    return whole_days * DAY_S % _WEEK_ROLLOVER_S == 0 or (abs(whole_days) == 1 and at_midnight)
