"""Lays the watched things on the chart, which gives a position that owes nothing to the GPS."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp

from chartfusion_gui.chart.chart import Nearby
from chartfusion_gui.fusion.belief import NEARNESS_M, Belief, conditioned, polar_effects, states_of
from chartfusion_gui.fusion.queries import colour_odds, colours_of
from chartfusion_gui.fusion.tokens import SIZE_SIGMA
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import east_north_m, polar
from chartfusion_gui.scene.features import Mark, swing_m, typical_height_m
from chartfusion_gui.scene.reports import Ellipse

# What a receiver usually gives, and what it may give before anything is amiss.
_USUAL_GPS_M, GPS_SIGMA_M = 3.0, 6.0
UNKNOWN_M = 500.0
_AS_BAD_AS_M = 20.0
_MOST_OFFSET_M = 450.0
_MOST_TRIALS = 48
_SAME_OFFSET_M = 40.0
# Of the things that look like aids and lie still, the share that no chart shows there.
_UNCHARTED_SHARE = 0.1
# Uncharted things are spread over about this many degrees and e-folds of range.
_FIELD = 60.0 * 2.5
_OUTLIER = 16.0
_RANGE_DOUBT = 4.0
_SPOILT_SHARE = 1.0
_ELLIPSE_95 = math.sqrt(5.991)


@dataclass(frozen=True, eq=False)
class Tie:
    """The belief once named things are taken for their marks. `offset_m` runs east and north
    from where the GPS puts the camera to where it is, and `rows` are the things that agree.
    """

    belief: Belief
    offset_m: Array
    covariance: Array
    rows: Array

    @cached_property
    def ellipse(self) -> Ellipse:
        variances, axes = np.linalg.eigh(self.covariance)
        short_m, long_m = (_ELLIPSE_95 * np.sqrt(variances)).tolist()
        return Ellipse(long_m, short_m, float(polar(axes[:, 1])[1] % 180))

    @property
    def gps_sigma_m(self) -> float:
        """How good the GPS seems to be: as usual, unless this fix shows it to be worse."""
        variances, axes = np.linalg.eigh(self.covariance)
        excess = ((self.offset_m @ axes) ** 2 - 4 * variances).clip(0, _AS_BAD_AS_M**2)
        # A fix that is rougher than a bad GPS cannot show that one is bad.
        telling = (1 - variances / _AS_BAD_AS_M**2).clip(min=0)
        return math.sqrt(_USUAL_GPS_M**2 + (excess * telling).max())

    @property
    def disagreement(self) -> float:
        """With the GPS, in standard deviations."""
        spread = self.covariance + GPS_SIGMA_M**2 * np.eye(2)
        return math.sqrt(self.offset_m @ np.linalg.solve(spread, self.offset_m))


def tied(
    belief: Belief, rows: Array, marks: Sequence[Mark], offset_m: Array, sigma_m: float
) -> Tie:
    """The things in `rows` are the `marks`, and the camera is within `sigma_m` of `offset_m`."""
    mean = np.r_[belief.mean, offset_m]
    prior = block_diag(belief.covariance, sigma_m**2 * np.eye(2))
    after, covariance = mean, prior
    charted_m = belief.pose.eye.east_north_m([m.lat_deg for m in marks], [m.lon_deg for m in marks])
    swings_m = np.array([swing_m(mark) for mark in marks])
    while len(rows):
        states = states_of(rows)[:, :2].ravel()
        range_m, bearing_deg = polar(charted_m - offset_m)
        range_m = range_m.clip(min=5)
        moves = polar_effects(range_m, bearing_deg)
        effects = np.zeros((len(states), len(mean)))
        effects[np.arange(len(states)), states], effects[:, -2:] = 1, moves.reshape(-1, 2)
        gaps = np.column_stack(
            [
                wrap_deg(bearing_deg - belief.bearing_deg[rows]),
                NEARNESS_M / range_m - mean[states[1::2]],
            ]
        ).ravel()
        variances = (moves**2).sum(axis=2) * swings_m[:, None] ** 2
        variances[:, 1] += (0.05 * NEARNESS_M / range_m) ** 2
        variances[:, 1] += _RANGE_DOUBT * np.diag(prior)[states[1::2]]
        noise = np.diag(variances.ravel())
        weights = np.linalg.inv(effects @ prior @ effects.T + noise)
        # Each thing's surprise, given all the others.
        surprise = ((weights @ gaps) ** 2 / np.diag(weights)).reshape(-1, 2).sum(axis=1)
        if surprise.max() < _OUTLIER:
            after, covariance = conditioned(mean, prior, effects, gaps, noise)
            break
        rows, charted_m, swings_m = (
            np.delete(part, surprise.argmax(), axis=0) for part in (rows, charted_m, swings_m)
        )
    return Tie(
        replace(belief, mean=after[:-2], covariance=covariance[:-2, :-2]),
        after[-2:],
        covariance[-2:, -2:],
        rows,
    )


@dataclass(frozen=True, eq=False)
class Berths:
    """Offsets from the GPS position at which the camera might be, and the log likelihood of each.

    The first is the GPS's own, and the second is the one that was held before.
    """

    offsets_m: Array
    evidence: Array

    def best_near(self, row: int) -> float:
        near = np.hypot(*(self.offsets_m - self.offsets_m[row]).T) <= _SAME_OFFSET_M
        return float(self.evidence[near].max())

    def best_apart_from(self, row: int) -> float:
        apart = np.hypot(*(self.offsets_m - self.offsets_m[row]).T) > _SAME_OFFSET_M
        return float(self.evidence[apart].max(initial=-np.inf))


def berths(tracks: Tracks, nearby: Nearby[Mark], held_m: Array) -> Berths:
    """Takes each thing whose range is known for each mark in turn, and asks how the rest fit."""
    belief, things = tracks.belief, tracks.things
    rows = np.flatnonzero(things.credible)
    offsets_m = np.array([np.zeros(2), held_m])
    # One thing alone fits some mark from somewhere.
    if len(rows) < 2 or not nearby.features:
        return Berths(offsets_m, np.zeros(2))
    charted_m = east_north_m(nearby.range_m, nearby.bearing_deg)
    range_m, bearing_deg = belief.range_m[rows], belief.bearing_deg[rows]
    # Among few things, one that misleads spoils the ranges of all.
    share = np.hypot(belief.range_share[rows], _SPOILT_SHARE / len(rows) ** 2)
    tall_m = np.radians(things.height_deg[rows]) * range_m
    size_gap = np.log(tall_m[:, None] / [typical_height_m(mark) for mark in nearby.features])
    looks = colour_odds(colours_of(nearby.features), things.colours[rows]) - np.log1p(
        (size_gap / SIZE_SIGMA) ** 2
    )

    seen_m = east_north_m(range_m, bearing_deg)
    tried_m = charted_m - seen_m[:, None]
    unlikeliness = (share * range_m)[:, None] / 20 - looks + np.hypot(*tried_m.T).T / 200
    unlikeliness[np.hypot(*tried_m.T).T > _MOST_OFFSET_M] = np.inf
    chosen = np.argsort(unlikeliness, axis=None)[
        : min(_MOST_TRIALS, np.isfinite(unlikeliness).sum())
    ]
    offsets_m = np.concatenate([offsets_m, tried_m.reshape(-1, 2)[chosen]])

    loose_m = np.hypot([swing_m(mark) for mark in nearby.features], 1.5 * GPS_SIGMA_M)
    own_deg = np.sqrt(np.diag(belief.covariance)[states_of(rows)[:, 0]])
    heading_deg = float(belief.aim_sigmas_deg[0])
    turns = np.linspace(-3, 3, 9) if heading_deg > 1 else np.zeros(1)
    own_variance = (own_deg**2 - (len(turns) > 1) * 0.85 * heading_deg**2).clip(min=0.2**2)
    mark_m, mark_deg = polar(charted_m - offsets_m[:, None])
    mark_m = mark_m.clip(min=5)[:, None]
    range_variance = share[:, None] ** 2 + (loose_m / mark_m) ** 2 + 0.06**2
    bearing_variance = own_variance[:, None] + np.degrees(loose_m / mark_m) ** 2
    rest = (
        looks
        - (range_m[:, None] / mark_m - 1) ** 2 / range_variance / 2
        - np.log(2 * np.pi * np.sqrt(range_variance * bearing_variance) / _FIELD)
    )
    gap_deg = wrap_deg(bearing_deg[:, None] - mark_deg[:, None])
    fits = (
        rest - (gap_deg - heading_deg * turns[:, None, None, None]) ** 2 / bearing_variance / 2
    ).max(axis=3)
    stray = np.log(_UNCHARTED_SHARE / things.scores[rows] ** 2)
    each = np.logaddexp(fits, stray).sum(axis=2)
    return Berths(offsets_m, logsumexp(each - turns[:, None] ** 2 / 3, axis=0))
