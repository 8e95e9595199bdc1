"""The built-in demo: one passage up a channel, on which four things go wrong in turn.

The faults are put into the log and the chart. Nothing tells the pipeline of them.
"""

from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np
import shapely

from chartfusion_gui.chart.chart import Chart, Shallow
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.settings.boat import Boat
from chartfusion_gui.simulation import simulator
from chartfusion_gui.simulation.harbour import charted_land, invented_passage
from chartfusion_gui.simulation.instruments import SensorErrors, sentences
from chartfusion_gui.simulation.passage import Passage, sample_times_s
from chartfusion_gui.simulation.transponders import ais_sentences, fit_transponders
from chartfusion_gui.simulation.world import Body
from chartfusion_gui.voyage.manifest import Chapter

SECONDS = 90.0
PLAN = simulator.Plan(
    SECONDS, (1280, 720), 24, fair_weather=True, quality=29, errors=SensorErrors(), compact=True
)
CHAPTERS = (
    Chapter(
        at_s=0,
        title="Entering the channel",
        caption="Buoys mark the way in. ChartFusion finds each one in the picture, and gives it "
        "its name from the chart.",
    ),
    Chapter(
        at_s=12,
        title="The compass goes wrong",
        caption="The compass drifts six degrees. Labels placed by compass alone slide off their "
        "buoys. Ours stay on, and correct the compass.",
        compare=True,
    ),
    Chapter(
        at_s=27,
        title="A buoy off station",
        caption="The yellow buoy has dragged its mooring. It is seen where the chart shows "
        "nothing, and is missed where the chart shows it.",
    ),
    Chapter(
        at_s=50,
        title="A boat crossing",
        caption="HERON is crossing ahead. The camera and her radio reports agree on where she is, "
        "and she will pass close.",
    ),
    Chapter(
        at_s=72,
        title="A false position",
        caption="The GPS jumps 80 metres sideways. The buoys say otherwise, so the crew is warned "
        "and the map follows the buoys.",
    ),
)
_SEED = 3
_COMPASS_DRIFTS_S, _COMPASS_ERROR_DEG = (13.0, 19.0), 6.0
_GPS_JUMPS_S, _GPS_ERROR_M = 74.0, 80.0
# Shallows lie within each distance of the land, and have each least depth.
_SHOALS_M = ((260.0, 5.0), (140.0, 2.0), (55.0, -0.5))


def write_story(out: Path, plan: simulator.Plan = PLAN) -> None:
    """`out` must be an existing folder."""
    rng = np.random.default_rng(_SEED)
    passage = invented_passage(SECONDS, rng, spacings_m=(140, 160))
    charted, dragged = (_yellow_buoy(passage, *place_m) for place_m in ((160, 68), (155, -59)))
    aids = simulator.aid_bodies(_with_mark(passage, dragged), plan, rng)
    boats = [
        _boat(passage, "motor boat", 66, 64, 85, 2.8, rng),
        _boat(passage, "yacht", 0, 620, 100, 2.5, rng),
        _boat(passage, "yacht", 85, 420, -110, 2.0, rng),
    ]
    log = _faulty_log(passage, plan)
    for transponder in fit_transponders(boats, SECONDS, false_m=0).values():
        log += ais_sentences(passage, transponder, SECONDS, rng)
    told = _with_mark(replace(passage, chart=_with_shoals(passage)), charted)
    simulator.write_chart_and_log(told, sorted(log, key=itemgetter(0)), out)
    simulator.describe_voyage(passage, out, Boat(cpa_limit_m=50, tcpa_limit_s=20), CHAPTERS)
    simulator.film_voyage(passage, plan, aids, boats, out, rng)


def _from_own_ship_m(passage: Passage, at_s: float, ahead_m: float, starboard_m: float) -> Array:
    forward = passage.velocity_at(at_s) / np.hypot(*passage.velocity_at(at_s))
    starboard = np.array([forward[1], -forward[0]])
    return np.asarray(passage.place_at(at_s) + ahead_m * forward + starboard_m * starboard)


def _yellow_buoy(passage: Passage, ahead_m: float, starboard_m: float) -> Mark:
    at = passage.origin.moved(*_from_own_ship_m(passage, 32, ahead_m, starboard_m))
    place = round(at.lat_deg, 7), round(at.lon_deg, 7)
    return Mark("Cable", *place, "buoy", ("yellow",), "conical", "Fl Y 4s")


def _with_mark(passage: Passage, mark: Mark) -> Passage:
    return replace(passage, chart=replace(passage.chart, marks=[*passage.chart.marks, mark]))


def _boat(
    passage: Passage,
    kind: str,
    at_s: float,
    ahead_m: float,
    crossing_deg: float,
    speed_mps: float,
    rng: np.random.Generator,
) -> Body:
    """It is dead ahead at `at_s`."""
    heading_deg = passage.attitude_at(at_s).yaw_deg + crossing_deg
    place_m = _from_own_ship_m(passage, at_s, ahead_m, 0)
    return replace(Body.boat(kind, place_m, heading_deg, speed_mps, rng), placed_s=at_s)


def _faulty_log(passage: Passage, plan: simulator.Plan) -> list[tuple[float, str]]:
    error_deg = np.interp(sample_times_s(SECONDS), _COMPASS_DRIFTS_S, (0, _COMPASS_ERROR_DEG))
    drifting = replace(passage, attitude_deg=passage.attitude_deg + np.outer(error_deg, (1, 0, 0)))
    jump_m = east_north_m(_GPS_ERROR_M, passage.attitude_at(_GPS_JUMPS_S).yaw_deg + 100)
    before, after = (
        sentences(told, SECONDS, plan.errors, np.random.default_rng(_SEED))
        for told in (drifting, replace(drifting, place_m=drifting.place_m + jump_m))
    )
    return [
        true if true[0] < passage.start_s + _GPS_JUMPS_S else false
        for true, false in zip(before, after, strict=True)
    ]


def _with_shoals(passage: Passage) -> Chart:
    land_m = shapely.union_all([shapely.Polygon(shore_m) for shore_m in passage.shores_m()])
    shallows = [
        Shallow(area, least_m)
        for within_m, least_m in _SHOALS_M
        for area in charted_land(land_m.buffer(within_m).simplify(4) - land_m.buffer(-30))
    ]
    return replace(passage.chart, shallows=shallows)
