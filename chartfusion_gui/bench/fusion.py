"""From frame to matched marks: ours beside the paper's DETR, both in ONNX Runtime on two
threads.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np

from chartfusion_gui.bench.timing import milliseconds
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.analysis import Analyst, Findings, Slots
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.vision.runtime import NO_ACCELERATOR, open_session
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.voyage.voyage import Voyage

PAPER_SIZE_PX = (960, 540)
_QUERIES = 5
_ROUNDS = 3


def export_baseline(path: Path) -> None:
    """Untrained weights take as long as trained ones."""
    from chartfusion_gui.training.detr import DetrFusion
    from chartfusion_gui.training.paper_network import export_paper_network

    export_paper_network(DetrFusion(), path, PAPER_SIZE_PX)


def _our_steps(voyage: Voyage) -> list[Callable[[], object]]:
    """For each decoded frame that is analysed, the whole way to its scene: the pose, cutting, the
    networks, tracking, and the survey when that is due. Other vessels are left out.
    """
    analyst, situation = Analyst(load_method()), Situation.of(voyage)
    footage = voyage.cameras[0].footage
    findings: Findings | None = None
    slots, frames = Slots(footage.start_s), list(footage.frames())

    def step(frame: Frame, previous_s: float | None) -> object:
        nonlocal findings
        if slots.surveys(frame.time_s, previous_s):
            analysis, before = analyst.analyse(frame, situation), findings if previous_s else None
            findings = analyst.survey_marks(before, frame, analysis, situation)
        else:
            analysis = analyst.analyse(frame, situation, findings)
        return compose(situation, frame.time_s, frame.size_px, analysis, findings)

    previous = [None, *(frame.time_s for frame in frames)]
    analysed = [
        (f, t) for f, t in zip(frames, previous, strict=False) if slots.analyses(f.time_s, t)
    ]
    for frame, _ in analysed:
        frame.pixels()
    return [partial(step, *pair) for pair in analysed]


def _baseline_steps(baseline: Path, voyage: Voyage) -> list[Callable[[], object]]:
    """The network alone: preparing its input is not counted against it."""
    frame = next(voyage.cameras[0].footage.frames())
    rgb = frame.pixels()[None, ..., 2::-1].transpose(0, 3, 1, 2).astype(np.float32) / 255
    inputs = {
        "rgb": np.ascontiguousarray(rgb),
        "queries": np.full((1, _QUERIES, 2), 0.1, np.float32),
    }
    return [partial(open_session(baseline).run, None, inputs)] * 3


def time_fusion(baseline: Path, folders: dict[str, Path]) -> dict[str, float | None]:
    """The methods take turns, so that a busy spell of the machine slows all alike.

    A first frame is timed once, and is left out of the means.
    """
    os.environ[NO_ACCELERATOR] = "1"
    voyages = {name: open_voyage([path]) for name, path in folders.items()}
    steps = {f"fusion_{name}": _our_steps(voyage) for name, voyage in voyages.items()}
    if baseline.exists():
        steps["detr_540p"] = _baseline_steps(baseline, voyages["540p"])
    times = {f"{name}_first_ms": milliseconds(work[0]) for name, work in steps.items()}
    rounds = [
        {name: mean([milliseconds(step) for step in work][1:]) for name, work in steps.items()}
        for _ in range(_ROUNDS)
    ]
    times |= {f"{name}_ms": mean(timed[name] for timed in rounds) for name in steps}
    detr_ms = times.get("detr_540p_ms")
    return {
        f"fusion_speedup_{name}": detr_ms and detr_ms / times[f"fusion_{name}_ms"]
        for name in voyages
    } | times
