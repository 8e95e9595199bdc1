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


class ReplayAnalysis:
    def __init__(self, voyage: Voyage, camera: int, model: FusionModel, meters: Meters) -> None:
        self.situation, self.footage = Situation.of(voyage, camera), voyage.cameras[camera].footage
        self.slots = Slots(self.footage.start_s)
        settings = voyage.fingerprint, camera, voyage.boat, self.situation.mount, voyage.offset_s
        self.log = FindingsLog(Shelf(fingerprint([model.detector.folder], model.name, *settings)))
        self._analyst = Analyst(model, self.footage.frame_at, meters)
        self._analyses: list[Analysis] = []
        self._passed_s: float | None = None
        self._lock = Lock()

    def analysis_at(self, time_s: float) -> Analysis | None:
        analyses = self._analyses
        count = bisect_right(analyses, time_s, key=_TIME)
        return analyses[count - 1] if count else None

    def is_final(self, frame_s: float) -> bool:
        """Whether every survey up to this frame has been made, in order."""
        whole = self.log.whole_at(frame_s)
        return frame_s == self._passed_s or bool(
            whole and not self.slots.surveys(frame_s, whole.time_s)
        )

    def findings_at(self, frame_s: float) -> Findings | None:
        """The final ones, or else the freshest."""
        whole = self.log.whole_at(frame_s)
        if self.is_final(frame_s):
            return whole
        latest = max(
            filter(None, [whole, self.log.provisional_at(frame_s)]), key=_TIME, default=None
        )
        return latest if latest and frame_s - latest.time_s <= _FINDINGS_LAST_S else None

    def add_compass_error(self, from_s: float, added_deg: float) -> None:
        with self._lock:
            self.situation = self.situation.with_compass_error(from_s, added_deg)
            self._analyses = [a for a in self._analyses if a.time_s <= from_s]
            self._passed_s = None
            self.log.depart_at(from_s)

    def take(self, decoded: Decoded, playhead_s: float) -> None:
        """Analyses a frame. Surveys it if that is due, or if nothing is known of its time."""
        situation, frame, time_s = self.situation, decoded.frame, decoded.time_s
        analysis = self.analysis_at(time_s)
        if analysis is None or analysis.time_s != time_s:
            analysis = self._analyst.analyse(frame, situation)
        findings = self._surveyed(decoded, analysis, situation)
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
        self, decoded: Decoded, analysis: Analysis, situation: Situation
    ) -> Findings | None:
        time_s, previous_s = decoded.time_s, decoded.previous_s
        before = self.log.resume(time_s)
        if self.is_final(time_s):
            return None
        due = self.slots.surveys(time_s, previous_s)
        if previous_s is None:
            whole = time_s <= self.footage.start_s + SAME_TIME_S
        else:
            whole = due and bool(before and not self.slots.surveys(previous_s, before.time_s))
        if not whole:
            rough = self.log.provisional_at(time_s)
            if rough and not self.slots.surveys(time_s, rough.time_s):
                return None
            if not due and before and time_s - before.time_s < 1:
                return None
            before = max(filter(None, [before, rough]), key=_TIME, default=None)
        findings = self._analyst.survey(before, decoded.frame, analysis, situation)
        return replace(findings, provisional=not whole)

    def unsurveyed(self, until_s: float) -> Iterator[Decoded]:
        """Every frame after the last whole findings before `until_s`, from a decoder of its own."""
        whole = self.log.resume(until_s)
        previous_s = whole.time_s if whole else None
        for frame in self.footage.frames(whole.time_s if whole else -math.inf):
            if previous_s is None or frame.time_s > previous_s:
                yield Decoded(frame, previous_s)
                previous_s = frame.time_s

    def passed(self, frame_s: float) -> None:
        """The survey got beyond this time. In damaged video, it may have met no such frame."""
        self._passed_s = frame_s
