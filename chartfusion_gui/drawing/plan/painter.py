"""Paints the view from above: the sheet, and over it whatever moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.contacts import Contact, contacts
from chartfusion_gui.drawing.lettering import font, width_px
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.drawing.plan import own_ship
from chartfusion_gui.drawing.plan.sheet import Sheet
from chartfusion_gui.drawing.plan.traffic import paint_traffic
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.drawing.shapes import Space, image_of
from chartfusion_gui.drawing.symbols import Thing, stamp_symbols
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.scene.vessels import TrackId
from chartfusion_gui.settings.boat import Boat, Mount

_SYMBOL_PX = 13
_NAME_TYPE_PX = 11
_MOST_NAMED = 9
_OFF_VIEW_PX = 60.0


@dataclass(frozen=True)
class Plan:
    """`track` is in legs, each with rows of time, latitude and longitude."""

    scene: Scene
    boat: Boat
    mount: Mount
    track: list[Array] = field(default_factory=list)
    trails: Mapping[Thing, Array] = field(default_factory=dict)


def paint_sheet(painter: QPainter, view: Viewport, sheet: Sheet) -> None:
    half_px = sheet.viewport.size_px[0] / 2
    scale = view.metre_px(sheet.viewport.centre) * sheet.viewport.pixel_m
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(view.point(sheet.viewport.centre))
    painter.rotate(-view.up_deg)
    painter.scale(scale, scale)
    painter.drawImage(QPointF(-half_px, -half_px), image_of(sheet.bgra))
    painter.restore()


def paint_features(painter: QPainter, view: Viewport, sheet: Sheet) -> dict[Thing, QPointF]:
    """Returns where each one in view is."""
    places = _in_view(view, sheet.features, view.pixels(*sheet.lat_lon.T), _SYMBOL_PX)
    stamp_symbols(painter, places, _SYMBOL_PX, sheet.palette)
    return places


def _in_view(
    view: Viewport, things: Sequence[Thing], pixels: Array, margin_px: float
) -> dict[Thing, QPointF]:
    inside = ((pixels > -margin_px) & (pixels < np.add(view.size_px, margin_px))).all(axis=1)
    return {things[row]: QPointF(*pixels[row].tolist()) for row in np.flatnonzero(inside).tolist()}


def paint_plan(
    painter: QPainter,
    view: Viewport,
    plan: Plan,
    eye: Position,
    sheet: Sheet | None,
    ring_m: float,
    selected: Thing | None,
    palette: Palette,
    space: Space,
) -> dict[Thing, QPointF]:
    """Returns where each thing in view is."""
    scene, at = plan.scene, view.point(eye)
    if sheet:
        paint_sheet(painter, view, sheet)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    own_ship.paint_surround(painter, view, scene, eye, ring_m, palette)
    own_ship.paint_track(painter, view, plan.track, QPen(faded(palette.text, 0.6), 1))
    places = paint_features(painter, view, sheet) if sheet else {}

    # With no heading, the camera's bearings cannot be laid on a chart.
    relative = scene.eye is not None and scene.view is None
    vessels = [
        c for c in contacts(scene) if c.place and not (relative and isinstance(c.thing, TrackId))
    ]
    polar = np.reshape(
        [(c.place.range_m, c.place.bearing_deg) for c in vessels if c.place], (-1, 2)
    )
    pixels = view.shifts_px(eye, east_north_m(*polar.T)) + np.array([at.x(), at.y()])
    afloat = _in_view(view, [c.thing for c in vessels], pixels, _OFF_VIEW_PX)
    aids: dict[Thing, QPointF] = {
        thing: place
        for thing, place in afloat.items()
        if isinstance(thing, AisIdentity) and thing.is_aid
    }
    stamp_symbols(painter, aids, _SYMBOL_PX, palette)
    boats = [contact for contact in vessels if contact.thing not in aids]
    paint_traffic(painter, view, scene, eye, boats, afloat, plan.trails, palette)
    places |= afloat

    own_ship.paint_own_ship(painter, view, scene, eye, (plan.boat, plan.mount), palette)
    checks = own_ship.paint_checks(painter, view, scene, palette)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(palette.good, 1))
    for shown in scene.marks:
        if shown.seen and shown.mark in places:
            painter.drawEllipse(places[shown.mark], 9.5, 9.5)
    if selected and selected in places:
        painter.setPen(QPen(palette.accent, 2.5))
        painter.drawEllipse(places[selected], 13, 13)
    _paint_names(painter, at, places, vessels, checks, selected, palette, space)
    return places


def _paint_names(
    painter: QPainter,
    own: QPointF,
    places: Mapping[Thing, QPointF],
    vessels: Sequence[Contact],
    checks: Sequence[tuple[QPointF, str]],
    selected: Thing | None,
    palette: Palette,
    space: Space,
) -> None:
    named = {contact.thing: contact for contact in vessels}
    urgent = {selected, *(contact.thing for contact in vessels if contact.alarming)}
    nearest = sorted(places, key=lambda t: (t not in urgent, (places[t] - own).manhattanLength()))
    nearest = nearest[: 4 * _MOST_NAMED]
    wanted = [(at, text, palette.caution) for at, text in checks]
    for thing in nearest[: 2 * _MOST_NAMED]:
        name = (
            named[thing].name if isinstance(thing, TrackId | AisIdentity) else phrases.name(thing)
        )
        wanted.append((places[thing], phrases.shortened(name), palette.text))
    symbols = [own, *(places[thing] for thing in nearest), *(at for at, _ in checks)]
    paint_names(painter, wanted, symbols, space, _MOST_NAMED)


def paint_names(
    painter: QPainter,
    wanted: Sequence[tuple[QPointF, str, QColor]],
    symbols: Sequence[QPointF],
    space: Space,
    most: int,
) -> None:
    """Beside the first that have room, clear of each other and of the `symbols`."""
    space.taken += [QRectF(at.x() - 7, at.y() - 7, 14, 14) for at in symbols]
    painter.setFont(font(_NAME_TYPE_PX))
    for at, text, colour in wanted:
        wide_px = width_px(text, _NAME_TYPE_PX) + 2
        corners = (13, -7), (-13 - wide_px, -7), (-wide_px / 2, 11), (-wide_px / 2, -25)
        sides = (QRectF(at.x() + x, at.y() + y, wide_px, 14) for x, y in corners)
        if most and (box := next(filter(space.claim, sides), None)):
            painter.setPen(colour)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
            most -= 1
