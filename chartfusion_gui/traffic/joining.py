"""Joins camera tracks to AIS targets, and keeps checking what those report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import polar
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.vessels import VerdictWord
from chartfusion_gui.sensors.ais import AisReport
from chartfusion_gui.traffic.closest_approach import Hulls
from chartfusion_gui.traffic.hulls import Hull
from chartfusion_gui.traffic.reckoning import reckoned
from chartfusion_gui.traffic.tracks import Track
from chartfusion_gui.traffic.verification import FILTERED_WINDOW_S, LEAST_ROWS, Comparison
from chartfusion_gui.traffic.viewpoint import Viewpoint

_NO_FIT = 9.0
# What it costs to keep a join whose positions have parted, and to make one by motion alone.
_PARTED, _BY_MOTION = 5.0, 6.0
_CLEAR_BY = 1.5
_FIRM_AFTER_S, _FIRM_BY_MOTION_AFTER_S = 1.9, 8.0
_KNOWN_MOTION_MPS = 0.8
# After this many rows that agree, a join outlasts any disagreement.
_EARNED_ROWS = 3
_FARTHEST_APART_M = 150.0
_ROW_EVERY_S, _ROWS_KEPT = 0.9, 600

# Time; measured, reported and the camera, each north and east; two sigmas; the report's age.
Row = tuple[float, ...]


@dataclass(frozen=True)
class Join:
    """It is shown from `firm_s` on. `rows` are what its reports have been checked on, and
    `borne_out` counts those that agreed.
    """

    identity: AisIdentity
    firm_s: float
    hull_m: float
    apart_m: float | None = None
    verdict: VerdictWord = "undecided"
    rows: tuple[Row, ...] = ()
    borne_out: int = 0

    def comparison(self, last: int = _ROWS_KEPT) -> Comparison:
        return _comparison(np.array(self.rows[-last:]).reshape(-1, 10), self.hull_m)


def _comparison(rows: Array, hull_m: Array | float) -> Comparison:
    measured, reported, camera, sigmas = np.split(rows[:, 1:9], 4, axis=1)
    return Comparison(rows[:, 0], measured, reported, camera, sigmas, rows[:, 9], hull_m)


@dataclass(frozen=True)
class Joining:
    """`joins` are by track number, and the `unclaimed` tracks fit no AIS target. `camera_m` is how
    far east and north the camera has come.
    """

    joins: Mapping[int, Join] = field(default_factory=dict)
    unclaimed: frozenset[int] = frozenset()
    camera_m: tuple[float, float] = (0.0, 0.0)

    def step(
        self,
        at: Viewpoint,
        run_m: Array,
        boats: Sequence[tuple[Track, Hull | None]],
        reports: Sequence[AisReport],
    ) -> "Joining":
        camera_m = self.camera_m[0] + float(run_m[0]), self.camera_m[1] + float(run_m[1])
        reports = [report for report in reports if not report.identity.is_aid]
        if at.eye is None or not boats or not reports:
            return Joining(camera_m=camera_m)
        told = reckoned(reports, at.time_s, at.eye)
        ages_s = np.array([at.time_s - report.fix.time_s for report in reports])
        mmsis = [report.identity.mmsi for report in reports]
        rows = [
            _rows(at, np.array(camera_m[::-1]), hull, told, ages_s) if hull else None
            for _, hull in boats
        ]
        costs = np.array(
            [
                self._costs(at, track, hull, told, row, mmsis)
                for (track, hull), row in zip(boats, rows, strict=True)
            ]
        ).clip(max=_NO_FIT)
        joins = {}
        pairs = linear_sum_assignment(costs)
        boats_best, targets_best = (np.full(count, _NO_FIT) for count in costs.shape)
        boats_best[pairs[0]] = targets_best[pairs[1]] = costs[pairs]
        for i, j in zip(*pairs, strict=True):
            (track, hull), cost = boats[i], costs[i, j]
            join = self.joins.get(track.number)
            if join is None or join.identity.mmsi != mmsis[j]:
                # One that has a much better partner of its own is no rival.
                rivals = np.r_[np.delete(costs[i], j), np.delete(costs[:, j], i)]
                theirs = np.r_[np.delete(targets_best, j), np.delete(boats_best, i)]
                if (rivals < (np.minimum(cost, theirs) + _CLEAR_BY).clip(max=_NO_FIT)).any():
                    continue
                wait_s = _FIRM_BY_MOTION_AFTER_S if cost >= _BY_MOTION else _FIRM_AFTER_S
                join = Join(reports[j].identity, at.time_s + wait_s, 0.0)
            if cost < _NO_FIT:
                join = replace(join, identity=reports[j].identity, hull_m=told.length_m[j] / 2)
                joins[track.number] = _checked(join, track, hull, rows[i], j, at)
        taken = np.isin(mmsis, [join.identity.mmsi for join in joins.values()])
        unclaimed = frozenset(
            track.number
            for (track, hull), cost in zip(boats, costs, strict=True)
            if hull
            and hull.measured.speed_mps is not None
            and track.number not in joins
            and (cost[~taken] >= _NO_FIT).all()
        )
        return Joining(joins, unclaimed, camera_m)

    def _costs(
        self,
        at: Viewpoint,
        track: Track,
        hull: Hull | None,
        told: Hulls,
        rows: Array | None,
        mmsis: list[int],
    ) -> Array:
        join = self.joins.get(track.number)
        held = np.equal(mmsis, join.identity.mmsi if join else -1)
        firm = held & bool(join and at.time_s >= join.firm_s)
        if hull is None or rows is None:
            costs = _by_bearing(at, track, told)
            # A hidden boat's box is only a guess, which neither makes a join nor breaks one.
            costs = costs - firm if track.seen_s == at.time_s else np.where(firm, _PARTED, _NO_FIT)
            return np.where(firm & bool(join and join.rows), np.minimum(costs, _PARTED), costs)
        excess = _comparison(rows, told.length_m / 2).excess
        spread = hull.covariance[2:, 2:] + told.covariance[:, 2:, 2:] + 0.3**2 * np.eye(2)
        differs = told.state[:, 2:] - hull.state[2:]
        motion = (differs * np.linalg.solve(spread, differs[..., None])[..., 0]).sum(axis=1)
        # A boat that was only just found may yet turn out to be going the other way.
        moves = held | (np.linalg.eigvalsh(hull.covariance[2:, 2:])[0] < _KNOWN_MOTION_MPS**2)
        costs = np.where((excess <= 1) & moves, 3 * excess**2 + motion / 2 - firm, _NO_FIT)
        firm &= bool(join and join.borne_out >= _EARNED_ROWS) | (motion < _NO_FIT)
        if hull.measured.source != "stereo":
            return np.where(firm & bool(join and join.rows), np.minimum(costs, _PARTED), costs)
        # A boat that keeps pace with a target, at whose reported place there is none to be seen.
        place_m = told.state[:, :2]
        feet_px = at.view.water_pixels(*polar(place_m))
        paced = (
            (motion < np.where(held, 9, 3))
            & (np.hypot(*told.state[:, 2:].T) > 1)
            & (np.trace(spread, axis1=1, axis2=2) < 1)
            & (np.hypot(*(place_m - hull.state[:2]).T) < _FARTHEST_APART_M)
            & (np.abs(np.log(told.length_m / hull.length_m)) < 0.5)
            & np.array([foot is not None for foot in feet_px])
        )
        return np.minimum(costs, np.where(firm, _PARTED, np.where(paced, _BY_MOTION, _NO_FIT)))


def _rows(at: Viewpoint, camera_m: Array, hull: Hull, told: Hulls, ages_s: Array) -> Array:
    """One boat against every target."""
    rows, measured = np.empty((len(ages_s), 10)), hull.measured
    rows[:, 0], rows[:, 5:7], rows[:, 9] = at.time_s, camera_m, ages_s
    rows[:, 1:3], rows[:, 3:5] = camera_m + hull.state[1::-1], camera_m + told.state[:, 1::-1]
    rows[:, 7:9] = np.hypot((measured.sigma_m, measured.across_sigma_m), at.position_sigma_m)
    return rows


def _by_bearing(at: Viewpoint, track: Track, told: Hulls) -> Array:
    """With no range, a target fits if it lies on a box's bearing and would look about that wide."""
    place_m = told.state[:, :2]
    range_m = np.hypot(*place_m.T).clip(min=1)
    width = float(boxes.sizes(track.xyxy)[0]) / at.view.lens.focal_px
    bearing_deg = at.view.angles_deg(boxes.centres(track.xyxy)[None])[0]
    off = np.radians(wrap_deg(polar(place_m)[1] - bearing_deg))
    sigma = np.hypot(np.sqrt(told.covariance[:, 0, 0]) / range_m, 0.2 * width)
    sigma = np.hypot(sigma, math.radians(at.heading_sigma_deg))
    expected = 2 * told.reach_m(place_m[:, ::-1] * (1, -1) / range_m[:, None]) / range_m
    return np.asarray(2 + (off / sigma) ** 2 + (np.log(width / expected) / 0.35) ** 2)


def _checked(
    join: Join, track: Track, hull: Hull | None, rows: Array | None, target: int, at: Viewpoint
) -> Join:
    """With this moment's row, if it is a stereo range and our own sensors can be believed."""
    if not at.trusted:
        return replace(join, verdict="undecided", rows=(), apart_m=None)
    fresh = track.ranged is not None and track.ranged.ranged_s == at.time_s
    due = not join.rows or at.time_s - join.rows[-1][0] >= _ROW_EVERY_S
    if rows is None or hull is None or hull.measured.source != "stereo" or not (fresh and due):
        return join
    row = rows[target]
    join = replace(join, rows=(*join.rows[1 - _ROWS_KEPT :], tuple(row.tolist())))
    # Judged on the last window alone, so that a vessel whose position is mended is cleared.
    recent = sum(at.time_s - earlier[0] <= FILTERED_WINDOW_S for earlier in join.rows[-60:])
    verdict = join.comparison(max(recent, LEAST_ROWS)).verdict().verdict
    # An alarm stands until the reports are borne out again, so that it does not flicker.
    standing = verdict == "undecided" and join.verdict == "inconsistent"
    apart_m = math.dist(row[1:3], row[3:5])
    borne_out = join.borne_out + int(join.comparison(1).excess[0] <= 1)
    verdict = join.verdict if standing else verdict
    return replace(join, apart_m=apart_m, verdict=verdict, borne_out=borne_out)
