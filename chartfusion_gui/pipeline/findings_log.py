"""A replay's findings by time: all of those near the playhead, and some on disk to resume from."""

from bisect import bisect_right, insort
from operator import attrgetter
from threading import RLock

from chartfusion_gui.caches import Shelf
from chartfusion_gui.pipeline.analysis import Findings
from chartfusion_gui.pipeline.events import Events
from chartfusion_gui.scene.scene import Scene

_NEAR_S = 20.0
_RESUMES_EVERY_S = 3.0
_SAVES_EVERY = 40
_TIME = attrgetter("time_s")


def _latest(findings: list[Findings], time_s: float) -> Findings | None:
    count = bisect_right(findings, time_s, key=_TIME)
    return findings[count - 1] if count else None


class FindingsLog:
    """Whole findings and `events` reach from the voyage's start without a break.

    The lists are replaced, never changed, so reading them needs no lock.
    """

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._lock = shelf, RLock()
        self._whole: list[Findings] = []
        self._provisional: list[Findings] = []
        self._unsaved: dict[float, Findings] | None = None
        self._resumes_s: list[float]
        self.events: Events
        self._resumes_s, self.events = shelf.get("contents") or ([], Events())

    def whole_at(self, time_s: float) -> Findings | None:
        """The latest in memory. It never waits for the disk."""
        return _latest(self._whole, time_s)

    def provisional_at(self, time_s: float) -> Findings | None:
        return _latest(self._provisional, time_s)

    def whole_until_s(self, time_s: float) -> float | None:
        """The time of what `resume` would give."""
        count, near = bisect_right(self._resumes_s, time_s), self.whole_at(time_s)
        times_s = [*self._resumes_s[count - 1 : count], *([near.time_s] if near else [])]
        return max(times_s, default=None)

    def resume(self, time_s: float) -> Findings | None:
        """The latest whole findings, wherever they are kept."""
        while (kept_s := self.whole_until_s(time_s)) is not None:
            if (near := self.whole_at(time_s)) and near.time_s == kept_s:
                return near
            findings: Findings | None = (self._unsaved or {}).get(kept_s) or self._shelf.get(
                repr(kept_s)
            )
            with self._lock:
                if findings:
                    self._whole = _with(self._whole, findings, time_s)
                    return findings
                self._resumes_s = [s for s in self._resumes_s if s != kept_s]
        return None

    def as_logged(self, time_s: float) -> Findings | None:
        """The latest whole findings, unless the voyage has been departed from."""
        return self.resume(time_s) if self._unsaved is None else None

    def add(self, findings: Findings, playhead_s: float) -> None:
        time_s = findings.time_s
        with self._lock:
            if findings.provisional:
                self._provisional = _with(self._provisional, findings, playhead_s)
                return
            # Two workers may make the same ones, and analyses know theirs by identity.
            if (known := self.whole_at(time_s)) and known.time_s == time_s:
                return
            self._whole = _with(self._whole, findings, playhead_s)
            count = bisect_right(self._resumes_s, time_s)
            if not count or time_s - self._resumes_s[count - 1] >= _RESUMES_EVERY_S:
                if self._unsaved is None:
                    self._shelf.put(repr(time_s), findings)
                else:
                    self._unsaved[time_s] = findings
                self._resumes_s = [*self._resumes_s[:count], time_s, *self._resumes_s[count:]]
                if len(self._resumes_s) % _SAVES_EVERY == 0:
                    self.save()

    def lacks_events_at(self, time_s: float) -> bool:
        return self._unsaved is None and time_s > self.events.until_s

    def note_events(self, scene: Scene) -> None:
        with self._lock:
            if self.lacks_events_at(scene.time_s):
                self.events.note(scene)

    def depart_at(self, time_s: float) -> None:
        """From then on it is no longer the voyage as logged, so nothing more is saved."""
        with self._lock:
            self.save()
            self._resumes_s = [s for s in self._resumes_s if s <= time_s]
            self._unsaved = {s: f for s, f in (self._unsaved or {}).items() if s <= time_s}
            self._whole, self._provisional = (
                [findings for findings in kept if findings.time_s <= time_s]
                for kept in (self._whole, self._provisional)
            )

    def save(self) -> None:
        with self._lock:
            if self._unsaved is None and self._resumes_s:
                self._shelf.put("contents", (self._resumes_s, self.events))


def _with(kept: list[Findings], new: Findings, playhead_s: float) -> list[Findings]:
    """Less those that are near neither the playhead nor the new one."""
    near = [
        findings
        for findings in kept
        if findings.time_s != new.time_s
        and (abs(findings.time_s - playhead_s) <= _NEAR_S or abs(findings.time_s - new.time_s) < 2)
    ]
    insort(near, new, key=_TIME)
    return near
