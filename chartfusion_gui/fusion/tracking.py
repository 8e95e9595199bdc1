"""Follows the things that may be aids from one look to the next."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from chartfusion_gui.fusion.association import associated
from chartfusion_gui.fusion.belief import PITCH_SWAY, ROLL_SWAY, YAW, YAW_SWAY, Belief, prior_sigmas
from chartfusion_gui.fusion.knocks import KNOCK_DEG
from chartfusion_gui.fusion.levelling import Shores, levelled
from chartfusion_gui.fusion.looking import Look
from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.fusion.queries import angles_of, box_at
from chartfusion_gui.fusion.things import Things
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.scene.features import USUAL_HEIGHT_M
from chartfusion_gui.vision.detections import AID, Detections

_MOST_THINGS = 40
_MOST_DETECTIONS = 40
_BORN_FROM = 0.2
_CLUTTER_A_SQUARE_DEG = 0.1
_SIZE_SIGMA = 0.25
_TALLEST_M = 11.0
# A box may take in some reflection, or miss a dark base.
_SAG_PX, _SAG_SHARE = 0.4, 0.08
_SIZE_TELLS_RANGE_TO = 0.6
# Per root second. What may well be a boat must not teach the filter that it is we who turn.
_MOORED_ROAMING_M, _DOUBTFUL_ROAMING_M = 0.12, 2.0
# With nothing in view, the heading's error may change unseen, by this much a root second.
_UNWATCHED_CREEP_DEG = 0.15
_JUMP_EVIDENCE = 8.0
_HIDDEN_FOR_S = 12.0
_PASSED_FOR_S = 60.0
_BREAK_S = 20.0
_FASTEST_MPS = 45.0


@dataclass(frozen=True, eq=False)
class Tracks:
    """`sighting` is the box of each thing in the latest look, or NaN. `born` counts them all."""

    belief: Belief
    things: Things
    sighting: Array
    born: int = 0

    @classmethod
    def starting(cls, pose: Pose) -> "Tracks":
        nothing = np.empty(0)
        things = Things.new(0, Detections.none(), nothing, nothing, pose.time_s)
        return cls(Belief.starting(pose), things, np.empty((0, 4)))

    @cached_property
    def xyxy(self) -> Array:
        """NaN behind the camera."""
        belief, things = self.belief, self.things
        return box_at(
            belief.view, belief.bearing_deg, belief.foot_deg, things.height_deg, things.aspect
        )

    @cached_property
    def in_picture(self) -> Array:
        return self.belief.view.lens.holds(boxes.centres(self.xyxy))

    def keeping(self, rows: Array) -> "Tracks":
        return Tracks(
            self.belief.keeping(rows),
            self.things[rows],
            self.sighting[rows],
            self.born,
        )

    def advanced(self, pose: Pose) -> "Tracks":
        """Carried to a later pose, without looking."""
        before = self.belief.pose
        if pose.time_s == before.time_s:
            return self
        tracks = self
        if pose.time_s - before.time_s > _BREAK_S or np.hypot(*pose.velocity_mps) > _FASTEST_MPS:
            tracks = self.keeping(np.empty(0, int))
        roaming_m = np.interp(
            tracks.things.scores, [0.3, 0.7], [_DOUBTFUL_ROAMING_M, _MOORED_ROAMING_M]
        )
        belief = tracks.belief.advanced(pose, roaming_m)
        if pose.has_compass != before.has_compass:
            belief = belief.loosened([YAW], 2 * KNOCK_DEG)
        elif not (tracks.in_picture & (tracks.things.scores > 0.5)).any():
            room = max(prior_sigmas(pose)[YAW] ** 2 - belief.covariance[YAW, YAW], 0)
            crept = _UNWATCHED_CREEP_DEG**2 * abs(pose.time_s - before.time_s)
            belief = belief.loosened([YAW], min(crept, room) ** 0.5)
        height_deg = tracks.things.height_deg * tracks.belief.range_m / belief.range_m
        things = replace(tracks.things, height_deg=height_deg.clip(max=60))
        return Tracks(belief, things, np.full((len(things), 4), np.nan), self.born)

    def followed(self, look: Look, shores: Shores | None, admit: bool) -> "Tracks":
        """With a look from this pose. If `admit`, new things are taken up and lost ones dropped."""
        aids = look.found.of_kind(AID)[:_MOST_DETECTIONS]
        tracks = replace(self, belief=levelled(self.belief, look.waterline_px, shores))
        rows, columns, evidence = tracks._paired(aids)
        expected = tracks.in_picture & (tracks.things.scores > 0.5) & (tracks.things.sightings > 1)
        if 2 * expected[rows].sum() < expected.sum() >= 2:
            loose = self.belief.loosened([YAW_SWAY, PITCH_SWAY, ROLL_SWAY], KNOCK_DEG)
            turned = replace(self, belief=levelled(loose, look.waterline_px, shores))
            *pairs, better = turned._paired(aids)
            if (
                better > evidence + _JUMP_EVIDENCE
                and expected[pairs[0]].sum() >= 0.6 * expected.sum()
            ):
                tracks, (rows, columns) = turned, pairs
        tracks = tracks._sighted(aids, rows, columns, admit)
        return (
            replace(tracks, belief=tracks.belief.having_strayed(self.belief))
            if len(rows) >= 2
            else tracks
        )

    def _paired(self, aids: Detections) -> tuple[Array, Array, float]:
        belief, things = self.belief, self.things
        ahead = np.flatnonzero(np.isfinite(self.xyxy[:, 0]))
        bearing_deg, foot_deg, height_deg, _ = angles_of(belief.view, aids.xyxy)
        gaps = np.array(
            [
                wrap_deg(bearing_deg - belief.bearing_deg[ahead, None]),
                foot_deg - belief.foot_deg[ahead, None],
            ]
        )
        effects = belief.effects[:, ahead]
        size_gap = np.log(height_deg / things.height_deg[ahead, None]) / _SIZE_SIGMA
        colour_gap = np.abs(things.colours[ahead, None] - aids.colours).sum(axis=2)
        merit = (
            1.5
            - np.log(_CLUTTER_A_SQUARE_DEG)
            - 2.5 * np.log1p(size_gap**2 / 4)
            - 1.5 * colour_gap
            + np.log(aids.scores / 0.4)
            + np.log(things.steadiness[ahead, None] * things.detected[ahead, None] + 0.1)
        )
        covariance = effects @ belief.covariance @ effects.transpose(0, 2, 1)
        rows, columns, evidence = associated(
            gaps, covariance, _sigmas_deg(belief, aids.xyxy) ** 2, merit
        )
        return ahead[rows], columns, evidence

    def _sighted(self, aids: Detections, rows: Array, columns: Array, admit: bool) -> "Tracks":
        belief, time_s = self.belief, self.belief.pose.time_s
        bearing_deg, foot_deg, height_deg, aspect = angles_of(belief.view, aids.xyxy)
        things = self.things.sighted(
            rows, aids[columns], height_deg[columns], aspect[columns], time_s
        )
        things = things.missed(np.setdiff1d(np.flatnonzero(self.in_picture), rows))
        fresh = np.setdiff1d(np.flatnonzero(admit & (aids.scores >= _BORN_FROM)), columns)
        if len(fresh):
            rows, columns = np.r_[rows, len(things) + np.arange(len(fresh))], np.r_[columns, fresh]
            things += Things.new(self.born, aids[fresh], height_deg[fresh], aspect[fresh], time_s)
            guessed_m = USUAL_HEIGHT_M / np.radians(height_deg[fresh])
            belief = belief.with_things(bearing_deg[fresh], guessed_m, _SIZE_TELLS_RANGE_TO)
        pixel_deg = np.degrees(1 / belief.view.lens.focal_px)
        belief = replace(belief, sag_deg=_SAG_PX * pixel_deg + _SAG_SHARE * things.height_deg)
        gaps = np.r_[
            wrap_deg(bearing_deg[columns] - belief.bearing_deg[rows]),
            foot_deg[columns] - belief.foot_deg[rows],
        ]
        sigmas = _sigmas_deg(belief, aids.xyxy[columns])
        # A chimney has no waterline, so a doubtful thing's foot says little of our tilt.
        sigmas[1] *= np.interp(things.scores[rows], [0.2, 0.6], [5, 1])
        belief = belief.updated(
            belief.effects[:, rows].reshape(-1, len(belief.mean)), gaps, sigmas.ravel()
        )
        if admit:
            belief = belief.no_farther_than(
                np.where(things.scores > 0.5, _TALLEST_M / np.radians(things.height_deg), np.inf)
            )
        sighting = np.full((len(things), 4), np.nan)
        sighting[rows] = aids.xyxy[columns]
        tracks = Tracks(belief, things, sighting, self.born + len(fresh))
        return tracks._pruned() if admit else tracks

    def _pruned(self) -> "Tracks":
        things = self.things
        unseen_s = self.belief.pose.time_s - things.seen_s
        proven = (things.sightings >= 6) & (things.scores > 0.5)
        patience_s = np.where(
            proven & ~self.in_picture,
            _PASSED_FOR_S,
            np.minimum(0.4 + 0.7 * things.sightings, _HIDDEN_FOR_S),
        )
        # Two tracks on one thing take turns to be fed, and the one that went without gives way.
        twin = (
            (np.nan_to_num(boxes.iou(self.xyxy, self.xyxy)) > 0.3)
            & (things.sightings[:, None] < 4)
            & (things.sightings > things.sightings[:, None])
        )
        alive = np.flatnonzero((unseen_s <= patience_s) & ~twin.any(axis=1))
        return self.keeping(
            np.sort(alive[np.argsort(-things.scores[alive], kind="stable")[:_MOST_THINGS]])
        )


def _sigmas_deg(belief: Belief, xyxy: Array) -> Array:
    """Of each box's bearing and foot, shape (2, boxes). Buoys lean and heave."""
    lens = belief.view.lens
    width_px, height_px = boxes.sizes(xyxy).T
    cut_off = (xyxy[:, 0] < 1) | (xyxy[:, 2] > lens.width_px - 1)
    sigmas_px = [
        0.7 + 0.04 * height_px + cut_off * (2 + 0.3 * height_px) + 0.02 * width_px,
        0.7 + 0.05 * height_px,
    ]
    return np.asarray(np.degrees(np.array(sigmas_px) / lens.focal_px))
