"""From frame to matched marks: ours beside the paper's DETR, both in ONNX Runtime on two
threads.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from chartfusion_gui.bench.timing import milliseconds
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.vision.runtime import open_session
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.voyage.voyage import Voyage

PAPER_SIZE_PX = (960, 540)
_QUERIES = 5
_ROUNDS = 5


def export_baseline(path: Path) -> None:
    """Untrained weights take as long as trained ones."""
    from chartfusion_gui.training.detr import DetrFusion
    from chartfusion_gui.training.paper_network import export_paper_network

    export_paper_network(DetrFusion(), path, PAPER_SIZE_PX)


def _our_steps(voyage: Voyage) -> list[Callable[[], object]]:
    """For each decoded frame: the pose, the selection, cutting, both networks and decoding."""
    model, situation = load_method(), Situation.of(voyage)

    def step(time_s: float, size_px: tuple[int, int], pixels: np.ndarray) -> object:
        queries = situation.outlook(time_s, size_px).queries
        assert queries
        nearest = {
            name: getattr(queries, name)[:_QUERIES] for name in ("marks", "range_m", "bearing_deg")
        }
        return model.look(pixels, replace(queries, **nearest))

    return [
        partial(step, frame.time_s, frame.size_px, frame.pixels())
        for frame in voyage.cameras[0].footage.frames()
    ]


def _baseline_steps(baseline: Path, voyage: Voyage) -> list[Callable[[], object]]:
    """The network alone: preparing its input is not counted against it."""
    frame = next(voyage.cameras[0].footage.frames())
    rgb = frame.pixels()[None, ..., 2::-1].transpose(0, 3, 1, 2).astype(np.float32) / 255
    inputs = {
        "rgb": np.ascontiguousarray(rgb),
        "queries": np.full((1, _QUERIES, 2), 0.1, np.float32),
    }
    return [partial(open_session(baseline).run, None, inputs)] * 2


def time_fusion(baseline: Path, folders: dict[str, Path]) -> dict[str, float | None]:
    """The methods take turns, so that a busy spell of the machine slows all alike."""
    voyages = {name: open_voyage([path]) for name, path in folders.items()}
    steps = {f"fusion_{name}": _our_steps(voyage) for name, voyage in voyages.items()}
    if baseline.exists():
        steps["detr_540p"] = _baseline_steps(baseline, voyages["540p"])
    times = {f"{name}_first_ms": milliseconds(work[0]) for name, work in steps.items()}
    rounds = [
        {name: mean(map(milliseconds, work)) for name, work in steps.items()}
        for _ in range(_ROUNDS)
    ]
    times |= {f"{name}_ms": mean(timed[name] for timed in rounds) for name in steps}
    detr_ms = times.get("detr_540p_ms")
    return {
        f"fusion_speedup_{name}": detr_ms and detr_ms / times[f"fusion_{name}_ms"]
        for name in voyages
    } | times
