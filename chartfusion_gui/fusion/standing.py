"""Whether to believe the GPS, and where to place the marks from if not."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from chartfusion_gui.chart.chart import Nearby
from chartfusion_gui.fusion.belief import SLIP, YAW, Belief
from chartfusion_gui.fusion.fixing import UNKNOWN_M, Tie, berths, tied
from chartfusion_gui.fusion.naming import Names
from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.fusion.slip import is_slipping
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.reports import VisualFix

_JUMP_M, _JUMP_WITHIN_S = 25.0, 10.0
# In log likelihood: how far another berth must lead to put the GPS in doubt, and to overrule it.
_DOUBTED_FROM, _OVERRULED_FROM, _ALONE_BY = 7.0, 12.0, 3.0
_DISAGREES_FROM_M, _AGREES_WITHIN_M = 45.0, 30.0
_DISAGREES_SIGMAS = 3.5
_LEAST_FIXING_MARKS = 3
_BORNE_OUT_M = 100.0
_FEW, _HALF_BELIEVED_OF_FEW_DEG = 3, 0.5

Standing = Literal["agrees", "in doubt", "disagrees"]


@dataclass(frozen=True, eq=False)
class Reckoning:
    """The `free` tie owes nothing to the GPS position. The `best` uses it where it can be
    believed, and marks are placed from `offset_m`.
    """

    standing: Standing
    free: Tie
    best: Tie
    offset_m: Array

    @property
    def bears_out_the_gps(self) -> bool:
        """Only then can a mark that is out of place be blamed on the chart."""
        free = self.free
        return len(free.rows) >= 2 and np.hypot(*free.offset_m) + free.ellipse.long_m < _BORNE_OUT_M

    @property
    def fix(self) -> VisualFix | None:
        free = self.free
        if len(free.rows) < 2:
            return None
        position, apart_m = free.belief.pose.eye.moved(*free.offset_m), np.hypot(*free.offset_m)
        return VisualFix(
            position, float(apart_m), free.ellipse, len(free.rows), self.standing == "disagrees"
        )


def tempered(belief: Belief, witnesses: int) -> Belief:
    """With what it has learnt of the heading discounted, if that is little and from few things.

    One that moves or is half hidden can then falsify all of it. The rest of the state follows
    as it depends on the heading.
    """
    first = Belief.starting(belief.pose)
    variance, first_variance = belief.covariance[YAW, YAW], first.covariance[YAW, YAW]
    learnt = 1 / variance - 1 / first_variance
    if learnt <= 0:
        return belief
    half_believed_deg = _HALF_BELIEVED_OF_FEW_DEG * max(witnesses / _FEW, 1) ** 3
    kept = learnt / (learnt + half_believed_deg**-2)
    wider = 1 / (1 / first_variance + kept * learnt)
    yaw_deg = first.mean[YAW] + (belief.mean[YAW] - first.mean[YAW]) * kept * wider / variance
    follows = belief.covariance[YAW] / variance
    return replace(
        belief,
        mean=belief.mean + follows * (yaw_deg - belief.mean[YAW]),
        covariance=belief.covariance + np.outer(follows, follows) * (wider - variance),
    )


def reckoned(
    tracks: Tracks, names: Names, offset_m: Array, in_doubt: bool, before: Standing
) -> Reckoning:
    belief = tracks.belief
    rows = np.flatnonzero(np.isin(tracks.things.number, list(names.given)))
    marks = [names.given[number] for number in tracks.things.number[rows].tolist()]
    free = tied(belief, rows, marks, offset_m, UNKNOWN_M)
    standing = _standing(free, offset_m, in_doubt, before)
    if standing == "disagrees" or is_slipping(belief):
        return Reckoning(standing, free, free, free.offset_m)
    best = tied(belief, rows, marks, offset_m, free.gps_sigma_m)
    return Reckoning(
        standing, free, best, offset_m * (np.hypot(*free.offset_m) >= _AGREES_WITHIN_M)
    )


def carried_m(offset_m: Array, belief: Belief, passed_s: float) -> Array:
    """An offset, a moment later. A small one is the GPS's ordinary error, and is let go."""
    if is_slipping(belief):
        return np.asarray(offset_m + belief.mean[SLIP] * passed_s)
    return np.asarray(offset_m * (np.hypot(*offset_m) >= _AGREES_WITHIN_M))


def jump_m(before: Pose, now: Pose) -> Array:
    """A step in the GPS position that course and speed do not account for."""
    passed_s = now.time_s - before.time_s
    step_m = before.eye.east_north_m(now.eye.lat_deg, now.eye.lon_deg)[0] - now.run_m(before)
    return np.asarray(step_m * (np.hypot(*step_m) > _JUMP_M and passed_s < _JUMP_WITHIN_S))


def berth(tracks: Tracks, nearby: Nearby[Mark], held_m: Array) -> tuple[Array, bool]:
    """The offset to name marks from, and whether another would do about as well."""
    found = berths(tracks, nearby, held_m)
    best = int(found.evidence.argmax())
    if held_m.any() and found.best_near(0) > found.best_near(1) + _DOUBTED_FROM:
        held_m, held = np.zeros(2), 0
    else:
        held = 1
    lead = found.best_apart_from(held) - found.best_near(held)
    if lead > _OVERRULED_FROM and found.evidence[best] > found.best_apart_from(best) + _ALONE_BY:
        return found.offsets_m[best], False
    return held_m, bool(lead > _DOUBTED_FROM)


def _standing(free: Tie, offset_m: Array, in_doubt: bool, before: Standing) -> Standing:
    apart_m = np.hypot(*free.offset_m)
    if in_doubt:
        return "in doubt"
    if before == "disagrees":
        return "disagrees" if apart_m > _AGREES_WITHIN_M else "agrees"
    sure = len(free.rows) >= _LEAST_FIXING_MARKS and free.disagreement > _DISAGREES_SIGMAS
    return (
        "disagrees"
        if sure and apart_m > _DISAGREES_FROM_M
        else "in doubt"
        if offset_m.any()
        else "agrees"
    )
