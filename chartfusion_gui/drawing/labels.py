"""Paints labels and their leaders. What is seen is solid, and what is only charted is dashed."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.label_layout import DETAIL_TYPE_PX, NAME_TYPE_PX, SYMBOL_PX, Label
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing, draw_symbol
from chartfusion_gui.drawing.targets import Target
from chartfusion_gui.scene.features import Mark


def paint_labels(
    painter: QPainter, labels: Sequence[Label], selected: Thing | None, style: Style
) -> None:
    pens = [_edge_pen(x.target, x.target.thing == selected, style.palette) for x in labels]
    for label, pen in zip(labels, pens, strict=True):
        painter.setPen(pen)
        painter.drawLine(_leader(label.box, label.target.rect))
    for label, pen in zip(labels, pens, strict=True):
        painter.setPen(pen)
        painter.setBrush(faded(style.palette.background, 0.86 if label.target.seen else 0.62))
        painter.drawRoundedRect(label.box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        (_paint_words if label.worded else _paint_tile)(painter, label.target, label.box, style)


def _edge_pen(target: Target, selected: bool, palette: Palette) -> QPen:
    colour = palette.accent if selected else faded(palette.text, 0.9 if target.seen else 0.6)
    return QPen(
        palette.caution if target.alarming else colour,
        2 if selected else 1,
        Qt.PenStyle.SolidLine if target.seen else Qt.PenStyle.DashLine,
    )


def _leader(box: QRectF, rect: QRectF) -> QLineF:
    x = rect.center().x()
    from_x = min(max(x, box.left() + 8), box.right() - 8)
    if box.top() > rect.top():
        return QLineF(from_x, box.top(), x, rect.bottom())
    return QLineF(from_x, box.bottom(), x, rect.top())


def _paint_tile(painter: QPainter, target: Target, box: QRectF, style: Style) -> None:
    draw_symbol(painter, target.thing, QRectF(box.left() + 4, box.top() + 4, 12, 13), style.palette)
    if isinstance(target.thing, Mark):
        letters = phrases.colours(target.thing)
        painter.setPen(style.palette.text)
        painter.setFont(font(9 if len(letters) < 3 else 7, bold=True))
        painter.drawText(box.adjusted(0, 17, 0, -1), Qt.AlignmentFlag.AlignCenter, letters)


def _paint_words(painter: QPainter, target: Target, box: QRectF, style: Style) -> None:
    square = QRectF(box.left() + 6, box.center().y() - SYMBOL_PX / 2, SYMBOL_PX, SYMBOL_PX)
    draw_symbol(painter, target.thing, square, style.palette)
    words = box.adjusted(SYMBOL_PX + 12, 3, 0, -3)
    painter.setPen(style.palette.text)
    painter.setFont(font(NAME_TYPE_PX, bold=target.seen))
    painter.drawText(words, Qt.AlignmentFlag.AlignTop, target.name)
    painter.setPen(style.palette.caution if target.alarming else style.palette.text)
    painter.setFont(font(DETAIL_TYPE_PX))
    painter.drawText(words, Qt.AlignmentFlag.AlignBottom, target.detail(style.units))
