"""Notices marks that are off station, missing or uncharted."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

import cv2
import numpy as np

from chartfusion_gui.chart.chart import Nearby
from chartfusion_gui.fusion.levelling import Shores
from chartfusion_gui.fusion.naming import Names, queries_for
from chartfusion_gui.fusion.queries import colour_odds, colours_of
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.features import SEEN_COLOURS, Mark
from chartfusion_gui.scene.reports import Discrepancy, DiscrepancyKind
from chartfusion_gui.vision.cuts import warp

# Within this of its charted place, a buoy is only swinging on its chain.
ON_STATION_M = 45.0
_MOVED_UP_TO_M = 300.0
_KEPT_TO_M = 4000.0
# A mark's absence counts from the first height, and is reported from the second.
_PLAIN_PX, _UNMISSABLE_PX = 16.0, 24.0
# Bare piles and white moorings are everywhere, and no chart shows them.
_AID_COLOURS = [SEEN_COLOURS.index(name) for name in ("red", "green", "yellow")]
_SURE_SCORE = 0.75
_MOST_RANGE_SHARE = 0.22
_AID_HEIGHTS_M = (1.2, 15.0)
_STRAY_FOR_S, _ABSENT_FOR_S = 4.0, 6.0
# Nearer than this, an empty place is plain to see even if nothing else proves the visibility.
_CLEAR_WITHIN_M = 150.0
_EDGE_WITHIN_SHARE = 0.06
_PICTURE_PX = (320, 200)


@dataclass(frozen=True, eq=False)
class Evidence:
    """One moment. `nearby` is from `eye`, which other marks may have `vouched` for."""

    tracks: Tracks
    names: Names
    nearby: Nearby[Mark]
    eye: Position
    vouched: bool
    shores: Shores | None
    vessels_xyxy: Array
    waterline_px: Array
    pixels: Array


@dataclass(frozen=True, eq=False)
class ChartWatch:
    """`stray_s` and `absent_s` are how long the case against a thing or a mark has stood.

    Marks that were `accounted` for on this approach cannot go missing. Reports are dropped once
    they are far astern.
    """

    reports: tuple[Discrepancy, ...] = ()
    stray_s: Mapping[int, float] = field(default_factory=dict)
    absent_s: Mapping[Mark, float] = field(default_factory=dict)
    accounted: frozenset[Mark] = frozenset()
    next_number: int = 1

    def blaming_the_gps(self) -> "ChartWatch":
        """Without the reports that left it open whether the mark or the GPS was out."""
        return replace(self, reports=tuple(r for r in self.reports if r.kind != "unexplained"))

    def revised(self, now: Evidence, passed_s: float) -> "ChartWatch":
        near, serial = set(now.nearby.features), count(self.next_number)
        accounted = frozenset(self.accounted & near | _on_station(now))
        apart_m = _apart_m(now)
        stray, absent = _strays(now, apart_m), _absentees(now, apart_m)
        numbers = now.tracks.things.number.tolist()
        stray_s = {
            n: max(self.stray_s.get(n, 0) + passed_s * step, 0)
            for n, step in zip(numbers, stray.tolist(), strict=True)
        }
        absent_s = {mark: lasted_s for mark, lasted_s in self.absent_s.items() if mark in near}
        for mark, (step, _) in absent.items():
            absent_s[mark] = max(absent_s.get(mark, 0) + passed_s * step, 0)

        reports = [r for r in self.reports if now.eye.range_m(r.position) < _KEPT_TO_M]
        reports = [r for r in reports if r.kind != "missing" or r.mark not in accounted]
        for row in np.flatnonzero(stray > 0).tolist():
            if stray_s[numbers[row]] >= _STRAY_FOR_S:
                _note_stray(reports, serial, now, row)
        for mark, (step, xyxy) in absent.items():
            is_new = mark not in accounted and all(mark != report.mark for report in reports)
            # Less is needed if it has turned up elsewhere.
            if _moved_to(mark, reports) is None:
                proven = absent_s[mark] >= _ABSENT_FOR_S and boxes.sizes(xyxy)[1] >= _UNMISSABLE_PX
            else:
                proven = absent_s[mark] >= _ABSENT_FOR_S / 3
            if step > 0 and is_new and proven and now.vouched:
                reports.append(
                    _report(next(serial), "missing", mark, mark.position, 0.0, now, xyxy)
                )
        return ChartWatch(_with_moves(reports), stray_s, absent_s, accounted, next(serial))


def _apart_m(now: Evidence) -> Array:
    """Between each thing and each mark, less what the thing's uncertain range could explain."""
    belief = now.tracks.belief
    turn = np.radians(wrap_deg(now.nearby.bearing_deg - belief.bearing_deg[:, None]))
    along_m = np.abs(now.nearby.range_m * np.cos(turn) - belief.range_m[:, None])
    across_m = np.abs(now.nearby.range_m * np.sin(turn))
    slack_m = (
        2
        * belief.range_m
        * np.array(
            [belief.range_share, np.full(len(belief), math.radians(belief.aim_sigmas_deg[0]))]
        )
    )
    return np.asarray(
        np.hypot(
            (along_m - slack_m[0, :, None]).clip(min=0),
            (across_m - slack_m[1, :, None]).clip(min=0),
        )
    )


def _on_station(now: Evidence) -> set[Mark]:
    """Marks that have been named on something whose range bears that out."""
    known = now.tracks.things.number[now.tracks.belief.range_share < _MOST_RANGE_SHARE / 2].tolist()
    return {now.names.given[number] for number in known if number in now.names.given}


def _strays(now: Evidence, apart_m: Array) -> Array:
    """For each thing: 1 if it is plainly an aid where the chart has none, -1 if not, 0 if
    unseen.
    """
    belief, things = now.tracks.belief, now.tracks.things
    tall_m = np.radians(things.height_deg) * belief.range_m
    named = np.isin(things.number, list(now.names.given))
    stray = (
        (things.scores >= _SURE_SCORE)
        & (things.inspections >= 2)
        & (things.sightings >= 10)
        & (boxes.sizes(now.tracks.xyxy)[:, 1] >= _PLAIN_PX)
        & (belief.range_share < _MOST_RANGE_SHARE)
        & (tall_m > _AID_HEIGHTS_M[0])
        & (tall_m < _AID_HEIGHTS_M[1])
        & (things.colours[:, _AID_COLOURS].max(axis=1) > 0.5)
        & ~named
        & (apart_m.min(axis=1, initial=np.inf) > ON_STATION_M)
        & ~_behind(now.tracks.xyxy, now.vessels_xyxy)
    )
    if now.shores:
        stray &= belief.range_m < 0.9 * now.shores.towards(belief.bearing_deg)
    return np.where(stray, 1, -1) * np.isfinite(now.tracks.sighting[:, 0])


def _behind(xyxy: Array, vessels_xyxy: Array) -> Array:
    """A vessel whose waterline is well above a thing's lies beyond it."""
    nearer = vessels_xyxy[:, 3] > (xyxy[:, 3] - 0.15 * boxes.sizes(xyxy)[:, 1])[:, None]
    return np.asarray(((boxes.intersections(xyxy, vessels_xyxy) > 0) & nearer).any(axis=1))


def _absentees(now: Evidence, apart_m: Array) -> dict[Mark, tuple[int, Array]]:
    """For each mark that should be plain to see: 1 if nothing is there or -1, and where to look."""
    belief, things = now.tracks.belief, now.tracks.things
    queries = queries_for(now.tracks, now.nearby)
    lens = belief.view.lens
    reach_px = 2 * np.radians(queries.bearing_sigma_deg) * lens.focal_px
    region = queries.xyxy + np.outer(reach_px, (-1, 0, 1, 0))
    proven_m = belief.range_m[
        (things.scores > 0.5) & now.tracks.in_picture & (things.sightings > 3)
    ]
    plain = (
        (queries.height_px >= _PLAIN_PX)
        & lens.holds(region[:, :2])
        & lens.holds(region[:, 2:])
        & (queries.range_m <= proven_m.max(initial=_CLEAR_WITHIN_M))
        & ~_behind(queries.xyxy + np.outer(reach_px / 2, (-1, 0, 1, 0)), now.vessels_xyxy)
    )
    # Where the water's edge cannot be seen, a sail, a hand or a smear may be in the way.
    to_edge_px = np.abs(boxes.centres(queries.xyxy)[:, :1] - now.waterline_px[:, 0])
    plain &= to_edge_px.min(axis=1, initial=np.inf) < _EDGE_WITHIN_SHARE * lens.width_px
    if now.shores:
        plain &= queries.range_m < 0.9 * now.shores.towards(queries.bearing_deg)
    owners = [now.names.given.get(number) for number in things.number.tolist()]
    close = (apart_m < ON_STATION_M) & (things.scores > 0.15)[:, None]
    absent = {}
    for i in np.flatnonzero(plain).tolist():
        mark = queries.marks[i]
        there = np.flatnonzero(close[:, now.nearby.features.index(mark)]).tolist()
        found = mark in owners or any(owners[row] is None for row in there)
        absent[mark] = -1 if found else 1, region[i]
    return absent


def _note_stray(reports: list[Discrepancy], serial: Iterator[int], now: Evidence, row: int) -> None:
    """Adds a report, or betters the one that is already about that place."""
    belief, colours = now.tracks.belief, now.tracks.things.colours[row]
    position = now.eye.moved(*east_north_m(belief.range_m[row], belief.bearing_deg[row]))
    sigma_m = math.hypot(belief.range_share[row] * belief.range_m[row], 6.0)
    kind: DiscrepancyKind = "uncharted" if now.vouched else "unexplained"
    colour = SEEN_COLOURS[colours.argmax()] if colours.max() > 0.5 else None
    for i, old in enumerate(reports):
        if (
            old.kind != "missing"
            and old.position.range_m(position) < ON_STATION_M + 2 * old.sigma_m
        ):
            if old.kind == "unexplained" and now.vouched:
                reports[i] = old = replace(old, kind=kind)
            if sigma_m < 0.8 * old.sigma_m:
                better = _report(
                    old.number, old.kind, old.mark, position, sigma_m, now, now.tracks.xyxy[row]
                )
                reports[i] = replace(better, time_s=old.time_s, colour=colour)
            return
    reports.append(
        replace(
            _report(next(serial), kind, None, position, sigma_m, now, now.tracks.xyxy[row]),
            colour=colour,
        )
    )


def _moved_to(mark: Mark, reports: list[Discrepancy]) -> int | None:
    """The row of the nearest uncharted aid that could be this mark, moved."""
    if mark.structure == "beacon":
        return None
    alike = [
        (report.position.range_m(mark.position), i)
        for i, report in enumerate(reports)
        if report.kind == "uncharted"
        and colour_odds(colours_of([mark]), np.array([SEEN_COLOURS]) == report.colour)[0, 0] >= 0
    ]
    return min(alike)[1] if alike and min(alike)[0] < _MOVED_UP_TO_M else None


def _with_moves(reports: list[Discrepancy]) -> tuple[Discrepancy, ...]:
    """A mark missing here, and one like it uncharted nearby, are one mark off station."""
    for gone in [report for report in reports if report.kind == "missing"]:
        if gone.mark and (i := _moved_to(gone.mark, reports)) is not None:
            number = min(gone.number, reports[i].number)
            reports[i] = replace(reports[i], number=number, kind="off station", mark=gone.mark)
            reports.remove(gone)
    return tuple(reports)


def _report(
    number: int,
    kind: DiscrepancyKind,
    mark: Mark | None,
    position: Position,
    sigma_m: float,
    now: Evidence,
    xyxy: Array,
) -> Discrepancy:
    size_px = np.array(_PICTURE_PX)
    scale = max(0.5, float((1.6 * boxes.sizes(xyxy) / size_px).max()))
    corner = boxes.centres(xyxy) - scale * size_px / 2
    picture = warp(now.pixels, np.column_stack([scale * np.eye(2), corner]), *_PICTURE_PX)
    jpeg = cv2.imencode(".jpg", picture[..., :3])[1].tobytes()
    return Discrepancy(
        number, kind, mark, position, sigma_m, now.tracks.belief.pose.time_s, None, jpeg
    )
