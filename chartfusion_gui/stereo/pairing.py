"""Pairs the frames of two cameras that run on their own clocks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame

# Times are stored to the millisecond.
_ROUNDING_S = 1e-3
_GAP_FROM_INTERVALS = 2.5


def nearest(left: Frame, rights: Iterable[Frame], tolerance_s: float) -> Frame | None:
    """The right frame closest in time, if it is close enough."""
    best = min(rights, key=lambda right: abs(right.time_s - left.time_s), default=None)
    return best if best and abs(best.time_s - left.time_s) <= tolerance_s + _ROUNDING_S else None


def paired(lefts: Iterable[Frame], rights: Iterator[Frame], tolerance_s: float) -> Iterator[Frame]:
    """Every left frame, with its partner set where it has one. Both come in order of time."""
    before, after = None, next(rights, None)
    for left in lefts:
        while after and after.time_s < left.time_s:
            before, after = after, next(rights, None)
        left.right = nearest(left, filter(None, (before, after)), tolerance_s)
        yield left


@dataclass(frozen=True)
class Timeline:
    """When each camera took pictures. `skews_s` is, for each left frame, the time to the nearest
    right one.
    """

    left_s: Array
    right_s: Array
    tolerance_s: float

    @property
    def span_s(self) -> tuple[float, float]:
        return min(self.left_s[0], self.right_s[0]), max(self.left_s[-1], self.right_s[-1])

    @property
    def skews_s(self) -> Array:
        after = np.searchsorted(self.right_s, self.left_s)
        around = np.stack([after - 1, after]).clip(0, len(self.right_s) - 1)
        return np.asarray(np.abs(self.right_s[around] - self.left_s).min(axis=0))

    @property
    def paired_s(self) -> Array:
        return np.asarray(self.left_s[self.skews_s <= self.tolerance_s + _ROUNDING_S])

    def gaps_s(self, times_s: Array) -> list[tuple[float, float]]:
        """The stretches of the whole span that lack `times_s`."""
        usual_s = np.median(np.diff(self.left_s)) if len(self.left_s) > 1 else np.inf
        edges_s = np.r_[self.span_s[0], times_s, self.span_s[1]]
        if len(times_s) > 2:
            usual_s = max(usual_s, np.median(np.diff(times_s)))
        wide = np.flatnonzero(np.diff(edges_s) > _GAP_FROM_INTERVALS * usual_s)
        return [(float(edges_s[i]), float(edges_s[i + 1])) for i in wide]
