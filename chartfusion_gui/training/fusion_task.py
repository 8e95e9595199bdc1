"""Trains the fusion transformer."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from chartfusion_gui.fusion.matchers import CLAIMED_FROM, FUSION_FILE, Matches, TransformerMatcher
from chartfusion_gui.fusion.tokens import FEATURES, GEOMETRY, NOT_VISIBLE, Tokens, tokens
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.training.fusion_network import PADDING_QUERY, FusionNetwork
from chartfusion_gui.training.geometric_scenes import GeometricScene, random_scene
from chartfusion_gui.training.loop import Task
from chartfusion_gui.training.onnx_export import export_onnx

_FRESH_SCENES = 24
_BATCH = 96
_KEPT_SCENES = 30_000
_VALIDATION_SCENES = 800


def export_fusion(network: nn.Module, path: Path) -> None:
    inputs = {"features": torch.zeros(1, 5, FEATURES), "geometry": torch.ones(1, 5, len(GEOMETRY))}
    export_onnx(
        network, path, inputs, ["log_probability"], {name: {1: "tokens"} for name in inputs}
    )


def padded(scenes: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
    features = pad_sequence(
        [torch.from_numpy(scene.features) for scene in scenes], batch_first=True
    )
    geometry = [torch.from_numpy(scene.geometry) for scene in scenes]
    return features, pad_sequence(geometry, batch_first=True, padding_value=PADDING_QUERY)


def _example(scene: GeometricScene) -> tuple[Tokens, Array]:
    """A scene's tokens, and which of them are right."""
    offered = tokens(scene.queries, scene.aids, scene.ranged)
    right = offered.detection == scene.answers[offered.query]
    # Where the true detection fell outside the gate, "not visible" is the best answer offered.
    answered = np.isin(offered.query, offered.query[right])
    return offered, right | (~answered & (offered.detection == NOT_VISIBLE))


def fusion_task(
    seed: int, make_scene: Callable[[np.random.Generator], GeometricScene] = random_scene
) -> Task:
    network = FusionNetwork()
    # Making a scene costs more than learning from it, so each is used a few times.
    kept: list[tuple[Tokens, Array]] = []

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        kept.extend(_example(make_scene(rng)) for _ in range(_FRESH_SCENES))
        del kept[:-_KEPT_SCENES]
        chosen = sorted(
            (kept[i] for i in rng.integers(len(kept), size=_BATCH)),
            key=lambda example: len(example[1]),
        )
        log_probabilities = []
        # Scenes of like size go together, since attention costs the square of the padded length.
        for start, end in (0, 40), (40, 72), (72, 89), (89, _BATCH):
            scenes, right = zip(*chosen[start:end], strict=True)
            is_right = pad_sequence([torch.from_numpy(row) for row in right], batch_first=True)
            log_probabilities.append(network(*padded(scenes))[is_right])
        return {"answer": -torch.cat(log_probabilities).mean()}

    def validate(model: Path) -> dict[str, float]:
        matcher, rng = TransformerMatcher(model), np.random.default_rng([seed, 0, 2])
        right = claims = visible = 0
        for _ in range(_VALIDATION_SCENES):
            scene = random_scene(rng)
            probability = matcher.pairings(scene.queries, scene.aids, scene.ranged)
            matches = Matches.of(scene.queries, scene.aids, probability)
            claimed = matches.visibility >= CLAIMED_FROM
            right += int((claimed & (matches.detection == scene.answers)).sum())
            claims += int(claimed.sum())
            visible += int((scene.answers != NOT_VISIBLE).sum())
        return {
            "score": 2 * right / (claims + visible),
            "precision": right / max(claims, 1),
            "recall": right / visible,
        }

    return Task(
        FUSION_FILE,
        network,
        [(list(network.parameters()), 3e-3)],
        batch_losses,
        export_fusion,
        validate,
    )
