"""Trains the distance baseline's range estimate."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torchvision.ops import MLP

from chartfusion_gui.fusion.distance_baseline import (
    BOX_FEATURES,
    DISTANCE_FILE,
    DistanceMatcher,
    box_features,
)
from chartfusion_gui.fusion.image_matcher import RANGE_UNIT_M
from chartfusion_gui.fusion.tokens import NOT_VISIBLE
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.training.geometric_scenes import GeometricScene
from chartfusion_gui.training.loop import Task
from chartfusion_gui.training.onnx_export import export_onnx

_BATCH = 8


def export_distance(network: nn.Module, path: Path) -> None:
    inputs = {"features": torch.zeros(2, BOX_FEATURES)}
    export_onnx(network, path, inputs, ["range_share"], {"features": {0: "boxes"}})


def _boxes_and_ranges_m(scene: GeometricScene) -> tuple[Array, Array]:
    visible = scene.answers != NOT_VISIBLE
    return scene.aids.xyxy[scene.answers[visible]], scene.queries.range_m[visible].clip(min=1)


def distance_task(
    make_scene: Callable[[np.random.Generator], GeometricScene], checked: list[GeometricScene]
) -> Task:
    """As in the paper, the output is a share of 1000 m. The loss is on its ratio to the truth."""
    network = nn.Sequential(MLP(BOX_FEATURES, [32, 32, 1]), nn.Flatten(0), nn.Sigmoid())

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        features, ranges_m = [], []
        for scene in (make_scene(rng) for _ in range(_BATCH)):
            xyxy, range_m = _boxes_and_ranges_m(scene)
            features.append(box_features(scene.queries.view, xyxy))
            ranges_m.append(range_m.astype(np.float32))
        guessed_m = network(torch.from_numpy(np.concatenate(features))) * RANGE_UNIT_M
        errors = (guessed_m / torch.from_numpy(np.concatenate(ranges_m))).log().abs()
        return {"range": errors.sum() / max(len(errors), 1)}

    def validate(model: Path) -> dict[str, float]:
        matcher, errors = DistanceMatcher(model), []
        for scene in checked:
            xyxy, range_m = _boxes_and_ranges_m(scene)
            errors += np.abs(matcher.ranges_m(scene.queries.view, xyxy) / range_m - 1).tolist()
        error = float(np.median(errors or [1.0]))
        return {"score": 1 - error, "median_range_error": error}

    rates = [(list(network.parameters()), 1e-2)]
    return Task(DISTANCE_FILE, network, rates, batch_losses, export_distance, validate)
