"""An invented harbour approach: a buoyed channel between two shores, and a passage up it."""

from datetime import UTC, datetime

import numpy as np
import shapely

from chartfusion_gui.chart.chart import Chart, Source, polygons
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.features import Landmark, LandmarkKind, Mark, Structure
from chartfusion_gui.simulation.passage import Passage, sample_times_s, seaway_deg, wander

# Open ocean, so that no real chart can be mistaken for these waters.
ORIGIN = Position(48.5, -24.0)
START_S = datetime(2026, 6, 14, 10, 15, tzinfo=UTC).timestamp()
_STEP_M = 10.0
_ASTERN_M, _AHEAD_M = 2500.0, 4500.0
_SIDE_MARKS: list[tuple[str, Structure, tuple[str, ...], str, str]] = [
    ("North Ledge", "buoy", ("black", "yellow"), "pillar", "Q"),
    ("Outfall", "buoy", ("yellow",), "spar", "Fl Y 5s"),
    ("Black Rock", "beacon", ("black", "red", "black"), "tower", "Fl(2) 5s"),
    ("South Spit", "buoy", ("yellow", "black"), "pillar", "Q(6)+LFl 15s"),
    ("Anchorage", "buoy", ("yellow",), "conical", "Fl Y 3s"),
]


def charted_land(land_m: shapely.Geometry) -> list[shapely.Polygon]:
    """From metres east and north of the origin."""

    def to_lon_lat(xy_m: Array) -> Array:
        return np.array([(p.lon_deg, p.lat_deg) for p in (ORIGIN.moved(*point) for point in xy_m)])

    return polygons(shapely.transform(land_m, to_lon_lat))


def invented_passage(
    seconds: float,
    rng: np.random.Generator,
    spacings_m: tuple[float, float] = (170, 280),
    even: bool = False,
) -> Passage:
    """In an `even` channel every gate is like the last, and as far from it."""
    speed_mps, half_width_m = rng.uniform(4, 6.5), rng.uniform(35, 65)
    along_m = np.arange(-_ASTERN_M, speed_mps * seconds + _AHEAD_M, _STEP_M)
    course_deg = rng.uniform(0, 360) + 9 * wander(along_m, (1500, 4000), rng)
    middle_m = np.cumsum(east_north_m(_STEP_M, course_deg), axis=0)
    middle_m -= middle_m[np.abs(along_m).argmin()]
    starboard = east_north_m(1.0, course_deg + 90)

    def place_m(ahead_m: Array | float, aside_m: Array | float) -> Array:
        def along(rows: Array) -> Array:
            return np.stack([np.interp(ahead_m, along_m, axis) for axis in rows.T], -1)

        return np.asarray(along(middle_m) + along(starboard) * np.asarray(aside_m)[..., None])

    def lat_lon(ahead_m: float, aside_m: float) -> tuple[float, float]:
        position = ORIGIN.moved(*place_m(ahead_m, aside_m))
        return round(position.lat_deg, 7), round(position.lon_deg, 7)

    marks, landmarks = [], []
    red_to_port, spacing_m = rng.random() < 0.6, rng.uniform(*spacings_m)
    gates_m = np.arange(rng.uniform(70, 150) - spacing_m, along_m[-1] - 2000, spacing_m)
    for gate, ahead_m in enumerate(gates_m):
        for side in -1, 1:
            colour = "red" if (side < 0) == red_to_port else "green"
            shape = str(
                rng.choice(
                    ["can" if side < 0 else "conical", "pillar", "stake", "spar"],
                    p=[0.35, 0.4, 0.15, 0.1],
                )
            )
            name = f"Channel {2 * gate + 1 + (colour == 'red')}"
            at = lat_lon(ahead_m + rng.normal(0, 22), side * half_width_m * rng.uniform(0.9, 1.25))
            if even:
                shape, at = "pillar", lat_lon(ahead_m, side * half_width_m)
            light = (
                f"Fl {colour[0].upper()} {2 + gate % 4}s" if shape in ("pillar", "stake") else None
            )
            marks.append(
                Mark(name, *at, "beacon" if shape == "stake" else "buoy", (colour,), shape, light)
            )
    for i, ahead_m in enumerate(np.arange(rng.uniform(250, 400), along_m[-1] - 2000, 330)):
        name, structure, colours, shape, light = _SIDE_MARKS[i % len(_SIDE_MARKS)]
        aside_m = rng.choice([-1, 1]) * rng.uniform(130, 230)
        repeat = f" {i // len(_SIDE_MARKS) + 1}" if i >= len(_SIDE_MARKS) else ""
        marks.append(
            Mark(name + repeat, *lat_lon(ahead_m, aside_m), structure, colours, shape, light)
        )
        if "black" in colours:
            kind: LandmarkKind = "rock" if structure == "beacon" else "wreck"
            landmarks.append(Landmark(kind, None, *lat_lon(ahead_m + 15, aside_m * 1.25)))

    ahead_m, banks = along_m[::8], []
    narrowing = np.interp(ahead_m, along_m[[0, -1]], [1.5, 0.35])
    for side in -1, 1:
        aside_m = side * (
            300
            + rng.uniform(150, 600) * narrowing * np.exp(0.25 * wander(ahead_m, (350, 2200), rng))
        )
        banks.append(place_m(ahead_m, aside_m))
    water = shapely.make_valid(shapely.Polygon(np.concatenate([banks[0], banks[1][::-1]])))
    inland = shapely.LineString(place_m(ahead_m[3:], 0.0)).buffer(3500, cap_style="flat")
    inland |= shapely.Point(middle_m[-1]).buffer(3500, quad_segs=4)

    land = charted_land(inland.simplify(50) - water)
    times_s = sample_times_s(seconds)
    track_m = place_m(
        speed_mps * times_s, half_width_m * (0.2 + 0.12 * wander(times_s, (45, 110), rng))
    )
    heading_deg = np.degrees(np.unwrap(np.arctan2(*np.gradient(track_m, axis=0).T)))
    attitude_deg = seaway_deg(times_s, rng) + np.outer(heading_deg, (1, 0, 0))
    return Passage(
        ORIGIN,
        START_S,
        track_m,
        attitude_deg,
        Chart(marks, landmarks, land, [Source("invented harbour")]),
    )
