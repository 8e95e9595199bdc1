"""AIS targets as they lie from own ship now."""

import numpy as np

from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.scene import Place, SceneAisTarget
from chartfusion_gui.sensors.ais import AisLog

SHOWN_TO_M = 22_000.0
_REPORTED_SIGMA_M = 10.0
# Past this, the course it reported says little about where it is.
_RECKONED_FOR_S = 180.0


def ais_targets(
    log: AisLog, time_s: float, eye: Position, view: View | None
) -> tuple[SceneAisTarget, ...]:
    """Nearest first."""
    reports = log.at(time_s)
    if not reports:
        return ()
    fix_s, lat_deg, lon_deg, course_deg, speed_mps, _ = np.array(
        [report.fix for report in reports], dtype=float
    ).T
    age_s = time_s - fix_s
    run_m = np.nan_to_num(east_north_m(speed_mps * age_s.clip(max=_RECKONED_FOR_S), course_deg))
    east_m, north_m = (eye.east_north_m(lat_deg, lon_deg) + run_m).T
    range_m, bearing_deg = np.hypot(east_m, north_m), np.degrees(np.arctan2(east_m, north_m)) % 360
    sigma_m = _REPORTED_SIGMA_M + 0.15 * np.nan_to_num(speed_mps) * age_s
    feet_px = view.water_pixels(range_m, bearing_deg) if view else [None] * len(reports)
    rows, targets = np.column_stack([range_m, bearing_deg, sigma_m]).tolist(), []
    for i in np.argsort(range_m)[: np.count_nonzero(range_m <= SHOWN_TO_M)].tolist():
        identity, fix, _ = reports[i]
        motion = fix.course_deg, fix.speed_mps, fix.heading_deg
        targets.append(
            SceneAisTarget(identity, Place(*rows[i]), time_s - fix.time_s, *motion, feet_px[i])
        )
    return tuple(targets)
