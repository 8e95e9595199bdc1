"""The cheap step: a Scene for any moment, from the sensors and the latest analyses."""

from dataclasses import replace
from itertools import compress

import numpy as np

from chartfusion_gui.chart.chart import SELECTION_RANGE_M
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.analysis import Analysis, Findings
from chartfusion_gui.pipeline.placing import Placing, placed
from chartfusion_gui.pipeline.sighting import viewpoint
from chartfusion_gui.pipeline.situation import LISTED_TO_M, Outlook, Situation
from chartfusion_gui.pipeline.survey_reports import with_reports
from chartfusion_gui.pipeline.traffic_alerts import with_traffic_alerts
from chartfusion_gui.scene.own_ship import Health
from chartfusion_gui.scene.scene import Alert, Place, Scene, SceneLandmark
from chartfusion_gui.traffic.ais_targets import ais_targets
from chartfusion_gui.traffic.carrying import carried_on
from chartfusion_gui.traffic.closest_approach import own_hull
from chartfusion_gui.traffic.viewpoint import turned_boxes
from chartfusion_gui.vision.detections import AID, VESSEL

DRAWN_SIZE_PX = (1280, 720)
LOST_SENSORS = "lost "
_DETECTIONS_LAST_S = 0.5
_LANDMARK_SIGMA_M = 15.0


def compose(
    situation: Situation,
    time_s: float,
    size_px: tuple[int, int] = DRAWN_SIZE_PX,
    analysis: Analysis | None = None,
    findings: Findings | None = None,
) -> Scene:
    """`analysis` and `findings` are the latest up to `time_s`."""
    outlook = situation.outlook(time_s, size_px)
    survey = findings.survey if findings else None
    if analysis and time_s - analysis.time_s > _DETECTIONS_LAST_S:
        analysis = None
    scene = Scene(
        time_s,
        situation.dated,
        situation.mode,
        outlook.own,
        size_px,
        outlook.eye,
        outlook.view,
        alerts=_alerts(situation, outlook),
        provisional=bool(findings and findings.provisional),
        added_compass_deg=situation.added_compass_deg(time_s),
    )
    # One dark frame, as under a wiper, is not blindness.
    if analysis and analysis.blindness and (findings is None or findings.blind):
        blind = Alert(
            "blind", f"The camera cannot see: {analysis.blindness}. Marks are charted only."
        )
        scene, analysis = replace(scene, blind=True, alerts=(*scene.alerts, blind)), None
    placing = None
    if survey and (pose := situation.pose(time_s, size_px, survey.delay_s)):
        followed = analysis.followed if analysis and analysis.since is findings else None
        placing = placed(survey, followed or survey.shown, pose, situation.chart, bool(analysis))
        scene = replace(scene, alignment=survey.alignment, fix=survey.fix)
    elif outlook.nearby:
        claims = analysis.claims if analysis else {}
        moved = turned_boxes(
            np.array([*claims.values()]), analysis.view if analysis else None, outlook.view
        )
        assert outlook.eye
        placing = Placing(
            outlook.eye, outlook.nearby, outlook.queries, dict(zip(claims, moved, strict=True))
        )
    if placing:
        scene = _with_chart(scene, situation, placing)
    if survey:
        scene = with_reports(scene, survey)
    if analysis:
        scene = _with_aids(scene, analysis, placing, outlook.view)
    if findings and findings.traffic:
        scene = _with_vessels(scene, situation, findings, analysis, outlook.view)
    return with_traffic_alerts(scene, situation)


def _is_named(xyxy: Array, scene: Scene) -> Array:
    """What has a mark's name on it is neither an unnamed aid nor a boat."""
    named = np.array([mark.xyxy for mark in scene.marks if mark.seen]).reshape(-1, 4)
    return np.asarray((boxes.iou(xyxy, named) > 0.25).any(axis=1))


def _with_aids(
    scene: Scene, analysis: Analysis, placing: Placing | None, view: View | None
) -> Scene:
    aids = placing.unnamed_xyxy if placing else None
    if aids is None:
        aids = turned_boxes(analysis.look.found.of_kind(AID).confident().xyxy, analysis.view, view)
    return replace(scene, unnamed_aids=tuple(map(boxes.as_box, aids[~_is_named(aids, scene)])))


def _with_vessels(
    scene: Scene,
    situation: Situation,
    findings: Findings,
    analysis: Analysis | None,
    view: View | None,
) -> Scene:
    """With no fresh look at the picture, boats are only reckoned, and have no boxes."""
    assert findings.traffic
    if not findings.traffic.boats:
        return scene
    own, placing = scene.own, (scene.eye, scene.view)
    at = viewpoint(situation, scene.time_s, own, scene.size_px, placing, findings.survey)
    detected = None
    if analysis:
        detected = turned_boxes(analysis.look.found.of_kind(VESSEL).xyxy, analysis.view, view)
    vessels = carried_on(findings.traffic.boats, findings.traffic.tracking.at, at, detected)
    named = _is_named(np.array([v.xyxy or (0, 0, 0, 0) for v in vessels]).reshape(-1, 4), scene)
    return replace(scene, vessels=tuple(compress(vessels, ~named)))


def _with_chart(scene: Scene, situation: Situation, placing: Placing) -> Scene:
    eye, view = placing.eye, placing.queries.view if placing.queries is not None else None
    near = situation.chart.landmark_index.around(eye, LISTED_TO_M)
    feet_px = (
        view.water_pixels(near.range_m, near.bearing_deg) if view else [None] * len(near.features)
    )
    places = zip(
        near.features, near.range_m.tolist(), near.bearing_deg.tolist(), feet_px, strict=True
    )
    landmarks = tuple(
        SceneLandmark(
            landmark,
            Place(range_m, bearing_deg, _LANDMARK_SIGMA_M),
            foot_px if range_m <= SELECTION_RANGE_M else None,
        )
        for landmark, range_m, bearing_deg, foot_px in places
    )
    own = own_hull(scene.own, situation.boat, situation.mount)
    ais = ais_targets(situation.instruments.ais, scene.time_s, eye, view, own, situation.boat)
    return replace(scene, eye=eye, view=view, marks=placing.marks(), landmarks=landmarks, ais=ais)


def _alerts(situation: Situation, outlook: Outlook) -> tuple[Alert, ...]:
    own, alerts = outlook.own, []
    healths = {"GPS": own.gps, "compass": own.compass, "roll and pitch": own.imu}
    # Sensors on one cable go together, and that is one cause.
    if lost := [name for name, health in healths.items() if health is Health.LOST]:
        effect = " Marks cannot be placed." if outlook.eye is None or outlook.view is None else ""
        alerts.append(Alert(LOST_SENSORS + ", ".join(lost), f"Lost: {', '.join(lost)}.{effect}"))
    chart, afloat = situation.chart, situation.boat.site is None
    if afloat and outlook.eye and chart.sources and not chart.covers(outlook.eye):
        alerts.append(Alert("outside chart", "The boat is outside the loaded charts."))
    return tuple(alerts)
