"""Where one mark's query looks in the picture."""

import numpy as np

from chartfusion_gui.errors import UserError
from chartfusion_gui.fusion.image_matcher import ImageMatcher
from chartfusion_gui.fusion.matchers import Shot, TransformerMatcher
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import AID


def attention(model: FusionModel, queries: Queries, row: int, pixels: Array) -> Array:
    """Rows of x and y in pixels, and a weight.

    The paper's transformers attend to places in the picture. Ours attends to detections, and
    keeps the rest of its weight for "not visible".
    """
    if isinstance(model.matcher, ImageMatcher):
        return model.matcher.attention(queries, row, Shot(pixels))
    if not isinstance(model.matcher, TransformerMatcher):
        raise UserError("This method has no queries that attend. Choose a transformer.")
    aids = model.look(pixels, queries)[0].of_kind(AID)
    weights = model.matcher.pairings(queries, aids)[row]
    return np.asarray(np.column_stack([boxes.centres(aids.xyxy), weights])[weights > 0])
