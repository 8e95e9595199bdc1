"""Runs every benchmark."""

import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from chartfusion_gui.bench import fusion, stereo, window
from chartfusion_gui.bench.inputs import render_voyage
from chartfusion_gui.progress import with_progress

Result = TypeVar("Result")


def _alone(work: Callable[[], Result]) -> Result:
    """In a fresh process, so that one measurement's memory and threads do not count in the next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work).result()


def run_benchmarks() -> dict[str, float | None]:
    """Without torch there is no baseline, and the ratios to it are None."""
    with tempfile.TemporaryDirectory() as scratch:
        baseline, small, large, live = (
            Path(scratch, name) for name in ("detr.onnx", "540p", "1080p", "720p")
        )
        with suppress(ImportError):
            _alone(partial(fusion.export_baseline, baseline))
        voyages = {
            "540p": render_voyage(small, fusion.PAPER_SIZE_PX, 5, 15),
            "1080p": render_voyage(large, (1920, 1080), 4, 30),
        }
        render_voyage(live, (1280, 720), 1, 30)
        measurements: list[Callable[[], Mapping[str, float | None]]] = [
            partial(fusion.time_fusion, baseline, voyages),
            stereo.time_stereo,
            partial(stereo.time_traffic, stereo.render_harbour(Path(scratch, "harbour"))),
            partial(window.time_replay, large),
            partial(window.time_live, live, "live_quiet", ais_targets=0, attitude_hz=10),
            partial(window.time_live, live, "live_busy", ais_targets=300, attitude_hz=50),
        ]
        results = [_alone(measure) for measure in with_progress(measurements, "Timing")]
    return {name: value and round(value, 1) for result in results for name, value in result.items()}
