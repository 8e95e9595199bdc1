"""Makes the two labelled sets on which the methods are compared.

    python -m chartfusion_gui.bench.canal DIR

Marks stand close to the track, so that they are large in pictures small enough for a processor to
train the paper's transformers on.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from chartfusion_gui.chart.geojson import write_geojson
from chartfusion_gui.evaluation.true_boxes import true_boxes
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.labelling.extracting import add_voyage, known_from
from chartfusion_gui.labelling.store import Store
from chartfusion_gui.outputs import new_folder
from chartfusion_gui.simulation.harbour import invented_passage
from chartfusion_gui.simulation.instruments import SensorErrors
from chartfusion_gui.simulation.passage import sample_times_s
from chartfusion_gui.simulation.simulator import Plan, simulate
from chartfusion_gui.voyage.manifest import CHART_FILE
from chartfusion_gui.voyage.opening import open_voyage

_SIZE_PX = (256, 96)
# For each set: its seeds, and each voyage's seconds and frames a second.
_SETS = {"learn": (range(201, 221), 60, 1), "test": (range(301, 311), 10, 5)}
_MARKS_A_SECOND = 0.16
_BEYOND_THE_END_S = 25
_MISSING_SHARE = _UNCHARTED_SHARE = 0.15


def render_canal(folder: Path, seed: int, plan: Plan) -> Path:
    """Some charted marks are not there, and some that are there are not charted."""
    rng, reach_s = np.random.default_rng(seed), plan.seconds + _BEYOND_THE_END_S
    passage, marks = invented_passage(reach_s, rng), []
    for model in passage.chart.marks[: round(reach_s * _MARKS_A_SECOND)]:
        abeam_s, aside_m = rng.uniform(4, reach_s), rng.choice([-1, 1]) * rng.uniform(5, 22)
        offset_m = east_north_m(aside_m, passage.attitude_at(abeam_s).yaw_deg + 90)
        position = passage.origin.moved(*(passage.place_at(abeam_s) + offset_m))
        lat_deg, lon_deg = round(position.lat_deg, 7), round(position.lon_deg, 7)
        marks.append(replace(model, lat_deg=lat_deg, lon_deg=lon_deg))
    fates = list(zip(marks, rng.random(len(marks)).tolist(), strict=True))
    afloat = replace(passage.chart, marks=[m for m, fate in fates if fate > _MISSING_SHARE])
    charted = replace(afloat, marks=[m for m, fate in fates if fate < 1 - _UNCHARTED_SHARE])
    sailed = slice(len(sample_times_s(plan.seconds)))
    passage = replace(
        passage,
        place_m=passage.place_m[sailed],
        attitude_deg=passage.attitude_deg[sailed],
        chart=afloat,
    )
    simulate(passage, plan, new_folder(folder), rng)
    write_geojson(charted, folder / CHART_FILE)
    return folder


def make_sets(out: Path) -> None:
    for name, (seeds, seconds, frames_a_second) in _SETS.items():
        with Store(out / name) as store:
            for seed in seeds:
                errors = SensorErrors(2.0 * (seed % 3 - 1), gps_m=1.0, buoy_swing_m=1.5)
                plan = Plan(seconds, _SIZE_PX, frames_a_second, errors=errors)
                voyage = render_canal(out / "voyages" / str(seed), seed, plan)
                add_voyage(store, open_voyage([voyage]), 0, known_from(true_boxes(voyage)))


if __name__ == "__main__":
    make_sets(new_folder(Path(sys.argv[1])))
