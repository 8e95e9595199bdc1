"""Where the middle of a tracked hull is, and how sure that is."""

import math
from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import Measured
from chartfusion_gui.traffic.kalman import sight_axes
from chartfusion_gui.traffic.tracks import Track
from chartfusion_gui.traffic.viewpoint import Viewpoint

BEAM_SHARE = 0.3
# The cameras range a hull's ends and its near side. Its middle lies about this share of the way
# through it behind them.
_MIDDLE_SHARE = 0.15
_SURE_MOTION_MPS = 1.0


@dataclass(frozen=True)
class Hull:
    """`state` and `covariance` are as in an Estimate, with every known error counted. The course
    is None until the boat is surely under way.
    """

    state: Array
    covariance: Array
    length_m: float
    course_deg: float | None
    measured: Measured


def hull_of(track: Track, at: Viewpoint) -> Hull | None:
    if track.ranged is None:
        return None
    estimate = track.ranged.estimate
    range_m, bearing_deg, velocity_mps = estimate.range_m, estimate.bearing_deg, estimate.state[2:]
    speed_mps = math.hypot(*velocity_mps)
    speed_sigma_mps = math.sqrt(np.trace(estimate.covariance[2:, 2:]))
    under_way = speed_mps > 2 * speed_sigma_mps and speed_mps > 0.3 and at.eye is not None
    course_deg = math.degrees(math.atan2(*velocity_mps)) % 360 if under_way else None

    # The hull is taken for an ellipse that points along its course.
    off_axis = math.cos(math.radians(bearing_deg - at.view.attitude.yaw_deg))
    width_m = float(boxes.sizes(track.xyxy)[0]) * range_m * off_axis**2 / at.view.lens.focal_px
    aspect = math.radians(50 if course_deg is None else course_deg - bearing_deg)
    breadth = max(math.hypot(math.sin(aspect), BEAM_SHARE * math.cos(aspect)), 0.5)
    length_m = width_m / breadth
    behind_m = _MIDDLE_SHARE * length_m * BEAM_SHARE / breadth
    range_m += behind_m

    axes = sight_axes(bearing_deg)
    # An error of nearness reaches further beyond a boat than short of it.
    scale_share = 1 / (1 - min(track.ranged.bias * range_m, 0.5)) - 1
    along_m = math.hypot(scale_share * range_m, behind_m * (1.0 if under_way else 2.0))
    across_m = math.hypot(range_m * math.radians(at.heading_sigma_deg), 0.03 * width_m)
    spread_m = np.diag([along_m, across_m]) @ axes
    relative_mps = velocity_mps - at.velocity_mps
    covariance = estimate.covariance.copy()
    covariance[:2, :2] += spread_m.T @ spread_m
    # An error of scale changes the relative speed in proportion.
    covariance[2:, 2:] += np.outer(relative_mps, relative_mps) * (1.5 * scale_share) ** 2
    sigma_m, across_sigma_m = np.sqrt(np.diag(axes @ covariance[:2, :2] @ axes.T)).tolist()
    measured = Measured(
        track.ranged.source,
        range_m,
        bearing_deg % 360,
        sigma_m,
        across_sigma_m,
        course_deg,
        speed_mps if at.eye and (under_way or speed_sigma_mps < _SURE_MOTION_MPS) else None,
    )
    return Hull(np.r_[axes[0] * range_m, velocity_mps], covariance, length_m, course_deg, measured)
