"""The simpler methods that ours is measured against."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.fusion.matchers import Matcher, Matches, Shot
from chartfusion_gui.fusion.queries import Queries, angles_of
from chartfusion_gui.fusion.tokens import NOT_VISIBLE
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.scene.features import USUAL_HEIGHT_M
from chartfusion_gui.vision.detections import Detections

_FARTHEST_M = 1500.0


def by_projection(queries: Queries, _aids: Detections, _shot: Shot | None = None) -> Matches:
    """What a chart plotter's overlay does: trust compass and GPS, and never look."""
    return Matches(
        queries.in_picture.astype(float), queries.xyxy, np.full(len(queries), NOT_VISIBLE)
    )


def by_ray_casting(queries: Queries, aids: Detections, _shot: Shot | None = None) -> Matches:
    """The paper's first baseline: each box lies where the ray through its foot meets the water."""
    bearing_deg, foot_deg, _, _ = angles_of(queries.view, aids.xyxy)
    range_m = queries.view.height_m / np.tan(np.radians(-foot_deg)).clip(min=1e-6)
    return _nearest_on_the_water(queries, aids, range_m, bearing_deg)


def by_distance(queries: Queries, aids: Detections, _shot: Shot | None = None) -> Matches:
    """Each box lies at the range where an aid of the usual height would look that tall."""
    bearing_deg, _, height_deg, _ = angles_of(queries.view, aids.xyxy)
    return _nearest_on_the_water(
        queries, aids, USUAL_HEIGHT_M / np.radians(height_deg), bearing_deg
    )


def _nearest_on_the_water(
    queries: Queries, aids: Detections, range_m: Array, bearing_deg: Array
) -> Matches:
    shown = len(aids.confident())
    placed_m = east_north_m(range_m.clip(max=_FARTHEST_M), bearing_deg)[:shown]
    apart_m = np.linalg.norm(
        east_north_m(queries.range_m, queries.bearing_deg)[:, None] - placed_m, axis=2
    )
    rows, columns = linear_sum_assignment(apart_m)
    probability = np.zeros((len(queries), len(aids)))
    probability[rows, columns] = 1
    return Matches.of(queries, aids, probability)


BASELINES: dict[str, Matcher] = {
    "projection": by_projection,
    "raycast": by_ray_casting,
    "distance": by_distance,
}
