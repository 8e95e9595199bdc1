"""An invented harbour as seen from its quay, and boats that cross the view."""

from dataclasses import replace

import numpy as np
import shapely

from chartfusion_gui.chart.chart import Chart, Source
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.simulation.harbour import ORIGIN, START_S, charted_land
from chartfusion_gui.simulation.passage import Passage, sample_times_s, wander
from chartfusion_gui.simulation.world import Body

_LANES_M = (60.0, 190.0)
_TRIES = 200


def quay(seconds: float, rng: np.random.Generator) -> Passage:
    """A passage that goes nowhere: the cameras face across a basin."""
    heading_deg = rng.uniform(0, 360)
    around_deg = np.linspace(-88, 88, 60)
    shore_m = rng.uniform(550, 1000) * np.exp(0.12 * wander(around_deg, (30, 120), rng))
    behind_m = east_north_m(4.0, heading_deg + 180)
    basin = shapely.Polygon([*east_north_m(shore_m, heading_deg + around_deg), behind_m])

    # In halves, since land with a hole in it has no outer shoreline.
    halves = [shapely.box(-3000, -3000, 0, 3000), shapely.box(0, -3000, 3000, 3000)]
    land = [part for half in halves for part in charted_land(half - basin)]
    count = len(sample_times_s(seconds))
    return Passage(
        ORIGIN,
        START_S,
        np.zeros((count, 2)),
        np.tile((heading_deg, 0.0, 0.0), (count, 1)),
        Chart([], [], land, [Source("invented harbour")]),
    )


def crossing_boats(
    passage: Passage, seconds: float, count: int, rng: np.random.Generator
) -> list[Body]:
    """From left and right by turns, each in a lane of its own, and clear of each other if there is
    room.
    """
    moments_s = np.arange(0, seconds + 1)
    paths_m = [np.array([passage.place_at(moment_s) for moment_s in moments_s])]
    boats = []
    for number, lane_m in enumerate(np.geomspace(*_LANES_M, count)):
        kind = "yacht" if rng.random() < 0.25 else "motor boat"
        body = Body.boat(kind, np.zeros(2), 0, rng.uniform(1.5, 3.5), rng)
        for _ in range(_TRIES):
            met_s = seconds * rng.uniform(0.2, 0.8)
            facing_deg = passage.attitude_at(met_s).yaw_deg
            place_m = passage.place_at(met_s) + east_north_m(
                lane_m * rng.uniform(0.92, 1.08), facing_deg + rng.uniform(-10, 10)
            )
            heading_deg = facing_deg + (-1) ** number * 90 + rng.uniform(-25, 25)
            turn_dps = rng.uniform(-0.6, 0.6)
            boat = replace(
                body, place_m=place_m, heading_deg=heading_deg, placed_s=met_s, turn_dps=turn_dps
            )
            path_m = np.array([boat.place_at(moment_s) for moment_s in moments_s])
            own_m, *others_m = np.linalg.norm(paths_m - path_m, axis=2).min(axis=1)
            if own_m > 15 + body.size_m and min(others_m, default=np.inf) > 20:
                break
        paths_m.append(path_m)
        boats.append(boat)
    return boats
