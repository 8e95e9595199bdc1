"""Labelled frames as the detector sees them, for the networks that work on its boxes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chartfusion_gui.datasets.aton import AtonSample, size_of
from chartfusion_gui.errors import UserError
from chartfusion_gui.evaluation.aton_set import shot_of
from chartfusion_gui.evaluation.tally import LOOSE_IOU
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.fusion.tokens import NOT_VISIBLE
from chartfusion_gui.geometry import boxes
from chartfusion_gui.progress import with_progress
from chartfusion_gui.training.augmenting import flipped_boxes, mirrored_queries, with_noise
from chartfusion_gui.training.geometric_scenes import GeometricScene
from chartfusion_gui.vision.detections import AID


def labelled_scenes(
    samples: Sequence[AtonSample], model: FusionModel, inspected: bool
) -> list[GeometricScene]:
    scenes = []
    for sample in with_progress(samples, "Detecting"):
        shot = shot_of(sample, inspected)
        queries = sample.queries(size_of(shot.bgr))
        aids = model.look(shot.bgr, queries, shot.time_s)[0].of_kind(AID)
        if len(aids) and len(queries):
            overlap = np.nan_to_num(boxes.iou(sample.true_xyxy(size_of(shot.bgr)), aids.xyxy))
            answers = np.where(overlap.max(1) >= LOOSE_IOU, overlap.argmax(1), NOT_VISIBLE)
            scenes.append(GeometricScene(queries, aids, answers))
    if not any((scene.answers != NOT_VISIBLE).any() for scene in scenes):
        raise UserError(
            "The detector finds none of the labelled aids. Fine-tune it first, with --part vision."
        )
    return scenes


def varied(scenes: Sequence[GeometricScene], rng: np.random.Generator) -> GeometricScene:
    """One of them. Mirroring half keeps one boat's compass error from being learnt as a rule."""
    scene = scenes[int(rng.integers(len(scenes)))]
    if rng.random() < 0.5:
        return scene
    xyxy = flipped_boxes(scene.aids.xyxy, scene.queries.view.lens.width_px)
    queries = with_noise(mirrored_queries(scene.queries), rng)
    return replace(scene, queries=queries, aids=replace(scene.aids, xyxy=xyxy))
