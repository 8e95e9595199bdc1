"""Replays a voyage: one worker decodes ahead of the playhead, another analyses, and a third
surveys whatever the playhead has passed over.
"""

import math
import time
from bisect import bisect_left, bisect_right, insort
from collections import deque
from dataclasses import dataclass, replace
from operator import attrgetter
from threading import Condition, Event

from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.analysis import Analysis, Analyst, Findings, Slots
from chartfusion_gui.pipeline.composing import DRAWN_SIZE_PX, compose
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.findings_log import FindingsLog
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.own_ship import Health, OwnShip
from chartfusion_gui.scene.scene import Alert, Scene
from chartfusion_gui.sensors.series import LOST_AFTER_S
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.voyage.footage import Footage
from chartfusion_gui.voyage.shown import ShownLog
from chartfusion_gui.voyage.voyage import Voyage
from chartfusion_gui.workers import Worker

_FRAMES_AHEAD = 8
_DRAWN_FRAMES_A_SECOND = 30
_KEPT_ANALYSES = 900
# After a seek, the survey gets this much of a run-up, so that marks have their names at once.
_RUN_UP_S = 1.5
# While playing, only a gap this short is made up. A longer one would cost frames.
_MADE_UP_PLAYING_S = 10.0
# A frame stamped within this of the playhead is the frame at the playhead.
_SAME_TIME_S = 1e-3
_LATE_S = 0.15
_SEEK_WHEN_BEHIND_S = 2.0
_TIME = attrgetter("time_s")


@dataclass(frozen=True)
class _Job:
    frame: Frame
    previous_s: float | None
    surveyed: bool

    @property
    def time_s(self) -> float:
        return self.frame.time_s


class Player:
    def __init__(self, voyage: Voyage, model: FusionModel) -> None:
        self.voyage = voyage
        self.situation = Situation.of(voyage)
        self.playing = False
        self.speed = 1.0
        self._camera = 0
        self._span_s = voyage.span_s
        self._footage: Footage | None = voyage.cameras[0].footage if voyage.cameras else None
        self._anchor_s, self._anchor_clock_s = voyage.span_s[0], time.monotonic()
        self._changed = Condition()
        self._seeks = 0
        self._shown: ShownLog | None = None
        self._frames: deque[Frame] = deque()
        self._decoded_all = False
        self._waiting: list[_Job] = []
        self._findings = FindingsLog()
        self._analyses: list[Analysis] = []
        self._last: tuple[object, Moment] | None = None
        self._analyst = Analyst(
            model, lambda time_s: self._footage.frame_at(time_s) if self._footage else None
        )
        self._workers = (
            [
                Worker("Decoding", self._decode),
                Worker("Matching", self._analyse),
                Worker("Surveying", self._catch_up),
            ]
            if self._footage
            else []
        )

    @property
    def camera_names(self) -> list[str]:
        return [camera.mount.name for camera in self.voyage.cameras]

    @property
    def span_s(self) -> tuple[float, float]:
        return self._span_s

    @property
    def position_s(self) -> float:
        run_s = (time.monotonic() - self._anchor_clock_s) * self.speed * self.playing
        return min(self._anchor_s + run_s, self.span_s[1])

    @property
    def settled(self) -> bool:
        """Whether `moment` now gives this position's final result."""
        with self._changed:
            failed = any(worker.failure for worker in self._workers)
            return failed or (
                self._decoded_to_playhead()
                and not any(job.time_s <= self._due_s() for job in self._waiting)
                and not self._is_behind()
            )

    def play(self) -> None:
        with self._changed:
            if self.position_s >= self.span_s[1]:
                self.seek(self.span_s[0])
            self._anchor(self.position_s)
            self.playing = True

    def set_speed(self, speed: float) -> None:
        with self._changed:
            self._anchor(self.position_s)
            self.speed = speed

    def pause(self) -> None:
        with self._changed:
            position_s, self.playing = self.position_s, False
            # Goes back for any analyses that were skipped to keep up.
            self.seek(position_s)

    def seek(self, time_s: float) -> None:
        with self._changed:
            self._anchor(min(max(time_s, self.span_s[0]), self.span_s[1]))
            self._seeks += 1
            self._frames.clear()
            self._waiting.clear()
            self._decoded_all = False
            self._changed.notify_all()

    def choose_camera(self, index: int) -> None:
        self._use_footage(index, self.voyage.offset_s)

    def nudge(self, offset_s: float) -> None:
        """Place the video `offset_s` later on the log than its own clock says, keeping the
        frame.
        """
        self._use_footage(self._camera, offset_s)

    def show_as_shown(self, log: ShownLog | None) -> None:
        """Show the scenes that the crew saw in place of recomputed ones, or go back to those."""
        self._shown = log

    def moment(self) -> Moment:
        with self._changed:
            if self.playing and self.position_s >= self.span_s[1]:
                self.pause()
            frame, caught_up = self._frame_at_playhead(), self._decoded_to_playhead()
            # After a seek, the old picture stays until the new one is ready.
            if self._last and not (caught_up or self.settled or (frame and self.playing)):
                return self._last[1]
            step_s = (self.position_s - self._anchor_s) % (self.speed / _DRAWN_FRAMES_A_SECOND)
            time_s = frame.time_s if frame else round(self.position_s - step_s, 3)
            count = bisect_right(self._analyses, time_s, key=_TIME)
            analysis, findings = (
                self._analyses[count - 1] if count else None,
                self._findings.at(time_s),
            )
        camera = (
            Health.OK if frame else Health.LOST if self._footage and caught_up else Health.ABSENT
        )
        failures = tuple(Alert(w.name, w.failure) for w in self._workers if w.failure)
        key = (time_s, frame, analysis, findings, failures, camera, self._shown)
        if self._last is None or self._last[0] != key:
            scene = self._scene(
                time_s, frame.size_px if frame else DRAWN_SIZE_PX, analysis, findings
            )
            scene = replace(scene, alerts=scene.alerts + failures)
            traffic = findings.traffic if findings and not self._shown else None
            self._last = key, Moment(scene, frame, camera, traffic)
        return self._last[1]

    def _frame_at_playhead(self) -> Frame | None:
        due_s = self._due_s()
        while len(self._frames) > 1 and self._frames[1].time_s <= due_s:
            self._frames.popleft()
            self._changed.notify_all()
        if not self._frames or self._frames[0].time_s > due_s:
            return None
        in_gap = self._decoded_to_playhead() and due_s - self._frames[0].time_s > LOST_AFTER_S
        return None if in_gap else self._frames[0]

    def _scene(
        self,
        time_s: float,
        size_px: tuple[int, int],
        analysis: Analysis | None,
        findings: Findings | None,
    ) -> Scene:
        mode, recorded = self.situation.mode, self.voyage.shown is not None
        if self._shown is None:
            scene = compose(self.situation, time_s, size_px, analysis, findings)
            return replace(scene, basis="recomputed") if recorded else scene
        if shown := self._shown.at(time_s, self._camera):
            return replace(shown, mode=mode, basis="as shown")
        return Scene(time_s, True, mode, OwnShip(), size_px, basis="not shown then")

    def close(self) -> None:
        for worker in self._workers:
            worker.ask_to_stop()
        with self._changed:
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _anchor(self, time_s: float) -> None:
        self._anchor_s, self._anchor_clock_s = time_s, time.monotonic()

    def _due_s(self) -> float:
        return self.position_s + _SAME_TIME_S

    def _decoded_to_playhead(self) -> bool:
        return (
            not self._footage
            or self._decoded_all
            or (bool(self._frames) and self._frames[-1].time_s > self._due_s())
        )

    def _use_footage(self, camera: int, offset_s: float) -> None:
        with self._changed:
            position_s = self.position_s + offset_s - self.voyage.offset_s
            self._camera, self.voyage = camera, self.voyage.with_offset(offset_s)
            self._footage, self._span_s = self.voyage.cameras[camera].footage, self.voyage.span_s
            self.situation = Situation.of(self.voyage, camera)
            self._analyses.clear()
            self._findings = FindingsLog()
            self.seek(position_s)

    def _decode(self, stop: Event) -> None:
        while not stop.is_set():
            with self._changed:
                seeks, footage, from_s = (
                    self._seeks,
                    self._footage,
                    self.position_s - _RUN_UP_S,
                )
            assert footage
            self._decode_from(footage, from_s, seeks, stop)

    def _decode_from(self, footage: Footage, from_s: float, seeks: int, stop: Event) -> None:
        def superseded() -> bool:
            return stop.is_set() or seeks != self._seeks

        slots, previous_s, shown = Slots(footage.start_s), None, False
        for frame in footage.frames(from_s - _SAME_TIME_S):
            wanted = frame.time_s >= from_s and slots.analyses(frame.time_s, previous_s)
            job = _Job(frame, previous_s, slots.surveys(frame.time_s, previous_s))
            previous_s = frame.time_s
            behind_s = self.position_s - frame.time_s
            if behind_s < _LATE_S * self.speed:
                frame.pixels()
                shown = True
            with self._changed:
                if superseded():
                    return
                if self.playing and shown and behind_s > _SEEK_WHEN_BEHIND_S * self.speed:
                    self.seek(self.position_s)
                    return
                if behind_s >= 0:
                    self._frames.clear()
                self._frames.append(frame)
                if wanted:
                    self._waiting.append(job)
                self._changed.notify_all()
                self._changed.wait_for(lambda: superseded() or len(self._frames) <= _FRAMES_AHEAD)
        with self._changed:
            self._decoded_all = not superseded()
            self._changed.wait_for(superseded)

    def _analyse(self, stop: Event) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: stop.is_set() or self._waiting)
                if stop.is_set():
                    return
                job, situation = self._most_urgent(), self.situation
            self._do(job, situation)
            with self._changed:
                if job in self._waiting:
                    self._waiting.remove(job)
                self._changed.notify_all()

    def _most_urgent(self) -> _Job:
        """Of the frames that are due, only the newest matters, and those for the survey."""
        due = bisect_right(self._waiting, self._due_s(), key=_TIME)
        oldest_s = self.position_s - _RUN_UP_S if self.playing else -math.inf
        late = self._waiting[: max(due - 1, 0)]
        self._waiting[: len(late)] = [
            job for job in late if job.surveyed and job.time_s >= oldest_s
        ]
        return self._waiting[0]

    def _do(self, job: _Job, situation: Situation) -> None:
        with self._changed:
            log, footage = self._findings, self._footage
            if situation is not self.situation or footage is None:
                return
            i = bisect_left(self._analyses, job.time_s, key=_TIME)
            known = [a for a in self._analyses[i : i + 1] if a.time_s == job.time_s]
            before, already = log.before(job.time_s), log.at(job.time_s)
        if job.previous_s is None:
            whole = job.time_s <= footage.start_s + _SAME_TIME_S
        else:
            whole = bool(
                before
                and not before.provisional
                and not Slots(footage.start_s).surveys(job.previous_s, before.time_s)
            )
        analysis, findings = (
            known[0] if known else self._analyst.analyse(job.frame, situation),
            None,
        )
        if job.surveyed and (already is before or (already and already.provisional and whole)):
            findings = replace(
                self._analyst.survey(before, job.frame, analysis, situation), provisional=not whole
            )
        with self._changed:
            if findings:
                log.add(findings, self.position_s)
            if not known and situation is self.situation:
                insort(self._analyses, analysis, key=_TIME)
                if len(self._analyses) > _KEPT_ANALYSES:
                    self._analyses.pop(
                        0 if self.position_s > self._analyses[_KEPT_ANALYSES // 2].time_s else -1
                    )

    def _is_behind(self) -> bool:
        latest = self._findings.at(self._due_s())
        return bool(latest and latest.provisional)

    def _may_catch_up(self) -> bool:
        whole = self._findings.last_whole(self._due_s())
        behind_s = self.position_s - (whole.time_s if whole else self.span_s[0])
        return self._is_behind() and (
            not self.playing or (self.speed <= 1 and behind_s < _MADE_UP_PLAYING_S)
        )

    def _catch_up(self, stop: Event) -> None:
        """Surveys from the last whole findings to the playhead, with a decoder of its own."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: stop.is_set() or self._may_catch_up())
                footage, situation, seeks = self._footage, self.situation, self._seeks
                whole = self._findings.last_whole(self._due_s())
            if stop.is_set() or footage is None:
                return
            slots, previous_s = Slots(footage.start_s), whole.time_s if whole else None
            for frame in footage.frames(-math.inf if previous_s is None else previous_s):
                if previous_s is not None and frame.time_s <= previous_s:
                    continue
                with self._changed:
                    # A little past a moving playhead, so that its own worker can carry on from
                    # here.
                    reached = frame.time_s > self._due_s() + self.playing * _RUN_UP_S
                    if (
                        stop.is_set()
                        or seeks != self._seeks
                        or reached
                        or (self.playing and self.position_s - frame.time_s > _MADE_UP_PLAYING_S)
                    ):
                        break
                if slots.surveys(frame.time_s, previous_s):
                    self._do(_Job(frame, previous_s, True), situation)
                previous_s = frame.time_s
