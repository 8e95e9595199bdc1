"""Runs a voyage from start to end in one thread, as fast as it can."""

from collections.abc import Iterator

from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.analysis import Analyst, Slots
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.recognising import Recogniser
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.voyage.voyage import Voyage


def scenes(
    voyage: Voyage, model: FusionModel, camera: int = 0, recogniser: Recogniser | None = None
) -> Iterator[Scene]:
    """A scene for each frame or, without video, for each fix."""
    situation = Situation.of(voyage, camera)
    if not voyage.cameras:
        for time_s in voyage.log.instruments.ship.track()[:, 0].tolist():
            yield compose(situation, time_s)
        return
    footage, analyst = voyage.cameras[camera].footage, Analyst(model)
    slots, previous_s, analysis, findings = Slots(footage.start_s), None, None, None
    for frame in footage.frames():
        if slots.analyses(frame.time_s, previous_s):
            analysis = analyst.analyse(frame, situation)
            if slots.surveys(frame.time_s, previous_s):
                findings = analyst.survey(findings, frame, analysis, situation)
        previous_s = frame.time_s
        scene = compose(situation, frame.time_s, frame.size_px, analysis, findings)
        if recogniser:
            recogniser.look(scene, frame)
        yield recogniser.marked(scene) if recogniser else scene
