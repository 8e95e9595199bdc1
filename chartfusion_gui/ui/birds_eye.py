"""The view from above. It follows own ship until it is dragged."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import Palette, faded
from chartfusion_gui.drawing.plan.painter import Plan, paint_plan
from chartfusion_gui.drawing.plan.sheet import Sheet, make_sheet
from chartfusion_gui.drawing.plan.traffic import vector_s
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.drawing.shapes import Space, paint_tag, tag_box
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.display import display, palette

_USUAL_RANGE_M, _ZOOM_STEP = 360.0, 1.5
_RANGE_LIMITS_M = (25.0, 2.5e6)
# Own ship sits behind the middle by this share of the range, since what is ahead matters more.
_AHEAD_SHARE = 0.45
_DRAG_FROM_PX, _REACH_PX = 6.0, 22.0
_CAPTION_PX = 20
# Where a stereo rig with no position is drawn, on no chart.
_NOWHERE = Position(0.0, 0.0)


class BirdsEye(QWidget):
    """`places` says where each thing was last drawn, and `ruler` holds the ends of a measure."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.plan: Plan | None = None
        self.places: dict[Thing, QPointF] = {}
        self.ruler: list[Position] = []
        self._chart, self._range_m = Chart(), _USUAL_RANGE_M
        self._selected: Thing | None = None
        self._panned_to: Position | None = None
        self._sheet: Sheet | None = None
        self._making, self._failure = False, ""
        self._press: tuple[QPointF, Viewport] | None = None
        self._dragged = False
        self.up_button = theme.Tool("north", "North up or head up (U)", self.turn)
        self.measure_button = theme.Tool("measure", "Measure (M)", self._clear_ruler, True)
        self.follow_button = theme.Tool("centre", "Back to own ship (0)", self.follow)
        self._tools = [
            theme.Tool("closer", "Zoom in (+)", lambda: self.zoom(-1)),
            theme.Tool("wider", "Zoom out (-)", lambda: self.zoom(1)),
            self.up_button,
            self.measure_button,
            self.follow_button,
        ]
        for tool in self._tools:
            tool.setParent(self)
            tool.setObjectName("floating")
        self.follow_button.hide()
        self.setMinimumSize(260, 236)
        self.setAccessibleName("View from above")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    @property
    def viewport(self) -> Viewport | None:
        if self.plan is None or (eye := self._eye()) is None:
            return None
        scene, size_px = self.plan.scene, (self.width(), self.height())
        facing_deg = scene.view.attitude.yaw_deg if scene.view else None
        if scene.eye is None and facing_deg is None:
            facing_deg = 0.0
        ahead_m = east_north_m(
            _AHEAD_SHARE * self._range_m * (facing_deg is not None), facing_deg or 0
        )
        centre = self._panned_to or eye.moved(*ahead_m)
        return Viewport(centre, 2 * self._range_m / min(size_px), size_px, self._up_deg() or 0.0)

    def show_plan(self, plan: Plan, chart: Chart, selected: Thing | None) -> None:
        self.plan, self._chart, self._selected = plan, chart, selected
        self._redraw()

    def zoom(self, steps_out: float, about: QPointF | None = None) -> None:
        before = self.viewport
        self._range_m = float(np.clip(self._range_m * _ZOOM_STEP**steps_out, *_RANGE_LIMITS_M))
        if before and about and self._panned_to and (after := self.viewport):
            self._pan(after, about - after.point(before.position(about)))
        self._redraw()

    def pan(self, right_px: float, down_px: float) -> None:
        if view := self.viewport:
            self._pan(view, QPointF(-right_px, -down_px))

    def follow(self) -> None:
        self._panned_to = None
        self._redraw()

    def turn(self) -> None:
        display().change(head_up=not display().preferences.head_up)
        self._redraw()

    def measured(self) -> str:
        start, end = self.ruler
        (range_m,), (bearing_deg,) = start.ranges_and_bearings(end.lat_deg, end.lon_deg)
        north = "T" if self.plan and (self.plan.scene.eye or self.plan.scene.view) else "R"
        return f"{display().style.units.distance(range_m)}  {phrases.bearing(bearing_deg, north)}"

    def _eye(self) -> Position | None:
        if self.plan is None:
            return None
        return self.plan.scene.eye or (_NOWHERE if self.plan.mount.rig else None)

    def _up_deg(self) -> float | None:
        """None while north is up, as it is whenever there is no heading."""
        return (
            self.plan.scene.own.heading_deg if self.plan and display().preferences.head_up else None
        )

    def _colours(self) -> Palette:
        return palette().on_chart or palette()

    def _pan(self, view: Viewport, shift: QPointF) -> None:
        self._panned_to = view.position(QRectF(self.rect()).center() - shift)
        self._redraw()

    def _clear_ruler(self) -> None:
        self.ruler = []
        self.update()

    def _redraw(self) -> None:
        self.up_button.show_icon("head" if display().preferences.head_up else "north")
        self.follow_button.setVisible(self._panned_to is not None)
        self.update()
        view, chart = self.viewport, self._chart
        if view is None or self._making or self._failure or self._eye() is _NOWHERE:
            return
        wanted = chart, self._colours(), view, self.devicePixelRatioF()
        if not (self._sheet and self._sheet.serves(*wanted)):
            self._making = True
            Background(
                self, "Drawing the chart", lambda: make_sheet(*wanted), self._take, self._fail
            )

    def _take(self, sheet: Sheet) -> None:
        self._sheet, self._making = sheet, False
        self._redraw()

    def _fail(self, why: str) -> None:
        self._failure, self._making = why, False
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for number, tool in enumerate(self._tools):
            tool.move(self.width() - theme.FINGER_PX - 4, 4 + number * (theme.FINGER_PX + 2))
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, units, view, eye = (
            self._colours(),
            display().style.units,
            self.viewport,
            self._eye(),
        )
        room, chart = QRectF(self.rect()), self._chart
        captions = [f"Chart of {chart.date}" if chart.date else "Chart undated"]
        captions = [self._failure] if self._failure else captions if chart.sources else ["No chart"]
        with QPainter(self) as painter:
            self.places = {}
            if not (self.plan and view and eye):
                painter.fillRect(room, palette().panel)
                painter.setPen(palette().muted)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, "No position")
                return
            painter.fillRect(room, colours.water)
            ring_m, sheet = units.round_below_m(0.6 * self._range_m), self._sheet
            if sheet and (eye is _NOWHERE or sheet.palette is not colours):
                sheet = None
            tools = [QRectF(tool.geometry()) for tool in self._tools if tool.isVisible()]
            space = Space(room.adjusted(0, 0, 0, -_CAPTION_PX), tools)
            self.places = paint_plan(
                painter, view, self.plan, eye, sheet, ring_m, self._selected, colours, space
            )
            self._paint_ruler(painter, view, colours)
            up = "North up" if self._up_deg() is None else "Head up"
            captions[:0] = [
                "Bow up" if eye is _NOWHERE and not self.plan.scene.view else up,
                f"rings {units.distance(ring_m)}",
                f"vectors {phrases.duration(vector_s(view))}",
            ]
            if self.plan.scene.eye is None:
                captions[-1] = "No position"
            strip = QRectF(0, room.bottom() - _CAPTION_PX, room.width(), _CAPTION_PX)
            painter.fillRect(strip, faded(colours.background, 0.75))
            painter.setPen(colours.muted)
            painter.setFont(font(10))
            painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, " · ".join(captions))

    def _paint_ruler(self, painter: QPainter, view: Viewport, colours: Palette) -> None:
        ends = [view.point(end) for end in self.ruler]
        painter.setPen(QPen(colours.text, 1.5))
        painter.setBrush(colours.background)
        if len(ends) == 2:
            painter.drawLine(QLineF(*ends))
        for end in ends:
            painter.drawEllipse(end, 4, 4)
        if self.measure_button.isChecked():
            text = self.measured() if len(ends) == 2 else "Drag, or tap two places"
            paint_tag(painter, tag_box(text, 13).translated(6, 6), text, colours.text, colours, 13)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(-event.angleDelta().y() / 120, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if view := self.viewport:
            self._press, self._dragged = (event.position(), view), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            (start, view), at = self._press, event.position()
            self._dragged |= (at - start).manhattanLength() > _DRAG_FROM_PX
            if self._dragged and self.measure_button.isChecked():
                self.ruler = [view.position(start), view.position(at)]
                self.update()
            elif self._dragged:
                self._pan(replace(view, size_px=(self.width(), self.height())), at - start)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press, at = self._press, None, event.position()
        if press is None or self._dragged:
            return
        if self.measure_button.isChecked():
            self.ruler = [*self.ruler[: len(self.ruler) % 2], press[1].position(at)]
            self.update()
            return
        near = [(QLineF(at, place).length(), thing) for thing, place in self.places.items()]
        self.picked.emit(min([(_REACH_PX, None), *near], key=lambda pair: pair[0])[1])
