"""The paper's fusion transformer based on RT-DETR, with deformable attention at three scales."""

import torch
from torch import Tensor, nn
from torchvision.ops import MLP, Conv2dNormActivation
from transformers import RTDetrConfig
from transformers.models.rt_detr import modeling_rt_detr

from chartfusion_gui.training.paper_network import (
    SMALL_BACKBONE,
    Answers,
    Backbone,
    attention_mask,
    box_head,
    query_embedding,
)

# RT-DETR's own backbone, ResNet-50-D, as ImageNet left it.
_BACKBONE = "resnet50d.ra2_in1k"
_SMALL = {
    "d_model": 48,
    "encoder_hidden_dim": 48,
    "encoder_ffn_dim": 96,
    "encoder_attention_heads": 3,
    "hidden_expansion": 0.34,
    "decoder_layers": 3,
    "decoder_attention_heads": 3,
    "decoder_ffn_dim": 128,
}
# The first layer reads a window a quarter of the picture across, and then boxes something small.
_WINDOW_LOGIT, _SHRINK_LOGIT = -1.0, -1.5


class RtDetrFusion(nn.Module):
    """Takes what DetrFusion does, with the picture's sides multiples of 32.

    Each query proposes a window from its range and bearing. Each layer reads `points` places around
    the last box, for each head and scale, and refines it.
    """

    def __init__(
        self, small: bool = False, binned: bool = False, pretrained: bool = False, points: int = 64
    ) -> None:
        super().__init__()
        config = RTDetrConfig(decoder_n_points=points, **(_SMALL if small else {}))  # type: ignore[arg-type]
        width, layers = config.d_model, range(config.decoder_layers)

        def projections(channels: list[int]) -> nn.ModuleList:
            return nn.ModuleList(
                Conv2dNormActivation(wide, width, 1, activation_layer=None) for wide in channels
            )

        name = SMALL_BACKBONE if small else _BACKBONE
        self.backbone = Backbone(name, (2, 3, 4), pretrained)
        self.into_encoder = projections(self.backbone.channels)
        self.encoder = modeling_rt_detr.RTDetrHybridEncoder(config)
        self.into_decoder = projections([width] * len(self.backbone.channels))
        self.embed = query_embedding(width, binned)
        self.propose = nn.Linear(width, 2)
        self.place = MLP(4, [2 * width, width])
        decoder = modeling_rt_detr.RTDetrDecoder(config)
        self.decoder = decoder.layers
        self.visibility = nn.ModuleList(nn.Linear(width, 1) for _ in layers)
        self.refine = nn.ModuleList(box_head(width) for _ in layers)
        for head in self.propose, *self.refine:
            for parameter in list(head.parameters())[-2:]:
                nn.init.zeros_(parameter)
        list(self.refine[0].parameters())[-1].data[2:] = _SHRINK_LOGIT

    def forward(self, rgb: Tensor, queries: Tensor, padding: Tensor | None = None) -> Answers:
        maps = [f(x) for f, x in zip(self.into_encoder, self.backbone(rgb), strict=True)]
        maps = self.encoder(maps).last_hidden_state
        maps = [f(x) for f, x in zip(self.into_decoder, maps, strict=True)]
        shapes = [(int(level.shape[2]), int(level.shape[3])) for level in maps]
        picture = torch.cat([level.flatten(2) for level in maps], 2).transpose(1, 2)

        tokens, logits, found, sampled = self.embed(queries), [], [], []
        box_logits = nn.functional.pad(self.propose(tokens), (0, 2), value=_WINDOW_LOGIT)
        last = self.decoder[-1].get_submodule("encoder_attn.attn")
        with last.register_forward_pre_hook(lambda _module, inputs: sampled.extend(inputs[4:6])):
            for layer, visibility, refine in zip(
                self.decoder, self.visibility, self.refine, strict=True
            ):
                box = box_logits.sigmoid().detach()
                tokens = layer(
                    tokens,
                    self.place(box),
                    reference_points=box[:, :, None],
                    spatial_shapes_list=shapes,
                    encoder_hidden_states=picture,
                    encoder_attention_mask=attention_mask(padding),
                )
                box_logits = box_logits + refine(tokens)
                logits.append(visibility(tokens)[..., 0])
                found.append(box_logits.sigmoid())
                box_logits = box_logits.detach()

        places, weights = sampled
        attention = torch.cat([places, weights[..., None] / weights.shape[2]], -1).flatten(2, 4)
        return Answers(torch.stack(logits), torch.stack(found), attention)
