"""Tags the place of each chart report in the picture, from below, where no label goes."""

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter, QPen

from chartfusion_gui.chart.chart import SELECTION_RANGE_M
from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.palette import Palette
from chartfusion_gui.drawing.shapes import Space, paint_tag, tag_box
from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Scene

_MOST_TAGS = 3
_DROP_PX = 26.0


def _words(report: Discrepancy) -> str:
    if report.mark is None:
        return "Not on the chart"
    return phrases.short_name(report.mark) + (
        ": not seen" if report.kind == "missing" else "? Off station"
    )


def paint_report_tags(
    painter: QPainter, scene: Scene, framing: Framing, palette: Palette, space: Space
) -> None:
    if not (scene.discrepancies and scene.eye and scene.view):
        return
    places = np.array([(r.position.lat_deg, r.position.lon_deg) for r in scene.discrepancies])
    range_m, bearing_deg = scene.eye.ranges_and_bearings(*places.T)
    feet_px = scene.view.water_pixels(range_m, bearing_deg)
    near = [i for i in np.argsort(range_m).tolist() if range_m[i] <= SELECTION_RANGE_M]
    for i in [i for i in near if feet_px[i]][:_MOST_TAGS]:
        text, (x, y) = _words(scene.discrepancies[i]), framing.points(np.array(feet_px[i])).tolist()
        box, bounds = tag_box(text), space.bounds
        left_px = min(max(x - box.width() / 2, bounds.left()), bounds.right() - box.width() - 1)
        if tag := space.claim_below(box.translated(left_px, y + _DROP_PX)):
            painter.setPen(QPen(palette.caution, 1))
            painter.drawLine(QLineF(tag.center().x(), tag.top(), x, y + 4))
            paint_tag(painter, tag, text, palette.caution, palette)
