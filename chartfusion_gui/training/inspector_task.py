"""Trains the inspector on the detector's own candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chartfusion_gui.datasets.indexed import IndexedImage
from chartfusion_gui.evaluation.detection import Ranking
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.progress import with_progress
from chartfusion_gui.training.backdrops import Backdrop
from chartfusion_gui.training.candidates import CROP_SIZE_PX, Candidates, candidates
from chartfusion_gui.training.crops import CropMaker
from chartfusion_gui.training.inspector_network import InspectorNetwork, export_inspector
from chartfusion_gui.training.loop import Task
from chartfusion_gui.vision.detections import AID, VESSEL, Detections
from chartfusion_gui.vision.detector import MOST_INSPECTED, Detector
from chartfusion_gui.vision.images import read_image
from chartfusion_gui.vision.inspector import INSPECTOR_FILE, Embedder, reviewed
from chartfusion_gui.vision.patches import framing, patches
from chartfusion_gui.vision.runtime import open_session

_BATCH = 96
_CANDIDATES_A_ROUND = 2000


@dataclass(frozen=True)
class Lessons:
    """Candidates as the embedder sees them, with the right answers."""

    tokens: Array
    framing: Array
    found: Array
    weight: Array

    @classmethod
    def of(cls, offered: Candidates, tokens: Array) -> "Lessons":
        answers = offered.found.astype(np.float32), offered.weight.astype(np.float32)
        return cls(tokens, framing(offered.xyxy), *answers)


@dataclass(frozen=True)
class Exam:
    """A val image's candidates, embedded once for all validations."""

    image: IndexedImage
    found: Detections
    tokens: Array

    @classmethod
    def of(cls, image: IndexedImage, detector: Detector, embed: Embedder) -> "Exam":
        bgr = read_image(image.file)
        found = detector.candidates(bgr)[:MOST_INSPECTED]
        tokens = embed(patches(bgr, found.xyxy)) if len(found) else np.empty(0)
        return cls(image, found, tokens)


def inspector_task(
    real: Sequence[Backdrop],
    simulated: Sequence[Backdrop],
    val: Sequence[IndexedImage],
    model: Path,
    count: int,
    seed: int,
) -> Task:
    """Learns from about `count` candidates of the detector in `model`, which has the embedder too.

    They are held in memory, at 14 kB each.
    """
    detector, embed = Detector(model), Embedder(model)
    maker, lessons = CropMaker(real, simulated, CROP_SIZE_PX), []
    for first in with_progress(range(0, count, _CANDIDATES_A_ROUND), "Gathering candidates"):
        rng = np.random.default_rng([seed, first // _CANDIDATES_A_ROUND, 3])
        offered = candidates(maker, detector, min(count, _CANDIDATES_A_ROUND), rng)
        lessons.append(Lessons.of(offered, embed(offered.bgr)))
    scored = [image for image in val if image.complete or len(image.xyxy(["aid"]))]
    return lesson_task(lessons, [Exam.of(image, detector, embed) for image in scored])


def lesson_task(lessons: Sequence[Lessons], exams: Sequence[Exam]) -> Task:
    network = InspectorNetwork()

    def batch_losses(rng: np.random.Generator) -> dict[str, Tensor]:
        part = lessons[int(rng.integers(len(lessons)))]
        rows = rng.integers(len(part.found), size=_BATCH)
        tokens, frames, found, weight = (
            torch.from_numpy(column[rows]) for column in vars(part).values()
        )
        return {
            "kind": functional.binary_cross_entropy_with_logits(
                network(tokens, frames), found, weight
            )
        }

    def validate(model: Path) -> dict[str, float]:
        session = open_session(model / INSPECTOR_FILE)
        aids, vessels = Ranking(AID), Ranking(VESSEL)
        for exam in exams:
            found = exam.found
            if len(found):
                inputs = {"tokens": exam.tokens, "framing": framing(found.xyxy)}
                found = reviewed(found, session.run(None, inputs)[0])
            (aids if len(exam.image.xyxy(["aid"])) else vessels).add_image(exam.image, found)
        aid_ap, vessel_ap = (ranking.summary()["average_precision"] for ranking in (aids, vessels))
        return {"score": (aid_ap + vessel_ap) / 2, "aid_ap": aid_ap, "vessel_ap": vessel_ap}

    return Task(
        INSPECTOR_FILE,
        network,
        [(list(network.parameters()), 1e-3)],
        batch_losses,
        export_inspector,
        validate,
    )
