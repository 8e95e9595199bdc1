"""Checks the track that a vessel reports against the track that was measured."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import VerdictWord

# Single honest rows err by tens of metres, so only most of a long window counts. Rows that a
# tracker has filtered, and that state their error, need less.
WINDOW_S, FILTERED_WINDOW_S = 75.0, 20.0
LEAST_ROWS = 12
_ALARM_SHARE = 0.6
_LONGEST_GAP_S = 90.0
# How far a vessel may stray from a straight line, for each second from the nearest report.
_STRAY_MPS = 0.6
_GPS_M = 5.0
# Stereo's error along and across the line of sight, as shares of the range, where none is stated.
_ERROR_SHARES = (0.35, 0.12)
_SIGMAS = 3.0
# A bound wider than this would pass a false position, so the row cannot vouch for anything.
_USEFUL_BOUND_M = 60.0


@dataclass(frozen=True)
class Verdict:
    verdict: VerdictWord
    first_alarm_time: float | None
    rows_compared: int
    rows_outside_bounds: int
    median_distance_m: float | None


@dataclass(frozen=True)
class Comparison:
    """A row for each moment, in order. Places are metres ahead of a rig and to its right.

    `camera_m` is where each was measured from, and `sigma_m` its error along and across the line
    of sight, or NaN. `stale_s` is the time to the nearest report, and `hull_m` how far the antenna
    may be from the part of the hull that the cameras see.
    """

    time_s: Array
    measured_m: Array
    reported_m: Array
    camera_m: Array
    sigma_m: Array
    stale_s: Array
    hull_m: Array | float

    @property
    def bounds_m(self) -> Array:
        """Along and across the line of sight."""
        range_m = np.hypot(*(self.measured_m - self.camera_m).T)
        stated = np.isfinite(self.sigma_m)
        error_m = np.where(stated, _SIGMAS * self.sigma_m, np.outer(range_m, _ERROR_SHARES))
        return np.asarray(error_m + (self.hull_m + _GPS_M + _STRAY_MPS * self.stale_s)[:, None])

    @property
    def excess(self) -> Array:
        """Each row's error as a share of its bound."""
        sight_m, error_m = self.measured_m - self.camera_m, self.reported_m - self.measured_m
        along = sight_m / np.hypot(*sight_m.T)[:, None]
        errors_m = np.c_[(error_m * along).sum(axis=1), (error_m * along[:, ::-1]) @ (1, -1)]
        return np.asarray(np.hypot(*(errors_m / self.bounds_m).T))

    def verdict(self) -> Verdict:
        time_s, outside = self.time_s, self.excess > 1
        window_s = FILTERED_WINDOW_S if np.isfinite(self.sigma_m).all() else WINDOW_S
        ends = np.arange(1, len(time_s) + 1)
        starts = np.minimum(
            np.searchsorted(time_s, time_s - window_s), (ends - LEAST_ROWS).clip(min=0)
        )
        totals = np.r_[0, np.cumsum(outside)]
        # A dozen rows from one second of video are one observation.
        enough = (ends - starts >= LEAST_ROWS) & (time_s - time_s[starts] >= LEAST_ROWS / 2)
        alarms = time_s[enough & (totals[ends] - totals[starts] > _ALARM_SHARE * (ends - starts))]
        useful = self.bounds_m[:, 0] - self.hull_m <= _USEFUL_BOUND_M
        vouched = enough.any() and np.count_nonzero(~outside & useful) >= LEAST_ROWS
        apart_m = np.hypot(*(self.reported_m - self.measured_m).T)
        return Verdict(
            "inconsistent" if len(alarms) else "consistent" if vouched else "undecided",
            float(alarms[0]) if len(alarms) else None,
            len(time_s),
            int(outside.sum()),
            round(float(np.median(apart_m)), 1) if len(time_s) else None,
        )


def compared(measured: Array, reported: Array, hull_m: float) -> Comparison:
    """Tracks are rows of time, metres ahead and metres to the right, in order of time. A measured
    row may go on with the camera's place and its two sigmas.
    """
    if measured.shape[1] == 3:
        measured = np.c_[measured, np.tile((0, 0, np.nan, np.nan), (len(measured), 1))]
    after = np.searchsorted(reported[:, 0], measured[:, 0]).clip(1, len(reported) - 1)
    since_s, until_s = measured[:, 0] - reported[after - 1, 0], reported[after, 0] - measured[:, 0]
    covered = (np.minimum(since_s, until_s) >= 0) & (since_s + until_s <= _LONGEST_GAP_S)
    covered &= (measured[:, 1:3] != measured[:, 3:5]).any(axis=1)
    rows = measured[covered]
    told_m = np.column_stack([np.interp(rows[:, 0], reported[:, 0], a) for a in reported[:, 1:3].T])
    stale_s = np.minimum(since_s, until_s)[covered]
    return Comparison(rows[:, 0], rows[:, 1:3], told_m, rows[:, 3:5], rows[:, 5:], stale_s, hull_m)
