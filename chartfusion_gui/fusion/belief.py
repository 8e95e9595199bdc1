"""A Kalman filter over the camera's errors and the places of the things that it watches.

It knows no chart and no GPS position, only course and speed. How things that lie still slide
past a moving boat gives their ranges, and the errors of heading and lens. So nothing that it
learns can have come from a wrong position or a wrong name.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag

from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array, Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import east_north_m, elevation_deg, polar
from chartfusion_gui.settings.boat import Learnt

# The state. First the lasting errors, in the units of scene.reports.Alignment; then those that
# come and go, in degrees; then, for each thing, its true bearing, its nearness, and the sag of
# its box below its waterline, in standard deviations.
YAW, PITCH, ROLL, ZOOM, DELAY, RISE = LASTING = range(6)
YAW_SWAY, PITCH_SWAY, ROLL_SWAY, SHORE_LIFT, SHORE_SLOPE = range(6, 11)
# What the GPS's velocity lacks, east and north, in metres a second.
SLIP = slice(11, 13)
SHARED = 13
AIM_SWAYS = slice(YAW_SWAY, ROLL_SWAY + 1)
_EACH = 3
BEARINGS, NEARNESSES, SAGS = (np.s_[SHARED + i :: _EACH] for i in range(_EACH))
# Nearness is this over the range. Parallax and the waterline's dip are both linear in it.
NEARNESS_M = 1000.0
_FARTHEST_M = 4000.0
# How fast each lasting error may change, per root second.
_CREEP = np.array([0.008, 0.003, 0.003, 0.0003, 0.0003, 0.002])
_CRAB_CREEP_DEG = 0.15
_LENS_CREEP, _LENS_SETTLES_S = 0.016, 25.0
_USUAL_SLIP_MPS = 0.03
_HARDEST_MPS2 = 3.0
_UNSURE_SHARE = 0.15
_STARTING_S = 10.0
_RESTLESSNESS_FOLLOWS = 0.12
# A cheap compass's error depends on the heading: a quarter turn may change it by a degree.
_DEVIATION_PER_ROOT_DEG = 0.1
_SAG_LASTS_S = 30.0
_OUTLIER_SIGMAS = 3.0


def prior_sigmas(pose: Pose) -> Array:
    """Of the lasting errors, before anything is seen."""
    mount, learnt = pose.mount, pose.mount.learnt is not None
    guessed = not (mount.aligned or learnt)
    yaw_deg = math.hypot(5.0 if pose.has_compass else 8.0, 4.0 * guessed)
    tilt_deg = 3.5 if guessed else 0.5
    zoom = 0.02 if learnt else 0.03 if mount.lens_known else 0.22
    return np.array([yaw_deg, tilt_deg, tilt_deg, zoom, 0.15, 0.45 if guessed else 0.2])


def _sways(pose: Pose) -> tuple[Array, Array]:
    """The standard deviation and the time constant of each error that comes and goes."""
    sensed, unsensed = (0.3, 8.0), (3.0, 4.0)
    sways = [
        (0.4, 15.0) if pose.has_compass else (2.5, 8.0),
        unsensed if pose.own.pitch_deg is None else sensed,
        (5.0, 4.0) if pose.own.roll_deg is None else sensed,
        (1.0, 40.0),
        (1.0, 40.0),
        *[(_USUAL_SLIP_MPS, 300.0)] * 2,
    ]
    sigmas, lasts_s = np.array(sways).T
    return sigmas, lasts_s


@dataclass(frozen=True, eq=False)
class Belief:
    """`sag_deg` is the standard deviation of each thing's sag.

    `restless_deg` is how far the instruments' yaw, pitch and roll have lately been found to
    stray between looks. Cheap ones are far noisier than good ones, and no setting says which.
    `earlier` is the time and the aim that it was advanced from.
    """

    pose: Pose
    mean: Array
    covariance: Array
    sag_deg: Array = field(default_factory=lambda: np.empty(0))
    restless_deg: Array = field(default_factory=lambda: np.zeros(3))
    watched_s: float = 0.0
    earlier: tuple[float, Attitude] | None = None

    @classmethod
    def starting(cls, pose: Pose) -> "Belief":
        mean = np.zeros(SHARED)
        mean[LASTING] = list((pose.mount.learnt or Learnt()).model_dump().values())
        mean[YAW] *= pose.has_compass
        return cls(pose, mean, np.diag(np.r_[prior_sigmas(pose), _sways(pose)[0]] ** 2))

    def __len__(self) -> int:
        return (len(self.mean) - SHARED) // _EACH

    @property
    def is_starting(self) -> bool:
        """Surprises are then more likely its own than the instruments'."""
        return self.watched_s < _STARTING_S

    @property
    def bearing_deg(self) -> Array:
        return np.asarray(self.mean[BEARINGS])

    @cached_property
    def range_m(self) -> Array:
        return np.asarray(NEARNESS_M / self.mean[NEARNESSES].clip(min=NEARNESS_M / _FARTHEST_M))

    @cached_property
    def foot_deg(self) -> Array:
        """Of the box, which a reflection or a wave may put a little off the waterline."""
        return np.asarray(
            elevation_deg(self.range_m, -self.view.height_m) - self.mean[SAGS] * self.sag_deg
        )

    @cached_property
    def range_share(self) -> Array:
        """Each range's standard deviation, as a share of it. The filter alone is too hopeful."""
        sigma = np.sqrt(np.diag(self.covariance)[NEARNESSES])
        return np.asarray(
            np.hypot(sigma * self.range_m / NEARNESS_M, 0.02 + 0.03 * self.range_m / 1000)
        )

    @cached_property
    def _aiming(self) -> Array:
        """How the view's yaw, pitch and roll depend on the state, shape (3, SHARED)."""
        effects = np.zeros((3, SHARED))
        effects[:, YAW : ROLL + 1] = effects[:, AIM_SWAYS] = np.eye(3)
        effects[:, DELAY] = -self.pose.turning_dps
        return effects

    @cached_property
    def aim_sigmas_deg(self) -> Array:
        shared = self.covariance[:SHARED, :SHARED]
        return np.asarray(np.sqrt(np.diag(self._aiming @ shared @ self._aiming.T)))

    @cached_property
    def view(self) -> View:
        told, turns_deg = self.pose.view, self._aiming @ self.mean[:SHARED]
        yaw, pitch, roll = (turns_deg + self.pose.turning_dps * self.pose.delay_s).tolist()
        aim = told.attitude
        return View(
            replace(told.lens, focal_px=told.lens.focal_px * math.exp(self.mean[ZOOM])),
            Attitude(aim.yaw_deg + yaw, aim.pitch_deg + pitch, aim.roll_deg + roll),
            told.height_m * math.exp(self.mean[RISE]),
        )

    @cached_property
    def effects(self) -> Array:
        """How each thing's bearing and foot, as read through `view`, depend on the state.

        Shape (2, things, state).
        """
        off = np.radians(self.bearing_deg - self.view.attitude.yaw_deg)
        cos, sin, (yaw, pitch, roll) = np.cos(off), np.sin(off), self._aiming
        effects, things = np.zeros((2, len(self), len(self.mean))), np.arange(len(self))
        effects[0, :, :SHARED] = -yaw
        effects[0, :, ZOOM] = np.degrees(sin * cos)
        bearings, nearnesses, sags = states_of(things).T
        effects[0, things, bearings], effects[1, things, sags] = 1, -self.sag_deg
        effects[1, :, :SHARED] = np.outer(sin, roll) - np.outer(cos, pitch)
        effects[1, :, ZOOM] = self.foot_deg * cos**2 - self.view.attitude.pitch_deg * cos
        slope = self.view.height_m / self.range_m
        effects[1, :, RISE] = -np.degrees(slope / (1 + slope**2))
        effects[1, things, nearnesses] = effects[1, :, RISE] * self.range_m / NEARNESS_M
        return effects

    def advanced(self, pose: Pose, roaming_m: Array) -> "Belief":
        """At a later pose. `roaming_m` is how far each thing may move, per root second."""
        before, passed_s = self.pose, max(pose.time_s - self.pose.time_s, 0.0)
        sigmas, lasts_s = _sways(pose)
        kept = np.exp(-passed_s / lasts_s)
        noise = np.r_[_CREEP**2 * passed_s, sigmas**2 * (1 - kept**2), np.zeros(_EACH * len(self))]
        noise[YAW] += (not pose.has_compass) * _CRAB_CREEP_DEG**2 * passed_s
        # While the lens is far from what was thought, the linear model is wrong about it.
        noise[ZOOM] += (
            (not (pose.mount.lens_known or pose.mount.learnt))
            * passed_s
            * (_LENS_CREEP / (1 + self.watched_s / _LENS_SETTLES_S)) ** 2
        )
        turned_deg = wrap_deg(pose.view.attitude.yaw_deg - before.view.attitude.yaw_deg)
        # Yawing in waves is no change of heading.
        noise[YAW] += _DEVIATION_PER_ROOT_DEG**2 * max(
            abs(turned_deg) - 0.6 - 2 * self.restless_deg[0], 0
        )
        noise[AIM_SWAYS] = np.maximum(noise[AIM_SWAYS], 1.5 * self.restless_deg**2)
        mean, change = self.mean.copy(), np.eye(len(self.mean))
        mean[YAW_SWAY:SHARED] *= kept
        change[YAW_SWAY:SHARED, YAW_SWAY:SHARED] *= kept
        sag_kept = math.exp(-passed_s / _SAG_LASTS_S)
        mean[SAGS] *= sag_kept
        change[SAGS, SAGS] *= sag_kept
        noise[SAGS] = 1 - sag_kept**2

        run_m = pose.run_m(before) + self.mean[SLIP] * passed_s
        places_m = east_north_m(self.range_m, self.bearing_deg) - run_m
        range_m, bearing_deg = polar(places_m)
        mean[BEARINGS], mean[NEARNESSES] = bearing_deg, NEARNESS_M / range_m
        state_from_place = polar_effects(range_m, bearing_deg)
        steps = state_from_place @ np.linalg.inv(polar_effects(self.range_m, self.bearing_deg))
        rows = states_of(np.arange(len(self)))[:, :2]
        change[rows[:, :, None], rows[:, None]] = steps
        change[rows.ravel(), SLIP] = -state_from_place.reshape(-1, 2) * passed_s
        covariance = change @ self.covariance @ change.T
        noise[rows.ravel()] = (
            (state_from_place**2).sum(axis=2) * roaming_m[:, None] ** 2
        ).ravel() * passed_s
        # An error in our own run moves every thing together.
        swerve_mps = np.hypot(*(pose.velocity_mps - before.velocity_mps))
        speed_mps = np.hypot(*(pose.velocity_mps + self.mean[SLIP]))
        run_variance = (0.06 + 0.015 * speed_mps + 0.3 * swerve_mps) ** 2 * passed_s
        # No boat changes its velocity this quickly, so the receiver is in doubt.
        noise[SLIP] += max(swerve_mps - _HARDEST_MPS2 * max(passed_s, 0.4), 0) ** 2
        stacked = state_from_place.reshape(-1, 2)
        covariance[np.ix_(rows.ravel(), rows.ravel())] += run_variance * stacked @ stacked.T
        return Belief(
            pose,
            mean,
            covariance + np.diag(noise),
            self.sag_deg,
            self.restless_deg,
            self.watched_s + passed_s * bool(len(self)),
            (before.time_s, self.view.attitude),
        )

    def updated(self, effects: Array, gaps: Array, sigmas: Array) -> "Belief":
        """With readings that exceed what was expected by `gaps`. Wild ones count for less."""
        mean, covariance = conditioned(
            self.mean, self.covariance, effects, gaps, np.diag(sigmas**2)
        )
        wildness = np.abs(gaps - effects @ (mean - self.mean)) / sigmas / _OUTLIER_SIGMAS
        if (wildness > 1).any():
            noise = np.diag((sigmas * wildness.clip(min=1) ** 2) ** 2)
            mean, covariance = conditioned(self.mean, self.covariance, effects, gaps, noise)
        return replace(self, mean=mean, covariance=covariance)

    def settled_in(self) -> "Belief":
        """With the present sways taken for lasting errors, roughly. The aim is the same."""
        transfer = np.zeros((len(self.mean), 3))
        transfer[YAW : ROLL + 1], transfer[AIM_SWAYS] = np.eye(3), -np.eye(3)
        mean = self.mean + transfer @ self.mean[AIM_SWAYS]
        return replace(self, mean=mean, covariance=self.covariance + transfer @ transfer.T)

    def aimed(self, attitude: Attitude) -> "Belief":
        """With the sways that give this aim. The doubt stays, since it is only a first guess."""
        mean = self.mean.copy()
        mean[AIM_SWAYS] += wrap_deg(attitude.angles_deg - self.view.attitude.angles_deg)
        return replace(self, mean=mean)

    def having_strayed(self, foreseen: "Belief") -> "Belief":
        moved_deg = self.mean[AIM_SWAYS] - foreseen.mean[AIM_SWAYS]
        variance = self.restless_deg**2
        # One large jump may be a knock, so it counts for no more than a degree.
        squared = np.minimum(moved_deg**2, 1 + 9 * variance)
        return replace(
            self, restless_deg=np.sqrt(variance + (squared - variance) * _RESTLESSNESS_FOLLOWS)
        )

    def level_effects(self, shore_sigma_deg: float) -> Array:
        """How the waterline's lift and slope depend on the state, shape (2, state)."""
        effects = np.zeros((2, len(self.mean)))
        effects[:, :SHARED] = -self._aiming[1], self._aiming[2]
        effects[:, SHORE_LIFT : SHORE_SLOPE + 1] = shore_sigma_deg * np.eye(2)
        return effects

    def with_things(self, bearing_deg: Array, range_m: Array, range_share: float) -> "Belief":
        """With more things, whose bearings the next update settles."""
        nearness = NEARNESS_M / range_m
        sigmas = np.column_stack(
            [np.full(len(range_m), 60.0), range_share * nearness, np.ones(len(range_m))]
        ).ravel()
        mean = np.r_[self.mean, np.column_stack([bearing_deg, nearness, 0 * nearness]).ravel()]
        return replace(
            self,
            mean=mean,
            covariance=block_diag(self.covariance, np.diag(sigmas**2)),
            sag_deg=np.r_[self.sag_deg, 0 * nearness],
        )

    def no_farther_than(self, farthest_m: Array) -> "Belief":
        """Draws in things whose range is unsure and has run away.

        Near the course line, a heading error reverses a thing's parallax. Left free, the filter
        explains that with an ever greater range, and then blames the heading the wrong way.
        """
        rows = np.flatnonzero((self.range_m > farthest_m) & (self.range_share > _UNSURE_SHARE))
        if not len(rows):
            return self
        states, nearness = states_of(rows)[:, 1], NEARNESS_M / farthest_m[rows]
        effects = np.eye(len(self.mean))[states]
        # A bound is no measurement, so the doubt stays as it was.
        drawn = self.updated(effects, nearness - self.mean[states], 0.1 * nearness)
        return replace(self, mean=drawn.mean)

    def keeping(self, things: Array) -> "Belief":
        rows = np.r_[:SHARED, states_of(things).ravel()]
        return replace(
            self,
            mean=self.mean[rows],
            covariance=self.covariance[np.ix_(rows, rows)],
            sag_deg=self.sag_deg[things],
        )

    def loosened(self, errors: Sequence[int], sigma: float) -> "Belief":
        """With some of the errors unknown again, as after a knock."""
        covariance = self.covariance.copy()
        covariance[list(errors), list(errors)] += sigma**2
        return replace(self, covariance=covariance)


def states_of(things: Array) -> Array:
    """The rows of the state for each thing's bearing, nearness and sag."""
    return np.asarray(SHARED + _EACH * things[:, None] + np.arange(_EACH))


def polar_effects(range_m: Array, bearing_deg: Array) -> Array:
    """How bearing and nearness change as a place moves east and north, shape (N, 2, 2)."""
    across = east_north_m(np.degrees(1 / range_m), bearing_deg + 90)
    return np.stack([across, east_north_m(-NEARNESS_M / range_m**2, bearing_deg)], axis=1)


def conditioned(
    mean: Array, covariance: Array, effects: Array, gaps: Array, noise: Array
) -> tuple[Array, Array]:
    """The Kalman update."""
    shared = effects @ covariance
    gain = np.linalg.solve(shared @ effects.T + noise, shared).T
    after = covariance - gain @ shared
    return mean + gain @ gaps, (after + after.T) / 2
