"""Scenes without pictures, for the fusion transformer: marks, sensor errors, and likely
detections.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.chart.chart import SELECTION_RANGE_M, Nearby
from chartfusion_gui.fusion.naming import ASKED_TO_M, tracked_doubt
from chartfusion_gui.fusion.queries import Doubt, Queries, box_at
from chartfusion_gui.fusion.tokens import NOT_VISIBLE
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Array, Attitude
from chartfusion_gui.geometry.geodesy import east_north_m, elevation_deg, polar
from chartfusion_gui.scene.features import SEEN_COLOURS, Mark
from chartfusion_gui.simulation.aid_models import FIXED_SHAPES
from chartfusion_gui.training.drawn_objects import log_uniform, random_livery
from chartfusion_gui.vision.detections import AID, FAINTEST_SCORE, Detections

_TRACKED_SHARE = 0.65
_SMALLEST_BOX_PX = np.array([2.5, 5.3])


@dataclass(frozen=True)
class GeometricScene:
    """`answers` holds the right detection for each query, or NOT_VISIBLE. Tracked things are
    `ranged`, as `tokens` describes.
    """

    queries: Queries
    aids: Detections
    answers: Array
    ranged: Array | None = None


def random_scene(rng: np.random.Generator) -> GeometricScene:
    """A scene with at least one query and one detection."""
    while True:
        view, doubt = _random_camera(rng)
        tracked = rng.random() < _TRACKED_SHARE
        asked_to_m = ASKED_TO_M if tracked else SELECTION_RANGE_M
        if tracked:
            doubt = tracked_doubt(log_uniform(rng, 0.1, 6), log_uniform(rng, 0.003, 0.1))
        marks, places_m = _random_marks(rng, view.lens.field_of_view_deg)
        range_m, bearing_deg = polar(places_m)
        nearby = Nearby(marks, range_m, bearing_deg).selected(
            0, view.lens.field_of_view_deg, asked_to_m
        )
        if not nearby.features:
            continue
        queries = Queries(view, doubt, nearby.features, nearby.range_m, nearby.bearing_deg)
        # Marks too far to be selected are in the picture all the same.
        beyond = np.flatnonzero(range_m > asked_to_m)
        afloat = replace(
            queries,
            marks=[*queries.marks, *(marks[i] for i in beyond)],
            range_m=np.r_[queries.range_m, range_m[beyond]],
            bearing_deg=np.r_[queries.bearing_deg, bearing_deg[beyond]],
        )
        aids, origin, range_m = _random_detections(afloat, tracked, rng)
        if len(aids):
            answers = np.full(len(queries), NOT_VISIBLE)
            charted = origin < len(queries)
            answers[origin[charted]] = np.flatnonzero(charted)
            return GeometricScene(
                queries, aids, answers, _ranged(range_m, rng) if tracked else None
            )


def _ranged(range_m: Array, rng: np.random.Generator) -> Array:
    """Ranges as the filter finds them: worse when far, and partly wrong all together."""
    share = (
        log_uniform(rng, 0.05, 0.3)
        * (range_m / 500) ** 0.7
        * np.exp(rng.normal(0, 0.4, len(range_m)))
    )
    share = np.hypot(share.clip(max=0.6), 0.025)
    errors = rng.uniform(0.4, 0.85) * rng.standard_t(4, len(range_m)) + 0.4 * rng.normal()
    found_m = range_m / (1 + share * errors).clip(min=0.25)
    return np.column_stack([found_m, np.hypot(share * found_m / range_m, 0.01)])


def _random_camera(rng: np.random.Generator) -> tuple[View, Doubt]:
    width_px = (960, 1280, 1920)[rng.integers(3)]
    lens = Lens.from_field_of_view(width_px, width_px * 9 // 16, rng.uniform(45, 100))
    height_m = log_uniform(rng, 1.5, 5) if rng.random() < 0.85 else log_uniform(rng, 5, 35)
    doubt = Doubt(
        heading_deg=log_uniform(rng, 1, 5) if rng.random() < 0.7 else log_uniform(rng, 0.25, 12),
        tilt_deg=log_uniform(rng, 0.3, 1.2) if rng.random() < 0.8 else log_uniform(rng, 1.2, 6),
        position_m=log_uniform(rng, 2, 10),
        focal_share=log_uniform(rng, 0.01, 0.2),
        height_share=log_uniform(rng, 0.1, 0.5),
    )
    return View(lens, Attitude(0, *rng.normal(0, 2, 2)), height_m), doubt


def _random_marks(rng: np.random.Generator, field_of_view_deg: float) -> tuple[list[Mark], Array]:
    """A buoyed channel, or none, among scattered marks."""
    in_channel = rng.random() < 0.55
    scattered = int(rng.poisson(1.5) if in_channel else 1 + rng.poisson(log_uniform(rng, 1, 7)))
    off_axis_deg = rng.uniform(-1, 1, scattered) * (field_of_view_deg / 2 + 12)
    far = rng.random(scattered) < 0.4
    range_m = np.where(
        far,
        rng.uniform(150, 1400, scattered),
        np.exp(rng.uniform(np.log(18), np.log(700), scattered)),
    )
    places_m = list(east_north_m(range_m, off_axis_deg))
    liveries = [random_livery(rng) for _ in range(scattered)]
    if in_channel:
        spacing_m, half_width_m = log_uniform(rng, 110, 500), log_uniform(rng, 18, 120)
        course_deg, bend_deg = rng.normal(0, 10), rng.normal(0, 2.5) * spacing_m / 100
        middle_m = east_north_m(rng.uniform(0, spacing_m), course_deg) + np.array(
            [rng.normal(0, half_width_m / 2), 0]
        )
        shape, colours = random_livery(rng)[0], ["red", "green"][:: rng.choice([-1, 1])]
        for _ in range(int(rng.uniform(900, 1800) / spacing_m) + 1):
            for side, colour in zip((-90, 90), colours, strict=True):
                if rng.random() < 0.85:
                    places_m.append(
                        middle_m
                        + east_north_m(half_width_m, course_deg + side)
                        + rng.normal(0, 8, 2)
                    )
                    liveries.append(
                        (shape if rng.random() < 0.5 else random_livery(rng)[0], (colour,))
                    )
            course_deg += bend_deg
            middle_m = middle_m + east_north_m(spacing_m, course_deg)
    described = rng.random() < 0.7
    marks = [
        Mark(None, 0, 0, "beacon" if shape in FIXED_SHAPES else "buoy", colours, shape)
        if described
        else Mark(None, 0, 0)
        for shape, colours in liveries
    ]
    return marks, np.array(places_m).reshape(-1, 2)


def _random_detections(
    queries: Queries, tracked: bool, rng: np.random.Generator
) -> tuple[Detections, Array, Array]:
    """What the networks might report, strongest first, with the query behind each and its range.

    Rows past the queries are uncharted aids, and then clutter.
    """
    view, doubt, charted = queries.view, queries.doubt, len(queries)
    lens = view.lens

    def error(sigma: float | Array, *shape: int) -> Array:
        return np.asarray(sigma * rng.standard_t(5, shape) * 0.8)

    true_view = View(
        replace(lens, focal_px=lens.focal_px * math.exp(error(doubt.focal_share))),
        Attitude(
            float(error(doubt.heading_deg)),
            view.attitude.pitch_deg + float(error(doubt.tilt_deg)),
            view.attitude.roll_deg + float(error(doubt.tilt_deg)),
        ),
        view.height_m * math.exp(error(doubt.height_share)),
    )
    swing_m = np.sqrt(
        ((queries.place_share * queries.range_m) ** 2 - doubt.position_m**2).clip(min=1)
    )
    places_m = east_north_m(queries.range_m, queries.bearing_deg) + error(
        doubt.position_m * rng.uniform(0.2, 1.3), 2
    )
    places_m += error(swing_m[:, None] * rng.uniform(0.2, 1.5), charted, 2)
    uncharted, clutter = (
        int(rng.poisson(log_uniform(rng, 0.03, 1.2))),
        int(rng.poisson(log_uniform(rng, 0.2, 8))),
    )
    extra = uncharted + clutter
    count = charted + extra
    range_m, bearing_deg = polar(places_m)
    range_m = np.r_[range_m.clip(min=5), np.exp(rng.uniform(np.log(40), np.log(1600), extra))]
    bearing_deg = np.r_[bearing_deg, rng.uniform(-0.5, 0.5, extra) * lens.field_of_view_deg]

    described = np.array([mark.shape is not None for mark in queries.marks])
    height_m = np.r_[np.radians(queries.height_deg) * queries.range_m, np.full(extra, 3.0)]
    # One authority lays a channel, so its marks are alike, and those of one shape the more so.
    shapes = {mark.shape: rng.normal(0, 0.12) for mark in queries.marks}
    shared = rng.normal(0, 0.25) + np.array([shapes[mark.shape] for mark in queries.marks])
    own_sigma = np.where(described, log_uniform(rng, 0.08, 0.3), 0.4)
    height_m *= np.exp(np.r_[shared + error(own_sigma, charted), error(0.5, extra)])
    foot_deg, height_deg = (
        elevation_deg(range_m, -true_view.height_m),
        np.degrees(np.arctan(height_m / range_m)),
    )
    is_clutter = np.arange(count) >= charted + uncharted
    # Clutter is masts, piles and foliage, which need not stand on the water or shrink with range.
    loose = is_clutter & (rng.random(count) < 0.75)
    foot_deg += loose * error(log_uniform(rng, 0.4, 4), count)
    height_deg = np.where(
        loose, np.degrees(np.exp(rng.normal(2.5, 0.7, count)) / lens.focal_px), height_deg
    )
    aspect = np.r_[queries.aspect, np.full(extra, 0.4)] * np.exp(rng.normal(0, 0.4, count))
    xyxy = np.nan_to_num(box_at(true_view, bearing_deg, foot_deg, height_deg, aspect), nan=-1.0)
    size_px = boxes.sizes(xyxy).clip(min=0.1)
    # The network draws no box smaller than the smallest that it learnt from.
    reported_px = (size_px**4 + _SMALLEST_BOX_PX**4) ** 0.25
    xyxy = boxes.from_centres(boxes.centres(xyxy), reported_px)
    xyxy += error(0.3 + 0.05 * np.tile(size_px, 2), count, 4)
    inside = boxes.clipped(xyxy, lens.width_px, lens.height_px)

    # Small aids score low. Real ones score lower than drawn ones, so days differ widely.
    clear = np.interp(
        np.log(size_px[:, 1]), np.log([1.5, 3, 6, 12, 25]), [-4.5, -1.2, 0.8, 1.7, 2.3]
    )
    odds = clear + 0.6 * tracked + rng.normal(0, 0.9) + rng.normal(0, 1.2, count)
    faint = math.log(FAINTEST_SCORE / (1 - FAINTEST_SCORE))
    odds = np.where(is_clutter, faint + rng.exponential(rng.uniform(0.5, 1.1), count), odds).clip(
        max=5
    )
    present = rng.random(count) > rng.choice([0.02, 0.05, 0.2, 0.5])
    found = (
        (present | is_clutter)
        & (odds > faint)
        & (boxes.areas(inside) > 0.5 * reported_px.prod(axis=1))
    )
    found &= boxes.areas(inside) > 1
    # Of two things in line, the network reports one.
    ahead = (odds[:, None] > odds) & found[:, None]
    found &= ~(ahead & (boxes.iou(inside, inside) > 0.3)).any(axis=0)

    paints = np.eye(len(SEEN_COLOURS))[
        rng.choice(len(SEEN_COLOURS), count, p=[0.33, 0.3, 0.17, 0.1, 0.1])
    ]
    truthful = queries.colours.any(axis=1) & (rng.random(charted) > 0.04)
    paints[:charted][truthful] = queries.colours[truthful]
    sureness = (
        np.interp(size_px[:, 1], [3, 7, 30], [0.8, 2.2, 3.4])
        * rng.uniform(0.1, 1.4, count)
        * np.where(is_clutter, 0.4, 1)
    )
    colour_odds = (2 * paints - 1) * sureness[:, None] + rng.normal(-0.9, 0.8, paints.shape)
    rows = np.flatnonzero(found)
    rows = rows[np.argsort(-odds[rows])]
    return (
        Detections(
            np.full(count, AID), 1 / (1 + np.exp(-odds)), inside, 1 / (1 + np.exp(-colour_odds))
        )[rows],
        rows,
        range_m[rows],
    )
