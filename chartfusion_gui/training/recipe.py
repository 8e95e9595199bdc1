"""Trains a model folder: chooses the tasks by the method and the kind of data, and runs them."""

import hashlib
import math
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from chartfusion_gui import bundled
from chartfusion_gui.datasets.aton import AtonSample, is_aton
from chartfusion_gui.datasets.indexed import INDEX_NAME, IndexedImage
from chartfusion_gui.datasets.splitting import learning_and_checking
from chartfusion_gui.datasets.yolo import read_yolo
from chartfusion_gui.errors import FileError, UserError, require_content
from chartfusion_gui.evaluation.aton_set import evaluate_set
from chartfusion_gui.evaluation.detection import score_boxed
from chartfusion_gui.fusion import methods
from chartfusion_gui.settings import storage
from chartfusion_gui.training import paper_task, processes
from chartfusion_gui.training.detr import DetrFusion
from chartfusion_gui.training.distance_task import distance_task
from chartfusion_gui.training.fusion_task import fusion_task
from chartfusion_gui.training.geometric_scenes import GeometricScene, random_scene
from chartfusion_gui.training.inspector_task import inspector_task
from chartfusion_gui.training.labelled_scenes import labelled_scenes, varied
from chartfusion_gui.training.loop import Task, fit
from chartfusion_gui.training.own_backdrops import boxed_image, own_backdrops
from chartfusion_gui.training.rt_detr import RtDetrFusion
from chartfusion_gui.training.tuning import (
    Validate,
    detector_tuning,
    inspector_tuning,
    transformer_tuning,
)
from chartfusion_gui.training.vision_task import shipped_lessons, vision_task
from chartfusion_gui.vision.detector import Detector

Item = TypeVar("Item")

_SHIPPED_STEPS = {"vision": 17_500, "fusion": 10_000}
_TUNING_STEPS = {"vision": 600, "fusion": 300}
_DISTANCE_STEPS = 1500
_MOST_VALIDATIONS = 10
_MOST_CHECKED = 300
_SMALL_RATE = 1e-3


@dataclass(frozen=True)
class Order:
    """`parts` are those of our own model to train, each with its steps or None for the usual."""

    data: Path | None
    out: Path
    method: str
    parts: dict[str, int | None]
    steps: int | None = None
    start: Path = bundled.MODELS
    fresh: bool = False
    small: bool = False
    binned: bool = False
    points: int = 64
    classes: Sequence[str] = ()
    seed: int = 0

    def steps_of(self, part: str, usual: dict[str, int]) -> int:
        return self.parts[part] or self.steps or usual[part]


# Each task is made only when its turn comes, since it may use what the one before it wrote.
Stages = Iterable[tuple[Callable[[], Task], int]]


def train_model(order: Order) -> bool:
    """Whether this process wrote the model. `out` is a usable model from the start: networks that
    are not trained, or not yet, are those of `start`.
    """
    with processes.joined(), tempfile.TemporaryDirectory() as scratch:
        if processes.rank():
            order = replace(order, out=Path(scratch))
        labels, stages = _plan(order)
        processes.from_first(partial(_prepare, order, labels))
        for make_task, steps in stages:
            processes.share_models(order.out)
            torch.manual_seed(order.seed)
            validations = min(math.ceil(math.sqrt(steps) / 8), _MOST_VALIDATIONS)
            fit(make_task(), steps, validations, order.out, order.seed)
        return processes.rank() == 0


def _plan(order: Order) -> tuple[object, Stages]:
    """The labels, by which a run knows its own data again, and what to train."""
    data, ours = order.data, order.method == methods.DEFAULT_METHOD
    if data:
        require_content(data)
    if data and is_aton(data):
        train, val = learning_and_checking(data)
        labels = [(sample.image.name, sample.labels) for sample in train]
        return labels, _on_aton(order, train, _thinned(val))
    if order.method == methods.DISTANCE and not data:
        rng = np.random.default_rng([order.seed, 0, 2])
        task = partial(distance_task, random_scene, [random_scene(rng) for _ in range(300)])
        return None, [(task, order.steps or _DISTANCE_STEPS)]
    if not ours:
        raise UserError(f"{order.method} learns from an ATON-format set. `label` makes one.")
    if data is None or any(data.glob(f"*/{INDEX_NAME}")):
        if data is None and "vision" in order.parts:
            raise UserError("Give a labelled set to learn from, or train only --part fusion.")
        return None, _as_shipped(order)
    images = read_yolo(data, order.classes)
    if "vision" not in order.parts:
        raise FileError(data, "YOLO boxes have no chart marks, so they teach only the detector.")
    boxed = [(image.file.name, image.boxes) for image in images]
    return boxed, _on_yolo(order, images)


def _prepare(order: Order, labels: object) -> None:
    choices = {name: getattr(order, name) for name in ("fresh", "small", "binned", "points")}
    digest = hashlib.sha256(repr(labels).encode()).hexdigest()[:16]
    card = methods.Card(method=order.method, choices=choices | {"labels": digest})
    out, card_path = order.out, order.out / methods.CARD_FILE
    if card_path.exists():
        if storage.load(card_path, methods.Card) != card:
            raise FileError(
                out,
                "it holds a model of other data or options. Choose a new folder with --out, "
                "and give this one as --start to build on it.",
            )
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise FileError(out, "it holds other files. Choose a new folder.")
    out.mkdir(parents=True, exist_ok=True)
    storage.save(card_path, card)
    for name in (path.name for path in bundled.MODELS.glob("*.onnx")):
        if not (out / name).exists():
            shutil.copyfile(order.start / name, out / "copy.partial")
            (out / "copy.partial").replace(out / name)


def _as_shipped(order: Order) -> Stages:
    data, out, seed = order.data, order.out, order.seed
    if data and "vision" in order.parts:
        steps = order.steps_of("vision", _SHIPPED_STEPS)
        real, simulated, val = shipped_lessons(data, out, seed)
        yield partial(vision_task, real, simulated, val), steps
        # More than this, and it learns the drawn aids too well.
        steps = math.ceil(800 * min(steps / _SHIPPED_STEPS["vision"], 1))
        yield partial(inspector_task, real, simulated, val, out, 60 * steps, seed), steps
    if "fusion" in order.parts:
        yield partial(fusion_task, seed), order.steps_of("fusion", _SHIPPED_STEPS)


def _vision_tuning(
    order: Order, train: Sequence[IndexedImage], val: Sequence[IndexedImage], validate: Validate
) -> Stages:
    backdrops, steps = own_backdrops(train, order.start), order.steps_of("vision", _TUNING_STEPS)
    yield partial(detector_tuning, backdrops, order.start, order.fresh, validate), steps
    if not order.fresh:
        steps = math.ceil(steps / 3)
        yield partial(inspector_tuning, backdrops, val, order.out, steps, order.seed), steps


def _on_yolo(order: Order, images: Sequence[IndexedImage]) -> Stages:
    train = [image for image in images if image.split == "train"]
    val = _thinned([image for image in images if image.split == "val"])

    def validate(model: Path) -> dict[str, float]:
        return _figures(score_boxed(Detector(model).candidates, val), "map50", "map50_95")

    return _vision_tuning(order, train, val, validate)


def _thinned(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: len(items) // _MOST_CHECKED + 1]


def _figures(scores: dict[str, float], *names: str) -> dict[str, float]:
    chosen = {name: scores[name] for name in names}
    return {"score": sum(chosen.values()) / len(chosen)} | chosen


def _on_aton(order: Order, train: Sequence[AtonSample], val: Sequence[AtonSample]) -> Stages:
    inspects = order.method == methods.DEFAULT_METHOD and not order.fresh

    def judged_by(*names: str, inspected: bool = inspects) -> Validate:
        def validate(model: Path) -> dict[str, float]:
            outcome = evaluate_set(val, methods.assembled(order.method, model), inspected)
            if outcome.scores is None:
                raise UserError("The val split has no labels to check on.")
            return _figures(outcome.scores, *names)

        return validate

    def scenes(samples: Sequence[AtonSample]) -> list[GeometricScene]:
        return processes.from_first(
            lambda: labelled_scenes(samples, methods.assembled("projection", order.out), inspects)
        )

    def transformer() -> Task:
        validate = judged_by("f1", "f1_loose")
        return transformer_tuning(scenes(train), order.start, order.fresh, validate, order.seed)

    def distance() -> Task:
        return distance_task(partial(varied, scenes(train)), scenes(val))

    def paper() -> Task:
        deformable = order.method == "rt-detr"
        build = partial(RtDetrFusion, points=order.points) if deformable else DetrFusion
        return paper_task.paper_task(
            f"{order.method}.onnx",
            build(order.small, order.binned, pretrained=True),
            train,
            paper_task.input_size_px(train[0], whole_tiles=deformable),
            _SMALL_RATE if order.small else paper_task.RATE,
            judged_by("f1", "f1_loose"),
        )

    if order.method in methods.PAPER_METHODS:
        epoch = math.ceil(len(train) / (paper_task.BATCH * processes.count()))
        yield paper, order.steps or paper_task.EPOCHS * epoch
    elif order.method == methods.DISTANCE:
        yield distance, order.steps or _DISTANCE_STEPS
    else:
        if "vision" in order.parts:
            boxed = [[boxed_image(sample) for sample in samples] for samples in (train, val)]
            validate = judged_by("map50", "map50_95", inspected=False)
            yield from _vision_tuning(order, boxed[0], boxed[1], validate)
        if "fusion" in order.parts:
            yield transformer, order.steps_of("fusion", _TUNING_STEPS)
