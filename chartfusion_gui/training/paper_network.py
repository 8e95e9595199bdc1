"""What the paper's two fusion transformers share: chart marks take the place of object queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import timm
import torch
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torchvision.ops import MLP

from chartfusion_gui.errors import UserError
from chartfusion_gui.training.onnx_export import export_onnx

SMALL_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_RANGE_BINS, _BEARING_BINS = 41, 81
_MASKED = -1e4


class Answers(NamedTuple):
    """`logits` of visibility and `boxes` come from each decoder layer, the last one last. Boxes are
    centre and size in fractions of the picture. `attention` is x, y and weight of the points that
    each query reads in the last layer.
    """

    logits: Tensor
    boxes: Tensor
    attention: Tensor


class BinnedEmbedding(nn.Module):
    """A learned vector for each 25 m of range, joined to one for each 4.5 degrees of bearing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_range = nn.Embedding(_RANGE_BINS, width // 2)
        self.of_bearing = nn.Embedding(_BEARING_BINS, width // 2)

    def forward(self, queries: Tensor) -> Tensor:
        range_bin = queries[..., 0].clamp(0, 1) * (_RANGE_BINS - 1)
        bearing_bin = (queries[..., 1].clamp(-1, 1) + 1) / 2 * (_BEARING_BINS - 1)
        return torch.cat([self.of_range(range_bin.long()), self.of_bearing(bearing_bin.long())], -1)


def query_embedding(width: int, binned: bool) -> nn.Module:
    if binned:
        return BinnedEmbedding(width)
    layers: nn.Sequential = MLP(2, [width // 2, width])
    # Bearings in view span a third of their scale, too little for the usual start to tell apart.
    nn.init.normal_(next(layers.parameters()), std=4)
    return layers


def box_head(width: int) -> nn.Sequential:
    """Starts at a box as small as a distant buoy, in the middle."""
    head: nn.Sequential = MLP(width, [width, width, 4])
    *_, weight, bias = head.parameters()
    nn.init.zeros_(weight)
    bias.data = torch.tensor([0.0, 0.0, -4.0, -3.0])
    return head


@contextmanager
def downloading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"{name} could not be downloaded from Hugging Face. Go online and try again."
        ) from error


class Backbone(nn.Module):
    """ImageNet features of RGB from 0 to 1. As in DETR, its batch statistics never change."""

    def __init__(self, name: str, stages: tuple[int, ...], pretrained: bool) -> None:
        super().__init__()
        with downloading(f"timm/{name}"):
            body: Any = timm.create_model(name, pretrained, num_classes=0)
        body.prune_intermediate_layers(list(stages))
        self.body, self.stages = body, list(stages)
        self.channels: list[int] = [body.feature_info[stage]["num_chs"] for stage in stages]
        self.body.to(memory_format=torch.channels_last)
        self.body.requires_grad_(name != SMALL_BACKBONE)
        self.mean = nn.Buffer(torch.tensor(IMAGENET_DEFAULT_MEAN)[:, None, None])
        self.spread = nn.Buffer(torch.tensor(IMAGENET_DEFAULT_STD)[:, None, None])
        self.train()

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def forward(self, rgb: Tensor) -> list[Tensor]:
        scaled = (rgb - self.mean) / self.spread
        return list(
            self.body.forward_intermediates(
                scaled, self.stages, stop_early=True, intermediates_only=True
            )
        )


def attention_mask(padding: Tensor | None) -> Tensor | None:
    """Keeps real queries from attending to padding."""
    return None if padding is None else padding[:, None, None, :] * _MASKED


class _Exported(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor, queries: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        answers: Answers = self.network(rgb, queries)
        return answers.logits[-1].sigmoid(), answers.boxes[-1], answers.attention


def export_paper_network(network: nn.Module, path: Path, size_px: tuple[int, int]) -> None:
    """For one size of picture, and any number of queries."""
    inputs = {"rgb": torch.zeros(1, 3, size_px[1], size_px[0]), "queries": torch.zeros(1, 3, 2)}
    outputs = ["visibility", "boxes", "attention"]
    export_onnx(_Exported(network), path, inputs, outputs, {"queries": {1: "queries"}})
