"""The one painter of the overlay."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from chartfusion_gui.drawing.contacts import contacts
from chartfusion_gui.drawing.edge_arrows import paint_edge_arrows
from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.guides import TAPE_PX, paint_compass_tape, paint_course_line
from chartfusion_gui.drawing.label_layout import lay_out
from chartfusion_gui.drawing.labels import paint_labels
from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.drawing.report_tags import paint_report_tags
from chartfusion_gui.drawing.shapes import SHADOW, Space
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing, draw_symbol
from chartfusion_gui.drawing.targets import Target, targets_in
from chartfusion_gui.scene.features import Landmark
from chartfusion_gui.scene.scene import Scene

_REACH_PX = 10.0


@dataclass(frozen=True)
class Painted:
    """`hits` are the places that stand for each thing, the one to prefer first. `lettered` is every
    place that holds words or a label's symbol.
    """

    hits: list[tuple[QRectF, Thing]] = field(default_factory=list)
    lettered: list[QRectF] = field(default_factory=list)


def paint_overlay(
    painter: QPainter,
    scene: Scene,
    framing: Framing,
    style: Style,
    selected: Thing | None = None,
    reserved: Sequence[QRectF] = (),
) -> Painted:
    """No label goes on a `reserved` place."""
    enlarge = QTransform.fromScale(style.magnified, style.magnified)
    framing, vessels = framing.shrunk(style.magnified), contacts(scene)
    space = Space(
        framing.area.adjusted(0, TAPE_PX + 2, 0, 0),
        [enlarge.inverted()[0].mapRect(box) for box in reserved],
    )
    targets = targets_in(scene, vessels, framing, selected)
    horizon_px = framing.points(scene.view.horizon_px()) if scene.view else np.empty((0, 2))
    labels = lay_out(targets, selected, style, horizon_px, space)

    painter.save()
    painter.setTransform(enlarge, combine=True)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if scene.view:
        paint_compass_tape(painter, scene.view, framing, style.palette)
        if style.detail != "least":
            paint_course_line(painter, scene.view, scene.own, framing, style)
    if style.detail != "least":
        for box in framing.rects(np.array(scene.unnamed_aids)):
            _paint_corners(painter, box, style.palette.muted)
    labelled = {label.target for label in labels}
    for target in targets:
        # Hazards and boats show at every level of detail.
        if (
            target in labelled
            or target.contact
            or isinstance(target.thing, Landmark)
            or target.seen
        ):
            _paint_target(painter, target, target.thing == selected, style)
    paint_labels(painter, labels, selected, style)
    paint_report_tags(painter, scene, framing, style.palette, space)
    in_view = {target.thing for target in targets}
    arrows = paint_edge_arrows(painter, scene, vessels, in_view, selected, style, space)
    painter.restore()

    # The smallest first, so that a far boat can be picked through a near one's box.
    by_size = sorted(targets, key=lambda target: target.rect.width())
    hits = [
        *((label.box, label.target.thing) for label in labels),
        *arrows,
        *(
            (t.rect.adjusted(-_REACH_PX, -_REACH_PX, _REACH_PX, _REACH_PX), t.thing)
            for t in by_size
        ),
    ]
    return Painted(
        [(enlarge.mapRect(box), thing) for box, thing in hits],
        [enlarge.mapRect(box) for box in space.taken],
    )


def _paint_target(painter: QPainter, target: Target, selected: bool, style: Style) -> None:
    palette, rect = style.palette, target.rect
    colour = palette.accent if selected else palette.text
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if target.point:
        draw_symbol(painter, target.thing, rect, palette)
    elif target.contact:
        _paint_corners(painter, rect, palette.caution if target.alarming else palette.accent)
    elif target.seen:
        for pen in QPen(SHADOW, 2.6), QPen(colour, 1.2):
            painter.setPen(pen)
            painter.drawRoundedRect(rect, 2, 2)
    else:
        plain = selected or not target.spread_px
        opacity = 1 if plain else min(0.8, 0.2 + rect.height() / 60)
        painter.setPen(QPen(faded(colour, opacity), 1.6 if plain else 1, Qt.PenStyle.DashLine))
        painter.drawRect(rect.adjusted(-target.spread_px, 0, target.spread_px, 0))


def _paint_corners(painter: QPainter, box: QRectF, colour: QColor) -> None:
    side_px = min(box.width(), box.height())
    arm_px = min(side_px / 3, max(9.0, side_px / 6))
    lines = []
    for x, dx in (box.left(), arm_px), (box.right(), -arm_px):
        for y, dy in (box.top(), arm_px), (box.bottom(), -arm_px):
            lines += [QLineF(x, y, x + dx, y), QLineF(x, y, x, y + dy)]
    for pen in QPen(SHADOW, 3.6), QPen(colour, 1.9):
        painter.setPen(pen)
        painter.drawLines(lines)
