"""Play, pause, speed and seek."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSlider, QStyle

from chartfusion_gui.drawing import palette, phrases
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.stereo.pairing import Timeline
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.background import Background

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)
_TICKS_A_SECOND = 10


class _Timeline(QSlider):
    """A click goes straight to that moment. `gaps` are shares of its length with no stereo pair."""

    gaps: Sequence[tuple[float, float]] = ()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for start, end in self.gaps:
                left_px, width_px = (
                    9 + start * (self.width() - 18),
                    (end - start) * (self.width() - 18),
                )
                painter.fillRect(
                    QRectF(left_px, self.height() / 2 + 6, max(width_px, 2), 3), palette.CAUTION
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderPosition(
            QStyle.sliderValueFromPosition(
                0, self.maximum(), round(event.position().x()) - 9, self.width() - 18
            )
        )
        super().mousePressEvent(event)


class Transport(theme.Bar):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self._icons = {
            playing: theme.icon("pause" if playing else "play") for playing in (False, True)
        }
        self.play_button = theme.button("Play or pause (Space)", self.toggle, "play")
        self.speed = theme.named("Speed", QComboBox())
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.speed.currentIndexChanged.connect(lambda index: player.set_speed(_SPEEDS[index]))
        self.clock = theme.label(size_px=15)
        self.timeline = theme.named("Timeline", _Timeline(Qt.Orientation.Horizontal))
        self.timeline.setMaximum(
            min(round((player.span_s[1] - player.span_s[0]) * _TICKS_A_SECOND), 2**31 - 1)
        )
        self.timeline.valueChanged.connect(
            lambda ticks: player.seek(player.span_s[0] + ticks / _TICKS_A_SECOND)
        )
        self.offset = theme.label(colour=palette.MUTED)
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(8, 6, 14, 6)
        self.row.setSpacing(10)
        for widget in self.play_button, self.speed, self.clock:
            self.row.addWidget(widget)
        self.row.addWidget(self.timeline, 1)
        if player.voyage.imported:
            self.row.addWidget(theme.button("Earlier  [", lambda: self.nudge(-0.1)))
            self.row.addWidget(self.offset)
            self.row.addWidget(theme.button("]  Later", lambda: self.nudge(0.1)))

        if player.voyage.cameras and (footage := player.voyage.cameras[0].footage).right:
            Background(
                self, "Finding gaps", footage.timeline, self._show_gaps, self.timeline.setToolTip
            )

    def _show_gaps(self, timeline: Timeline | None) -> None:
        if timeline and (gaps_s := timeline.gaps_s(timeline.paired_s)):
            start_s, end_s = self._player.span_s
            self.timeline.gaps = ((np.array(gaps_s) - start_s) / (end_s - start_s)).tolist()
            self.timeline.setToolTip("Underlined where there is no stereo pair")
            self.timeline.update()

    def toggle(self) -> None:
        self._player.pause() if self._player.playing else self._player.play()

    def skip(self, seconds: float) -> None:
        self._player.seek(self._player.position_s + seconds)

    def change_speed(self, steps: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + steps, 0), len(_SPEEDS) - 1))

    def nudge(self, seconds: float) -> None:
        if self._player.voyage.imported:
            self._player.nudge(round(self._player.voyage.offset_s + seconds, 3))

    def refresh(self) -> None:
        player = self._player
        if self.play_button.icon().cacheKey() != self._icons[player.playing].cacheKey():
            self.play_button.setIcon(self._icons[player.playing])
        self.clock.setText(phrases.clock(player.position_s, player.voyage.dated))
        self.offset.setText(f"video {player.voyage.offset_s:+.1f} s")
        if not self.timeline.isSliderDown():
            self.timeline.blockSignals(True)
            self.timeline.setValue(
                min(round((player.position_s - player.span_s[0]) * _TICKS_A_SECOND), 2**31 - 1)
            )
            self.timeline.blockSignals(False)
