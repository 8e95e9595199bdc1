"""AIS targets as they lie from own ship now."""

import numpy as np

from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.geodesy import Position, polar
from chartfusion_gui.scene.scene import Place, SceneAisTarget
from chartfusion_gui.sensors.ais import AisLog
from chartfusion_gui.settings.boat import Boat
from chartfusion_gui.traffic.closest_approach import Hulls, approaches
from chartfusion_gui.traffic.reckoning import reckoned

SHOWN_TO_M = 22_000.0


def ais_targets(
    log: AisLog, time_s: float, eye: Position, view: View | None, own: Hulls | None, boat: Boat
) -> tuple[SceneAisTarget, ...]:
    """Nearest first."""
    reports = log.at(time_s)
    if not reports:
        return ()
    hulls = reckoned(reports, time_s, eye)
    range_m, bearing_deg = polar(hulls.state[:, :2])
    feet_px = view.water_pixels(range_m, bearing_deg) if view else [None] * len(reports)
    nears = approaches(hulls, own, boat) if own else [None] * len(reports)
    rows = np.column_stack(
        [range_m, bearing_deg % 360, np.sqrt(hulls.covariance[:, 0, 0])]
    ).tolist()
    targets = []
    for i in np.argsort(range_m)[: np.count_nonzero(range_m <= SHOWN_TO_M)].tolist():
        identity, fix, overdue = reports[i]
        motion = fix.course_deg, fix.speed_mps, fix.heading_deg
        near = None if identity.is_aid else nears[i]
        targets.append(
            SceneAisTarget(
                identity, Place(*rows[i]), time_s - fix.time_s, *motion, feet_px[i], near, overdue
            )
        )
    return tuple(targets)
