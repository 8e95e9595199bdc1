"""Other vessels from above. One that is seen is filled, and one that only reports is hollow."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen, QTransform

from chartfusion_gui.drawing import symbols
from chartfusion_gui.drawing.contacts import Contact
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.drawing.shapes import polygon
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.scene.vessels import TrackId

_SIGMAS_95 = 2.448
_VECTORS_S = (10, 20, 30, 60, 180, 360, 720)
# A vector is the longest of those that keeps a boat at this speed within this many pixels.
_VECTOR_MPS, _VECTOR_PX = 5.0, 60.0
_HULL_PX = 16.0
# In a crowd, only the nearest and the dangerous get trails and vectors.
_MOST_IN_DETAIL = 40


def vector_s(view: Viewport) -> int:
    """A vector ends where its boat will be after this long."""
    fitting = (s for s in _VECTORS_S if s * _VECTOR_MPS <= _VECTOR_PX * view.pixel_m)
    return max(fitting, default=_VECTORS_S[0])


def hull_shape(at: QPointF, turn_deg: float | None, size_px: float) -> QPainterPath:
    """Round where the heading is not known."""
    shape = symbols.outline("spherical" if turn_deg is None else "vessel")
    size_px *= 0.6 if turn_deg is None else 1
    placing = QTransform().translate(at.x(), at.y()).rotate(turn_deg or 0).scale(size_px, size_px)
    return placing.map(shape)


def oval(at: QPointF, across_px: float, along_px: float, turn_deg: float) -> QPainterPath:
    path = QPainterPath()
    path.addEllipse(QPointF(), across_px, along_px)
    return QTransform().translate(at.x(), at.y()).rotate(turn_deg).map(path)


def paint_vector(
    painter: QPainter, view: Viewport, eye: Position, at: QPointF, velocity_mps: Array
) -> None:
    painter.drawLine(QLineF(at, at + QPointF(*view.shifts_px(eye, velocity_mps * vector_s(view)))))


def paint_traffic(
    painter: QPainter,
    view: Viewport,
    scene: Scene,
    eye: Position,
    contacts: Sequence[Contact],
    places: Mapping[Thing, QPointF],
    trails: Mapping[Thing, Array],
    palette: Palette,
) -> None:
    """`trails` have rows of latitude and longitude."""
    headings_deg = {target.identity: target.heading_deg for target in scene.ais}
    tracked = {vessel.key: vessel for vessel in scene.vessels}
    metre_px = view.metre_px(eye)
    near = [contact for contact in contacts if contact.thing in places]
    for number, contact in enumerate(near):
        in_detail = number < _MOST_IN_DETAIL or contact.alarming
        thing, place, course_deg = contact.thing, contact.place, contact.course_deg
        at = places[thing]
        assert place
        colour = palette.caution if contact.alarming else palette.accent
        vessel = tracked[thing] if isinstance(thing, TrackId) else None
        by_camera = vessel.measured if vessel and contact.ranged_by != "AIS" else None
        told = vessel.ais.identity if vessel and vessel.ais else None
        trail = trails.get(thing if by_camera or told is None else told)
        if in_detail and trail is not None and len(trail):
            painter.setPen(QPen(faded(colour, 0.7), 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(polygon(view.pixels(*trail.T)))
        sigmas_m = by_camera.across_sigma_m if by_camera else place.sigma_m, place.sigma_m
        across_px, along_px = np.multiply(sigmas_m, _SIGMAS_95 * metre_px).tolist()
        if max(across_px, along_px) > _HULL_PX / 3:
            turn_deg = place.bearing_deg - view.up_deg
            painter.fillPath(oval(at, across_px, along_px, turn_deg), faded(colour, 0.16))
        if told and (reported := places.get(told)) is not None:
            painter.setPen(QPen(palette.caution, 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(at, reported))
        painter.setPen(QPen(colour, 1.3))
        if course_deg is not None and contact.speed_mps and in_detail:
            paint_vector(painter, view, eye, at, east_north_m(contact.speed_mps, course_deg))
        heading_deg = None if isinstance(thing, TrackId) else headings_deg[thing]
        heading_deg = course_deg if heading_deg is None else heading_deg
        painter.setBrush(colour if vessel else palette.water)
        painter.drawPath(
            hull_shape(at, None if heading_deg is None else heading_deg - view.up_deg, _HULL_PX)
        )
