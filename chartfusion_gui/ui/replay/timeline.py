"""The timeline: thumbnails, with times and markers above them."""

import html
import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.backdrop import paint_pixels
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.drawing.shapes import polygon
from chartfusion_gui.ui.display import palette
from chartfusion_gui.ui.replay.markers import Marker
from chartfusion_gui.ui.replay.thumbnails import Thumbnails
from chartfusion_gui.ui.replay.time_axis import MARGIN_PX, OnTimeAxis, TimeAxis

_LANE_PX, _FILM_PX, _FOOT_PX = 16, 32, 4
_SNAP_PX = 9.0
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400)
_TICKS_APART_PX = 130
# Each kind has a shape of its own, as well as a colour.
_SHAPES = {
    "event": np.array([(0, 2), (6, 13), (-6, 13)]),
    "chapter": np.array([(0, 3), (5, 8), (0, 13), (-5, 8)]),
    "bookmark": np.array([(-4, 1), (4, 1), (4, 14), (0, 10), (-4, 14)]),
}


class Timeline(OnTimeAxis):
    """`unpaired_s` are spans with no stereo pair."""

    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(axis)
        self.markers: list[Marker] = []
        self.unpaired_s: list[tuple[float, float]] = []
        self.thumbnails: Thumbnails | None = None
        self._drawn: object = None
        self.setFixedHeight(_LANE_PX + _FILM_PX + _FOOT_PX)
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)

    def show_markers(self, markers: list[Marker]) -> None:
        self.markers, player, span_s = markers, self.axis.player, self.axis.span_s
        if player.analysis and self.isVisible():
            footage = player.analysis.footage
            cell_px = _FILM_PX * min(max(footage.size_px[0] / footage.size_px[1], 1), 3)
            wanted = footage, span_s, max(round(self.width() / cell_px), 1)
            if (
                not self.thumbnails
                or self.thumbnails.wanted[1:] != wanted[1:]
                or self.thumbnails.wanted[0] is not footage
            ):
                if self.thumbnails:
                    self.thumbnails.worker.ask_to_stop()
                self.thumbnails = Thumbnails(*wanted)
        pictures = len(self.thumbnails.pictures) if self.thumbnails else 0
        drawn = markers, span_s, pictures, round(self.x_of(player.position_s)), self._surveyed_px()
        if drawn != self._drawn:
            self._drawn = drawn
            self.update()

    def stop(self) -> None:
        if self.thumbnails:
            self.thumbnails.worker.join()

    def _surveyed_px(self) -> int:
        known = self.axis.player.analysis
        until_s = known.log.events.until_s if known else -math.inf
        return round(self.x_of(min(max(until_s, self.axis.span_s[0]), self.axis.span_s[1])))

    def _marker_at(self, at: QPointF) -> Marker | None:
        def apart_px(marker: Marker) -> float:
            return abs(self.x_of(marker.start_s) - at.x())

        nearest = min(self.markers, key=apart_px, default=None)
        return (
            nearest if nearest and apart_px(nearest) < _SNAP_PX and at.y() < _LANE_PX + 6 else None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if marker := self._marker_at(event.position()):
            self.axis.sought.emit(marker.start_s)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        marker, at_s = self._marker_at(event.position()), self.time_at(event.position().x())
        text = phrases.time_of_day(marker.start_s if marker else at_s)
        if marker:
            text += f"  {marker.text}"
        elif any(first_s <= at_s <= last_s for first_s, last_s in self.unpaired_s):
            text += "  No stereo pair"
        self.setToolTip(f"<qt>{html.escape(text)}</qt>")

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, film = (
            palette(),
            QRectF(MARGIN_PX, _LANE_PX, self.width() - 2 * MARGIN_PX, _FILM_PX),
        )
        with QPainter(self) as painter:
            painter.fillRect(film, colours.raised)
            if self.thumbnails:
                cell_px = film.width() / self.thumbnails.wanted[2]
                for cell, bgra in self.thumbnails.pictures.copy().items():
                    area = QRectF(film.left() + cell * cell_px, film.top(), cell_px - 1, _FILM_PX)
                    paint_pixels(painter, bgra, area, colours)
            now_px = self.x_of(self.axis.player.position_s)
            to_come = film.adjusted(max(now_px - film.left(), 0), 0, 0, 0)
            painter.fillRect(to_come, faded(colours.background, 0.4))
            foot = QRectF(film.left(), film.bottom() + 1, self._surveyed_px() - film.left(), 2)
            painter.fillRect(foot, colours.accent)
            for first_s, last_s in self.unpaired_s:
                wide_px = max(self.x_of(last_s) - self.x_of(first_s), 2)
                painter.fillRect(
                    QRectF(self.x_of(first_s), film.bottom() - 3, wide_px, 3), colours.muted
                )
            self._paint_times(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_markers(painter)
            painter.setPen(QPen(colours.background, 1))
            painter.setBrush(colours.text)
            painter.drawRoundedRect(QRectF(now_px - 2.5, _LANE_PX - 3, 5, _FILM_PX + 6), 2, 2)

    def _paint_times(self, painter: QPainter) -> None:
        first_s, last_s = self.axis.span_s
        least_s = (last_s - first_s) * _TICKS_APART_PX / self.width()
        step_s = next((s for s in _TICK_STEPS_S if s >= least_s), least_s)
        marked_px = np.array([self.x_of(marker.start_s) for marker in self.markers])
        painter.setPen(palette().muted)
        painter.setFont(font(10))
        for time_s in np.arange(math.ceil(first_s / step_s) * step_s, last_s, step_s).tolist():
            x = round(self.x_of(time_s))
            painter.drawLine(QLineF(x, _LANE_PX - 6, x, _LANE_PX))
            if x < self.width() - 60 and not (np.abs(marked_px - x - 27) < 31).any():
                painter.drawText(QPointF(x + 4, _LANE_PX - 4), phrases.time_of_day(time_s))

    def _paint_markers(self, painter: QPainter) -> None:
        colours = palette()
        inks = {"event": colours.caution, "chapter": colours.simulation, "bookmark": colours.accent}
        painter.setPen(Qt.PenStyle.NoPen)
        by_place = {(round(self.x_of(m.start_s) / 3), m.kind): m for m in self.markers}
        for marker in by_place.values():
            left_px, right_px = self.x_of(marker.start_s), self.x_of(marker.end_s)
            painter.fillRect(
                QRectF(left_px, _LANE_PX - 2, right_px - left_px, 2), inks[marker.kind]
            )
            if 0 <= left_px <= self.width():
                painter.setBrush(inks[marker.kind])
                painter.drawPolygon(polygon(_SHAPES[marker.kind]).translated(left_px, 0))
