"""A whole picture, for the screen and for files alike: the frame, its overlay and its notices."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from chartfusion_gui.drawing import backdrop, phrases
from chartfusion_gui.drawing.close_up import box_of, paint_close_up
from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.guides import TAPE_PX
from chartfusion_gui.drawing.overlay import Painted, paint_overlay
from chartfusion_gui.drawing.palette import MODE_INKS
from chartfusion_gui.drawing.shapes import paint_tag, tag_box
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry import boxes
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.sensors.video_frames import Frame

WIPE_HANDLE_PX = 20.0

_USUAL_WIDTH_PX = 1150.0
_SWEEP_S = 7.0
_MARGIN_PX = 10.0
_INSET_PX = (240.0, 150.0)
# A thing wider or taller than this on the screen would not be magnified.
_INSET_BELOW_PX = (120.0, 70.0)


@dataclass(frozen=True)
class Wipe:
    """`by_compass` is shown over `share` of the width, from the left."""

    by_compass: Scene
    share: float


def swept_share(time_s: float) -> float:
    """For a wipe that nobody holds. It swings, so that each mark is shown both ways."""
    return 0.42 + 0.3 * math.sin(2 * math.pi * time_s / _SWEEP_S)


def paint_picture(
    painter: QPainter,
    area: QRectF,
    scene: Scene,
    frame: Frame | None,
    style: Style,
    selected: Thing | None = None,
    frozen: bool = False,
    wipe: Wipe | None = None,
) -> Painted:
    """A `frozen` frame is the last that a lost camera sent."""
    palette, framing = style.palette, Framing.of(scene, area, style.levelled and not frozen)
    style = replace(
        style, magnified=style.magnified * max(1, area.width() / _USUAL_WIDTH_PX) ** 0.6
    )
    painter.save()
    painter.setClipRect(area)
    if frame:
        backdrop.paint_frame(painter, frame.pixels(), framing, palette)
    else:
        backdrop.paint_drawn_horizon(painter, scene, framing, palette)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painted = Painted()
    if frame and frozen:
        text = f"CAMERA LOST\nThis picture is {scene.time_s - frame.time_s:.0f} s old"
        backdrop.paint_notice(painter, text, area, palette)
        _paint_title(painter, area, scene, frame, style)
    else:
        if scene.blind:
            lower_third = area.adjusted(0, area.height() * 0.7, 0, 0)
            backdrop.paint_notice(painter, "THE CAMERA CANNOT SEE", lower_third, palette)
        reserved = _paint_title(painter, area, scene, frame, style)
        if frame and selected:
            reserved += _paint_inset(painter, framing, scene, frame, selected, style)
        for box in reserved:
            painter.setClipRegion(painter.clipRegion().subtracted(box.toAlignedRect()))
        if wipe:
            # The course line would pass for a second wipe.
            scene = replace(scene, own=replace(scene.own, course_deg=None))
            reserved += _paint_wipe(painter, framing, wipe, style, reserved)
        painted = paint_overlay(painter, scene, framing, style, selected, reserved)
    painter.restore()
    return painted


def _paint_title(
    painter: QPainter, area: QRectF, scene: Scene, frame: Frame | None, style: Style
) -> list[QRectF]:
    """On the picture itself, so that no crop or export loses it."""
    palette, size_px = style.palette, round(11 * style.magnified)
    notes = [(scene.title, palette.ink(MODE_INKS[scene.mode]))]
    if frame is None:
        notes.append(("No video: drawn from the chart", palette.muted))
    if scene.view is None or scene.own.position is None:
        notes.append(("Marks need a position and a true heading", palette.muted))
    tags, left_px = [], area.left() + _MARGIN_PX
    for text, colour in notes:
        tags.append(box := tag_box(text, size_px))
        box.moveBottomLeft(QPointF(left_px, area.bottom() - _MARGIN_PX))
        paint_tag(painter, box, text, colour, palette, size_px)
        left_px = box.right() + 6
    return tags


def _paint_inset(
    painter: QPainter, framing: Framing, scene: Scene, frame: Frame, selected: Thing, style: Style
) -> list[QRectF]:
    xyxy = box_of(selected, scene)
    if (
        xyxy is None
        or (boxes.sizes(xyxy) * framing.scale / style.magnified > _INSET_BELOW_PX).any()
    ):
        return []
    inset = QRectF(0, 0, *(round(side_px * style.magnified) for side_px in _INSET_PX))
    inset.moveBottomRight(framing.area.bottomRight() - QPointF(_MARGIN_PX, _MARGIN_PX))
    zoom = paint_close_up(painter, frame.pixels(), xyxy, inset, style.palette)
    painter.setPen(QPen(style.palette.accent, 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(inset, 3, 3)
    unseen = any(shown.mark == selected and not shown.seen for shown in scene.marks)
    name = next((v.name for v in scene.vessels if v.key == selected), phrases.name(selected))
    text = f"{phrases.shortened(name)}{', not seen' * unseen}  ×{zoom / framing.scale:.1f}"
    tag = tag_box(text, 11).translated(inset.topLeft() + QPointF(5, 5))
    paint_tag(painter, tag, text, style.palette.text, style.palette, 11)
    return [inset.adjusted(-1, -1, 1, 1)]


def _paint_wipe(
    painter: QPainter, framing: Framing, wipe: Wipe, style: Style, reserved: list[QRectF]
) -> list[QRectF]:
    """Leaves the painter clipped to our side."""
    area, palette = framing.area, style.palette
    x = area.left() + round(wipe.share * area.width())
    left, right = (QRectF(area) for _ in range(2))
    left.setRight(x)
    right.setLeft(x)
    size_px = round(14 * style.magnified)
    sides = [("Compass and GPS alone", palette.caution), ("ChartFusion", palette.good)]
    tags = [tag_box(text, size_px) for text, _ in sides]
    top_px = area.top() + TAPE_PX * style.magnified + _MARGIN_PX
    tags[0].moveTopRight(QPointF(x - _MARGIN_PX, top_px))
    tags[1].moveTopLeft(QPointF(x + _MARGIN_PX, top_px))

    # As a plotter shows them: each mark at one point, with no doubt.
    marks = tuple(replace(shown, spread_px=0.0) for shown in wipe.by_compass.marks)
    plotted = replace(wipe.by_compass, marks=marks, ais=(), own=OwnShip())
    amber = replace(style, palette=replace(palette, text=palette.caution))
    painter.save()
    painter.setClipRect(left, Qt.ClipOperation.IntersectClip)
    paint_overlay(painter, plotted, framing, amber, reserved=[*reserved, *tags])
    painter.restore()

    painter.setPen(QPen(palette.text, 2))
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    for tag, (text, colour) in zip(tags, sides, strict=True):
        paint_tag(painter, tag, text, colour, palette, size_px)
    middle = QPointF(x, area.top() + 0.78 * area.height())
    painter.setPen(QPen(palette.text, 2))
    painter.setBrush(palette.background)
    painter.drawEllipse(middle, WIPE_HANDLE_PX, WIPE_HANDLE_PX)
    for side in -1, 1:
        chevron = (5, -6), (11, 0), (5, 6)
        painter.drawPolyline(QPolygonF([middle + QPointF(side * dx, dy) for dx, dy in chevron]))
    painter.setClipRect(right, Qt.ClipOperation.IntersectClip)
    return tags
