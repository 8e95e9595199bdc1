"""The paper's changes to a labelled frame: flips, and noise on the queries."""

from dataclasses import replace

import numpy as np

from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.geometry.frames import Array, Attitude

_RANGE_NOISE_M = 15.0
_SIDEWAYS_NOISE_M = 10.0


def mirrored_queries(queries: Queries) -> Queries:
    """As if the world were swapped left for right, which turns the roll round too."""
    view, attitude = queries.view, queries.view.attitude
    (right_px, down_px), (k1, k2, p1, p2, k3) = view.lens.principal_offset_px, view.lens.distortion
    view = replace(
        view,
        attitude=Attitude(-attitude.yaw_deg, attitude.pitch_deg, -attitude.roll_deg),
        lens=replace(
            view.lens, principal_offset_px=(-right_px, down_px), distortion=(k1, k2, p1, -p2, k3)
        ),
    )
    return replace(queries, view=view, bearing_deg=-queries.bearing_deg)


def flipped_boxes(xyxy: Array, side_px: float, axis: int = 0) -> Array:
    """Left for right on axis 0, and top for bottom on axis 1."""
    flipped = xyxy.copy()
    flipped[:, [axis, axis + 2]] = side_px - xyxy[:, [axis + 2, axis]]
    return flipped


def with_noise(queries: Queries, rng: np.random.Generator) -> Queries:
    along_m, aside_m = rng.uniform(-1, 1, (2, len(queries))) * [
        [_RANGE_NOISE_M],
        [_SIDEWAYS_NOISE_M],
    ]
    return replace(
        queries,
        range_m=(queries.range_m + along_m).clip(min=1),
        bearing_deg=queries.bearing_deg + np.degrees(np.arctan2(aside_m, queries.range_m)),
    )
