"""What the survey has to tell the crew. It says what was observed, and accuses no one."""

from dataclasses import replace

from chartfusion_gui.fusion.survey import Survey
from chartfusion_gui.geometry.geodesy import polar
from chartfusion_gui.scene.scene import Alert, Scene

POSITION_DISAGREES = "position disagrees"
POSITION_IN_DOUBT = "position in doubt"
CAMERA_MOVED = "camera moved"
OUT_OF_BOUNDS = "out of bounds"
CHART_REPORT = "chart report "
CAUSES = (POSITION_DISAGREES, POSITION_IN_DOUBT, CAMERA_MOVED, OUT_OF_BOUNDS)
_DISAGREES_FOR_S, _IN_DOUBT_FOR_S = 3.0, 15.0
_TOLD_FOR_S, _KNOCK_TOLD_FOR_S = 120.0, 10.0


def with_reports(scene: Scene, survey: Survey) -> Scene:
    eye, lasted_s, alerts = scene.eye, scene.time_s - survey.standing_since_s, []
    near = tuple(r for r in survey.watch.reports if eye and r.is_listed_from(eye))
    offset_m = survey.offset_at(scene.time_s)
    if survey.standing == "disagrees" and offset_m.any() and lasted_s >= _DISAGREES_FOR_S:
        range_m, bearing_deg = polar(offset_m)
        where = (
            f"{round(float(range_m), -1):.0f} m from the GPS position, on "
            f"{round(float(bearing_deg), -1) % 360:03.0f}°"
        )
        text = f"Position disagrees: the marks put the boat {where}. The display follows the marks."
        alerts.append(Alert(POSITION_DISAGREES, text, round(float(range_m), -1)))
    elif survey.standing == "in doubt" and lasted_s >= _IN_DOUBT_FOR_S and not scene.blind:
        text = (
            "The marks do not fit the chart at the GPS position, and it cannot yet be told "
            "which is wrong."
        )
        alerts.append(Alert(POSITION_IN_DOUBT, text))
    settled = survey.alignment and survey.alignment.state == "settled"
    if survey.alignment and survey.alignment.state == "out of bounds":
        text = (
            "The camera or compass is too far out to correct. Marks are charted only: align the "
            "camera."
        )
        alerts.append(Alert(OUT_OF_BOUNDS, text))
    elif scene.time_s - survey.knocks.knocked_s <= (_KNOCK_TOLD_FOR_S if settled else _TOLD_FOR_S):
        text = (
            "The picture turned against the compass or IMU, as if one had been knocked. Aligning "
            "again."
        )
        alerts.append(Alert(CAMERA_MOVED, text))
    alerts += [
        Alert(f"{CHART_REPORT}{report.number}", report.text, report.moved_m)
        for report in near
        if scene.time_s - report.time_s <= _TOLD_FOR_S
    ]
    return replace(scene, discrepancies=near, alerts=(*scene.alerts, *alerts))
