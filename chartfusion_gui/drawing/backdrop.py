"""What lies under the overlay: the video, or a drawn horizon where there is none."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPen, QPolygonF

from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import DUSK, Palette, faded
from chartfusion_gui.drawing.shapes import image_of
from chartfusion_gui.drawing.symbols import draw_symbol
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.scene import Scene


def paint_image(painter: QPainter, image: QImage, area: QRectF, palette: Palette) -> None:
    """As dim as the palette asks. It is faded, not covered, so that no edge can be missed."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    if palette.picture_share < 1:
        painter.fillRect(area, QColor("black"))
        painter.setOpacity(palette.picture_share)
    painter.drawImage(area, image)
    painter.restore()


def paint_pixels(painter: QPainter, bgra: Array, area: QRectF, palette: Palette) -> None:
    paint_image(painter, image_of(bgra), area, palette)


def paint_frame(painter: QPainter, bgra: Array, framing: Framing, palette: Palette) -> None:
    painter.save()
    painter.setTransform(framing.transform, combine=True)
    paint_pixels(painter, bgra, QRectF(0, 0, bgra.shape[1], bgra.shape[0]), palette)
    painter.restore()


def paint_drawn_horizon(
    painter: QPainter, scene: Scene, framing: Framing, palette: Palette
) -> None:
    """Plainly a drawing, with each mark's symbol where the chart puts it."""
    area = framing.area
    sky = QLinearGradient(area.topLeft(), area.bottomLeft())
    sky.setColorAt(0, QColor("#101d2b"))
    sky.setColorAt(0.6, QColor("#2d475e"))
    painter.fillRect(area, sky)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    horizon_px = scene.view.horizon_px(2) if scene.view else np.empty((0, 2))
    if len(horizon_px) == 2:
        left, right = (QPointF(x, y) for x, y in framing.points(horizon_px).tolist())
        along = (right - left) * 2
        down = QPointF(-along.y(), along.x())
        painter.setPen(QPen(DUSK.muted, 1))
        painter.setBrush(DUSK.water)
        painter.drawPolygon(
            QPolygonF([left - along, right + along, right + along + down, left - along + down])
        )
    painter.fillRect(area, faded(QColor("black"), 1 - palette.picture_share))
    paint_marks_afloat(painter, scene, framing, palette)


def paint_marks_afloat(painter: QPainter, scene: Scene, framing: Framing, palette: Palette) -> None:
    """Each as its symbol, standing where the scene puts it."""
    marks = [shown for shown in reversed(scene.marks) if shown.xyxy]
    for shown, rect in zip(marks, framing.rects(np.array([m.xyxy for m in marks]), 0), strict=True):
        side_px = max(rect.height(), 5)
        left_px = rect.center().x() - 0.35 * side_px
        square = QRectF(left_px, rect.bottom() - side_px, 0.7 * side_px, side_px)
        draw_symbol(painter, shown.mark, square, palette)


def paint_notice(painter: QPainter, text: str, area: QRectF, palette: Palette) -> None:
    """Across the picture's face."""
    painter.fillRect(area, faded(palette.background, 0.62))
    painter.setPen(palette.caution)
    painter.setFont(font(26, bold=True))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
