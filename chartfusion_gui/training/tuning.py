"""Tasks that teach our own networks from an owner's labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from chartfusion_gui.datasets.indexed import IndexedImage
from chartfusion_gui.training import vision_loss
from chartfusion_gui.training.backdrops import Backdrop
from chartfusion_gui.training.crops import CropMaker
from chartfusion_gui.training.fusion_task import fusion_task
from chartfusion_gui.training.geometric_scenes import GeometricScene, random_scene
from chartfusion_gui.training.inspector_task import inspector_task
from chartfusion_gui.training.labelled_scenes import varied
from chartfusion_gui.training.loop import Task
from chartfusion_gui.training.onnx_import import load_exported
from chartfusion_gui.training.vision_network import VisionNetwork
from chartfusion_gui.training.vision_task import export_vision
from chartfusion_gui.vision.detector import DETECTOR_FILE

Validate = Callable[[Path], dict[str, float]]

_CROPS = 8
_DETECTOR_RATE, _FRESH_DETECTOR_RATE, _BACKBONE_SHARE = 4e-4, 2.5e-3, 0.2
_RATE = 2e-4
_CANDIDATES_A_STEP = 10
# The rest are random scenes, which keep it able in crowds that the owner has not yet met.
_OWN_SCENES_SHARE = 0.5


def detector_tuning(
    backdrops: Sequence[Backdrop], start: Path, fresh: bool, validate: Validate
) -> Task:
    """A `fresh` network starts from ImageNet instead of from `start`."""
    maker = CropMaker(backdrops, [])
    network = VisionNetwork(pretrained=fresh)
    if not fresh:
        load_exported(network, start / DETECTOR_FILE, export_vision)
    network.to(memory_format=torch.channels_last)

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        network.train(fresh)  # A loaded network's batch norms are folded into its weights.
        crops = [maker.make(rng) for _ in range(_CROPS)]
        target = vision_loss.batch(crops)
        return vision_loss.losses(network(target["bgr"]), target)

    rate = _FRESH_DETECTOR_RATE if fresh else _DETECTOR_RATE
    rest = [p for name, p in network.named_parameters() if not name.startswith("backbone")]
    rates = [(list(network.backbone.parameters()), rate * _BACKBONE_SHARE), (rest, rate)]
    return Task(
        DETECTOR_FILE, network, rates, batch_losses, export_vision, validate, is_trained=not fresh
    )


def transformer_tuning(
    scenes: Sequence[GeometricScene], start: Path, fresh: bool, validate: Validate, seed: int
) -> Task:
    def make_scene(rng: np.random.Generator) -> GeometricScene:
        own = fresh or rng.random() < _OWN_SCENES_SHARE
        return varied(scenes, rng) if own else random_scene(rng)

    task = replace(fusion_task(seed, make_scene), validate=validate)
    return task if fresh else _going_on_from(start, task)


def inspector_tuning(
    backdrops: Sequence[Backdrop], val: Sequence[IndexedImage], model: Path, steps: int, seed: int
) -> Task:
    """Left as it was, it would overrule the detector on the very aids that are new to both."""
    task = inspector_task(backdrops, [], val, model, steps * _CANDIDATES_A_STEP, seed)
    return _going_on_from(model, task)


def _going_on_from(model: Path, task: Task) -> Task:
    load_exported(task.network, model / task.onnx_name, task.export)
    return replace(task, rates=[(list(task.network.parameters()), _RATE)], is_trained=True)
