"""A constant-velocity Kalman filter on a boat's bearing and nearness."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.traffic.measurements import Nearness
from chartfusion_gui.traffic.viewpoint import Viewpoint

# The 99% point of chi-squared with one degree of freedom.
GATE = 6.63
_FIRST_SPEED_SIGMA_MPS = 3.0
# How far the velocity wanders in a second: on a steady course, and at most.
_CALM_MPS, _LIVELIEST_MPS = 0.1, 1.0
_ADAPTS_OVER_S = 4.0
# Errors in frames closer together than this are much alike, so each counts for less.
_INDEPENDENT_AFTER_S = 0.7


def sight_axes(bearing_deg: float) -> Array:
    """Rows: along the line of sight, and across it to the right."""
    return east_north_m(1.0, np.array([bearing_deg, bearing_deg + 90]))


@dataclass(frozen=True)
class Estimate:
    """`state` is east and north of the camera, then the velocity over the ground.

    `surprise` is the running mean of the squared, normalised innovations. It is about one while the
    boat holds its course, and scales the process noise when it does not.
    """

    state: Array
    covariance: Array
    surprise: float = 1.0

    @classmethod
    def first(cls, bearing_deg: float, sigma_deg: float, nearness: Nearness) -> "Estimate":
        range_m, axes = 1 / nearness.per_m, sight_axes(bearing_deg)
        receding = _FIRST_SPEED_SIGMA_MPS / range_m
        along_m = math.hypot(nearness.sigma, nearness.per_receding * receding) * range_m**2
        covariance = np.eye(4) * _FIRST_SPEED_SIGMA_MPS**2
        spread_m = np.diag([along_m, math.radians(sigma_deg) * range_m]) @ axes
        covariance[:2, :2] = spread_m.T @ spread_m
        return cls(np.r_[axes[0] * range_m, 0, 0], covariance)

    @property
    def range_m(self) -> float:
        return math.hypot(*self.state[:2])

    @property
    def bearing_deg(self) -> float:
        return math.degrees(math.atan2(*self.state[:2]))

    def predicted(self, seconds: float, own_run_m: Array) -> "Estimate":
        step = np.eye(4) + seconds * np.eye(4, k=2)
        wander = min(_CALM_MPS * max(self.surprise, 1.0) ** 1.5, _LIVELIEST_MPS) ** 2
        noise = wander * np.array([[seconds**3 / 3, seconds**2 / 2], [seconds**2 / 2, seconds]])
        state = step @ self.state
        state[:2] -= own_run_m
        covariance = step @ self.covariance @ step.T + np.kron(noise, np.eye(2))
        return Estimate(state, covariance, self.surprise)

    def turned(self, angle_deg: float) -> "Estimate":
        """Moved round the camera, as when the compass is corrected."""
        turn = np.eye(4)
        turn[:2, :2] = sight_axes(angle_deg)[::-1].T
        return replace(self, state=turn @ self.state, covariance=turn @ self.covariance @ turn.T)

    def misfit(self, nearness: Nearness, at: Viewpoint) -> float:
        """The squared Mahalanobis distance of a nearness."""
        error, slope = self._nearness_error(self.state, nearness, at)
        return float(error**2 / (slope @ self.covariance @ slope + nearness.sigma**2))

    def with_bearing(self, bearing_deg: float, sigma_deg: float, since_s: float) -> "Estimate":
        error = math.radians(wrap_deg(bearing_deg - self.bearing_deg))
        slope = np.r_[sight_axes(self.bearing_deg)[1] / self.range_m, 0, 0]
        return self._updated(error, slope, math.radians(sigma_deg), since_s)

    def with_nearness(self, nearness: Nearness, at: Viewpoint, since_s: float) -> "Estimate":
        """Linearised twice, since a first range may be far out."""
        updated = self
        for _ in range(2):
            error, slope = self._nearness_error(updated.state, nearness, at)
            error += float(slope @ (updated.state - self.state))
            updated = self._updated(error, slope, nearness.sigma, since_s)
        return updated

    def surprised(self, misfit: float, since_s: float) -> "Estimate":
        share = 0.5 * (1 - math.exp(-since_s / _ADAPTS_OVER_S))
        return replace(self, surprise=self.surprise + share * (min(misfit, GATE) - self.surprise))

    @staticmethod
    def _nearness_error(state: Array, nearness: Nearness, at: Viewpoint) -> tuple[float, Array]:
        """Measured less expected, and how the expected value changes with the state."""
        range_m = math.hypot(*state[:2])
        ahead = east_north_m(1.0, at.view.attitude.yaw_deg)
        receding = ahead / max(float(state[:2] @ ahead), 0.3 * range_m)
        expected = 1 / range_m - nearness.per_receding * receding @ (state[2:] - at.velocity_mps)
        slope = np.r_[-state[:2] / range_m**3, -nearness.per_receding * receding]
        return float(nearness.per_m - expected), slope

    def _updated(self, error: float, slope: Array, sigma: float, since_s: float) -> "Estimate":
        shared = self.covariance @ slope
        expected = float(slope @ shared)
        variance = expected + sigma**2 * max(1.0, _INDEPENDENT_AFTER_S / max(since_s, 1e-3))
        gain = shared / variance
        updated = replace(
            self,
            state=self.state + gain * error,
            covariance=self.covariance - np.outer(gain, shared),
        )
        return updated.surprised(error**2 / (expected + sigma**2), since_s)
