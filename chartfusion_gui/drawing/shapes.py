"""Small pieces that the painters share."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from chartfusion_gui.drawing.lettering import font, width_px
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.geometry.frames import Array

SHADOW = QColor(0, 0, 0, 110)
TAG_PX = 22.0


@dataclass
class Space:
    """Hands out places within `bounds`, so that no two overlap."""

    bounds: QRectF
    taken: list[QRectF] = field(default_factory=list)

    def claim(self, box: QRectF) -> bool:
        if not self.bounds.contains(box) or any(map(box.intersects, self.taken)):
            return False
        self.taken.append(box)
        return True

    def claim_below(self, box: QRectF, tries: int = 6) -> QRectF | None:
        """`box`, or the first free place under it."""
        lower = (box.translated(0, step * (box.height() + 4)) for step in range(tries))
        return next(filter(self.claim, lower), None)


def polygon(points_px: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points_px.tolist()])


def image_of(bgra: Array) -> QImage:
    """It shares the array's memory, so the array must outlive it."""
    rows, columns = bgra.shape[:2]
    return QImage(bgra.data, columns, rows, bgra.strides[0], QImage.Format.Format_RGB32)


def tag_box(text: str, size_px: int = 12) -> QRectF:
    return QRectF(0, 0, round(width_px(text, size_px, True)) + 16, TAG_PX + size_px - 12)


def paint_tag(
    painter: QPainter, box: QRectF, text: str, colour: QColor, palette: Palette, size_px: int = 12
) -> None:
    painter.setPen(QPen(faded(colour, 0.7), 1))
    painter.setBrush(faded(palette.background, 0.86))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(colour)
    painter.setFont(font(size_px, bold=True))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
