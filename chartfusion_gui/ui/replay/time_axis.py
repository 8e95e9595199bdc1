"""The stretch of time that the timeline and the plots both show."""

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from chartfusion_gui.pipeline.player import Player

MARGIN_PX = 10

_SHORTEST_S = 4.0
_ZOOM_STEP = 1.5


class TimeAxis(QObject):
    changed = Signal()
    sought = Signal(float)

    def __init__(self, player: Player, parent: QObject) -> None:
        super().__init__(parent)
        self.player = player
        self._zoomed_s: tuple[float, float] | None = None

    @property
    def span_s(self) -> tuple[float, float]:
        first_s, last_s = self._zoomed_s or self.player.span_s
        return first_s, max(last_s, first_s + 1e-3)

    @property
    def is_zoomed(self) -> bool:
        return self._zoomed_s is not None

    def zoom(self, steps_out: float, about_s: float | None = None) -> None:
        first_s, last_s = self.span_s
        about_s = self.player.position_s if about_s is None else about_s
        length_s = max((last_s - first_s) * _ZOOM_STEP**steps_out, _SHORTEST_S)
        self._show(about_s - (about_s - first_s) / (last_s - first_s) * length_s, length_s)

    def follow(self) -> None:
        """Turns the page when the playhead leaves it."""
        (first_s, last_s), now_s = self.span_s, self.player.position_s
        if self._zoomed_s and not first_s <= now_s <= last_s:
            self._show(now_s - 0.1 * (last_s - first_s), last_s - first_s)

    def _show(self, first_s: float, length_s: float) -> None:
        start_s, end_s = self.player.span_s
        first_s = max(min(first_s, end_s - length_s), start_s)
        self._zoomed_s = (first_s, first_s + length_s) if length_s < end_s - start_s else None
        self.changed.emit()


class OnTimeAxis(QWidget):
    """A press or a drag goes to that moment, and the wheel zooms."""

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__()
        self.axis = axis

    def x_of(self, time_s: float) -> float:
        first_s, last_s = self.axis.span_s
        return MARGIN_PX + (time_s - first_s) / (last_s - first_s) * (self.width() - 2 * MARGIN_PX)

    def time_at(self, x_px: float) -> float:
        return float(np.interp(x_px, (MARGIN_PX, self.width() - MARGIN_PX), self.axis.span_s))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.axis.sought.emit(self.time_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.axis.sought.emit(self.time_at(event.position().x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.axis.zoom(-event.angleDelta().y() / 120, self.time_at(event.position().x()))
