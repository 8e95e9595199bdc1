"""Choosing a method by its name, or by the folder that `train` wrote."""

from dataclasses import replace
from pathlib import Path

from chartfusion_gui import bundled
from chartfusion_gui.errors import FileError, UserError
from chartfusion_gui.folders import models_folder
from chartfusion_gui.fusion.baselines import BASELINES
from chartfusion_gui.fusion.distance_baseline import DistanceMatcher
from chartfusion_gui.fusion.image_matcher import ImageMatcher
from chartfusion_gui.fusion.matchers import HungarianMatcher, TransformerMatcher
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.settings import storage
from chartfusion_gui.vision.detector import DETECTOR_FILE, Detector

DEFAULT_METHOD = "fusion"
DISTANCE = "distance"
HUNGARIAN = "hungarian"
PAPER_METHODS = ("detr", "rt-detr")
LEARNED_METHODS = (DEFAULT_METHOD, *PAPER_METHODS, DISTANCE)
METHODS = (*LEARNED_METHODS, HUNGARIAN, *BASELINES)
CARD_FILE = "model.json"


class Card(storage.Stored):
    """Which method a folder is for, and the choices that its checkpoints depend on."""

    format_version: int = 1
    method: str = DEFAULT_METHOD
    choices: dict[str, str | int | bool | None] = {}  # noqa: RUF012 (pydantic copies it)


def own_folder(method: str) -> Path:
    """Where `train` puts a method when given no folder."""
    return models_folder() / method


def locate(method: str) -> tuple[str, Path]:
    """The method's name, and the folder of its networks."""
    if method in PAPER_METHODS:
        if not (own_folder(method) / f"{method}.onnx").exists():
            raise UserError(
                f"{method} ships without weights. Train it on an ATON-format set with: "
                f"chartfusion train SET --method {method}"
            )
        return method, own_folder(method)
    if method in METHODS:
        return method, bundled.MODELS
    folder = Path(method)
    if not folder.is_dir():
        raise UserError(
            f"{method}: not a method. Use one of {', '.join(METHODS)}, "
            "or the folder that `train` wrote."
        )
    if not (folder / DETECTOR_FILE).exists():
        raise FileError(folder, "it holds no model. Choose a folder that `train` wrote.")
    card = storage.load(folder / CARD_FILE, Card) if (folder / CARD_FILE).exists() else Card()
    return card.method, folder


def load_method(method: str = DEFAULT_METHOD) -> FusionModel:
    return replace(assembled(*locate(method)), name=method)


def assembled(name: str, folder: Path) -> FusionModel:
    """Every method has our detector, which also finds the vessels."""
    if name in BASELINES:
        return FusionModel(Detector(folder), BASELINES[name])
    if name == HUNGARIAN:
        return FusionModel(Detector(folder), HungarianMatcher())
    if name in PAPER_METHODS:
        return FusionModel(Detector(folder), ImageMatcher(folder / f"{name}.onnx"))
    matcher = DistanceMatcher(folder) if name == DISTANCE else TransformerMatcher(folder)
    return FusionModel(Detector(folder), matcher)
