"""The step that lasts: from what was known and one more look, to what is known now."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from chartfusion_gui.chart.chart import Chart, Nearby
from chartfusion_gui.fusion import alignment
from chartfusion_gui.fusion.belief import DELAY, SHARED, SLIP, YAW, YAW_SWAY, ZOOM
from chartfusion_gui.fusion.discrepancies import ChartWatch, Evidence
from chartfusion_gui.fusion.fixing import UNKNOWN_M, Tie, berths, tied
from chartfusion_gui.fusion.knocks import KnockWatch
from chartfusion_gui.fusion.levelling import Shores
from chartfusion_gui.fusion.looking import Look
from chartfusion_gui.fusion.matchers import Pairer
from chartfusion_gui.fusion.naming import Names
from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.fusion.slip import SlipWatch, freed, is_slipping
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.geometry.outlines import Outlines
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.reports import Alignment, VisualFix
from chartfusion_gui.settings.boat import Learnt
from chartfusion_gui.vision.detections import AID, VESSEL
from chartfusion_gui.vision.inspector import Inspector

_CHART_RADIUS_M = 1900.0
_SHORE_RAYS = 180
_SHORES_LAST_S = 3.0
_FIRST_INSPECTIONS, _LATER_INSPECTIONS = 12, 3
_LONGEST_STEP_S = 2.0
_JUMP_M = 25.0
_FOLLOWED_FROM = 0.6
_OFFSET_LASTS_S = 60.0
# In log likelihood: how far another berth must lead to put the GPS in doubt, and to overrule it.
# One thing alone fits some mark from somewhere, and that must not be enough.
_DOUBTED_FROM, _OVERRULED_FROM, _ALONE_BY = 7.0, 12.0, 3.0
_DISAGREES_FROM_M, _AGREES_WITHIN_M = 45.0, 30.0
_DISAGREES_SIGMAS = 3.5
_LEAST_FIXING_MARKS = 3

Standing = Literal["agrees", "in doubt", "disagrees"]


@dataclass(frozen=True, eq=False)
class Survey:
    """Marks are placed from `offset_m` east and north of the GPS position. It is zero unless the
    marks overrule the GPS. `nudge` is what the named marks add to the shared errors, and then to
    that offset.
    """

    tracks: Tracks
    names: Names = field(default_factory=Names)
    watch: ChartWatch = field(default_factory=ChartWatch)
    slip: SlipWatch = field(default_factory=SlipWatch)
    offset_m: Array = field(default_factory=lambda: np.zeros(2))
    nudge: Array = field(default_factory=lambda: np.zeros(SHARED + 2))
    standing: Standing = "agrees"
    standing_since_s: float = -np.inf
    fixed_s: float = -np.inf
    alignment: Alignment | None = None
    fix: VisualFix | None = None
    learnt: Learnt | None = None
    knocks: KnockWatch = field(default_factory=KnockWatch)
    shores: Shores | None = None
    shores_s: float = -np.inf

    @property
    def delay_s(self) -> float:
        return float(self.tracks.belief.mean[DELAY])

    @property
    def focal_share(self) -> float:
        return float(np.sqrt(self.tracks.belief.covariance[ZOOM, ZOOM]))

    @cached_property
    def shown(self) -> Tracks:
        """The things worth following until the next survey."""
        things = self.tracks.things
        wanted = np.isin(things.number, list(self.names.given)) | (things.scores >= _FOLLOWED_FROM)
        return self.tracks.keeping(np.flatnonzero(wanted & np.isfinite(self.tracks.xyxy[:, 0])))

    def offset_at(self, time_s: float) -> Array:
        """With no marks to bear it out, the GPS is believed again after a while."""
        return self.offset_m * (time_s - self.fixed_s <= _OFFSET_LASTS_S)

    def paused(self) -> "Survey":
        return replace(
            self, fix=None, alignment=self.alignment and replace(self.alignment, state="paused")
        )


@dataclass(frozen=True)
class Surveyor:
    inspector: Inspector
    pairer: Pairer

    def step(
        self, before: Survey | None, pose: Pose, chart: Chart, look: Look, pixels: Array
    ) -> Survey:
        survey = before or Survey(Tracks.starting(pose))
        earlier = survey.tracks.belief.pose
        passed_s = min(pose.time_s - earlier.time_s, _LONGEST_STEP_S)
        held_m = survey.offset_at(pose.time_s) - _jump_m(earlier, pose) * bool(survey.fix)
        if pose.time_s - survey.shores_s >= _SHORES_LAST_S:
            survey = replace(
                survey, shores=_shores(chart, pose.eye.moved(*held_m)), shores_s=pose.time_s
            )
        foreseen = survey.tracks.advanced(pose)
        tracks = foreseen.followed(look, survey.shores, admit=True)
        slip = survey.slip.revised(foreseen.belief, tracks.belief)
        knocks, belief = survey.knocks.revised(tracks.belief, look.waterline_px, survey.shores)
        tracks = replace(tracks, belief=belief)
        if slip.is_sudden and not tracks.belief.is_starting:
            tracks, slip = replace(tracks, belief=freed(tracks.belief)), SlipWatch()
        tracks, slipping = self._inspected(tracks, pixels), is_slipping(tracks.belief)
        if slipping:
            held_m = held_m + tracks.belief.mean[SLIP] * passed_s
        elif np.hypot(*held_m) < _AGREES_WITHIN_M:
            held_m = np.zeros(2)
        from_gps = chart.mark_index.around(pose.eye, _CHART_RADIUS_M)
        offset_m, in_doubt = _berth(tracks, from_gps, held_m)
        # What the named marks said of our position and heading helps to name the next ones.
        nearby = from_gps.seen_from(offset_m + survey.nudge[SHARED:] * (offset_m == held_m).all())
        nearby = replace(
            nearby, bearing_deg=nearby.bearing_deg - survey.nudge[YAW] - survey.nudge[YAW_SWAY]
        )
        names = survey.names.revised(tracks, nearby, self.pairer, passed_s)
        if in_doubt or not alignment.within_bounds(tracks.belief):
            names = replace(names, given={})

        rows = np.flatnonzero(np.isin(tracks.things.number, list(names.given)))
        marks = [names.given[number] for number in tracks.things.number[rows].tolist()]
        free = tied(tracks.belief, rows, marks, offset_m, UNKNOWN_M)
        standing = _standing(free, offset_m, in_doubt, survey.standing)
        if standing == "disagrees" or slipping:
            best, offset_m = free, free.offset_m if len(free.rows) else offset_m
        else:
            best = tied(tracks.belief, rows, marks, offset_m, free.gps_sigma_m)
            if offset_m.any() and np.hypot(*free.offset_m) < _AGREES_WITHIN_M:
                offset_m = np.zeros(2)
        fix = None
        if len(free.rows) >= 2:
            fix = VisualFix(
                pose.eye.moved(*free.offset_m),
                float(np.hypot(*free.offset_m)),
                free.ellipse,
                len(free.rows),
                standing == "disagrees",
            )
        watch = survey.watch
        if standing == "agrees" and not offset_m.any():
            evidence = Evidence(
                replace(tracks, belief=best.belief),
                names,
                from_gps.seen_from(best.offset_m),
                pose.eye.moved(*best.offset_m),
                len(best.rows) >= 2,
                survey.shores,
                look.found.of_kind(VESSEL).confident().xyxy,
                look.waterline_px,
                pixels,
            )
            watch = watch.revised(evidence, passed_s)
        return replace(
            survey,
            tracks=tracks,
            names=names,
            watch=watch,
            slip=slip,
            offset_m=offset_m,
            nudge=np.r_[(best.belief.mean - tracks.belief.mean)[:SHARED], best.offset_m - offset_m],
            standing=standing,
            standing_since_s=survey.standing_since_s
            if standing == survey.standing
            else pose.time_s,
            alignment=alignment.shown(best.belief, free.belief, paused=in_doubt),
            fix=fix,
            fixed_s=pose.time_s if fix or (offset_m.any() and not held_m.any()) else survey.fixed_s,
            learnt=(alignment.worth_keeping(free.belief) if standing == "agrees" and fix else None)
            or (None if knocks.knocked_s == pose.time_s else survey.learnt),
            knocks=knocks,
        )

    def _inspected(self, tracks: Tracks, pixels: Array) -> Tracks:
        """The inspector is slow, so it sees only what is new, unsure or much larger than it was."""
        things = tracks.things
        grown = things.height_deg > 1.4 * things.inspected_deg
        unsure = (things.inspections < 2 + (np.abs(things.verdict) < 2)) & (
            things.sightings > 3 * things.inspections
        )
        due = np.flatnonzero((grown | unsure) & np.isfinite(tracks.sighting[:, 0]))
        urgency = things.detected * np.minimum(things.sightings, 3) / (1 + things.inspections)
        most = _LATER_INSPECTIONS if things.inspections.any() else _FIRST_INSPECTIONS
        rows = due[np.argsort(-urgency[due], kind="stable")[:most]]
        odds = self.inspector(pixels, tracks.sighting[rows])[:, AID]
        return replace(tracks, things=things.inspected(rows, odds))


def _jump_m(before: Pose, now: Pose) -> Array:
    """A step in the GPS position that course and speed do not account for."""
    passed_s = now.time_s - before.time_s
    run_m = (before.velocity_mps + now.velocity_mps) / 2 * passed_s + now.lever_m - before.lever_m
    jump_m = before.eye.east_north_m(now.eye.lat_deg, now.eye.lon_deg)[0] - run_m
    return np.asarray(jump_m * (np.hypot(*jump_m) > _JUMP_M and passed_s < 5 * _LONGEST_STEP_S))


def _berth(tracks: Tracks, nearby: Nearby[Mark], held_m: Array) -> tuple[Array, bool]:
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


def _shores(chart: Chart, eye: Position) -> Shores | None:
    """None if the chart shows no land at all, as a list of marks does not."""
    if not chart.land:
        return None
    coasts = [
        shapely.get_coordinates(ring)
        for ring in shapely.get_rings(chart.land_around(eye, _CHART_RADIUS_M))
    ]
    outlines = Outlines([eye.east_north_m(xy[:, 1], xy[:, 0]) for xy in coasts])
    return Shores(outlines.hits(np.zeros(2), np.linspace(0, 360, _SHORE_RAYS, endpoint=False))[0])
