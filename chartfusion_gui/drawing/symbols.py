"""Chart symbols, drawn in a unit square centred on the origin."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QGradient,
    QImage,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
)

from chartfusion_gui.drawing.palette import Palette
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


def _colouring(thing: Thing, palette: Palette) -> tuple[QPen, QBrush]:
    """A mark is filled with its own bands of colour."""
    if isinstance(thing, Mark):
        return _pen(palette.text), _bands(thing.colours, palette)
    if isinstance(thing, Landmark):
        return _pen(palette.caution if thing.kind == "light" else palette.hazard, 1.5), QBrush()
    if isinstance(thing, TrackId):
        return _pen(palette.accent), QBrush(palette.accent)
    return _pen(palette.accent, 1.3, thing.is_virtual), QBrush()


def _pen(colour: QColor, width_px: float = 1.0, dotted: bool = False) -> QPen:
    pen = QPen(colour, width_px, Qt.PenStyle.DotLine if dotted else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)
    return pen


@lru_cache(maxsize=128)
def _bands(colours: tuple[str, ...], palette: Palette) -> QBrush:
    gradient = QLinearGradient(0, 0, 0, 1)
    gradient.setCoordinateMode(QGradient.CoordinateMode.ObjectMode)
    for i, name in enumerate(colours or ("",)):
        for edge in i + 0.001, i + 0.999:
            gradient.setColorAt(edge / max(len(colours), 1), palette.paint(name))
    return QBrush(gradient)


def draw_symbol(painter: QPainter, thing: Thing, square: QRectF, palette: Palette) -> None:
    pen, brush = _colouring(thing, palette)
    painter.save()
    painter.translate(square.center())
    painter.scale(square.width(), square.height())
    painter.setPen(pen)
    painter.setBrush(brush)
    painter.drawPath(outline(symbol_name(thing)))
    painter.restore()


def stamp_symbols(
    painter: QPainter, places: Mapping[Thing, QPointF], size_px: int, palette: Palette
) -> None:
    """For many at once: each look is drawn once, and then copied."""
    density, side_px = painter.deviceTransform().m11(), size_px + 3
    stamps: dict[object, QImage] = {}
    for thing, at in places.items():
        look = (
            symbol_name(thing),
            isinstance(thing, Mark) and thing.colours,
            isinstance(thing, AisIdentity) and thing.is_virtual,
        )
        if look not in stamps:
            pixels = math.ceil(side_px * density)
            stamp = stamps[look] = QImage(pixels, pixels, QImage.Format.Format_ARGB32_Premultiplied)
            stamp.fill(0)
            stamp.setDevicePixelRatio(density)
            with QPainter(stamp) as small:
                small.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_symbol(small, thing, QRectF(1.5, 1.5, size_px, size_px), palette)
        painter.drawImage(at - QPointF(side_px / 2, side_px / 2), stamps[look])
