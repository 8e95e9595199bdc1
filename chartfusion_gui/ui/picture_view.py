"""The video with its overlay."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from chartfusion_gui.drawing.framing import Framing, fitted
from chartfusion_gui.drawing.overlay import Painted
from chartfusion_gui.drawing.picture import WIPE_HANDLE_PX, Wipe, paint_picture
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.meters import Meter
from chartfusion_gui.ui.display import display


class PictureView(QWidget):
    picked = Signal(object)
    painted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.moment: Moment | None = None
        self.selected: Thing | None = None
        self.wipe: Wipe | None = None
        self.magnified = 1.0
        self.meter, self.overlay = Meter(), Painted()
        self.wipe_was_moved = self._wiping = False
        self.setMinimumSize(480, 270)
        self.setAccessibleName("Picture")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_moment(self, moment: Moment, selected: Thing | None) -> None:
        self.moment, self.selected = moment, selected
        self.update()

    def move_wipe(self, share: float) -> None:
        if self.wipe:
            self.wipe_was_moved = True
            self.wipe = replace(self.wipe, share=min(max(share, 0), 1))
            self.update()

    def drawn_style(self) -> Style:
        return replace(display().style, magnified=self.magnified)

    def picture_area(self) -> QRectF:
        assert self.moment
        return fitted(self.moment.scene.size_px, QRectF(self.rect()))

    def framing(self) -> Framing:
        assert self.moment
        return Framing.of(self.moment.scene, self.picture_area(), self.drawn_style().levelled)

    def paintEvent(self, event: QPaintEvent) -> None:
        moment, style = self.moment, self.drawn_style()
        with self.meter.timing(), QPainter(self) as painter:
            painter.fillRect(self.rect(), style.palette.background)
            if moment is None:
                return
            self.overlay = paint_picture(
                painter,
                self.picture_area(),
                moment.scene,
                moment.frame,
                style,
                self.selected,
                moment.frozen,
                self.wipe,
            )
        self.painted.emit(moment)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self.wipe:
            area = self.picture_area()
            line_px = area.left() + self.wipe.share * area.width()
            self._wiping = abs(at.x() - line_px) < 1.3 * WIPE_HANDLE_PX
        if not (self.wipe and self._wiping):
            self.picked.emit(next((t for box, t in self.overlay.hits if box.contains(at)), None))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._wiping:
            area = self.picture_area()
            self.move_wipe((event.position().x() - area.left()) / area.width())
