"""Tags the place of each chart report in the picture, from below, where no label goes."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPen

from chartfusion_gui.chart.chart import SELECTION_RANGE_M
from chartfusion_gui.drawing import palette, phrases
from chartfusion_gui.drawing.label_layout import spread
from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Scene

_MOST_TAGS = 3
_DROP_PX, _TAG_PX = 26.0, 20.0


def _words(report: Discrepancy) -> str:
    if report.mark is None:
        return "Not on the chart"
    return phrases.short_name(report.mark) + (
        ": not seen" if report.kind == "missing" else "? Off station"
    )


def paint_report_tags(painter: QPainter, scene: Scene, scale: float) -> None:
    if not (scene.discrepancies and scene.eye and scene.view):
        return
    places = np.array([(r.position.lat_deg, r.position.lon_deg) for r in scene.discrepancies])
    range_m, bearing_deg = scene.eye.ranges_and_bearings(*places.T)
    feet_px = scene.view.water_pixels(range_m, bearing_deg)
    rows = [
        i for i in np.argsort(range_m).tolist() if feet_px[i] and range_m[i] <= SELECTION_RANGE_M
    ][:_MOST_TAGS]
    if not rows:
        return
    painter.setFont(palette.font(12, bold=True))
    texts = [_words(scene.discrepancies[i]) for i in rows]
    widths_px = np.array([QFontMetricsF(painter.font()).horizontalAdvance(t) + 14 for t in texts])
    at_px = np.array([feet_px[i] for i in rows]) * scale
    centres_px = spread(at_px[:, 0], widths_px, scene.size_px[0] * scale, 5)
    for text, width_px, centre_px, (x, y) in zip(texts, widths_px, centres_px, at_px, strict=True):
        tag = QRectF(centre_px - width_px / 2, y + _DROP_PX, width_px, _TAG_PX)
        painter.setPen(QPen(palette.CAUTION, 1))
        painter.setBrush(palette.faded(palette.BACKGROUND, 0.86))
        painter.drawLine(QLineF(centre_px, tag.top(), x, y + 4))
        painter.drawRoundedRect(tag, 4, 4)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
