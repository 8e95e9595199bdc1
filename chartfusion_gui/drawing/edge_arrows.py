"""Points from the picture's edge to what matters but is out of view."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.contacts import Contact
from chartfusion_gui.drawing.shapes import Space, paint_tag, tag_box
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry.frames import wrap_deg
from chartfusion_gui.scene.features import HAZARDS
from chartfusion_gui.scene.scene import Place, Scene

_HAZARD_NEAR_M = 150.0
_MOST = 4
_POINT_PX = 12.0


def paint_edge_arrows(
    painter: QPainter,
    scene: Scene,
    contacts: Sequence[Contact],
    in_view: set[Thing],
    selected: Thing | None,
    style: Style,
    space: Space,
) -> list[tuple[QRectF, Thing]]:
    """To the selected thing, dangerous vessels, and hazards close ahead of the beam."""
    if scene.view is None:
        return []
    palette, yaw_deg, bounds = style.palette, scene.view.attitude.yaw_deg, space.bounds
    wanted: list[tuple[Thing, str, Place, QColor | None]] = [
        (c.thing, phrases.shortened(c.name), c.place, palette.caution if c.alarming else None)
        for c in contacts
        if c.place and (c.alarming or c.thing == selected)
    ]
    wanted += [
        (m.mark, phrases.short_name(m.mark), m.place, None)
        for m in scene.marks
        if m.mark == selected
    ]
    wanted += [
        (m.landmark, phrases.short_name(m.landmark), m.place, palette.hazard)
        for m in scene.landmarks
        if m.landmark == selected
        or (
            m.landmark.kind in HAZARDS
            and m.place.range_m < _HAZARD_NEAR_M
            and abs(wrap_deg(m.place.bearing_deg - yaw_deg)) < 90
        )
    ]
    arrows: list[tuple[QRectF, Thing]] = []
    for thing, name, place, colour in [row for row in wanted if row[0] not in in_view][:_MOST]:
        off_deg, ink = wrap_deg(place.bearing_deg - yaw_deg), colour or palette.accent
        text = f"{name} · {style.units.distance(place.range_m)} · {abs(off_deg):.0f}°"
        box, side = tag_box(text).adjusted(0, 0, _POINT_PX, 4), 1 if off_deg > 0 else -1
        left_px = bounds.right() - box.width() - 4 if side > 0 else bounds.left() + 4
        if claimed := space.claim_below(box.translated(left_px, bounds.center().y() + 30)):
            tag = claimed.adjusted(_POINT_PX * (side < 0), 0, -_POINT_PX * (side > 0), 0)
            paint_tag(painter, tag, text, ink, palette)
            x, y = (tag.right() + 2 if side > 0 else tag.left() - 2), tag.center().y()
            corners = (x, y - 9), (x + side * (_POINT_PX - 2), y), (x, y + 9)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            arrows.append((claimed, thing))
    return arrows
