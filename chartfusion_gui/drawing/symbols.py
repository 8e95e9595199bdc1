"""Chart symbols, drawn in a unit square centred on the origin."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QGradient,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from chartfusion_gui.drawing import palette
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.vessels import TrackId

Thing = Mark | Landmark | AisIdentity | TrackId

_OUTLINES = {
    "can": [(-0.36, -0.36), (0.36, -0.36), (0.36, 0.45), (-0.36, 0.45)],
    "conical": [(0, -0.5), (0.44, 0.45), (-0.44, 0.45)],
    "pillar": [
        (-0.12, -0.5),
        (0.12, -0.5),
        (0.2, 0.2),
        (0.45, 0.28),
        (0.45, 0.48),
        (-0.45, 0.48),
        (-0.45, 0.28),
        (-0.2, 0.2),
    ],
    "spar": [(-0.02, -0.5), (0.26, -0.46), (0.08, 0.5), (-0.22, 0.5)],
    "beacon": [
        (-0.3, -0.5),
        (0.3, -0.5),
        (0.3, 0.02),
        (0.08, 0.02),
        (0.08, 0.5),
        (-0.08, 0.5),
        (-0.08, 0.02),
        (-0.3, 0.02),
    ],
    "tower": [(-0.2, -0.5), (0.2, -0.5), (0.36, 0.5), (-0.36, 0.5)],
    "diamond": [(0, -0.48), (0.42, 0), (0, 0.48), (-0.42, 0)],
    "vessel": [(0, -0.5), (0.32, 0.5), (0, 0.32), (-0.32, 0.5)],
    "light": [
        (0, -0.5),
        (0.13, -0.13),
        (0.5, 0),
        (0.13, 0.13),
        (0, 0.5),
        (-0.13, 0.13),
        (-0.5, 0),
        (-0.13, -0.13),
    ],
}
_SHAPE_SYMBOLS = {"barrel": "spherical", "super-buoy": "pillar", "lattice": "tower"}


def symbol_name(thing: Thing) -> str:
    match thing:
        case Mark():
            shape = _SHAPE_SYMBOLS.get(thing.shape or "", thing.shape)
            if shape in _OUTLINES or shape == "spherical":
                return shape
            return "beacon" if thing.structure == "beacon" else "diamond"
        case Landmark():
            return "light" if thing.kind == "light" else "hazard"
        case AisIdentity():
            return "diamond" if thing.is_aid else "vessel"
        case TrackId():
            return "vessel"


@cache
def outline(name: str) -> QPainterPath:
    path = QPainterPath()
    if name in _OUTLINES:
        path.addPolygon(QPolygonF([QPointF(*point) for point in _OUTLINES[name]]))
        path.closeSubpath()
    else:
        path.addEllipse(QPointF(), 0.44, 0.44)
    if name == "hazard":
        for x, y in (0.22, 0.22), (0.22, -0.22):
            path.moveTo(-x, -y)
            path.lineTo(x, y)
    return path


def style(thing: Thing) -> tuple[QPen, QBrush]:
    """A mark is filled with its own bands of colour."""
    if isinstance(thing, Mark):
        return _pen(palette.TEXT.name()), _bands(thing.colours)
    if isinstance(thing, Landmark):
        return _pen((palette.CAUTION if thing.kind == "light" else palette.HAZARD).name()), QBrush()
    if isinstance(thing, TrackId):
        return _pen(palette.ACCENT.name()), QBrush(palette.ACCENT)
    return _pen(palette.ACCENT.name(), thing.is_virtual), QBrush()


@cache
def _pen(colour: str, dotted: bool = False) -> QPen:
    pen = QPen(QBrush(colour), 1.1, Qt.PenStyle.DotLine if dotted else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen


@cache
def _bands(colours: tuple[str, ...]) -> QBrush:
    gradient = QLinearGradient(0, 0, 0, 1)
    gradient.setCoordinateMode(QGradient.CoordinateMode.ObjectMode)
    for i, name in enumerate(colours or ("",)):
        for edge in i + 0.001, i + 0.999:
            gradient.setColorAt(edge / max(len(colours), 1), palette.paint_colour(name))
    return QBrush(gradient)


def draw_symbol(painter: QPainter, thing: Thing, square: QRectF) -> None:
    pen, brush = style(thing)
    painter.save()
    painter.translate(square.center())
    painter.scale(square.width(), square.height())
    painter.setPen(pen)
    painter.setBrush(brush)
    painter.drawPath(outline(symbol_name(thing)))
    painter.restore()
