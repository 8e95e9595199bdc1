"""The methods without weights of their own that ours is measured against."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.fusion.matchers import Matcher, Matches, Shot
from chartfusion_gui.fusion.queries import Queries, angles_of
from chartfusion_gui.fusion.tokens import NOT_VISIBLE
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.vision.detections import Detections

_FARTHEST_M = 1500.0
_APART_M = 1e6


def by_projection(queries: Queries, _aids: Detections, _shot: Shot | None = None) -> Matches:
    """What a chart plotter's overlay does: trust compass and GPS, and never look."""
    return Matches(
        queries.in_picture.astype(float), queries.xyxy, np.full(len(queries), NOT_VISIBLE)
    )


def by_ray_casting(queries: Queries, aids: Detections, _shot: Shot | None = None) -> Matches:
    """The paper's first baseline: each box lies where the ray through its foot meets the water."""
    bearing_deg, foot_deg, _, _ = angles_of(queries.view, aids.confident().xyxy)
    range_m = queries.view.height_m / np.tan(np.radians(-foot_deg)).clip(min=1e-6)
    probability = np.zeros((len(queries), len(aids)))
    probability[pairs_on_the_water(queries, range_m, bearing_deg)] = 1
    return Matches.of(queries, aids, probability)


def pairs_on_the_water(
    queries: Queries, range_m: Array, bearing_deg: Array, gate_share: float = np.inf
) -> tuple[Array, Array]:
    """Hungarian matching of marks to placed boxes, by the distance between them. No pair is
    farther apart than `gate_share` of its mark's range.
    """
    placed_m = east_north_m(range_m.clip(max=_FARTHEST_M), bearing_deg)
    apart_m = np.linalg.norm(
        east_north_m(queries.range_m, queries.bearing_deg)[:, None] - placed_m, axis=2
    )
    near = apart_m / queries.range_m[:, None].clip(min=1) <= gate_share
    rows, columns = linear_sum_assignment(np.where(near, apart_m, _APART_M))
    return rows[near[rows, columns]], columns[near[rows, columns]]


BASELINES: dict[str, Matcher] = {"projection": by_projection, "raycast": by_ray_casting}
