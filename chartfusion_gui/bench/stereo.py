"""On simulated pairs: our correlation beside the paper's SIFT, and the whole stereo pipeline."""

from functools import partial
from pathlib import Path
from statistics import mean

import cv2
import numpy as np

from chartfusion_gui.bench.timing import milliseconds
from chartfusion_gui.fusion.methods import DEFAULT_METHOD, load_method
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.simulation.quay import quay
from chartfusion_gui.simulation.simulator import Plan
from chartfusion_gui.simulation.stereo_voyage import PAPER_BASELINE_M, RigPlan, simulate_stereo
from chartfusion_gui.simulation.weather import Weather
from chartfusion_gui.simulation.world import Body, World
from chartfusion_gui.stereo.correlation import by_correlation
from chartfusion_gui.stereo.sift import by_sift
from chartfusion_gui.voyage.opening import open_voyage

# The paper's rig.
_VIEW = View(Lens(1920, 1080, 1154.0), Attitude(), 3.0)
_BOATS_M = [(-30, 60), (-20, 150), (5, 100), (50, 200), (45, 80)]
_ROUNDS = 5
_HARBOUR_S, _PAIRS_A_SECOND = 8, 15
_METHODS = {"correlation": by_correlation, "sift": by_sift}


def time_stereo() -> dict[str, float]:
    rng = np.random.default_rng(7)
    boats = [
        Body.boat("motor boat", np.array(place_m), rng.uniform(40, 140), 0, rng)
        for place_m in _BOATS_M
    ]
    world = World(Weather.fair(0), [np.array([(-2000.0, 900.0), (2000.0, 900.0)])], boats, rng)
    left, right = (
        world.photograph(_VIEW, np.array([east_m, 0]), 0) for east_m in (0, PAPER_BASELINE_M)
    )
    pair = [cv2.cvtColor(photo.bgr, cv2.COLOR_BGR2GRAY) for photo in (left, right)]
    rounds = [
        {
            name: mean(
                milliseconds(partial(method, pair[0], pair[1], seen.xyxy))
                for seen in left.appearances
            )
            for name, method in _METHODS.items()
        }
        for _ in range(_ROUNDS)
    ]
    figures = {f"stereo_{name}_ms": mean(timed[name] for timed in rounds) for name in _METHODS}
    return {
        "stereo_speedup": figures["stereo_sift_ms"] / figures["stereo_correlation_ms"]
    } | figures


def render_harbour(folder: Path) -> Path:
    rng = np.random.default_rng(7)
    folder.mkdir()
    plan = Plan(_HARBOUR_S, frames_a_second=_PAIRS_A_SECOND, fair_weather=True)
    simulate_stereo(quay(_HARBOUR_S, rng), plan, RigPlan(), folder, rng)
    return folder


def time_traffic(harbour: Path) -> dict[str, float]:
    """The whole pipeline, from decoding both cameras to the scene, with no window."""
    voyage, model = open_voyage([harbour]), load_method(DEFAULT_METHOD)
    took_ms = milliseconds(lambda: list(scenes(voyage, model)))
    return {"stereo_pairs_a_second": 1000 * voyage.cameras[0].footage.count_frames() / took_ms}
