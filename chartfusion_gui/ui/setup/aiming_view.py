"""The set-up's picture, on which the horizon can be dragged and a mark clicked."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen

from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.ui.display import palette
from chartfusion_gui.ui.picture_view import PictureView

_HANDLE_PX = 16.0
_DRAG_FROM_PX = 4.0


class AimingView(PictureView):
    """`horizon_px` holds the two handles, in the picture's pixels, while aligning."""

    pressed = Signal()
    horizon_moved = Signal()
    pointed = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.horizon_px: Array | None = None
        self._press: tuple[QPointF, Array, list[int]] | None = None
        self._dragged = False

    def drawn_style(self) -> Style:
        """The horizon is dragged on the picture as it was taken."""
        return replace(super().drawn_style(), levelled=False)

    def to_screen(self, x: float, y: float) -> QPointF:
        return self.picture_area().topLeft() + QPointF(x, y) * self._scale()

    def _scale(self) -> float:
        assert self.moment
        return self.picture_area().width() / self.moment.scene.size_px[0]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.horizon_px is not None and self.moment:
            left, right = (self.to_screen(*point) for point in self.horizon_px)
            with QPainter(self) as painter:
                painter.setClipRect(self.picture_area())
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(palette().caution, 1.5))
                painter.drawLine(QLineF(left * 2 - right, right * 2 - left))
                painter.setBrush(faded(palette().caution, 0.25))
                for handle in left, right:
                    painter.drawEllipse(handle, _HANDLE_PX, _HANDLE_PX)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.horizon_px is not None and event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit()
            near = [
                i
                for i in (0, 1)
                if QLineF(self.to_screen(*self.horizon_px[i]), event.position()).length()
                < 2 * _HANDLE_PX
            ]
            self._press, self._dragged = (
                (event.position(), self.horizon_px.copy(), near or [0, 1]),
                False,
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            start, horizon_px, handles = self._press
            down_px = event.position().y() - start.y()
            self._dragged |= abs(down_px) > _DRAG_FROM_PX
            if self._dragged:
                self.horizon_px = horizon_px + np.outer(
                    np.isin([0, 1], handles), (0, down_px / self._scale())
                )
                self.horizon_moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._press and not self._dragged and self.picture_area().contains(event.position()):
            at = (event.position() - self.picture_area().topLeft()) / self._scale()
            self.pointed.emit(at.x(), at.y())
        self._press = None
