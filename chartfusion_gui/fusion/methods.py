"""Choosing a method by its name, or by the folder that `train` wrote."""

from pathlib import Path

from chartfusion_gui import bundled
from chartfusion_gui.errors import UserError
from chartfusion_gui.fusion.baselines import BASELINES
from chartfusion_gui.fusion.matchers import TransformerMatcher
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.vision.detector import Detector

DEFAULT_METHOD = "fusion"


def load_method(method: str = DEFAULT_METHOD) -> FusionModel:
    if method in BASELINES:
        return FusionModel(Detector(), BASELINES[method])
    folder = bundled.MODELS if method == DEFAULT_METHOD else Path(method)
    if not folder.is_dir():
        names = ", ".join([DEFAULT_METHOD, *BASELINES])
        raise UserError(
            f"{method}: not a method. Use one of {names}, or the folder that `train` wrote."
        )
    return FusionModel(Detector(folder), TransformerMatcher(folder))
