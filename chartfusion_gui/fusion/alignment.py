"""What the filter has learnt of the camera, as it is shown and as it is remembered."""

import math

import numpy as np

from chartfusion_gui.fusion.belief import (
    DELAY,
    LASTING,
    PITCH,
    RISE,
    ROLL,
    YAW,
    YAW_SWAY,
    ZOOM,
    Belief,
    prior_sigmas,
)
from chartfusion_gui.scene.reports import Alignment
from chartfusion_gui.settings.boat import Learnt

# Beyond these, something is wrong that a correction should not hide.
_BOUNDS = np.array([25.0, 15.0, 15.0, 0.6, 1.0, 1.2])
_SETTLED = {YAW: 0.8, PITCH: 0.4, ROLL: 0.5, ZOOM: 0.02}


def within_bounds(belief: Belief) -> bool:
    bounds = _BOUNDS.copy()
    # Without a compass the error is the crab angle, which a cross current makes large.
    bounds[YAW] *= 1 if belief.pose.has_compass else 2
    return bool((np.abs(belief.mean[LASTING]) <= bounds).all())


def progress(free: Belief) -> float:
    """`free` must owe nothing to the GPS position, whose error would pass for the compass's."""
    errors = list(_SETTLED) if free.pose.has_tilt else [YAW, ZOOM]
    needed = np.array([_SETTLED[error] for error in errors]) * (1 if free.pose.has_compass else 2)
    start = np.maximum(prior_sigmas(free.pose)[errors], 2 * needed)
    now = np.sqrt(np.diag(free.covariance)[errors])
    return float((np.log(start / now) / np.log(start / needed)).clip(0, 1).min())


def shown(best: Belief, free: Belief, paused: bool) -> Alignment:
    mean, done = best.mean.tolist(), progress(free)
    heading_variance = best.covariance[np.ix_([YAW, YAW_SWAY], [YAW, YAW_SWAY])].sum()
    return Alignment(
        mean[YAW] + mean[YAW_SWAY],
        math.sqrt(heading_variance),
        mean[PITCH],
        mean[ROLL],
        mean[ZOOM],
        mean[DELAY],
        mean[RISE],
        done,
        "out of bounds"
        if not within_bounds(best)
        else "paused"
        if paused
        else "settled"
        if done == 1
        else "learning",
    )


def worth_keeping(free: Belief) -> Learnt | None:
    """None until settled. Without a compass or an IMU there is no lasting error to keep of it."""
    if progress(free) < 1 or not within_bounds(free):
        return None
    pose = free.pose
    before = list((pose.mount.learnt or Learnt()).model_dump().values())
    sensed = [pose.has_compass, pose.has_tilt, pose.has_tilt, True, True, True]
    values = np.where(sensed, free.mean[LASTING], before).round(4).tolist()
    return Learnt(**dict(zip(Learnt.model_fields, values, strict=True)))
