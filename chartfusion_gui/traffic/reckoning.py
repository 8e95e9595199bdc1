"""AIS reports carried forward to now."""

from collections.abc import Sequence

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.sensors.ais import AisReport
from chartfusion_gui.traffic.closest_approach import Hulls
from chartfusion_gui.traffic.hulls import BEAM_SHARE

USUAL_LENGTH_M = 12.0
_REPORTED_SIGMA_M = 10.0
_SPEED_SIGMA_MPS, _SPEED_SIGMA_SHARE, _UNTOLD_SPEED_MPS = 0.1, 0.04, 3.0
_STRAY_SHARE = 0.15
# Past this, the course it reported says little about where it is.
_RECKONED_FOR_S = 180.0


def reckoned(reports: Sequence[AisReport], time_s: float, eye: Position) -> Hulls:
    fixes: Array = np.array([report.fix for report in reports], dtype=float).reshape(-1, 6)
    fix_s, lat_deg, lon_deg, course_deg, speed_mps, heading_deg = fixes.T
    sizes = [
        (who.length_m, who.beam_m, who.antenna_forward_m, who.antenna_starboard_m)
        for who, _, _ in reports
    ]
    length_m, beam_m, forward_m, starboard_m = np.array(sizes, float).reshape(-1, 4).T
    length_m = np.nan_to_num(length_m, nan=USUAL_LENGTH_M)
    heading_deg = np.where(np.isnan(heading_deg) & (speed_mps > 1), course_deg, heading_deg)
    antenna_m = east_north_m(forward_m, heading_deg) + east_north_m(starboard_m, heading_deg + 90)
    age_s, velocity_mps = time_s - fix_s, np.nan_to_num(east_north_m(speed_mps, course_deg))
    place_m = eye.east_north_m(lat_deg, lon_deg) - np.nan_to_num(antenna_m)
    place_m += velocity_mps * age_s.clip(max=_RECKONED_FOR_S)[:, None]
    sigma_m = _REPORTED_SIGMA_M + _STRAY_SHARE * np.nan_to_num(speed_mps) * age_s
    sigma_mps = _SPEED_SIGMA_MPS + speed_mps * np.where(np.isnan(course_deg), 1, _SPEED_SIGMA_SHARE)
    sigma_mps = np.nan_to_num(sigma_mps, nan=_UNTOLD_SPEED_MPS)
    return Hulls(
        np.c_[place_m, velocity_mps],
        np.c_[sigma_m, sigma_m, sigma_mps, sigma_mps][:, None] ** 2 * np.eye(4),
        length_m,
        np.where(np.isnan(beam_m), BEAM_SHARE * length_m, beam_m),
        heading_deg,
    )
