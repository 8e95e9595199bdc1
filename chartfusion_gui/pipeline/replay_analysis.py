"""What is known of one camera's footage, in whatever order its frames come."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import attrgetter
from threading import Lock

from chartfusion_gui.caches import Shelf, fingerprint
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.analysis import Analysis, Analyst, Findings, Slots
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.findings_log import FindingsLog
from chartfusion_gui.pipeline.meters import Meters
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.voyage.voyage import Voyage

# A frame stamped within this of a time is the frame at that time.
SAME_TIME_S = 1e-3

_KEPT_ANALYSES_S = 10.0
# Findings older than this say nothing of a moment.
_FINDINGS_LAST_S = 3.0
_TIME = attrgetter("time_s")


@dataclass(frozen=True, eq=False)
class Decoded:
    """`previous_s` is the time of the frame before, if that was decoded too."""

    frame: Frame
    previous_s: float | None

    @property
    def time_s(self) -> float:
        return self.frame.time_s


def _rests_on(analysis: Analysis, whole: Findings) -> bool:
    return analysis.since is whole or (analysis.since is None and analysis.time_s == whole.time_s)


class ReplayAnalysis:
    def __init__(self, voyage: Voyage, camera: int, model: FusionModel, meters: Meters) -> None:
        self.situation, self.footage = Situation.of(voyage, camera), voyage.cameras[camera].footage
        self.slots = Slots(self.footage.start_s)
        settings = voyage.fingerprint, camera, voyage.boat, self.situation.mount, voyage.offset_s
        self.log = FindingsLog(
            Shelf(
                fingerprint([model.detector.folder], model.name, model.detector.provider, *settings)
            )
        )
        self._analyst = Analyst(model, self.footage.frame_at, meters)
        self._analyses: list[Analysis] = []
        self._passed_s: float | None = None
        self._lock = Lock()

    def analysis_at(self, time_s: float) -> Analysis | None:
        analyses = self._analyses
        count = bisect_right(analyses, time_s, key=_TIME)
        return analyses[count - 1] if count else None

    def is_final(self, frame_s: float) -> bool:
        """Whether this frame's scene is now what a run from the voyage's start would give."""
        if frame_s == self._passed_s:
            return True
        whole, analysis = self._current(frame_s), self.analysis_at(frame_s)
        return bool(whole and analysis and _rests_on(analysis, whole))

    def findings_at(self, frame_s: float) -> Findings | None:
        """The final ones, or else the freshest."""
        if whole := self._current(frame_s):
            return whole
        known = filter(None, [self.log.whole_at(frame_s), self.log.provisional_at(frame_s)])
        latest = max(known, key=_TIME, default=None)
        return latest if latest and frame_s - latest.time_s <= _FINDINGS_LAST_S else None

    def _current(self, frame_s: float) -> Findings | None:
        """The whole findings, if every survey up to this frame has been made."""
        whole = self.log.whole_at(frame_s)
        return whole if whole and not self.slots.surveys(frame_s, whole.time_s) else None

    def add_compass_error(self, from_s: float, added_deg: float) -> None:
        with self._lock:
            self.situation = self.situation.with_compass_error(from_s, added_deg)
            self._analyses = [a for a in self._analyses if a.time_s <= from_s]
            self._passed_s = None
            self.log.depart_at(from_s)

    def take(self, decoded: Decoded, playhead_s: float) -> None:
        """Analyses a frame. Surveys it if that is due, or if nothing is known of its time."""
        situation, frame, time_s = self.situation, decoded.frame, decoded.time_s
        before = self.log.resume(time_s)
        current, known = self._current(time_s), self.findings_at(time_s)
        if current:
            alone = current.time_s == time_s
        else:
            alone = not known or self.slots.surveys(time_s, known.time_s) or known.time_s == time_s
            alone |= self.slots.surveys(time_s, decoded.previous_s)
        since, analysis = None if alone else known, self.analysis_at(time_s)
        if analysis is None or analysis.time_s != time_s or analysis.since is not since:
            analysis = self._analyst.analyse(frame, situation, since)
        findings = None
        if alone and not current:
            findings = self._surveyed(decoded, analysis, before, situation)
        with self._lock:
            if situation is not self.situation:
                return
            others = [
                other
                for other in self._analyses
                if other.time_s != time_s and abs(other.time_s - playhead_s) < _KEPT_ANALYSES_S
            ]
            self._analyses = sorted([*others, analysis], key=_TIME)
            if findings and not findings.provisional and self.log.lacks_events_at(time_s):
                self.log.note_events(compose(situation, time_s, frame.size_px, analysis, findings))
            if findings:
                self.log.add(findings, playhead_s)

    def _surveyed(
        self, decoded: Decoded, analysis: Analysis, before: Findings | None, situation: Situation
    ) -> Findings | None:
        time_s, previous_s = decoded.time_s, decoded.previous_s
        if previous_s is None:
            whole = time_s <= self.footage.start_s + SAME_TIME_S
        else:
            whole = bool(before and not self.slots.surveys(previous_s, before.time_s))
        if not whole:
            rough = self.log.provisional_at(time_s)
            if rough and rough.time_s == time_s:
                return None
            before = max(filter(None, [before, rough]), key=_TIME, default=None)
        findings = self._analyst.survey(before, decoded.frame, analysis, situation)
        return replace(findings, provisional=not whole)

    def unsurveyed(self, until_s: float) -> Iterator[Decoded]:
        """Every frame from the last whole findings before `until_s`, by a decoder of its own."""
        whole = self.log.resume(until_s)
        from_s, previous_s = whole.time_s if whole else -math.inf, None
        for frame in self.footage.frames(from_s):
            if frame.time_s >= from_s:
                yield Decoded(frame, previous_s)
                previous_s = frame.time_s

    def passed(self, frame_s: float) -> None:
        """The survey got beyond this time. In damaged video, it may have met no such frame."""
        self._passed_s = frame_s
