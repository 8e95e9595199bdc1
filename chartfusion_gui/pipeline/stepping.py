"""Runs a voyage in order, in the caller's thread, as fast as it can."""

import math
from collections.abc import Iterator

import numpy as np

from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.analysis import Analyst, Findings, Slots
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.recognising import Recogniser
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.own_ship import Health
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.sensors.series import LOST_AFTER_S
from chartfusion_gui.voyage.footage import Footage
from chartfusion_gui.voyage.voyage import Voyage

Span = tuple[float, float]
ALWAYS, NEVER = (-math.inf, math.inf), (math.inf, math.inf)

# Frames are analysed from this long before they are wanted: each shows the last one's analysis.
LEAD_S = 0.2
_DRAWN_EVERY_S, _SAMPLED_EVERY_S = 0.1, 1.0


def scenes(
    voyage: Voyage, model: FusionModel, camera: int = 0, recogniser: Recogniser | None = None
) -> Iterator[Scene]:
    """A scene for each frame or, without video, for each fix."""
    situation = Situation.of(voyage, camera)
    if not voyage.cameras:
        for time_s in voyage.log.instruments.ship.track()[:, 0].tolist():
            yield compose(situation, time_s)
        return
    for moment in _filmed(voyage.cameras[camera].footage, situation, model, ALWAYS, None):
        if recogniser and moment.frame:
            recogniser.look(moment.scene, moment.frame)
        yield recogniser.marked(moment.scene) if recogniser else moment.scene


def moments(
    voyage: Voyage,
    model: FusionModel,
    camera: int,
    span_s: Span,
    smooth_s: Span,
    resumed: Findings | None = None,
) -> Iterator[Moment]:
    """Through `span_s`, with or without video: every frame in `smooth_s`, and a sampling elsewhere.

    The survey starts at the voyage's start, or after `resumed`, so earlier moments may come first.
    """
    situation, known_s = Situation.of(voyage, camera), span_s[0]
    unfilmed = Health.LOST if voyage.cameras else Health.ABSENT

    def drawn(until_s: float) -> Iterator[Moment]:
        sampled_s = np.arange(known_s, until_s, _SAMPLED_EVERY_S)
        first_s, last_s = np.clip(smooth_s, known_s, max(known_s, until_s))
        outside = (sampled_s < first_s) | (sampled_s >= last_s)
        for time_s in np.union1d(sampled_s[outside], np.arange(first_s, last_s, _DRAWN_EVERY_S)):
            yield Moment(compose(situation, float(time_s)), None, unfilmed)

    if voyage.cameras:
        for moment in _filmed(voyage.cameras[camera].footage, situation, model, smooth_s, resumed):
            time_s = moment.scene.time_s
            if time_s - known_s > LEAD_S:
                yield from drawn(min(time_s, span_s[1]))
            if time_s > span_s[1]:
                return
            known_s = max(time_s + LOST_AFTER_S, span_s[0])
            yield moment
    yield from drawn(span_s[1] + 1e-3)


def _filmed(
    footage: Footage,
    situation: Situation,
    model: FusionModel,
    smooth_s: Span,
    findings: Findings | None,
) -> Iterator[Moment]:
    slots, analyst, analysis = Slots(footage.start_s), Analyst(model, footage.frame_at), None
    previous_s = findings.time_s if findings else None
    for frame in footage.frames(findings.time_s if findings else -math.inf):
        time_s = frame.time_s
        if previous_s is not None and time_s <= previous_s:
            continue
        surveyed = slots.surveys(time_s, previous_s)
        wanted = smooth_s[0] - LEAD_S <= time_s <= smooth_s[1]
        if surveyed or (wanted and slots.analyses(time_s, previous_s)):
            analysis = analyst.analyse(frame, situation, None if surveyed else findings)
            if surveyed:
                findings = analyst.survey(findings, frame, analysis, situation)
        previous_s = time_s
        if surveyed or wanted:
            scene = compose(situation, time_s, frame.size_px, analysis, findings)
            yield Moment(scene, frame, Health.OK)
