"""Own ship from above: her track, rings, the camera's cone, and what the marks say of the GPS."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QRadialGradient

from chartfusion_gui.chart.chart import SELECTION_RANGE_M
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.drawing.plan.traffic import hull_shape, oval, paint_vector
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.drawing.shapes import polygon
from chartfusion_gui.drawing.symbols import outline
from chartfusion_gui.geometry.frames import Array, Attitude
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.settings.boat import Boat, Mount

_SYMBOL_PX = 20.0
_RINGS = 6
# In beams and lengths, from the bow.
_HULL = np.array([(0, 0), (0.5, -0.15), (0.5, -1), (-0.5, -1), (-0.5, -0.15)])


def paint_track(painter: QPainter, view: Viewport, legs: list[Array], pen: QPen) -> None:
    """Each leg has rows of time, latitude and longitude. The gaps between them stay open."""
    painter.setPen(pen)
    for leg in legs:
        painter.drawPolyline(polygon(view.pixels(leg[:, 1], leg[:, 2])))


def paint_surround(
    painter: QPainter, view: Viewport, scene: Scene, eye: Position, ring_m: float, palette: Palette
) -> None:
    at, metre_px = view.point(eye), view.metre_px(eye)
    if scene.view:
        wide_deg = scene.view.lens.field_of_view_deg
        arc_deg = scene.view.attitude.yaw_deg + np.linspace(-0.5, 0.5, 12) * wide_deg
        cone_m = np.vstack([[0, 0], east_north_m(SELECTION_RANGE_M, arc_deg)])
        fading = QRadialGradient(at, SELECTION_RANGE_M * metre_px)
        fading.setColorAt(0, faded(palette.accent, 0.2))
        fading.setColorAt(1, faded(palette.accent, 0.05))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fading)
        painter.drawPolygon(polygon(view.shifts_px(eye, cone_m)).translated(at))
    painter.setPen(QPen(faded(palette.line, 0.8), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for ring in range(1, _RINGS + 1):
        painter.drawEllipse(at, ring * ring_m * metre_px, ring * ring_m * metre_px)


def paint_own_ship(
    painter: QPainter,
    view: Viewport,
    scene: Scene,
    eye: Position,
    aboard: tuple[Boat, Mount],
    palette: Palette,
) -> None:
    """To scale, once the hull is larger than its symbol would be."""
    (boat, mount), at, heading_deg = aboard, view.point(eye), scene.own.heading_deg
    painter.setPen(QPen(palette.text, 1.3))
    paint_vector(painter, view, eye, at, scene.own.assumed_velocity_mps)
    painter.setPen(QPen(palette.water, 1))
    painter.setBrush(palette.text)
    if boat.site or heading_deg is None:
        painter.drawPath(hull_shape(at, None, _SYMBOL_PX))
    elif boat.length_m * view.metre_px(eye) < _SYMBOL_PX:
        painter.drawPath(hull_shape(at, heading_deg - view.up_deg, _SYMBOL_PX))
    else:
        aboard_m = _HULL * (boat.beam_m, boat.length_m) - (mount.starboard_m, -mount.from_bow_m)
        world_m = aboard_m @ Attitude(heading_deg).parent_from_body()[:2, :2]
        painter.drawPolygon(polygon(view.shifts_px(eye, world_m)).translated(at))


def paint_checks(
    painter: QPainter, view: Viewport, scene: Scene, palette: Palette
) -> list[tuple[QPointF, str]]:
    """The fix from the marks and the chart reports. Returns places that want a name."""
    names, dashed = [], QPen(palette.caution, 1.2, Qt.PenStyle.DashLine)
    if fix := scene.fix:
        at, metre_px, ellipse = view.point(fix.position), view.metre_px(fix.position), fix.ellipse
        sides_px = ellipse.short_m * metre_px, ellipse.long_m * metre_px
        painter.setPen(QPen(palette.good, 1))
        painter.setBrush(faded(palette.good, 0.25))
        painter.drawPath(oval(at, *sides_px, ellipse.bearing_deg - view.up_deg))
        if fix.disagrees and scene.own.position:
            told = view.point(scene.own.position)
            painter.setPen(dashed)
            painter.drawLine(QLineF(at, told))
            _paint_sign(painter, told, "spherical", palette)
            names.append((told, "GPS"))
    for report in scene.discrepancies:
        at = view.point(report.position)
        if report.mark:
            painter.setPen(dashed)
            painter.drawLine(QLineF(view.point(report.mark.position), at))
        _paint_sign(painter, at, "hazard" if report.kind == "missing" else "diamond", palette)
        names.append((at, report.kind.capitalize()))
    return names


def _paint_sign(painter: QPainter, at: QPointF, shape: str, palette: Palette) -> None:
    pen = QPen(palette.caution, 1.8)
    pen.setCosmetic(True)
    painter.save()
    painter.translate(at)
    painter.scale(16, 16)
    painter.strokePath(outline(shape), pen)
    painter.restore()
