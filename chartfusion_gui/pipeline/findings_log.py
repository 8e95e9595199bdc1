"""A replay's findings by time: all of those near the playhead, and a few elsewhere to resume
from.
"""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from chartfusion_gui.pipeline.analysis import Findings

_NEAR_S = 30.0
_RESUMES_EVERY_S = 5.0
_THINS_EVERY = 100
_TIME = attrgetter("time_s")


class FindingsLog:
    def __init__(self) -> None:
        self._kept: list[Findings] = []
        self._added = 0

    def at(self, time_s: float) -> Findings | None:
        count = bisect_right(self._kept, time_s, key=_TIME)
        return self._kept[count - 1] if count else None

    def before(self, time_s: float) -> Findings | None:
        count = bisect_left(self._kept, time_s, key=_TIME)
        return self._kept[count - 1] if count else None

    def last_whole(self, time_s: float) -> Findings | None:
        rows = reversed(range(bisect_right(self._kept, time_s, key=_TIME)))
        return next((self._kept[i] for i in rows if not self._kept[i].provisional), None)

    def add(self, findings: Findings, playhead_s: float) -> None:
        """Whole findings take the place of provisional ones, and never the other way."""
        first, last = (
            find(self._kept, findings.time_s, key=_TIME) for find in (bisect_left, bisect_right)
        )
        if all(old.provisional for old in self._kept[first:last]):
            self._kept[first:last] = [findings]
        self._added += 1
        if self._added % _THINS_EVERY == 0:
            self._thin(playhead_s, findings)

    def _thin(self, playhead_s: float, newest: Findings) -> None:
        kept, resumes_s = [], float("-inf")
        for findings in self._kept:
            resumes = not findings.provisional and findings.time_s - resumes_s >= _RESUMES_EVERY_S
            resumes_s = findings.time_s if resumes else resumes_s
            if resumes or findings is newest or abs(findings.time_s - playhead_s) <= _NEAR_S:
                kept.append(findings)
        self._kept = kept
