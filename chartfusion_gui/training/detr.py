"""The paper's fusion transformer based on DETR."""

import torch
from torch import Tensor, nn
from transformers import DetrConfig, DetrForObjectDetection
from transformers.models.detr import modeling_detr
from transformers.utils import logging

from chartfusion_gui.training.paper_network import (
    SMALL_BACKBONE,
    Answers,
    Backbone,
    attention_mask,
    box_head,
    downloading,
    query_embedding,
)

PRETRAINED_DETR = "facebook/detr-resnet-50"
_SMALL = {
    "d_model": 64,
    "encoder_layers": 1,
    "decoder_layers": 3,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "encoder_ffn_dim": 128,
    "decoder_ffn_dim": 128,
    "dropout": 0.0,
}


def published_detr() -> DetrForObjectDetection:
    logging.set_verbosity_error()  # It lists each unused counter of the batch norms.
    with downloading(PRETRAINED_DETR):
        return DetrForObjectDetection.from_pretrained(PRETRAINED_DETR)


class DetrFusion(nn.Module):
    """Takes RGB from 0 to 1, and queries of range / 1000 m and bearing / 180 degrees.

    The `small` form has a frozen mobile backbone, read at stride 16, and a narrow transformer.
    """

    def __init__(self, small: bool = False, binned: bool = False, pretrained: bool = False) -> None:
        super().__init__()
        config = DetrConfig(**(_SMALL if small else {}))  # type: ignore[arg-type]
        config._attn_implementation = "eager"  # The fused kind does not say where it attends.
        width = config.d_model
        self.backbone = (
            Backbone(SMALL_BACKBONE, (3,), pretrained)
            if small
            else Backbone("resnet50", (4,), False)
        )
        self.narrow = nn.Conv2d(self.backbone.channels[0], width, 1)
        self.positions = modeling_detr.DetrSinePositionEmbedding(width // 2, normalize=True)
        self.embed = query_embedding(width, binned)
        self.encoder = nn.ModuleList(
            modeling_detr.DetrEncoderLayer(config) for _ in range(config.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            modeling_detr.DetrDecoderLayer(config) for _ in range(config.decoder_layers)
        )
        self.norm = nn.LayerNorm(width)
        self.visibility = nn.Linear(width, 1)
        self.box = box_head(width)
        if pretrained and not small:
            self._start_from(published_detr())

    def _start_from(self, detector: DetrForObjectDetection) -> None:
        detr = detector.model
        for ours, theirs in [
            (self.backbone.body, detr.backbone.model),
            (self.narrow, detr.input_projection),
            (self.encoder, detr.encoder.layers),
            (self.decoder, detr.decoder.layers),
            (self.norm, detr.decoder.layernorm),
        ]:
            ours.load_state_dict(dict(theirs.state_dict()))

    def forward(self, rgb: Tensor, queries: Tensor, padding: Tensor | None = None) -> Answers:
        features = self.narrow(self.backbone(rgb)[0])
        rows, columns = int(features.shape[2]), int(features.shape[3])
        grid = self.positions(torch.Size([1, 1, rows, columns]), rgb.device, rgb.dtype)
        picture, positions = (part.flatten(2).transpose(1, 2) for part in (features, grid))
        for layer in self.encoder:
            picture = layer(picture, None, positions)

        # Queries get no positional encoding: their order means nothing.
        tokens, decoded, weights = self.embed(queries), [], []
        last = self.decoder[-1].get_submodule("encoder_attn")
        with last.register_forward_hook(lambda _module, _inputs, output: weights.append(output[1])):
            for layer in self.decoder:
                tokens = layer(tokens, attention_mask(padding), positions, None, picture)
                decoded.append(self.norm(tokens))

        y, x = torch.cartesian_prod(
            (torch.arange(rows) + 0.5) / rows, (torch.arange(columns) + 0.5) / columns
        ).T.to(rgb.device)
        weight = weights[0].mean(1)
        attention = torch.stack([x.expand_as(weight), y.expand_as(weight), weight], -1)
        layers = torch.stack(decoded)
        return Answers(self.visibility(layers)[..., 0], self.box(layers).sigmoid(), attention)
