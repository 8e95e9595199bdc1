"""The paper's table and figures, for any methods on one set."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import onnx

from chartfusion_gui.evaluation import plots
from chartfusion_gui.evaluation.verdicts import Outcome
from chartfusion_gui.fusion import methods
from chartfusion_gui.fusion.distance_baseline import DISTANCE_FILE, DistanceMatcher
from chartfusion_gui.fusion.image_matcher import ImageMatcher
from chartfusion_gui.fusion.matchers import FUSION_FILE
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.vision.detector import DETECTOR_FILE
from chartfusion_gui.vision.inspector import EMBEDDER_FILE, INSPECTOR_FILE

_SCORES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "miou": "Mean IoU",
    "f1_loose": "F1 at IoU 0.2",
    "map50": "Detector mAP 0.5",
    "map50_95": "mAP 0.5–0.95",
}
_NETWORKS = {
    "fusion": (DETECTOR_FILE, FUSION_FILE),
    "hungarian": (DETECTOR_FILE,),
    "distance": (DETECTOR_FILE, DISTANCE_FILE),
    "raycast": (DETECTOR_FILE,),
    "projection": (),
}


def parameters(model: FusionModel) -> int:
    """Of the networks that were run. The inspector is loaded when it is first needed."""
    name, folder = methods.locate(model.name)
    inspector = [EMBEDDER_FILE, INSPECTOR_FILE] if "inspector" in vars(model.detector) else []
    return sum(
        math.prod(weight.dims)
        for file in [*_NETWORKS.get(name, [f"{name}.onnx"]), *inspector]
        for weight in onnx.load(folder / file).graph.initializer
    )


def _row(method: str, outcome: Outcome, model: FusionModel) -> list[str]:
    assert outcome.scores
    assert outcome.latency_ms
    size_px = (
        model.matcher.size_px
        if isinstance(model.matcher, ImageMatcher)
        else outcome.frames[0].picture().shape[1::-1]
    )
    return [
        re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(method.split())),
        "{}×{}".format(*size_px),
        f"{parameters(model) / 1e6:.1f} M",
        *(f"{outcome.scores[key]:.3f}" if key in outcome.scores else "" for key in _SCORES),
        f"{outcome.latency_ms:.1f}",
        f"{1000 / outcome.latency_ms:.0f}",
    ]


def write_report(
    outcomes: Mapping[str, Outcome], models: Mapping[str, FusionModel], out: Path
) -> None:
    header = ["Method", "Resolution", "Parameters", *_SCORES.values(), "Latency, ms", "FPS"]
    rows = [header, ["---"] * len(header)]
    rows += [_row(method, outcome, models[method]) for method, outcome in outcomes.items()]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    (out / "comparison.md").write_text(table, "utf-8")
    plots.f1_by_distance(outcomes).savefig(out / "f1-by-distance.png")
    ranger = DistanceMatcher(methods.locate(methods.DISTANCE)[1])
    for number, (method, outcome) in enumerate(outcomes.items(), start=1):
        stem = f"{number}-" + re.sub(r"[^\w.-]+", "-", Path(method).resolve().name)
        plots.associations(method, outcome.frames, ranger).savefig(out / f"{stem}-associations.png")
        plots.worst_frames(method, outcome.frames).savefig(out / f"{stem}-worst-frames.png")
