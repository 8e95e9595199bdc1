"""Puts the chart's marks in the picture: on the things that bear their names, or by projection."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.chart.chart import SELECTION_RANGE_M, Chart, Nearby
from chartfusion_gui.fusion.belief import SHARED, Belief
from chartfusion_gui.fusion.naming import tracked_doubt
from chartfusion_gui.fusion.pose import Pose
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.fusion.survey import Survey
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.pipeline.situation import LISTED_TO_M, POSITION_SIGMA_M
from chartfusion_gui.scene.features import Mark, swing_m
from chartfusion_gui.scene.scene import Place, SceneMark

_COASTS_FOR_S = 2.0
_SPREAD_SIGMAS = 2.0
_UNNAMED_SHOWN_FROM = 0.8
_NOISY_DEG, _TURNS_ON_FOR_S = (0.1, 0.3), 0.3


@dataclass(frozen=True, eq=False)
class Placing:
    """`seen` holds the box of each mark that is matched in the picture."""

    eye: Position
    nearby: Nearby[Mark]
    queries: Queries | None
    seen: Mapping[Mark, Array]
    unnamed_xyxy: Array | None = None

    def marks(self) -> tuple[SceneMark, ...]:
        """Nearest first."""
        nearby, queries = self.nearby, self.queries
        places = zip(
            nearby.features, nearby.range_m.tolist(), nearby.bearing_deg.tolist(), strict=True
        )
        marks = {
            mark: SceneMark(
                mark, Place(range_m, bearing_deg, math.hypot(POSITION_SIGMA_M, swing_m(mark)))
            )
            for mark, range_m, bearing_deg in places
        }
        if queries:
            lens = queries.view.lens
            xyxy = np.array(
                [
                    self.seen.get(mark, box)
                    for mark, box in zip(queries.marks, queries.xyxy, strict=True)
                ]
            )
            inside = boxes.clipped(xyxy, lens.width_px, lens.height_px)
            spread_px = np.radians(queries.bearing_sigma_deg) * _SPREAD_SIGMAS * lens.focal_px
            for i in np.flatnonzero(boxes.areas(inside) > 0).tolist():
                mark = queries.marks[i]
                seen = mark in self.seen
                marks[mark] = SceneMark(
                    mark,
                    marks[mark].place,
                    seen,
                    boxes.as_box(inside[i]),
                    float(spread_px[i]) * (not seen),
                )
        return tuple(marks.values())


def _steadied(tracks: Tracks, seen: Belief) -> Tracks:
    """Where an instrument is noisy or absent, the aim turns on as it did when last `seen`."""
    belief = tracks.belief
    pose, (earlier_s, earlier) = belief.pose, seen.earlier or (-math.inf, seen.view.attitude)
    ahead_s, span_s = pose.time_s - seen.pose.time_s, seen.pose.time_s - earlier_s
    sensed = [pose.has_compass, pose.own.pitch_deg is not None, pose.own.roll_deg is not None]
    share = np.where(sensed, np.interp(belief.restless_deg, _NOISY_DEG, (0, 1)), 1)
    if not (share.any() and 0 < ahead_s < _TURNS_ON_FOR_S and span_s > 0):
        return tracks
    seen_deg, told_deg = seen.view.attitude.angles_deg, belief.view.attitude.angles_deg
    turned_deg = seen_deg + wrap_deg(seen_deg - earlier.angles_deg) * ahead_s / span_s
    aim = Attitude(*told_deg + share * wrap_deg(turned_deg - told_deg))
    return replace(tracks, belief=belief.aimed(aim))


def placed(survey: Survey, followed: Tracks, pose: Pose, chart: Chart, looking: bool) -> Placing:
    """`followed` are the survey's things as last seen. Unless `looking`, none counts as seen."""
    tracks = _steadied(followed.advanced(pose), followed.belief)
    belief, things = tracks.belief, tracks.things
    offset_m = survey.offset_at(pose.time_s)
    eye = pose.eye.moved(*offset_m) if offset_m.any() else pose.eye
    nearby = chart.mark_index.around(eye, LISTED_TO_M)
    nudged = replace(
        belief, mean=belief.mean + np.pad(survey.nudge[:SHARED], (0, len(belief.mean) - SHARED))
    )
    view = nudged.view
    chosen = nearby.selected(view.attitude.yaw_deg, view.lens.field_of_view_deg).seen_from(
        survey.nudge[SHARED:]
    )
    assert survey.alignment
    doubt = tracked_doubt(survey.alignment.heading_sigma_deg, survey.focal_share)
    queries = Queries(view, doubt, chosen.features, chosen.range_m, chosen.bearing_deg)

    fresh = np.flatnonzero(
        looking & tracks.in_picture & (pose.time_s - things.seen_s <= _COASTS_FOR_S)
    ).tolist()
    names = [survey.names.given.get(int(things.number[row])) for row in fresh]
    seen = {name: tracks.xyxy[row] for row, name in zip(fresh, names, strict=True) if name}
    unnamed = [
        row
        for row, name in zip(fresh, names, strict=True)
        if name is None
        and things.scores[row] >= _UNNAMED_SHOWN_FROM
        and belief.range_m[row] <= SELECTION_RANGE_M
    ]
    return Placing(eye, nearby, queries, seen, tracks.xyxy[unnamed])
