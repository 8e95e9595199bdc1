"""The boats that the camera tracks, in the view from above."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QTransform
from PySide6.QtWidgets import QGraphicsPathItem

from chartfusion_gui.drawing import palette, symbols
from chartfusion_gui.drawing.contacts import Contact
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.scene.vessels import TrackId

_SIGMAS_95 = 2.448
# A vector shows where a boat will be after this long, for each 100 m of the view's range.
_VECTOR_S = 7.5


def hull_shape(at_m: Array, heading_deg: float | None, size_m: float) -> QPainterPath:
    shape = symbols.outline("spherical" if heading_deg is None else "vessel")
    return (
        QTransform().translate(*at_m).rotate(-(heading_deg or 0)).scale(size_m, -size_m).map(shape)
    )


class TrafficLayer:
    """A boat that is seen is filled, and one that only reports itself is hollow."""

    def __init__(self) -> None:
        styles = {
            "ellipses": (None, palette.faded(palette.ACCENT, 0.3)),
            "links": (pg.mkPen(palette.CAUTION, style=Qt.PenStyle.DashLine), None),
            "reported": (palette.ACCENT, None),
            "seen": (palette.ACCENT, palette.ACCENT),
            "alarming": (palette.CAUTION, palette.CAUTION),
        }
        self._items = {name: QGraphicsPathItem() for name in styles}
        for name, (pen, brush) in styles.items():
            self._items[name].setPen(pg.mkPen(pen))
            self._items[name].setBrush(pg.mkBrush(brush))
        self.items = list(self._items.values())

    def show_scene(self, scene: Scene, contacts: list[Contact], range_m: float) -> None:
        paths = {name: QPainterPath() for name in self._items}
        headings_deg = {target.identity: target.heading_deg for target in scene.ais}
        places_m = {}
        for contact in contacts:
            place, thing, course_deg = contact.place, contact.thing, contact.course_deg
            if place is None or place.range_m > 2 * range_m or getattr(thing, "is_aid", False):
                continue
            at_m = places_m[thing] = east_north_m(place.range_m, place.bearing_deg)
            tracked = isinstance(thing, TrackId)
            path = paths["alarming" if contact.alarming else "seen" if tracked else "reported"]
            heading_deg = None if isinstance(thing, TrackId) else headings_deg[thing]
            heading_deg = course_deg if heading_deg is None else heading_deg
            path.addPath(
                hull_shape(
                    at_m, heading_deg, range_m * (0.05 if heading_deg is None and tracked else 0.08)
                )
            )
            if course_deg is not None and contact.speed_mps:
                path.moveTo(*at_m)
                path.lineTo(
                    *at_m + east_north_m(contact.speed_mps * _VECTOR_S * range_m / 100, course_deg)
                )
        for vessel in scene.vessels:
            if (at := vessel.measured) and vessel.key in places_m:
                oval, centre_m = QPainterPath(), east_north_m(at.range_m, at.bearing_deg)
                oval.addEllipse(
                    QPointF(), *np.multiply(_SIGMAS_95, (at.across_sigma_m, at.sigma_m))
                )
                paths["ellipses"].addPath(
                    QTransform().translate(*centre_m).rotate(-at.bearing_deg).map(oval)
                )
                if vessel.ais and vessel.ais.identity in places_m:
                    paths["links"].moveTo(*centre_m)
                    paths["links"].lineTo(*places_m[vessel.ais.identity])
        for name, path in paths.items():
            path.setFillRule(Qt.FillRule.WindingFill)
            self._items[name].setPath(path)
