"""A frame with its boxes: click one, draw one, zoom and pan."""

import cv2
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from chartfusion_gui.drawing import backdrop, phrases
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.labelling.sheet import Sheet, SheetBox
from chartfusion_gui.ui.display import palette

_DRAG_FROM_PX = 5
_REACH_PX = 8
_MOST_ZOOM = 16.0


class BoxView(QWidget):
    picked = Signal(object)
    drawn = Signal(tuple)

    def __init__(self, sheet: Sheet, bgr: Array) -> None:
        super().__init__()
        self._zoom, self._centre = 1.0, QPointF(0.5, 0.5)
        self._pressed: QPointF | None = None
        self._dragged: QPointF | None = None
        self.setMinimumSize(480, 270)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.show_sheet(sheet, bgr, None, None)

    def show_sheet(self, sheet: Sheet, bgr: Array, box: int | None, mark: int | None) -> None:
        self._sheet, self._box, self._mark = sheet, box, mark
        self._bgra = cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA)
        self.update()

    def screen_from_frame(self) -> QTransform:
        width_px, height_px = self._sheet.size_px
        scale = self._zoom * min(self.width() / width_px, self.height() / height_px)
        return (
            QTransform()
            .translate(self.width() / 2, self.height() / 2)
            .scale(scale, scale)
            .translate(-self._centre.x() * width_px, -self._centre.y() * height_px)
        )

    def on_screen(self, xyxy: "tuple[float, ...] | Array") -> QRectF:
        return self.screen_from_frame().mapRect(QRectF(QPointF(*xyxy[:2]), QPointF(*xyxy[2:])))

    def zoom(self, steps_in: float, about: QPointF | None = None) -> None:
        """About a point of the screen: by default the selected box, or the middle."""
        if about is None:
            about = QRectF(self.rect()).center()
            if self._box is not None:
                self._pan(about - self.on_screen(self._sheet.boxes[self._box].xyxy).center())
        held = self.screen_from_frame().inverted()[0].map(about)
        self._zoom = min(max(self._zoom * 1.5**steps_in, 1.0), _MOST_ZOOM)
        self._pan(about - self.screen_from_frame().map(held))

    def _pan(self, by: QPointF) -> None:
        whole, edge = self.on_screen((0, 0, *self._sheet.size_px)), 0.5 / self._zoom
        x, y = self._centre.x() - by.x() / whole.width(), self._centre.y() - by.y() / whole.height()
        self._centre = QPointF(min(max(x, edge), 1 - edge), min(max(y, edge), 1 - edge))
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        moved = event.position() - self._pressed
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._pan(moved)
            self._pressed = event.position()
        elif self._dragged is not None or moved.manhattanLength() >= _DRAG_FROM_PX:
            self._dragged = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, self._pressed, self._dragged = self._pressed, self._dragged, None, None
        if pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if dragged is not None:
            box = (
                self.screen_from_frame()
                .inverted()[0]
                .mapRect(QRectF(pressed, dragged).normalized())
            )
            self.drawn.emit((box.left(), box.top(), box.right(), box.bottom()))
            self.update()
            return
        reach = QMarginsF(*[_REACH_PX] * 4)
        near = {
            row: (area.center() - pressed).manhattanLength()
            for row, area in enumerate(self.on_screen(box.xyxy) for box in self._sheet.boxes)
            if area.marginsAdded(reach).contains(pressed)
        }
        self.picked.emit(min(near, key=near.__getitem__, default=None))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette().background)
            backdrop.paint_pixels(
                painter, self._bgra, self.on_screen((0, 0, *self._sheet.size_px)), palette()
            )
            painter.setFont(font(13, bold=True))
            queries = self._sheet.queries()
            if self._mark is not None and queries.in_picture[self._mark]:
                x = self.on_screen(queries.xyxy[self._mark]).center().x()
                painter.setPen(QPen(palette().accent, 1, Qt.PenStyle.DotLine))
                painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))
            taken: list[QRectF] = []
            for row, box in sorted(enumerate(self._sheet.boxes), key=lambda pair: pair[1].xyxy):
                self._paint_box(painter, box, row == self._box, taken)
            if self._pressed is not None and self._dragged is not None:
                painter.setPen(palette().accent)
                painter.drawRect(QRectF(self._pressed, self._dragged))

    def _paint_box(
        self, painter: QPainter, box: SheetBox, selected: bool, taken: list[QRectF]
    ) -> None:
        colour = (
            palette().good
            if box.is_label
            else palette().caution
            if box.suggested
            else palette().text
        )
        area = self.on_screen(box.xyxy).adjusted(-1, -1, 1, 1)
        if selected:
            painter.setPen(QPen(palette().accent, 2))
            painter.drawRect(area.adjusted(-5, -5, 5, 5))
        style = Qt.PenStyle.DashLine if box.suggested else Qt.PenStyle.SolidLine
        painter.setPen(QPen(colour, 1.5, style))
        painter.drawRect(area)
        if box.mark is None:
            return
        name = phrases.short_name(self._sheet.marks[box.mark]) + "?" * box.suggested
        tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(name) + 12, 20)
        tag.moveCenter(QPointF(area.center().x(), area.top() - 30))
        while any(tag.intersects(other) for other in taken):
            tag.translate(0, -23)
        taken.append(tag)
        painter.setPen(colour)
        painter.drawLine(
            QPointF(area.center().x(), area.top()), QPointF(area.center().x(), tag.bottom())
        )
        painter.fillRect(tag, faded(palette().background, 0.85))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, name)
