"""Tells which detection is which watched thing, when one turn of the camera moves them all."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.geometry.frames import Array

_SEEDS = 14
_GATE_SIGMAS = 4.0


def associated(
    gaps: Array, covariance: Array, noise: Array, merit: Array
) -> tuple[Array, Array, float]:
    """The things and the detections that pair up, and the log likelihood ratio of it all.

    On each of two axes: `gaps` (things, detections) is seen less expected, `covariance` (things,
    things) is of the expected, and `noise` (detections) is the variance of the seen. `merit` is the
    log ratio from everything else. Each likely pair is taken in turn as true, which pins the
    shared error, and the one that lets the rest fit best is kept.
    """

    def worth(gaps: Array, variance: Array) -> Array:
        squared = (gaps**2 / variance).sum(axis=0)
        log_ratio = merit - (squared + np.log(2 * np.pi * variance).sum(axis=0)) / 2
        return np.where(squared < _GATE_SIGMAS**2, log_ratio, -np.inf)

    variance = np.diagonal(covariance, axis1=1, axis2=2)[:, :, None] + noise[:, None]
    alone = worth(gaps, variance)
    ranked = np.argsort(-alone, axis=None)[: min(_SEEDS, np.isfinite(alone).sum())]
    if not len(ranked):
        return np.empty(0, int), np.empty(0, int), 0.0
    things, detections = np.unravel_index(ranked, alone.shape)
    shared = covariance[:, things, :, None]
    gain = shared / variance[:, things, detections, None, None]
    given = worth(
        gaps[:, None] - gain * gaps[:, things, detections, None, None],
        variance[:, None] - gain * shared,
    ).clip(min=0)
    seeds = np.arange(len(ranked))
    given[seeds, things], given[seeds, :, detections] = 0, 0
    rest = np.minimum(given.max(axis=2).sum(axis=1), given.max(axis=1).sum(axis=1))
    totals = alone[things, detections] + rest
    best = int(totals.argmax())
    if totals[best] <= 0:
        return np.empty(0, int), np.empty(0, int), 0.0
    rows, columns = linear_sum_assignment(given[best], maximize=True)
    kept = given[best, rows, columns] > 0
    return (
        np.r_[things[best], rows[kept]],
        np.r_[detections[best], columns[kept]],
        float(totals[best]),
    )
