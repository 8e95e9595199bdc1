"""Reads the clock that a camera burns into its pictures, and catches misreads by their order."""

from bisect import bisect_right
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from chartfusion_gui.errors import UserError, missing_extra
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.gps_clock import DAY_S
from chartfusion_gui.voyage.footage import Clip
from chartfusion_gui.written_times import WrittenTime, time_on_clock

_EDGE_SHARE = 0.14
_LONGEST_USUAL_INTERVALS = 5.0
_VIDEO_FRAMES, _VIDEO_SPACING_S = 24, 0.06


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise UserError(missing_extra("Reading a clock in the picture", "clocks")) from error
    settings = {"Global.log_level": "critical", "Det.limit_type": "max", "Det.limit_side_len": 1280}
    return RapidOCR(params=settings)


class ClockReader:
    """Looks for the clock along the top and the bottom, and from then on reads only there."""

    def __init__(self) -> None:
        self._place: tuple[slice, slice] | None = None

    @property
    def found(self) -> bool:
        return self._place is not None

    def read(self, bgra: Array) -> WrittenTime | None:
        bgr = bgra[..., :3]
        self._place = self._place or _find_clock(bgr)
        if self._place is None:
            return None
        crop = np.ascontiguousarray(bgr[self._place])
        return time_on_clock(" ".join(_engine()(crop, use_det=False, use_cls=False).txts or ()))


def _find_clock(bgr: Array) -> tuple[slice, slice] | None:
    rows = max(40, round(_EDGE_SHARE * len(bgr)))
    for top in 0, max(0, len(bgr) - rows):
        found = _engine()(np.ascontiguousarray(bgr[top : top + rows]), use_det=True, use_cls=False)
        for text, corners in zip(
            found.txts or (), () if found.txts is None else found.boxes, strict=True
        ):
            if time_on_clock(text):
                # The date may have been found as a word of its own, on the same line.
                height_px, middle = np.ptp(corners[:, 1]), corners.mean(axis=0)
                reach_px = (np.ptp(corners[:, 0]) + 8 * height_px, height_px / 2)
                line = found.boxes[
                    (np.abs(found.boxes.mean(axis=1) - middle) < reach_px).all(axis=1)
                ]
                x0, y0 = (line.min(axis=(0, 1)) - (height_px / 3, 1)).clip(min=0).astype(int)
                x1, y1 = (line.max(axis=(0, 1)) + np.array([height_px / 3, 1])).astype(int)
                return slice(top + y0, top + y1), slice(x0, x1)
    return None


def in_order(read_s: Array) -> tuple[Array, int]:
    """The times of pictures that were taken in this order, and how many were misread.

    The longest run of readings that never goes back is believed. The others are put between their
    neighbours, or are NaN where a gap in the pictures leaves that in doubt.
    """
    known = np.flatnonzero(np.isfinite(read_s))
    values_s = read_s[known]
    if len(known) and np.median(values_s) < DAY_S:
        values_s = np.unwrap(values_s % DAY_S, period=DAY_S)
    kept = _longest_rising(values_s.tolist())
    rows, times_s = known[kept], values_s[kept]
    if len(rows) < max(2, len(read_s) / 2):
        return np.full(len(read_s), np.nan), len(read_s)
    intervals_s = np.diff(times_s) / np.diff(rows)
    longest_s = _LONGEST_USUAL_INTERVALS * max(float(np.median(intervals_s)), 1.0)
    # A misread at either end can be in order and still be far out.
    ends = slice(int(intervals_s[0] > longest_s), len(rows) - int(intervals_s[-1] > longest_s))
    rows, times_s = rows[ends], times_s[ends]
    mended_s = np.interp(np.arange(len(read_s)), rows, times_s, np.nan, np.nan)
    for gap in np.flatnonzero(np.diff(times_s) > longest_s):
        mended_s[rows[gap] + 1 : rows[gap + 1]] = np.nan
    return mended_s, len(read_s) - len(rows)


def _longest_rising(values: list[float]) -> list[int]:
    """The indices of the longest subsequence that never falls."""
    ends: list[int] = []
    before: dict[int, int] = {}
    for i, value in enumerate(values):
        length = bisect_right(ends, value, key=values.__getitem__)
        before[i] = ends[length - 1] if length else -1
        ends[length : length + 1] = [i]
    chain = ends[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return chain[::-1]


def video_start_s(clip: Clip) -> float | None:
    """By the clock in its first frames. The moment that a second turns over gives the fraction."""
    reader, last_s = ClockReader(), -np.inf
    offsets_s: list[float] = []
    for frame in islice(clip.frames(clip.start_s), 20 * _VIDEO_FRAMES):
        if frame.time_s - last_s >= _VIDEO_SPACING_S and len(offsets_s) < _VIDEO_FRAMES:
            last_s, read = frame.time_s, reader.read(frame.pixels())
            if not reader.found:
                return None
            offsets_s.append(read.time_s - frame.time_s + clip.start_s if read else np.nan)
    # A clock shows its time cut down, so the latest start that most readings allow is the truth.
    latest_s = np.array(offsets_s)
    support = ((latest_s <= latest_s[:, None]) & (latest_s > latest_s[:, None] - 1)).sum(axis=1)
    return float(latest_s[support.argmax()]) if 2 * support.max() > len(latest_s) else None
