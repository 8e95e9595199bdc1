"""The fusion transformer's input: one token for each answer that a query might give.

An answer pairs a chart mark with one of the detections near where it should be, or says
that the mark is not visible.
"""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.fusion.queries import Queries, angles_of, colour_odds
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import elevation_deg
from chartfusion_gui.vision.detections import Detections

NOT_VISIBLE = -1
FEATURES = 31
# The columns of `Tokens.geometry`, from which the model judges whether two answers agree.
GEOMETRY = (
    "query",
    "detection",
    "bearing_gap",
    "bearing_sigma",
    "foot_gap",
    "foot_sigma",
    "size_gap",
    "off_axis",
    "tilt_sigma",
)

MOST_QUERIES = 32
_ANSWERS_A_QUERY = 6
GATE_SIGMAS = 4.5
# Of the logarithm of a mark's height over the height expected.
SIZE_SIGMA = 0.6


@dataclass(frozen=True)
class Tokens:
    """`cost` is twice a pairing's negative log likelihood, as plain geometry and colour give it."""

    query: Array
    detection: Array
    features: Array
    geometry: Array
    cost: Array


def tokens(queries: Queries, aids: Detections, ranged: Array | None = None) -> Tokens:
    """Tokens for the first MOST_QUERIES queries. There must be at least one detection.

    Tracked things come with `ranged`: a row each of range in metres, and its standard deviation as
    a share. That takes the place of the foot's elevation in the picture.
    """
    view, doubt = queries.view, queries.doubt
    bearing_deg, foot_deg, height_deg, aspect = angles_of(view, aids.xyxy)
    if ranged is not None:
        foot_deg = elevation_deg(ranged[:, 0], -view.height_m)
    bearing_gap = wrap_deg(bearing_deg - queries.bearing_deg[:, None])
    foot_gap = foot_deg - queries.foot_deg[:, None]
    size_gap = np.log(height_deg / queries.height_deg[:, None])
    bearing_z = bearing_gap / queries.bearing_sigma_deg[:, None]
    own_foot_sigma_deg = queries.own_foot_sigma_deg[:, None] + np.zeros(len(aids))
    if ranged is not None:
        own_foot_sigma_deg = np.hypot(
            (queries.foot_deg * np.hypot(queries.place_share, 0.04))[:, None],
            foot_deg * ranged[:, 1],
        ).clip(min=0.004)
    foot_z = foot_gap / np.hypot(own_foot_sigma_deg, doubt.tilt_deg * (ranged is None))
    odds = np.log(aids.scores / (1.001 - aids.scores))

    distance = bearing_z**2 + foot_z**2 + (size_gap / SIZE_SIGMA) ** 2
    cost = np.where(distance < GATE_SIGMAS**2, distance - 3 * odds, np.inf)[:MOST_QUERIES]
    ranked = np.argsort(cost, axis=1, kind="stable")[:, :_ANSWERS_A_QUERY]
    rows, ranks = np.nonzero(np.isfinite(np.take_along_axis(cost, ranked, axis=1)))
    query = np.concatenate([np.arange(len(cost)), rows])
    detection = np.concatenate([np.full(len(cost), NOT_VISIBLE), ranked[rows, ranks]])
    paired, pair = (detection != NOT_VISIBLE)[:, None], (query, detection)

    half_view_deg = view.lens.field_of_view_deg / 2
    of_query = np.column_stack(
        [
            np.log(queries.height_px) - 3,
            np.log(queries.bearing_sigma_deg) - 1,
            np.log(queries.own_bearing_sigma_deg),
            np.log(queries.foot_sigma_deg),
            np.log(queries.own_foot_sigma_deg) + 1,
            np.log(queries.place_share) + 3,
            np.tanh((half_view_deg - np.abs(queries.off_axis_deg)) / queries.bearing_sigma_deg / 2),
            queries.colours.any(axis=1),
            [mark.shape is not None for mark in queries.marks],
        ]
    )
    of_picture = [
        np.log(doubt.heading_deg),
        np.log(doubt.tilt_deg),
        np.log(half_view_deg / 35),
        np.log(len(aids)) - 2,
        np.log1p(np.count_nonzero(aids.scores > 0.25)),
    ]
    size_px = boxes.sizes(aids.xyxy).clip(min=0.5)
    room_px = np.minimum(
        aids.xyxy[:, :2], (view.lens.width_px, view.lens.height_px) - aids.xyxy[:, 2:]
    )
    of_detection = np.column_stack(
        [odds / 2, aids.scores * 2, np.log(size_px[:, 1]) - 3, room_px.min(axis=1) < 1]
    )
    charted, seen = queries.colours[query], aids.colours[detection]
    of_pair = np.column_stack(
        [
            bearing_z[pair],
            bearing_z[pair] ** 2 / 4,
            foot_z[pair],
            foot_z[pair] ** 2 / 4,
            size_gap[pair],
            size_gap[pair] ** 2,
            np.log(aspect[detection] / queries.aspect[query]),
            np.log((charted * seen).sum(axis=1) / charted.sum(axis=1).clip(min=1) + 0.03)
            * charted.any(axis=1),
            np.log(1.03 - ((1 - charted) * seen).max(axis=1)) * charted.any(axis=1),
            np.log1p(np.isfinite(cost).sum(axis=0))[detection],
            np.ones(len(query)),
        ]
    )
    features = np.column_stack(
        [
            of_query[query],
            np.tile(of_picture, (len(query), 1)),
            of_detection[detection] * paired,
            of_pair * paired,
            np.full(len(query), ranged is not None),
            np.log(own_foot_sigma_deg[pair] / np.abs(queries.foot_deg[query])) * paired[:, 0],
        ]
    )
    geometry = np.column_stack(
        [
            query,
            detection,
            bearing_gap[pair] * paired[:, 0],
            queries.own_bearing_sigma_deg[query],
            foot_gap[pair] * paired[:, 0],
            np.where(paired[:, 0], own_foot_sigma_deg[pair], queries.own_foot_sigma_deg[query]),
            size_gap[pair] * paired[:, 0],
            np.radians(queries.off_axis_deg[query]),
            np.full(len(query), doubt.tilt_deg),
        ]
    )
    plain_cost = distance[pair] - 2 * (
        odds[detection].clip(max=1) + colour_odds(queries.colours, aids.colours).T[pair]
    )
    return Tokens(
        query,
        detection,
        features.astype(np.float32),
        geometry.astype(np.float32),
        np.where(paired[:, 0], plain_cost, np.inf),
    )
