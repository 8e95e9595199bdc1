"""Keeps a replay's next few frames decoded, and lists those that wait to be analysed."""

import math
import time
from bisect import bisect_right
from collections import deque
from itertools import islice
from operator import attrgetter
from threading import Condition, Event

from chartfusion_gui.pipeline.meters import Meters
from chartfusion_gui.pipeline.playhead import Playhead
from chartfusion_gui.pipeline.replay_analysis import SAME_TIME_S, Decoded, ReplayAnalysis
from chartfusion_gui.sensors.series import LOST_AFTER_S

# Enough to play on through a survey. Only the first few are made ready to paint.
_FRAMES_AHEAD, _READY_AHEAD = 9, 1
# Decoding starts this early, to meet the last frame before the playhead that is analysed.
LEAD_S = 0.15
_LATE_S = 0.15
_LATE_SURVEYS_KEPT_S = 1.5
_JUMPS_WHEN_BEHIND_S = 1.5
_TIME = attrgetter("time_s")


class ReadAhead:
    """`decode` is for a worker. Everything else needs `changed` to be held."""

    def __init__(self, playhead: Playhead, analysis: ReplayAnalysis | None, meters: Meters) -> None:
        self.playhead, self.analysis, self._meters = playhead, analysis, meters
        self.changed = Condition()
        self.seeks = 0
        self.decoded: deque[Decoded] = deque()
        self.waiting: list[Decoded] = []
        self._ended = False

    def seek(self, time_s: float) -> None:
        self.playhead = self.playhead.at(time_s)
        self.seeks += 1
        self.decoded.clear()
        self.waiting.clear()
        self._ended = False
        self.changed.notify_all()

    @property
    def due_s(self) -> float:
        return self.playhead.position_s + SAME_TIME_S

    def at_playhead(self) -> Decoded | None:
        due_s, decoded, passed = self.due_s, self.decoded, 0
        while len(decoded) > 1 and decoded[1].time_s <= due_s:
            decoded.popleft()
            passed += 1
        if passed:
            self._meters.drawing.dropped += (passed - 1) * (self.playhead.speed <= 1)
            self.changed.notify_all()
        if not decoded or decoded[0].time_s > due_s:
            return None
        in_gap = self.reached_playhead() and due_s - decoded[0].time_s > LOST_AFTER_S
        return None if in_gap else decoded[0]

    def reached_playhead(self) -> bool:
        return (
            not self.analysis
            or self._ended
            or (bool(self.decoded) and self.decoded[-1].time_s > self.due_s)
        )

    def jobs_due(self) -> int:
        return bisect_right(self.waiting, self.due_s, key=_TIME)

    def decode(self, stop: Event) -> None:
        jumping = False
        while not stop.is_set():
            jumping = self._decode_on(stop, jumping)

    def _decode_on(self, stop: Event, jumping: bool) -> bool:
        """Until a seek. Returns whether it gave up because the playhead is too far ahead. It then
        jumps to the nearest key frame, and shows that although it is late.
        """

        def superseded() -> bool:
            return stop.is_set() or seeks != self.seeks

        with self.changed:
            seeks, known, from_s = self.seeks, self.analysis, self.due_s
            shown_s = self.decoded[-1].time_s if self.decoded else -math.inf
        assert known
        held: list[Decoded] = []
        previous_s, started_s = None, time.monotonic()
        for frame in known.footage.frames(from_s - LEAD_S):
            decoded, previous_s = Decoded(frame, previous_s), frame.time_s
            if superseded():
                return False
            if frame.time_s <= shown_s:
                continue
            if frame.time_s <= from_s and not jumping:
                analysed = known.slots.analyses(frame.time_s, decoded.previous_s)
                held = [decoded] if analysed else [*held[:1], decoded]
                continue
            for shown in held[-1:] or [decoded] * jumping:
                shown.frame.pixels()
            if not self._offer([*held, decoded], known, seeks):
                return False
            held, behind_s = [], self.playhead.position_s - frame.time_s
            if behind_s > _JUMPS_WHEN_BEHIND_S and (jumping or time.monotonic() - started_s > 0.5):
                return True
            with self.changed:
                self.changed.wait_for(lambda: superseded() or len(self.decoded) <= _FRAMES_AHEAD)
                soon = list(islice(self.decoded, _READY_AHEAD + 1))
            for shown in soon:
                if self.playhead.position_s - shown.time_s < _LATE_S * self.playhead.speed:
                    shown.frame.pixels()
        with self.changed:
            self._ended = self._offer(held, known, seeks)
            self.changed.wait_for(superseded)
        return False

    def _offer(self, frames: list[Decoded], known: ReplayAnalysis, seeks: int) -> bool:
        with self.changed:
            if seeks != self.seeks:
                return False
            for decoded in frames:
                if decoded.time_s <= self.due_s:
                    self._meters.drawing.dropped += len(self.decoded) > 1
                    self.decoded.clear()
                self.decoded.append(decoded)
                if known.slots.analyses(decoded.time_s, decoded.previous_s):
                    self.waiting.append(decoded)
            self.drop_late_jobs(known)
            self.changed.notify_all()
            return True

    def drop_late_jobs(self, known: ReplayAnalysis) -> None:
        """Of the frames that are due, only the newest matters, and the latest for the survey."""
        late = self.waiting[: max(self.jobs_due() - 1, 0)]
        kept = [
            job
            for job in late
            if known.slots.surveys(job.time_s, job.previous_s)
            and job.time_s >= self.playhead.position_s - _LATE_SURVEYS_KEPT_S
        ]
        self._meters.looking.dropped += len(late) - len(kept)
        self.waiting[: len(late)] = kept
