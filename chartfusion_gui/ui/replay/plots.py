"""Plots under the picture, on the timeline's own axis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPixmap

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.drawing.shapes import polygon
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.drawing.units import UNKNOWN
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.curves import Curves, curves
from chartfusion_gui.scene.vessels import TrackId
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.display import display, palette
from chartfusion_gui.ui.replay.time_axis import MARGIN_PX, OnTimeAxis, TimeAxis

_LANE_PX = 38
_SAMPLES = 700


@dataclass(frozen=True)
class Lane:
    """Its scale covers at least `least_span`, so that noise does not look like an event."""

    series: dict[str, Array]
    worded: Callable[[float], str]
    least_span: float


def _unwrapped_deg(heading_deg: Array) -> Array:
    known, unwrapped = np.isfinite(heading_deg), heading_deg.copy()
    unwrapped[known] = np.unwrap(heading_deg[known], period=360)
    return unwrapped


class Plots(OnTimeAxis):
    def __init__(self, axis: TimeAxis) -> None:
        super().__init__(axis)
        self.curves: Curves | None = None
        self._asked: object = None
        self._busy, self._target_name = False, ""
        self._drawn: tuple[object, QPixmap] | None = None
        self._now_s = 0.0
        self.setFixedHeight(4 * _LANE_PX)
        self.setAccessibleName("Plots")
        self.hide()

    def show_target(self, target: Thing | None, name: str) -> None:
        player, span_s = self.axis.player, self.axis.span_s
        if not self.isVisible():
            return
        events, situation = (
            player.analysis.log.events if player.analysis else None,
            player.situation,
        )
        grown = len(events.ranges.get(target, ())) if events and isinstance(target, TrackId) else 0
        if not self._busy and (asked := (span_s, target, situation, grown)) != self._asked:
            self._asked, self._busy = asked, True

            def take(found: Curves | None) -> None:
                self.curves, self._busy, self._target_name = found, False, name
                self.update()

            times_s = np.linspace(*span_s, _SAMPLES)
            Background(
                self,
                "Plotting",
                lambda: curves(situation, times_s, target, events),
                take,
                lambda _: take(None),
            )
        if self._now_s != player.position_s:
            self._now_s = player.position_s
            self.update()

    def _lanes(self, found: Curves) -> list[Lane]:
        units, name = display().style.units, self._target_name
        ranged = f"Range to {name}" if name else "Range: select a target"
        return [
            Lane({"Speed": found.speed_mps}, units.speed, 1.0),
            Lane({"Heading": _unwrapped_deg(found.heading_deg)}, phrases.bearing, 10.0),
            Lane({"Roll": found.roll_deg, "pitch": found.pitch_deg}, "{:+.1f}°".format, 4.0),
            Lane({ranged: found.range_m}, units.distance, 0.0),
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        if (found := self.curves) is None:
            return
        colours, lanes, now_s = palette(), self._lanes(found), self.axis.player.position_s
        key = id(found), self.size(), display().style, self.axis.span_s
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = key, self._plotted(found.times_s, lanes)
        row = int(np.abs(found.times_s - now_s).argmin())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn[1])
            painter.setPen(colours.text)
            painter.drawLine(QLineF(self.x_of(now_s), 0, self.x_of(now_s), self.height()))
            painter.setFont(font(11, bold=True))
            for number, lane in enumerate(lanes):
                left_px = MARGIN_PX + 2.0
                for (name, values), ink in zip(
                    lane.series.items(), (colours.accent, colours.muted), strict=False
                ):
                    value = lane.worded(values[row]) if np.isfinite(values[row]) else UNKNOWN
                    text = f" {name}  {value} "
                    box = painter.boundingRect(
                        QRectF(left_px, number * _LANE_PX + 2, 1, 1), 0, text
                    )
                    painter.fillRect(box, faded(colours.panel, 0.85))
                    painter.setPen(ink)
                    painter.drawText(box, text)
                    left_px = box.right() + 4

    def _plotted(self, times_s: Array, lanes: list[Lane]) -> QPixmap:
        colours, pixmap = palette(), QPixmap(self.size() * self.devicePixelRatioF())
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(colours.panel)
        columns_px = np.linspace(self.x_of(times_s[0]), self.x_of(times_s[-1]), len(times_s))
        with QPainter(pixmap) as painter:
            painter.setFont(font(10))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, lane in enumerate(lanes):
                area = QRectF(MARGIN_PX, number * _LANE_PX, self.width() - 2 * MARGIN_PX, _LANE_PX)
                painter.fillRect(QRectF(0, area.bottom() - 1, self.width(), 1), colours.raised)
                known = np.concatenate([v[np.isfinite(v)] for v in lane.series.values()])
                if not len(known):
                    continue
                low, high = float(known.min()), float(known.max())
                spare = max(lane.least_span - (high - low), 1e-6) / 2
                for values, ink in zip(
                    lane.series.values(), (colours.accent, colours.muted), strict=False
                ):
                    limits_px = area.bottom() - 4, area.top() + 3
                    points = np.c_[
                        columns_px, np.interp(values, (low - spare, high + spare), limits_px)
                    ]
                    painter.setPen(QPen(ink, 1))
                    for run in np.split(points, np.flatnonzero(np.isnan(values))):
                        painter.drawPolyline(polygon(run[np.isfinite(run[:, 1])]))
                extent = f" {lane.worded(low)} to {lane.worded(high)} "
                corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
                box = painter.boundingRect(area.adjusted(0, 2, 0, 0), corner, extent)
                painter.fillRect(box, faded(colours.panel, 0.85))
                painter.setPen(colours.muted)
                painter.drawText(box, extent)
        return pixmap
