"""Trains the vision network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from chartfusion_gui.datasets.indexed import IndexedImage
from chartfusion_gui.evaluation.detection import rank_detections
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.training import vision_loss
from chartfusion_gui.training.backdrops import (
    Backdrop,
    indexed_images,
    real_backdrops,
    simulated_backdrops,
)
from chartfusion_gui.training.crops import CROP_COLUMNS, CROP_ROWS, CropMaker
from chartfusion_gui.training.loop import Task
from chartfusion_gui.training.onnx_export import export_onnx
from chartfusion_gui.training.vision_network import VisionNetwork
from chartfusion_gui.vision.detections import Detections
from chartfusion_gui.vision.detector import DETECTOR_FILE, Detector

_BATCH = 12
_SIMULATED_WORLDS = 70


class _FirstStage(Detector):
    """A checkpoint is judged without the inspector, which is trained after it."""

    def inspected(self, bgr: Array, found: Detections) -> Detections:
        return found


def export_vision(network: nn.Module, path: Path) -> None:
    example = torch.zeros((1, CROP_ROWS, CROP_COLUMNS, 3), dtype=torch.uint8)
    axes = {"bgr": {0: "pictures", 1: "rows", 2: "columns"}}
    export_onnx(network, path, {"bgr": example}, ["maps"], axes)


def shipped_lessons(
    data: Path, out: Path, seed: int
) -> tuple[list[Backdrop], list[Backdrop], list[IndexedImage]]:
    """The real and the simulated backdrops to learn from, and the val images."""
    images = indexed_images(data)
    # Two numbers in the seed keep these worlds apart from every one that `simulate` can make.
    simulated = simulated_backdrops(_SIMULATED_WORLDS, np.random.default_rng([seed, 0, 1]))
    val = [image for image in images if image.split == "val"]
    return real_backdrops(images, out / "water"), simulated, val


def vision_task(
    real: Sequence[Backdrop], simulated: Sequence[Backdrop], val: Sequence[IndexedImage]
) -> Task:
    maker = CropMaker(real, simulated)
    network = VisionNetwork(pretrained=True).to(memory_format=torch.channels_last)
    backbone = list(network.backbone.parameters())
    rest = [p for name, p in network.named_parameters() if not name.startswith("backbone")]

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        target = vision_loss.batch([maker.make(rng) for _ in range(_BATCH)])
        return vision_loss.losses(network(target["bgr"]), target)

    def validate(model: Path) -> dict[str, float]:
        detector = _FirstStage(model)
        with_aids = [image for image in val if len(image.xyxy(["aid"]))]
        aids = rank_detections(detector, with_aids, aids_are_boxed=True).summary()
        others = [image for image in val if not len(image.xyxy(["aid"]))]
        vessels = rank_detections(detector, others, aids_are_boxed=False).summary()
        return {
            "score": (aids["average_precision"] + vessels["average_precision"]) / 2,
            "aid_ap": aids["average_precision"],
            "aid_recall": aids["recall"],
            "vessel_ap": vessels["average_precision"],
            "vessel_f1": vessels["f1"],
        }

    return Task(
        DETECTOR_FILE,
        network,
        [(backbone, 5e-4), (rest, 2.5e-3)],
        batch_losses,
        export_vision,
        validate,
    )
