"""The step that lasts: from what was known and one more look, to what is known now."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from chartfusion_gui.chart.chart import Chart, Nearby
from chartfusion_gui.fusion import alignment
from chartfusion_gui.fusion.belief import DELAY, SHARED, YAW, YAW_SWAY, ZOOM
from chartfusion_gui.fusion.discrepancies import ChartWatch, Evidence
from chartfusion_gui.fusion.knocks import KnockWatch
from chartfusion_gui.fusion.levelling import Shores, shores_around
from chartfusion_gui.fusion.looking import Look
from chartfusion_gui.fusion.matchers import Pairer
from chartfusion_gui.fusion.naming import Names
from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.fusion.slip import SlipWatch, freed
from chartfusion_gui.fusion.standing import (
    Reckoning,
    Standing,
    berth,
    carried_m,
    jump_m,
    reckoned,
    tempered,
)
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.reports import Alignment, VisualFix
from chartfusion_gui.settings.boat import Learnt
from chartfusion_gui.vision.detections import AID, VESSEL
from chartfusion_gui.vision.inspector import Inspector

_CHART_RADIUS_M = 1900.0
_SHORES_LAST_S = 3.0
_FIRST_INSPECTIONS, _LATER_INSPECTIONS = 12, 3
_LONGEST_STEP_S = 2.0
_FOLLOWED_FROM = 0.6
_OFFSET_LASTS_S = 60.0
_SLIP_WITNESSES, _WITNESSES_WITHIN_M = 3, 1000.0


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
        held_m = survey.offset_at(pose.time_s) - jump_m(earlier, pose) * bool(survey.fix)
        if pose.time_s - survey.shores_s >= _SHORES_LAST_S:
            shores = shores_around(chart, pose.eye.moved(*held_m))
            survey = replace(survey, shores=shores, shores_s=pose.time_s)
        survey = _tracked(survey, pose, look)
        survey = replace(survey, tracks=self._inspected(survey.tracks, pixels))
        from_gps = chart.mark_index.around(pose.eye, _CHART_RADIUS_M)
        held_m = carried_m(held_m, survey.tracks.belief, passed_s)
        survey, now = self._named(survey, from_gps, held_m, passed_s)
        if survey.standing == "disagrees":
            return replace(survey, watch=survey.watch.blaming_the_gps())
        if survey.standing == "in doubt" or survey.offset_m.any():
            return survey
        best = now.best
        evidence = Evidence(
            replace(survey.tracks, belief=best.belief) if len(best.rows) else survey.tracks,
            survey.names,
            from_gps.seen_from(best.offset_m),
            pose.eye.moved(*best.offset_m),
            now.bears_out_the_gps,
            survey.shores,
            look.found.of_kind(VESSEL).confident().xyxy,
            look.waterline_px,
            pixels,
        )
        return replace(survey, watch=survey.watch.revised(evidence, passed_s))

    def _named(
        self, survey: Survey, from_gps: Nearby[Mark], held_m: Array, passed_s: float
    ) -> tuple[Survey, Reckoning]:
        tracks, nudge, time_s = survey.tracks, survey.nudge, survey.tracks.belief.pose.time_s
        wary = replace(tracks, belief=tempered(tracks.belief, tracks.things.credible.sum()))
        offset_m, in_doubt = berth(wary, from_gps, held_m)
        # What the named marks said of our position and heading helps to name the next ones.
        nearby = from_gps.seen_from(offset_m + nudge[SHARED:] * (offset_m == held_m).all())
        nearby = replace(nearby, bearing_deg=nearby.bearing_deg - nudge[YAW] - nudge[YAW_SWAY])
        names = survey.names.revised(tracks, nearby, self.pairer, passed_s)
        if in_doubt or not alignment.within_bounds(tracks.belief):
            names = replace(names, given={})
        now = reckoned(wary, names, offset_m, in_doubt, survey.standing)
        best, fix = now.best, now.fix
        learnt = (
            alignment.worth_keeping(now.free.belief) if now.standing == "agrees" and fix else None
        )
        return replace(
            survey,
            names=names,
            offset_m=now.offset_m,
            nudge=np.r_[
                (best.belief.mean - tracks.belief.mean)[:SHARED], best.offset_m - now.offset_m
            ],
            standing=now.standing,
            standing_since_s=survey.standing_since_s if now.standing == survey.standing else time_s,
            alignment=alignment.shown(best.belief, now.free.belief, paused=in_doubt),
            fix=fix,
            fixed_s=time_s if fix or (now.offset_m.any() and not held_m.any()) else survey.fixed_s,
            learnt=learnt or survey.learnt,
        ), now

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


def _tracked(survey: Survey, pose: Pose, look: Look) -> Survey:
    foreseen = survey.tracks.advanced(pose)
    tracks = foreseen.followed(look, survey.shores, admit=True)
    slip = survey.slip.revised(foreseen.belief, tracks.belief)
    knocks, belief = survey.knocks.revised(tracks.belief, look.waterline_px, survey.shores)
    # Far things slide past too slowly to say anything of our velocity.
    near = np.isfinite(tracks.sighting[:, 0]) & (belief.range_m < _WITNESSES_WITHIN_M)
    witnesses = (near & tracks.things.credible).sum()
    if slip.is_sudden and witnesses >= _SLIP_WITNESSES and not belief.is_starting:
        belief, slip = freed(belief), SlipWatch()
    learnt = None if knocks.knocked_s == pose.time_s else survey.learnt
    return replace(
        survey, tracks=replace(tracks, belief=belief), slip=slip, knocks=knocks, learnt=learnt
    )
