"""Scores whatever kind of labelled data a path holds."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from chartfusion_gui.datasets.aton import is_aton
from chartfusion_gui.datasets.camera_fit import read_with_camera
from chartfusion_gui.datasets.indexed import INDEX_NAME, read_index
from chartfusion_gui.datasets.truth import read_truth
from chartfusion_gui.datasets.yolo import read_yolo
from chartfusion_gui.errors import FileError
from chartfusion_gui.evaluation.aton_set import evaluate_set, prediction
from chartfusion_gui.evaluation.detection import Finder, rank_detections, score_boxed
from chartfusion_gui.evaluation.simulated_traffic import TrafficTally
from chartfusion_gui.evaluation.simulated_voyage import evaluate_voyage, verdicts_of
from chartfusion_gui.evaluation.verdicts import Outcome, ScoredFrame
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.progress import with_progress
from chartfusion_gui.settings.library import Opening
from chartfusion_gui.voyage.manifest import MANIFEST_FILE
from chartfusion_gui.voyage.opening import open_voyage


def has_only_boxes(path: Path) -> bool:
    return not (path / MANIFEST_FILE).is_file() and not is_aton(path)


def scorer(
    path: Path, split: str | None, ranging: str | None = None
) -> Callable[[FusionModel], Outcome]:
    """For a simulated voyage, whose rig may be given a `ranging` method, or an ATON-format set."""
    if (path / MANIFEST_FILE).is_file():
        return partial(_score_voyage, path, ranging)
    samples = read_with_camera(path, split)
    return lambda model: evaluate_set(with_progress(samples, "Scoring"), model)


def _score_voyage(path: Path, ranging: str | None, model: FusionModel) -> Outcome:
    truth = read_truth(path)
    voyage = open_voyage([path], Opening(tuning={"method": ranging} if ranging else {}))
    started_s = time.perf_counter()
    shown = list(with_progress(scenes(voyage, model), "Scoring", len(truth)))
    latency_ms = (time.perf_counter() - started_s) * 1000 / len(shown)
    if len(shown) != len(truth):
        raise FileError(path, f"its video has {len(shown)} frames but its truth has {len(truth)}.")
    indices = {mark: index for index, mark in enumerate(voyage.chart.marks)}

    def picture(time_s: float) -> Array:
        frames = voyage.cameras[0].footage.frames(time_s)
        return next(frame for frame in frames if frame.time_s >= time_s).pixels()

    outcome = Outcome(evaluate_voyage(zip(shown, truth, strict=True)), latency_ms=latency_ms)
    traffic = TrafficTally()
    for number, (scene, true) in enumerate(zip(shown, truth, strict=True)):
        traffic.add(scene, true)
        name, marks = f"{number:05}", [mark for mark in scene.marks if mark.xyxy]
        seen, xyxy = np.array([m.seen for m in marks], float), np.array([m.xyxy for m in marks])
        outcome.predictions.append(
            prediction(name, [indices[m.mark] for m in marks], seen, xyxy, scene.size_px)
        )
        outcome.frames.append(
            ScoredFrame(name, scene.view, verdicts_of(scene, true), partial(picture, scene.time_s))
        )
    outcome.scores = (outcome.scores or {}) | traffic.scores()
    return outcome


def detector_scorer(
    path: Path, split: str | None, classes: Sequence[str]
) -> Callable[[Finder], dict[str, float]]:
    """For an indexed folder or a YOLO set."""
    indexed, split = (path / INDEX_NAME).is_file(), split or "val"
    images = read_index(path) if indexed else read_yolo(path, classes)
    chosen = [image for image in images if image.split == split]
    if not chosen:
        raise FileError(path, f"no image is in the {split} split.")
    if not indexed:
        return lambda finder: score_boxed(finder.everywhere, with_progress(chosen, "Scoring"))
    aids_are_boxed = any(len(image.xyxy(["aid"])) for image in images)
    return lambda finder: rank_detections(
        finder, with_progress(chosen, "Scoring"), aids_are_boxed
    ).summary()
