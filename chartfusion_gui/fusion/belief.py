"""A Kalman filter over the camera's errors and the places of the things that it watches.

It knows no chart and no GPS position, only course and speed. How things that lie still slide
past a moving boat gives their ranges, and the errors of heading and lens. So nothing that it
learns can have come from a wrong position or a wrong name.
"""

import math
from dataclasses import dataclass, replace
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
SHARED = 11
_EACH = 3
BEARINGS, NEARNESSES, SAGS = (np.s_[SHARED + i :: _EACH] for i in range(_EACH))
# Nearness is this over the range. Parallax and the waterline's dip are both linear in it.
NEARNESS_M = 1000.0
_FARTHEST_M = 4000.0
# How fast each lasting error may change, per root second.
_CREEP = np.array([0.008, 0.003, 0.003, 0.0003, 0.0003, 0.002])
_CRAB_CREEP_DEG = 0.15
_LENS_CREEP = 0.004
# A cheap compass's error depends on the heading: a quarter turn may change it by a degree.
_DEVIATION_PER_ROOT_DEG = 0.1
_SAG_PX, _SAG_M, _SAG_LASTS_S = 0.5, 0.12, 30.0
_OUTLIER_SIGMAS = 3.0


def prior_sigmas(pose: Pose) -> Array:
    """Of the lasting errors, before anything is seen."""
    mount, learnt = pose.mount, pose.mount.learnt is not None
    guessed = not (mount.aligned or learnt)
    yaw_deg = math.hypot(4.0 if pose.has_compass else 8.0, 4.0 * guessed)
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
    ]
    sigmas, lasts_s = np.array(sways).T
    return sigmas, lasts_s


@dataclass(frozen=True, eq=False)
class Belief:
    pose: Pose
    mean: Array
    covariance: Array

    @classmethod
    def starting(cls, pose: Pose) -> "Belief":
        mean = np.zeros(SHARED)
        mean[LASTING] = list((pose.mount.learnt or Learnt()).model_dump().values())
        mean[YAW] *= pose.has_compass
        return cls(pose, mean, np.diag(np.r_[prior_sigmas(pose), _sways(pose)[0]] ** 2))

    def __len__(self) -> int:
        return (len(self.mean) - SHARED) // _EACH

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
            elevation_deg(self.range_m, -self.view.height_m) - self.mean[SAGS] * self._sag_deg
        )

    @cached_property
    def _sag_deg(self) -> Array:
        return np.asarray(np.degrees(_SAG_PX / self.view.lens.focal_px + _SAG_M / self.range_m))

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
        effects[:, YAW : ROLL + 1] = effects[:, YAW_SWAY : ROLL_SWAY + 1] = np.eye(3)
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
        effects[0, things, bearings], effects[1, things, sags] = 1, -self._sag_deg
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
        noise[ZOOM] += (not pose.mount.lens_known) * _LENS_CREEP**2 * passed_s
        turned_deg = wrap_deg(pose.view.attitude.yaw_deg - before.view.attitude.yaw_deg)
        noise[YAW_SWAY] += _DEVIATION_PER_ROOT_DEG**2 * abs(turned_deg)
        mean, change = self.mean.copy(), np.eye(len(self.mean))
        mean[YAW_SWAY:SHARED] *= kept
        change[YAW_SWAY:SHARED, YAW_SWAY:SHARED] *= kept
        sag_kept = math.exp(-passed_s / _SAG_LASTS_S)
        mean[SAGS] *= sag_kept
        change[SAGS, SAGS] *= sag_kept
        noise[SAGS] = 1 - sag_kept**2

        velocity_mps = (before.velocity_mps + pose.velocity_mps) / 2
        run_m = velocity_mps * passed_s + pose.lever_m - before.lever_m
        places_m = east_north_m(self.range_m, self.bearing_deg) - run_m
        range_m, bearing_deg = polar(places_m)
        mean[BEARINGS], mean[NEARNESSES] = bearing_deg, NEARNESS_M / range_m
        state_from_place = polar_effects(range_m, bearing_deg)
        steps = state_from_place @ np.linalg.inv(polar_effects(self.range_m, self.bearing_deg))
        rows = states_of(np.arange(len(self)))[:, :2]
        change[rows[:, :, None], rows[:, None]] = steps
        covariance = change @ self.covariance @ change.T
        noise[rows.ravel()] = (
            (state_from_place**2).sum(axis=2) * roaming_m[:, None] ** 2
        ).ravel() * passed_s
        # An error in our own run moves every thing together.
        swerve_mps = np.hypot(*(pose.velocity_mps - before.velocity_mps))
        run_variance = (0.06 + 0.015 * np.hypot(*velocity_mps) + 0.3 * swerve_mps) ** 2 * passed_s
        stacked = state_from_place.reshape(-1, 2)
        covariance[np.ix_(rows.ravel(), rows.ravel())] += run_variance * stacked @ stacked.T
        return Belief(pose, mean, covariance + np.diag(noise))

    def updated(self, effects: Array, gaps: Array, sigmas: Array) -> "Belief":
        """With readings that exceed what was expected by `gaps`. Wild ones count for less."""
        mean, covariance = conditioned(
            self.mean, self.covariance, effects, gaps, np.diag(sigmas**2)
        )
        wildness = np.abs(gaps - effects @ (mean - self.mean)) / sigmas / _OUTLIER_SIGMAS
        if (wildness > 1).any():
            noise = np.diag((sigmas * wildness.clip(min=1) ** 2) ** 2)
            mean, covariance = conditioned(self.mean, self.covariance, effects, gaps, noise)
        return Belief(self.pose, mean, covariance)

    def level_effects(self, shore_sigma_deg: float) -> Array:
        """How the waterline's lift and slope depend on the state, shape (2, state)."""
        effects = np.zeros((2, len(self.mean)))
        effects[:, :SHARED] = -self._aiming[1], self._aiming[2]
        effects[:, SHORE_LIFT:SHARED] = shore_sigma_deg * np.eye(2)
        return effects

    def with_things(self, bearing_deg: Array, range_m: Array, range_share: float) -> "Belief":
        """With more things, whose bearings the next update settles."""
        nearness = NEARNESS_M / range_m
        sigmas = np.column_stack(
            [np.full(len(range_m), 60.0), range_share * nearness, np.ones(len(range_m))]
        ).ravel()
        mean = np.r_[self.mean, np.column_stack([bearing_deg, nearness, 0 * nearness]).ravel()]
        return Belief(self.pose, mean, block_diag(self.covariance, np.diag(sigmas**2)))

    def keeping(self, things: Array) -> "Belief":
        rows = np.r_[:SHARED, states_of(things).ravel()]
        return Belief(self.pose, self.mean[rows], self.covariance[np.ix_(rows, rows)])

    def loosened(self, errors: list[int], sigma_deg: float) -> "Belief":
        """With some of the errors unknown again, as after a knock."""
        covariance = self.covariance.copy()
        covariance[errors, errors] += sigma_deg**2
        return Belief(self.pose, self.mean, covariance)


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
