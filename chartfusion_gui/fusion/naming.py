"""Gives watched things their names, and keeps a name until the matcher turns against it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.chart.chart import SELECTION_RANGE_M, Nearby
from chartfusion_gui.fusion.belief import ZOOM
from chartfusion_gui.fusion.fixing import GPS_SIGMA_M
from chartfusion_gui.fusion.matchers import Pairer
from chartfusion_gui.fusion.queries import Doubt, Queries
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry import boxes
from chartfusion_gui.scene.features import Mark, typical_height_m
from chartfusion_gui.vision.detections import AID, FAINTEST_SCORE, Detections

# Marks a little too far to be named are asked after too, so that they explain what is theirs.
ASKED_TO_M = 1.3 * SELECTION_RANGE_M
_LARGE_FROM_PX = 4.0
_SETTLES_IN_S = 1.2
# The smaller a mark should look, the surer its name must be: one speck is much like the next.
_EXPECTED_PX, _NAMED_FROM = (3.8, 4.6, 8.5), (1.3, 0.96, 0.78)
_BENEFIT_OF_DOUBT = 0.22
_WORTH_KEEPING = 0.02


@dataclass(frozen=True, eq=False)
class Names:
    """By the things' numbers. `chances` are the matcher's probabilities, steadied over time."""

    given: Mapping[int, Mark] = field(default_factory=dict)
    chances: Mapping[tuple[int, Mark], float] = field(default_factory=dict)

    def revised(
        self, tracks: Tracks, nearby: Nearby[Mark], pairer: Pairer, passed_s: float
    ) -> "Names":
        """Things outside the picture keep what they had."""
        queries, things = queries_for(tracks, nearby), tracks.things
        lens = queries.view.lens
        rows = np.flatnonzero(tracks.in_picture & (things.scores >= FAINTEST_SCORE))
        rows = rows[np.argsort(-things.scores[rows], kind="stable")]
        xyxy = boxes.clipped(tracks.xyxy[rows], lens.width_px, lens.height_px)
        aids = Detections(np.full(len(rows), AID), things.scores[rows], xyxy, things.colours[rows])
        ranged = np.column_stack([tracks.belief.range_m, tracks.belief.range_share])[rows]
        probability = pairer.pairings(queries, aids, ranged)
        probability = probability / probability.sum(axis=0).clip(min=1)

        follows = 1 - math.exp(-passed_s / _SETTLES_IN_S)
        alive, shown = set(things.number.tolist()), set(things.number[tracks.in_picture].tolist())
        chances = {
            key: chance * (1 - follows * (key[0] in shown))
            for key, chance in self.chances.items()
            if key[0] in alive and chance > _WORTH_KEEPING
        }
        for query, column in zip(*np.nonzero(probability > _WORTH_KEEPING), strict=True):
            row = rows[column]
            key = int(things.number[row]), queries.marks[query]
            # A thing's first answer stands alone, so that a clear mark is named at first sight.
            share = (
                1
                if things.inspections[row] and things.sightings[row] == 1 and key not in chances
                else follows
            )
            chances[key] = chances.get(key, 0.0) + share * float(probability[query, column])
        given: dict[int, Mark] = {}
        needs = dict(
            zip(
                queries.marks,
                np.interp(queries.height_px, _EXPECTED_PX, _NAMED_FROM).tolist(),
                strict=True,
            )
        )
        for (number, mark), chance in sorted(
            chances.items(), key=lambda item: (item[0][0] not in shown, -item[1])
        ):
            needed = needs.get(mark, _NAMED_FROM[-1]) - _BENEFIT_OF_DOUBT * (
                self.given.get(number) == mark
            )
            if chance >= needed and number not in given and mark not in given.values():
                given[number] = mark
        return Names(given, chances)


def queries_for(tracks: Tracks, nearby: Nearby[Mark]) -> Queries:
    belief = tracks.belief
    view = belief.view
    chosen = nearby.selected(view.attitude.yaw_deg, view.lens.field_of_view_deg, math.inf)
    tall_px = view.lens.focal_px * np.array([typical_height_m(mark) for mark in chosen.features])
    chosen = chosen.where(chosen.range_m <= np.maximum(ASKED_TO_M, tall_px / _LARGE_FROM_PX))
    doubt = tracked_doubt(float(belief.aim_sigmas_deg[0]), math.sqrt(belief.covariance[ZOOM, ZOOM]))
    return Queries(view, doubt, chosen.features, chosen.range_m, chosen.bearing_deg)


def tracked_doubt(heading_deg: float, focal_share: float) -> Doubt:
    """From the filter's own doubts, which are too hopeful to be taken bare."""
    return Doubt(
        heading_deg=math.hypot(1.3 * heading_deg, 0.5),
        # The things' ranges stand in for their feet, so neither plays a part.
        tilt_deg=0.01,
        height_share=0.0,
        position_m=GPS_SIGMA_M,
        focal_share=math.hypot(focal_share, 0.01),
    )
