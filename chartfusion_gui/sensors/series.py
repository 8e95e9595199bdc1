"""One source's readings of one quantity over time."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from chartfusion_gui.geometry.frames import Array, wrap_deg

LOST_AFTER_S = 3.0
_LOST_AFTER_INTERVALS = 3
_INTERVALS_JUDGED = 7


class Sample(NamedTuple):
    """`age_s` is zero for a value that lies between two readings."""

    value: float
    second: float
    age_s: float


class Series:
    """One thread may append while others read: times are stored last, and read first."""

    def __init__(self) -> None:
        self.times_s = array("d")
        self.values = array("d")
        self.seconds = array("d")

    def append(self, time_s: float, value: float, second: float) -> None:
        if not self.times_s or time_s >= self.times_s[-1]:
            self.values.append(value)
            self.seconds.append(second)
            self.times_s.append(time_s)

    def extend(self, times_s: Array, values: Array, seconds: Array) -> None:
        """As if each were appended."""
        latest_s = np.maximum.accumulate(np.r_[self.times_s[-1:] or -np.inf, times_s])[1:]
        for kept, new in (self.values, values), (self.seconds, seconds), (self.times_s, times_s):
            kept.frombytes(new[times_s == latest_s].tobytes())

    def latest(self, time_s: float) -> float | None:
        """The last value up to `time_s`, however old, or else the first."""
        count = bisect_right(self.times_s, time_s)
        return self.values[max(count - 1, 0)] if self.times_s else None

    def at(self, time_s: float) -> Sample | None:
        """None before the first reading and while the source is lost. Angles take the short way
        round.
        """
        stored = len(self.times_s)
        i = bisect_right(self.times_s, time_s, 0, stored) - 1
        if i < 0:
            return None
        age_s = time_s - self.times_s[i]
        gap_s = self.times_s[i + 1] - self.times_s[i] if i + 1 < stored else float("inf")
        if gap_s > LOST_AFTER_S and gap_s > (limit_s := self._lost_after_s(i)):
            return Sample(self.values[i], self.seconds[i], age_s) if age_s <= limit_s else None
        share = age_s / gap_s
        value = self.values[i] + share * wrap_deg(self.values[i + 1] - self.values[i])
        return Sample(
            value, self.seconds[i] + share * wrap_deg(self.seconds[i + 1] - self.seconds[i]), 0.0
        )

    def since(self, time_s: float) -> "Series":
        """A copy without what came before, though it keeps enough to judge the usual interval."""
        kept, first = Series(), max(0, bisect_right(self.times_s, time_s) - _INTERVALS_JUDGED)
        kept.times_s, kept.values, kept.seconds = (
            self.times_s[first:],
            self.values[first:],
            self.seconds[first:],
        )
        return kept

    def _lost_after_s(self, i: int) -> float:
        # At the start, later intervals stand in for the earlier ones that are lacking.
        first = max(0, i - _INTERVALS_JUDGED)
        return lost_after_s(self.times_s[first : first + _INTERVALS_JUDGED + 1])


def lost_after_s(heard_s: Sequence[float]) -> float:
    """How long a source may be silent, given the times at which it was last heard."""
    intervals_s = [later - earlier for earlier, later in pairwise(heard_s)]
    usual_s = median_low(intervals_s) if len(intervals_s) > 1 else 0.0
    return max(LOST_AFTER_S, _LOST_AFTER_INTERVALS * usual_s)


def gaps(times_s: Array, least_s: float = LOST_AFTER_S) -> Array:
    """The rows after which a source was lost."""
    intervals_s = np.diff(times_s)
    rows = np.flatnonzero(intervals_s > least_s)
    if len(intervals_s) < 2 or not len(rows):
        return rows
    around = sliding_window_view(
        np.pad(intervals_s, _INTERVALS_JUDGED // 2, "reflect"), _INTERVALS_JUDGED
    )
    usual_s = np.quantile(around[rows], 0.4, axis=1, method="lower")
    return np.asarray(rows[intervals_s[rows] > _LOST_AFTER_INTERVALS * usual_s])


def legs(track: Array, least_s: float = LOST_AFTER_S) -> list[Array]:
    """A track whose first column is time, cut at its gaps."""
    return np.split(track, gaps(track[:, 0], least_s) + 1) if len(track) else []
