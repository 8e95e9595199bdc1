"""A magnified look at one thing in the picture."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from chartfusion_gui.drawing.backdrop import paint_pixels
from chartfusion_gui.drawing.palette import Palette
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.vision.cuts import warp

_MARGIN = 1.7
_MOST_MAGNIFIED = 5.0


def box_of(thing: Thing | None, scene: Scene) -> Array | None:
    """Where it is in the picture or, for a mark that is only charted, all that it may lie in."""
    for shown in scene.marks:
        if shown.mark == thing and shown.xyxy:
            return np.asarray(np.add(shown.xyxy, (-shown.spread_px, 0, shown.spread_px, 0)))
    return next((np.array(v.xyxy) for v in scene.vessels if v.key == thing and v.xyxy), None)


def paint_close_up(
    painter: QPainter, pixels: Array, xyxy: Array, area: QRectF, palette: Palette
) -> float:
    """Returns how many of the area's pixels show one of the picture's."""
    size_px = np.array([area.width(), area.height()])
    zoom = min(_MOST_MAGNIFIED, float((size_px / (_MARGIN * boxes.sizes(xyxy) + 1e-6)).min()))
    density = painter.deviceTransform().m11()
    corner = boxes.centres(xyxy) - size_px / zoom / 2
    columns, rows = (size_px * density).round().astype(int).tolist()
    cut = warp(pixels, np.column_stack([np.eye(2) / zoom / density, corner]), columns, rows)
    paint_pixels(painter, cut, area, palette)
    return zoom
