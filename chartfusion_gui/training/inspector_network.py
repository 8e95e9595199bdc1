"""The inspector's two halves: a frozen DINOv2, and the small head that learns to read it."""

from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from transformers import AutoModel

from chartfusion_gui.training.onnx_export import export_onnx
from chartfusion_gui.vision.detections import KINDS
from chartfusion_gui.vision.patches import PATCH_PX

TEACHER = "facebook/dinov2-small"
_CELLS = PATCH_PX // 14
_WIDTH = 384
# Tokens are normalised, so this many steps to a unit fits them in a byte.
_STEPS_A_UNIT = 24


class _Embedder(nn.Module):
    """From uint8 BGR patches to int8 tokens, shape (N, 1 + cells, width)."""

    def __init__(self) -> None:
        super().__init__()
        source = AutoModel.from_pretrained(TEACHER, attn_implementation="eager")
        self.project, self.layers = source.embeddings.patch_embeddings, source.encoder.layer
        shaped = torch.zeros(1, 1 + _CELLS**2, _WIDTH)
        with torch.no_grad():
            self.places = source.embeddings.interpolate_pos_encoding(shaped, PATCH_PX, PATCH_PX)
            self.places[:, 0] += source.embeddings.cls_token[0]

    def forward(self, bgr: Tensor) -> Tensor:
        cells = self.project((bgr.flip(3).permute(0, 3, 1, 2).float() - 114.0) * (1 / 58.0))
        tokens = nn.functional.pad(cells, (0, 0, 1, 0)) + self.places
        for layer in self.layers:
            tokens = layer(tokens)
        steps = nn.functional.layer_norm(tokens, (_WIDTH,)) * _STEPS_A_UNIT
        return steps.clamp(-127, 127).round().to(torch.int8)


def export_embedder(path: Path) -> None:
    example = {"bgr": torch.zeros((2, PATCH_PX, PATCH_PX, 3), dtype=torch.uint8)}
    whole = path.with_suffix(".fp32")
    export_onnx(_Embedder(), whole, example, ["tokens"], {"bgr": {0: "patches"}})
    # Seven bits, since processors without VNNI overflow on eight.
    quantize_dynamic(
        whole, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
    )
    whole.unlink()


class InspectorNetwork(nn.Module):
    """For each patch and kind: the log odds that it is one."""

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Linear(_WIDTH, width), nn.GELU())
        self.arrange = nn.Sequential(
            nn.Conv2d(width, width, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(width, width // 2, 1),
            nn.Flatten(),
            nn.Linear(_CELLS**2 * width // 2, 2 * width),
        )
        self.recognise = nn.Sequential(nn.Dropout(0.2), nn.Linear(3 * _WIDTH, 2 * width))
        self.frame = nn.Linear(4, 2 * width)
        self.answer = nn.Sequential(
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(2 * width, 2 * width),
            nn.GELU(),
            nn.Linear(2 * width, len(KINDS)),
        )

    def forward(self, tokens: Tensor, framing: Tensor) -> Tensor:
        tokens = tokens.float() * (1 / _STEPS_A_UNIT)
        grid = tokens[:, 1:].reshape(-1, _CELLS, _CELLS, _WIDTH)
        summary = [tokens[:, 0], grid.mean((1, 2)), grid[:, 2:-2, 2:-2].mean((1, 2))]
        mixed = (
            self.arrange(self.narrow(grid).permute(0, 3, 1, 2))
            + self.recognise(torch.cat(summary, 1))
            + self.frame(framing)
        )
        return torch.as_tensor(self.answer(mixed))


def export_inspector(network: nn.Module, path: Path) -> None:
    inputs = {
        "tokens": torch.zeros((2, 1 + _CELLS**2, _WIDTH), dtype=torch.int8),
        "framing": torch.zeros(2, 4),
    }
    export_onnx(network, path, inputs, ["odds"], {name: {0: "patches"} for name in inputs})
