"""Trains the paper's fusion transformers on an ATON-format set."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torchvision.ops import box_convert, generalized_box_iou_loss

from chartfusion_gui.datasets.aton import AtonSample, size_of, to_fractions
from chartfusion_gui.fusion.image_matcher import picture_input, query_input
from chartfusion_gui.training.augmenting import flipped_boxes, mirrored_queries, with_noise
from chartfusion_gui.training.loop import Task
from chartfusion_gui.training.paper_network import Answers, export_paper_network
from chartfusion_gui.vision.cuts import TILE_PX
from chartfusion_gui.vision.images import read_image

BATCH = 8
EPOCHS = 100
RATE, _BACKBONE_SHARE = 1e-4, 0.1
_DROP_AFTER = 0.65
_L1_WEIGHT, _GIOU_WEIGHT = 3.0, 7.0
_WIDEST_PX = 960
# The paper names this flip and gives no share for it.
_UPSIDE_DOWN_SHARE = 0.1


class Batch(NamedTuple):
    """`boxes` are NaN for a query that is not visible."""

    rgb: Tensor
    queries: Tensor
    padding: Tensor
    boxes: Tensor


def input_size_px(sample: AtonSample, whole_tiles: bool) -> tuple[int, int]:
    size_px = np.array(size_of(read_image(sample.image)))
    step_px = TILE_PX if whole_tiles else 1
    sides = np.ceil(size_px * min(1, _WIDEST_PX / size_px[0]) / step_px - 1e-6) * step_px
    return int(sides[0]), int(sides[1])


def batch_of(
    samples: Sequence[AtonSample], size_px: tuple[int, int], rng: np.random.Generator
) -> Batch:
    """Half the frames are mirrored and, as in the authors' code, only those get noise."""
    pictures, asked, wanted = [], [], []
    for sample in samples:
        bgr = read_image(sample.image)
        width_px, height_px = size_of(bgr)
        queries, xyxy = sample.queries((width_px, height_px)), sample.true_xyxy(size_of(bgr))
        if rng.random() < 0.5:
            bgr, xyxy = bgr[:, ::-1], flipped_boxes(xyxy, width_px)
            queries = with_noise(mirrored_queries(queries), rng)
        if rng.random() < _UPSIDE_DOWN_SHARE:
            bgr, xyxy = bgr[::-1], flipped_boxes(xyxy, height_px, axis=1)
        rows, scaled = query_input(queries)
        pictures.append(torch.from_numpy(picture_input(bgr, size_px)))
        asked.append(torch.from_numpy(scaled))
        wanted.append(torch.from_numpy(to_fractions(xyxy[rows], width_px, height_px)).float())
    real = pad_sequence([torch.ones(len(rows)) for rows in asked], batch_first=True)
    return Batch(
        torch.stack(pictures),
        pad_sequence(asked, batch_first=True),
        real == 0,
        pad_sequence(wanted, batch_first=True, padding_value=torch.nan),
    )


def losses(answers: Answers, batch: Batch) -> dict[str, Tensor]:
    """Averaged over the decoder's layers. Padding adds nothing, nor does an unseen mark's box."""
    visible, layers = batch.boxes[..., 0].isfinite(), len(answers.logits)
    logits = answers.logits[:, ~batch.padding]
    found = answers.boxes[:, visible].flatten(0, 1)
    wanted = batch.boxes[visible].repeat(layers, 1)
    corners = (box_convert(cxcywh, "cxcywh", "xyxy") for cxcywh in (found, wanted))
    count = max(len(wanted), 1)
    return {
        "visibility": functional.binary_cross_entropy_with_logits(
            logits, visible[~batch.padding].float().expand_as(logits)
        ),
        "l1": _L1_WEIGHT * (found - wanted).abs().sum() / count,
        "giou": _GIOU_WEIGHT * generalized_box_iou_loss(*corners, reduction="sum") / count,
    }


def stepped_pace(step: int, steps: int) -> float:
    return 1.0 if step <= _DROP_AFTER * steps else 0.1


def paper_task(
    onnx_name: str,
    network: nn.Module,
    samples: Sequence[AtonSample],
    size_px: tuple[int, int],
    rate: float,
    validate: Callable[[Path], dict[str, float]],
) -> Task:
    backbone = list(network.get_submodule("backbone").parameters())
    rest = [p for name, p in network.named_parameters() if not name.startswith("backbone")]

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        batch = batch_of([samples[i] for i in rng.integers(len(samples), size=BATCH)], size_px, rng)
        return losses(network(batch.rgb, batch.queries, batch.padding), batch)

    return Task(
        onnx_name,
        network,
        [(backbone, rate * _BACKBONE_SHARE), (rest, rate)],
        batch_losses,
        partial(export_paper_network, size_px=size_px),
        validate,
        pace=stepped_pace,
        weight_decay=1e-4,
    )
