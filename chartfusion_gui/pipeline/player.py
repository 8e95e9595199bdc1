"""Replays a voyage: one worker decodes ahead of the playhead, another analyses, and a third
surveys whatever the playhead has passed over.
"""

import math
from dataclasses import replace
from threading import Event

from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.composing import DRAWN_SIZE_PX, compose
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.meters import Meters
from chartfusion_gui.pipeline.playhead import Playhead
from chartfusion_gui.pipeline.read_ahead import LEAD_S, ReadAhead
from chartfusion_gui.pipeline.replay_analysis import SAME_TIME_S, ReplayAnalysis
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.own_ship import Health, OwnShip
from chartfusion_gui.scene.scene import Alert, Scene
from chartfusion_gui.voyage.shown import ShownLog
from chartfusion_gui.voyage.voyage import Voyage
from chartfusion_gui.workers import Worker, give_way

_DRAWN_FRAMES_A_SECOND = 30
# While playing, only a gap this short is made up. A longer one would cost frames.
_MADE_UP_PLAYING_S = 10.0


class Player:
    def __init__(self, voyage: Voyage, model: FusionModel) -> None:
        self.voyage, self.model, self.meters, self.camera = voyage, model, Meters(), 0
        analysis = ReplayAnalysis(voyage, 0, model, self.meters) if voyage.cameras else None
        self._ahead = ReadAhead(Playhead(voyage.span_s, voyage.span_s[0]), analysis, self.meters)
        self._changed = self._ahead.changed
        self.surveys_ahead = False
        self._by_log = Situation.of(voyage)
        self._shown: ShownLog | None = None
        self._last: tuple[object, Moment] | None = None
        jobs = {
            "Decoding": self._ahead.decode,
            "Matching": self._analyse,
            "Surveying": self._catch_up,
        }
        self._workers = [Worker(*job, restarts=True) for job in jobs.items() if voyage.cameras]

    @property
    def analysis(self) -> ReplayAnalysis | None:
        return self._ahead.analysis

    @property
    def situation(self) -> Situation:
        return self.analysis.situation if self.analysis else self._by_log

    @property
    def camera_names(self) -> list[str]:
        return [camera.mount.name for camera in self.voyage.cameras]

    @property
    def span_s(self) -> tuple[float, float]:
        return self._ahead.playhead.span_s

    @property
    def position_s(self) -> float:
        return self._ahead.playhead.position_s

    @property
    def playing(self) -> bool:
        return self._ahead.playhead.playing

    @property
    def speed(self) -> float:
        return self._ahead.playhead.speed

    @property
    def settled(self) -> bool:
        """Whether `moment` now gives this position's final result."""
        with self._changed:
            return any(worker.failure for worker in self._workers) or (
                self._ahead.reached_playhead()
                and not self._ahead.jobs_due()
                and not self._is_behind()
            )

    def play(self) -> None:
        with self._changed:
            if self.position_s >= self.span_s[1]:
                self.seek(self.span_s[0])
            self._ahead.playhead = self._ahead.playhead.going(True, self.speed)

    def set_speed(self, speed: float) -> None:
        self._ahead.playhead = self._ahead.playhead.going(self.playing, speed)

    def pause(self) -> None:
        with self._changed:
            self._ahead.playhead = self._ahead.playhead.going(False, self.speed)
            # Goes back for any analyses that were skipped to keep up.
            self.seek(self.position_s)

    def seek(self, time_s: float) -> None:
        with self._changed:
            self._ahead.seek(time_s)

    def step(self, forwards: bool) -> None:
        """By a frame or, where there is no video, a second."""
        with self._changed:
            if self.playing:
                self.pause()
            elif not self._ahead.reached_playhead():
                return
            elif (now := self._ahead.at_playhead()) is None:
                self.seek(self.position_s + (1 if forwards else -1))
            elif not forwards:
                self.seek(now.previous_s or now.time_s - 2 * SAME_TIME_S)
            elif len(self._ahead.decoded) > 1:
                self._ahead.playhead = self._ahead.playhead.at(self._ahead.decoded[1].time_s)
                self._changed.notify_all()

    def survey_ahead(self, wanted: bool) -> None:
        """To the voyage's end, so that every event is known and every seek is final at once."""
        with self._changed:
            self.surveys_ahead = wanted and self.analysis is not None
            self._changed.notify_all()

    def choose_camera(self, index: int) -> None:
        self._use(self.voyage, index)

    def nudge(self, offset_s: float) -> None:
        """Place the video `offset_s` later on the log than its clock says, keeping the frame."""
        self._use(self.voyage.with_offset(offset_s), self.camera)

    def set_limits(self, cpa_m: float, tcpa_s: float) -> None:
        self._use(self.voyage.with_limits(cpa_m, tcpa_s), self.camera)

    def add_compass_error(self, added_deg: float) -> None:
        """From the first frame that has not yet been decoded."""
        with self._changed:
            from_s = max([self.position_s, *(decoded.time_s for decoded in self._ahead.decoded)])
            if self.analysis:
                self.surveys_ahead = False
                self.analysis.add_compass_error(from_s, added_deg)
            else:
                self._by_log = self._by_log.with_compass_error(from_s, added_deg)

    def clear_compass_error(self) -> None:
        if self.situation.compass_errors:
            self._use(self.voyage, self.camera)

    def show_as_shown(self, log: ShownLog | None) -> None:
        """Show the scenes that the crew saw in place of recomputed ones, or go back to those."""
        self._shown = log

    def moment(self) -> Moment:
        with self._changed:
            if self.playing and self.position_s >= self.span_s[1]:
                self.pause()
            now, caught_up, known = (
                self._ahead.at_playhead(),
                self._ahead.reached_playhead(),
                self.analysis,
            )
            failures = tuple(
                Alert(w.name, failure) for w in self._workers if (failure := w.failure)
            )
            # After a seek, the old picture stays until the new one is ready.
            if self._last and not (caught_up or failures or (now and self.playing)):
                return self._last[1]
            if not self.playing and self._is_behind():
                self._changed.notify_all()
        time_s, frame, analysis, findings, final = self._drawn_time_s(), None, None, None, True
        if now and known:
            time_s, frame = now.time_s, now.frame
            analysis, findings = known.analysis_at(time_s), known.findings_at(time_s)
            keeping_up = bool(self.playing and findings and not findings.provisional)
            final = keeping_up or known.is_final(time_s)
        camera = Health.OK if frame else Health.LOST if known and caught_up else Health.ABSENT
        situation, shown = self.situation, self._shown
        key = time_s, frame, analysis, findings, final, failures, camera, shown, situation
        if self._last is None or self._last[0] != key:
            size_px = frame.size_px if frame else DRAWN_SIZE_PX
            if shown:
                scene, findings = self._as_shown(shown, time_s, size_px), None
            else:
                scene = replace(
                    compose(situation, time_s, size_px, analysis, findings),
                    provisional=not final,
                    basis="recomputed" if self.voyage.shown else None,
                )
            scene = replace(scene, alerts=scene.alerts + failures)
            if frame and self.playing and not (self._last and self._last[1].frame is frame):
                self.meters.delay.note((self.position_s - time_s) / self.speed)
            self._last = key, Moment(scene, frame, camera, findings.traffic if findings else None)
        return self._last[1]

    def close(self) -> None:
        for worker in self._workers:
            worker.ask_to_stop()
        with self._changed:
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()
        if self.analysis:
            self.analysis.log.save()

    def _as_shown(self, log: ShownLog, time_s: float, size_px: tuple[int, int]) -> Scene:
        if scene := log.at(time_s, self.camera):
            return replace(scene, mode=self.voyage.mode, basis="as shown")
        return Scene(time_s, True, self.voyage.mode, OwnShip(), size_px, basis="not shown then")

    def _drawn_time_s(self) -> float:
        position_s = self.position_s
        step_s = (position_s - self._ahead.playhead.anchor_s) % (
            self.speed / _DRAWN_FRAMES_A_SECOND
        )
        return round(position_s - step_s, 3)

    def _use(self, voyage: Voyage, camera: int) -> None:
        with self._changed:
            position_s = self.position_s + voyage.offset_s - self.voyage.offset_s
            self.camera, self.voyage, self._by_log = camera, voyage, Situation.of(voyage, camera)
            if self.analysis:
                self.analysis.log.save()
                self._ahead.analysis = ReplayAnalysis(voyage, camera, self.model, self.meters)
            self._ahead.playhead = replace(self._ahead.playhead, span_s=voyage.span_s)
            self.seek(position_s)

    def _analyse(self, stop: Event) -> None:
        give_way()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: stop.is_set() or self._ahead.waiting)
                if stop.is_set() or (known := self.analysis) is None:
                    return
                self._ahead.drop_late_jobs(known)
                job = self._ahead.waiting[0]
            try:
                known.take(job, self.position_s)
            finally:
                with self._changed:
                    if job in self._ahead.waiting:
                        self._ahead.waiting.remove(job)
                    self._changed.notify_all()

    def _is_behind(self) -> bool:
        now = self._ahead.at_playhead()
        return bool(now and self.analysis and not self.analysis.is_final(now.time_s))

    def _may_catch_up(self) -> bool:
        if not (self.analysis and self._is_behind()):
            return False
        if not self.playing:
            return self._ahead.reached_playhead() and not self._ahead.jobs_due()
        latest = self.analysis.findings_at(self.position_s)
        return bool(latest and latest.provisional) and self._can_be_reached(
            self.analysis.log.whole_until_s(self.position_s) or self.span_s[0]
        )

    def _can_be_reached(self, from_s: float) -> bool:
        return not self.playing or (
            self.speed <= 1 and self.position_s - from_s < _MADE_UP_PLAYING_S
        )

    def _catch_up(self, stop: Event) -> None:
        """Surveys from the last whole findings to the playhead or, if asked, to the end."""
        give_way()
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: stop.is_set() or self._may_catch_up() or self.surveys_ahead
                )
                known, seeks, ahead = self.analysis, self._ahead.seeks, not self._may_catch_up()
                due_s, now = self._ahead.due_s, self._ahead.at_playhead()
            if stop.is_set() or known is None:
                return
            for decoded in known.unsurveyed(math.inf if ahead else due_s):
                if stop.is_set() or seeks != self._ahead.seeks:
                    break
                if not (self.surveys_ahead if ahead else self._can_be_reached(decoded.time_s)):
                    break
                # A little past a moving playhead, so that its own worker can carry on from here.
                if not ahead and decoded.time_s > self._ahead.due_s + self.playing * 0.5:
                    if now and due_s == self._ahead.due_s:
                        known.passed(now.time_s)
                    break
                shown = not ahead and self._ahead.due_s - decoded.time_s < LEAD_S
                wanted = known.slots.analyses if shown else known.slots.surveys
                if wanted(decoded.time_s, decoded.previous_s):
                    known.take(decoded, self.position_s)
            else:
                self.surveys_ahead &= not ahead
                if now and not ahead:
                    known.passed(now.time_s)
