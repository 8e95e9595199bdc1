"""The compass tape, and the course line on the water."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.drawing.shapes import polygon
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import wrap_deg
from chartfusion_gui.geometry.geodesy import elevation_deg
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.sensors.ship_log import UNDER_WAY_MPS

TAPE_PX = 32.0

_POINTS = {0: "N", 90: "E", 180: "S", 270: "W"}
# The course line runs from this many camera heights ahead, to where a minute takes the boat.
_COURSE_FROM_HEIGHTS, _COURSE_TO_S = 2.0, 60.0


def paint_compass_tape(painter: QPainter, view: View, framing: Framing, palette: Palette) -> None:
    area, wide_deg = framing.area, view.lens.field_of_view_deg
    top, bottom = area.top(), area.top() + TAPE_PX
    painter.fillRect(
        QRectF(area.left(), top, area.width(), TAPE_PX), faded(palette.background, 0.5)
    )
    minor_deg, major_deg = (2, 10) if wide_deg > 20 else (1, 2)
    bearings_deg = np.arange(0, 360, minor_deg)
    bearings_deg = bearings_deg[
        np.abs(wrap_deg(bearings_deg - view.attitude.yaw_deg)) < wide_deg / 2 + 6
    ]
    columns_px = framing.points(view.pixels(bearings_deg, np.zeros(len(bearings_deg))))[:, 0]
    painter.setPen(QPen(faded(palette.text, 0.9), 1))
    painter.setFont(font(12))
    ticks = []
    for bearing_deg, x in zip(bearings_deg.tolist(), columns_px.tolist(), strict=True):
        if area.left() < x < area.right():
            major = bearing_deg % major_deg == 0
            ticks.append(QLineF(x, bottom - (9 if major else 4), x, bottom))
            if major:
                text = _POINTS.get(bearing_deg, f"{bearing_deg:03}")
                painter.drawText(
                    QRectF(x - 30, top + 3, 60, 18), Qt.AlignmentFlag.AlignCenter, text
                )
    painter.drawLines(ticks)


def paint_course_line(
    painter: QPainter, view: View, own: OwnShip, framing: Framing, style: Style
) -> None:
    """A thin dashed line, and never a lane: it says where the boat is going, not where it may."""
    if own.course_deg is None or own.speed_mps is None or own.speed_mps < UNDER_WAY_MPS:
        return
    range_m = np.geomspace(_COURSE_FROM_HEIGHTS * view.height_m, own.speed_mps * _COURSE_TO_S, 8)
    pixels = view.pixels(np.full(8, own.course_deg), elevation_deg(range_m, -view.height_m))
    pixels = framing.points(pixels[np.isfinite(pixels).all(axis=1)])
    area, palette = framing.area, style.palette
    if len(pixels) < 2 or not area.left() < pixels[-1, 0] < area.right():
        return
    pen = QPen(faded(palette.text, 0.6), 1.5)
    pen.setDashPattern([6, 5])
    painter.setPen(pen)
    # From the far end, so that the dashes hold still.
    painter.drawPolyline(polygon(pixels[::-1]))
    x, y = pixels[-1, 0], area.top() + TAPE_PX
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(palette.text)
    painter.drawPolygon(QPolygonF([QPointF(x, y - 7), QPointF(x + 5, y), QPointF(x - 5, y)]))
    below = pixels[:, 1][::-1]
    at_y = below[0] + 0.55 * (area.bottom() - below[0])
    painter.setPen(faded(palette.text, 0.85))
    painter.setFont(font(11, bold=True))
    painter.drawText(QPointF(float(np.interp(at_y, below, pixels[::-1, 0])) + 8, at_y), "COG")
