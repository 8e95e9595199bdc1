"""The one painter of the overlay."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QTransform

from chartfusion_gui.drawing import palette, phrases
from chartfusion_gui.drawing.contacts import Contact, contacts
from chartfusion_gui.drawing.label_layout import spread
from chartfusion_gui.drawing.report_tags import paint_report_tags
from chartfusion_gui.drawing.symbols import Thing, draw_symbol
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.geometry.frames import wrap_deg
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Scene

_LABEL_PX = 38.0
_TILE_PX = 20.0
_SYMBOL_PX = 18.0
_GAP_PX = 5.0
_TAPE_PX = 34.0
_MOST_WORDED = 5
_AIS_LABELLED_TO_M = 4000.0
_SHADOW = QColor(0, 0, 0, 110)


@dataclass(frozen=True)
class _Target:
    thing: Thing
    range_m: float
    rect: QRectF
    seen: bool = False
    contact: Contact | None = None

    @property
    def alarming(self) -> bool:
        return bool(self.contact and self.contact.alarming)

    @property
    def name(self) -> str:
        return phrases.shortened(self.contact.name if self.contact else phrases.name(self.thing))

    def detail(self, distance: str) -> str:
        remark = self.contact.headline if self.contact else None
        known = math.isfinite(self.range_m)
        return " · ".join(filter(None, [distance * known, remark and phrases.shortened(remark)]))


def paint_overlay(
    painter: QPainter, scene: Scene, area: QRectF, selected: Thing | None = None
) -> list[tuple[QRectF, Thing]]:
    """Paint over a picture that fills `area`. Returns the places that stand for each thing."""
    scale = area.width() / scene.size_px[0]
    to_area = QTransform.fromScale(scale, scale)

    def rect(xyxy: Box, grow_px: float = 4.0) -> QRectF:
        corners = QRectF(QPointF(*xyxy[:2]), QPointF(*xyxy[2:]))
        return to_area.mapRect(corners).adjusted(-grow_px, -grow_px, grow_px, grow_px)

    painter.save()
    painter.setClipRect(area)
    painter.translate(area.topLeft())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for xyxy in scene.unnamed_aids:
        _corners(painter, rect(xyxy), palette.MUTED)

    targets = []
    for shown in scene.marks:
        if shown.xyxy:
            box = rect(shown.xyxy)
            targets.append(_Target(shown.mark, shown.place.range_m, box, shown.seen))
            colour = palette.ACCENT if shown.mark == selected else palette.TEXT
            if shown.seen:
                _outline(painter, box, QPen(colour, 1.2))
            else:
                wide_px = shown.spread_px * scale
                _outline(
                    painter,
                    box.adjusted(-wide_px, 0, wide_px, 0),
                    QPen(
                        palette.faded(colour, min(0.8, 0.2 + box.height() / 60)),
                        1,
                        Qt.PenStyle.DashLine,
                    ),
                )
    unlabelled: list[_Target] = []
    for contact in contacts(scene):
        thing, range_m = contact.thing, contact.place.range_m if contact.place else math.inf
        if contact.xyxy:
            target = _Target(thing, range_m, rect(contact.xyxy), True, contact)
            colour = palette.CAUTION if contact.alarming else palette.ACCENT
            _corners(painter, target.rect, colour)
            (
                targets if contact.place or contact.remark or thing == selected else unlabelled
            ).append(target)
        elif contact.foot_px and (range_m <= _AIS_LABELLED_TO_M or thing == selected):
            box = rect((*contact.foot_px, *contact.foot_px), 6)
            draw_symbol(painter, thing, box)
            targets.append(_Target(thing, range_m, box, False, contact))
    for charted in scene.landmarks:
        if charted.foot_px:
            box = rect((*charted.foot_px, *charted.foot_px), 6)
            draw_symbol(painter, charted.landmark, box)
            targets.append(_Target(charted.landmark, charted.place.range_m, box))

    if scene.view:
        _compass_tape(painter, scene, scale)
    hits = _labels(painter, scene, targets, area.width(), scale, selected)
    paint_report_tags(painter, scene, scale)
    _mode_tag(painter, scene, area.height())
    painter.restore()
    # The smallest first, so that a far boat can be picked through a near one's box.
    by_size = sorted(targets + unlabelled, key=lambda target: target.rect.width())
    hits += [(target.rect.adjusted(-8, -8, 8, 8), target.thing) for target in by_size]
    return [(box.translated(area.topLeft()), thing) for box, thing in hits]


def _outline(painter: QPainter, box: QRectF, pen: QPen) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stroke in [QPen(_SHADOW, pen.widthF() + 1.4)] * (pen.style() == Qt.PenStyle.SolidLine) + [
        pen
    ]:
        painter.setPen(stroke)
        painter.drawRoundedRect(box, 2, 2)


def _corners(painter: QPainter, box: QRectF, colour: QColor) -> None:
    """Brackets, for something that is in the picture but has no name."""
    arm_px = min(9.0, box.width() / 3, box.height() / 3)
    lines = []
    for x, dx in (box.left(), arm_px), (box.right(), -arm_px):
        for y, dy in (box.top(), arm_px), (box.bottom(), -arm_px):
            lines += [QLineF(x, y, x + dx, y), QLineF(x, y, x, y + dy)]
    for pen in QPen(_SHADOW, 3.2), QPen(colour, 1.5):
        painter.setPen(pen)
        painter.drawLines(lines)


def _labels(
    painter: QPainter,
    scene: Scene,
    targets: list[_Target],
    row_px: float,
    scale: float,
    selected: Thing | None,
) -> list[tuple[QRectF, Thing]]:
    """Near things get words, in an upper row. Far marks get a symbol, in a row beneath."""
    metrics, small = QFontMetricsF(palette.font(13, bold=True)), QFontMetricsF(palette.font(12))
    worded: list[tuple[_Target, float]] = []
    symbols: list[tuple[_Target, float]] = []
    for target in sorted(targets, key=lambda t: (t.thing != selected, not t.alarming, t.range_m)):
        # Sized for the longest range, so that the row does not shuffle as ranges count down.
        words_px = metrics.horizontalAdvance(target.name)
        longest = target.detail(
            "000 m" if target.contact and target.contact.headline else "0.00 NM"
        )
        width_px = _SYMBOL_PX + 20 + max(words_px, small.horizontalAdvance(longest))
        if (
            len(worded) < _MOST_WORDED
            and sum(w + _GAP_PX for _, w in worded) + width_px < 0.85 * row_px
        ):
            worded.append((target, width_px))
        elif isinstance(target.thing, Mark) and (len(symbols) + 1) * (_TILE_PX + _GAP_PX) < row_px:
            symbols.append((target, _TILE_PX))

    horizon_px = scene.view.horizon_px() * scale if scene.view else np.empty((0, 2))
    taken = [target.rect for target in targets]
    placed = []
    rows = (
        (symbols, _TILE_PX, _TAPE_PX + _LABEL_PX + _GAP_PX, 16),
        (worded, _LABEL_PX, _TAPE_PX, 52),
    )
    for row, height_px, ceiling_px, lift_px in rows:
        if not row:
            continue
        wanted_px = np.array([target.rect.center().x() for target, _ in row])
        centres_px = spread(wanted_px, np.array([width_px for _, width_px in row]), row_px, _GAP_PX)
        for (target, width_px), x in zip(row, centres_px.tolist(), strict=True):
            left, right = x - width_px / 2, x + width_px / 2
            level_px = np.interp([left, right], *horizon_px.T).min() if len(horizon_px) else np.inf
            beneath = [box.top() for box in taken if box.right() > left and box.left() < right]
            bottom = min(level_px - lift_px, min([target.rect.top(), *beneath]) - _GAP_PX)
            placed.append(
                (QRectF(left, max(bottom - height_px, ceiling_px + 2), width_px, height_px), target)
            )
        taken += [box for box, _ in placed]
    for box, target in placed:
        _leader(painter, target, box, target.thing == selected)
    for box, target in placed:
        _label(painter, target, box, target.thing == selected)
    return [(box, target.thing) for box, target in placed]


def _edge_pen(target: _Target, selected: bool) -> QPen:
    colour = (
        palette.ACCENT if selected else palette.faded(palette.TEXT, 0.95 if target.seen else 0.6)
    )
    return QPen(
        palette.CAUTION if target.alarming else colour,
        1.6 if selected else 1,
        Qt.PenStyle.SolidLine if target.seen else Qt.PenStyle.DashLine,
    )


def _leader(painter: QPainter, target: _Target, box: QRectF, selected: bool) -> None:
    x = target.rect.center().x()
    painter.setPen(_edge_pen(target, selected))
    painter.drawLine(
        QLineF(min(max(x, box.left() + 8), box.right() - 8), box.bottom(), x, target.rect.top())
    )


def _label(painter: QPainter, target: _Target, box: QRectF, selected: bool) -> None:
    painter.setPen(_edge_pen(target, selected))
    painter.setBrush(palette.faded(palette.BACKGROUND, 0.86 if target.seen else 0.62))
    painter.drawRoundedRect(box, 4, 4)
    if box.height() == _TILE_PX:
        draw_symbol(painter, target.thing, box.adjusted(4, 4, -4, -4))
        return
    draw_symbol(
        painter,
        target.thing,
        QRectF(box.left() + 6, box.center().y() - _SYMBOL_PX / 2, _SYMBOL_PX, _SYMBOL_PX),
    )
    words = box.adjusted(_SYMBOL_PX + 12, 3, 0, -3)
    painter.setPen(palette.TEXT)
    painter.setFont(palette.font(13, bold=target.seen))
    painter.drawText(words, Qt.AlignmentFlag.AlignTop, target.name)
    painter.setPen(palette.CAUTION if target.alarming else palette.TEXT)
    painter.setFont(palette.font(12))
    painter.drawText(
        words, Qt.AlignmentFlag.AlignBottom, target.detail(phrases.distance(target.range_m))
    )


def _compass_tape(painter: QPainter, scene: Scene, scale: float) -> None:
    view = scene.view
    assert view
    painter.fillRect(
        QRectF(0, 0, scene.size_px[0] * scale, _TAPE_PX), palette.faded(palette.BACKGROUND, 0.45)
    )
    bearings_deg = np.arange(0, 360, 2.0)
    bearings_deg = bearings_deg[
        np.abs(wrap_deg(bearings_deg - view.attitude.yaw_deg)) < view.lens.field_of_view_deg / 2 + 6
    ]
    columns_px = view.pixels(bearings_deg, np.zeros(len(bearings_deg)))[:, 0] * scale
    painter.setPen(QPen(palette.faded(palette.TEXT, 0.85), 1))
    painter.setFont(palette.font(12))
    for bearing_deg, x in zip(bearings_deg.tolist(), columns_px.tolist(), strict=True):
        if np.isfinite(x):
            major = bearing_deg % 10 == 0
            painter.drawLine(QLineF(x, _TAPE_PX - (10 if major else 5), x, _TAPE_PX))
            if major:
                painter.drawText(
                    QRectF(x - 30, 4, 60, 18), Qt.AlignmentFlag.AlignCenter, f"{bearing_deg:03.0f}"
                )


def _mode_tag(painter: QPainter, scene: Scene, height_px: float) -> None:
    """On the picture itself, so that no crop or export loses it."""
    painter.setFont(palette.font(11, bold=True))
    text = scene.title
    box = QRectF(10, height_px - 30, QFontMetricsF(painter.font()).horizontalAdvance(text) + 16, 20)
    painter.fillRect(box, palette.faded(palette.BACKGROUND, 0.7))
    painter.setPen(palette.MODES[scene.mode])
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
