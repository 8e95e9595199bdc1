"""The costly steps: what the networks make of one frame, and what the survey keeps of it."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

from chartfusion_gui.fusion.glancing import Memory, glance
from chartfusion_gui.fusion.looking import Look, look_at
from chartfusion_gui.fusion.matchers import CLAIMED_FROM, Pairer
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.fusion.survey import Survey, Surveyor
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.meters import Meters
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.pipeline.traffic_survey import surveyed_traffic
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.stereo.ranging import LONGEST_STEP_S
from chartfusion_gui.traffic.lookout import Traffic
from chartfusion_gui.vision.detections import Detections
from chartfusion_gui.vision.sight import blindness

ANALYSES_A_SECOND = 15
ANALYSES_A_SURVEY = 7
_WIDEST_WITHOUT_POSE_PX = 960
_MEMORY_LASTS_S = 0.7


@dataclass(frozen=True)
class Slots:
    """Says which frames are analysed, and which of those are surveyed: the first in each slot.

    That depends on the video alone, not on the playing.
    """

    origin_s: float

    def _number(self, time_s: float) -> int:
        # The eighth keeps frames at 15, 30 and 60 a second clear of the boundaries.
        return math.floor((time_s - self.origin_s) * ANALYSES_A_SECOND + 0.125)

    def analyses(self, time_s: float, previous_s: float | None) -> bool:
        return previous_s is None or self._number(time_s) != self._number(previous_s)

    def surveys(self, time_s: float, previous_s: float | None) -> bool:
        return previous_s is None or (
            self._number(time_s) // ANALYSES_A_SURVEY
            != self._number(previous_s) // ANALYSES_A_SURVEY
        )


@dataclass(frozen=True, eq=False)
class Findings:
    """All that lasts, as of one surveyed frame.

    They are `provisional` if some earlier frame of the voyage was passed over to get here.
    """

    time_s: float
    survey: Survey | None = None
    blind: bool = False
    provisional: bool = False
    traffic: Traffic | None = None
    memory: Memory = field(default_factory=Memory)


@dataclass(frozen=True, eq=False)
class Analysis:
    """One frame. `claims` are boxes from a method that names marks frame by frame.

    Between surveys, `followed` are the things of the findings `since`, as this frame shows them.
    Nothing is learnt from that. If it `glanced`, it looked for those things only.
    """

    time_s: float
    view: View | None
    look: Look
    claims: Mapping[Mark, Array] = field(default_factory=dict)
    blindness: str | None = None
    since: Findings | None = None
    followed: Tracks | None = None
    glanced: bool = False


@dataclass
class Analyst:
    """Boats are followed from one surveyed frame into the next. Findings hold no whole pictures, so
    the last few frames are kept here, and `recall` fetches an older one by its time.
    """

    model: FusionModel
    recall: Callable[[float], Frame | None] = lambda _: None
    meters: Meters = field(default_factory=Meters)
    _surveyed: deque[Frame] = field(default_factory=lambda: deque(maxlen=2))

    def analyse(
        self, frame: Frame, situation: Situation, since: Findings | None = None
    ) -> Analysis:
        """With no findings `since`, the frame is taken alone, and is fit to be surveyed."""
        with self.meters.looking.timing():
            time_s, survey = frame.time_s, since.survey if since else None
            pose = situation.pose(time_s, frame.size_px, survey.delay_s) if survey else None
            if not (since and survey and pose):
                return replace(self._looked(frame, situation), since=since)
            foreseen, seen = survey.shown.advanced(pose), None
            if time_s - since.time_s <= _MEMORY_LASTS_S:
                detector = self.model.detector
                seen = glance(detector, since.memory, survey.shown, foreseen, frame.pixels())
            if seen:
                look, foreseen = seen
                analysis = Analysis(time_s, pose.view, look, glanced=True)
            else:
                analysis = self._looked(frame, situation)
            if analysis.blindness:
                return replace(analysis, since=since)
            followed = foreseen.followed(analysis.look, survey.shores, admit=False)
            return replace(analysis, since=since, followed=followed)

    def _looked(self, frame: Frame, situation: Situation) -> Analysis:
        pixels, detector = frame.pixels(), self.model.detector
        outlook = situation.outlook(frame.time_s, frame.size_px)
        if cause := blindness(pixels):
            return Analysis(frame.time_s, outlook.view, Look(Detections.none()), blindness=cause)
        claims = {}
        if outlook.eye is None or outlook.view is None:
            look = Look(detector.candidates(pixels, _WIDEST_WITHOUT_POSE_PX))
        elif self.model.is_ours:
            level = situation.knows_level(outlook.own)
            look = look_at(detector, pixels, outlook.view, level)
        else:
            assert outlook.queries is not None
            found, matches = self.model.look(pixels, outlook.queries, frame.time_s)
            answers = zip(outlook.queries.marks, matches.xyxy, strict=True)
            look, claims = Look(found), dict(compress(answers, matches.visibility >= CLAIMED_FROM))
        return Analysis(frame.time_s, outlook.view, look, claims)

    def survey(
        self, before: Findings | None, frame: Frame, analysis: Analysis, situation: Situation
    ) -> Findings:
        with self.meters.surveying.timing():
            findings = self.survey_marks(before, frame, analysis, situation)
            frames = self._earlier(before, frame), frame
            self._surveyed.append(frame)
            traffic = surveyed_traffic(
                before.traffic if before else None,
                frames,
                analysis.look.found,
                situation,
                findings.survey,
                self.model.detector,
            )
        return replace(findings, traffic=traffic)

    def survey_marks(
        self, before: Findings | None, frame: Frame, analysis: Analysis, situation: Situation
    ) -> Findings:
        survey, matcher = before.survey if before else None, self.model.matcher
        pose = situation.pose(frame.time_s, frame.size_px, survey.delay_s if survey else None)
        # An aligned camera on shore, with no marks to name, has nothing to learn.
        idle = situation.boat.site and situation.mount.aligned and not situation.chart.marks
        if pose and not (analysis.blindness or idle) and isinstance(matcher, Pairer):
            surveyor = Surveyor(self.model.detector.inspector, matcher)
            survey = surveyor.step(survey, pose, situation.chart, analysis.look, frame.pixels())
            return Findings(frame.time_s, survey, memory=Memory.of(survey.shown, frame.pixels()))
        return Findings(frame.time_s, survey and survey.paused(), bool(analysis.blindness))

    def _earlier(self, before: Findings | None, frame: Frame) -> Frame | None:
        if before is None or frame.time_s - before.time_s > LONGEST_STEP_S:
            return None
        kept = (surveyed for surveyed in list(self._surveyed) if surveyed.time_s == before.time_s)
        return next(kept, None) or self.recall(before.time_s)
