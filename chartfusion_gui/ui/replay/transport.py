"""Play, pause, speed and the clock."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from chartfusion_gui.drawing import phrases
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.ui import theme

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)


class Transport(QWidget):
    used = Signal()

    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.play_button = theme.Tool("play", "Play or pause (Space)", self.toggle)
        self.back_button = theme.Tool("back", "A frame back (,)", lambda: self.step(False))
        self.step_button = theme.Tool("forward", "A frame on (.)", lambda: self.step(True))
        self.speed = theme.choice("Speed", [f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.speed.currentIndexChanged.connect(lambda index: player.set_speed(_SPEEDS[index]))
        self.clock, self.offset = theme.label(size_px=15), theme.label(ink="muted")
        parts: list[theme.Part] = [self.back_button, self.play_button, self.step_button]
        parts += [6, self.speed, 10, self.clock, 10]
        if player.voyage.imported:
            parts += [
                theme.Tool("wider", "Video earlier ([)", lambda: self.nudge(-0.1)),
                self.offset,
                theme.Tool("closer", "Video later (])", lambda: self.nudge(0.1)),
            ]
        theme.row(*parts, on=self, spacing=2)

    def toggle(self) -> None:
        self._player.pause() if self._player.playing else self._player.play()
        self.used.emit()

    def step(self, forwards: bool) -> None:
        self._player.step(forwards)
        self.used.emit()

    def change_speed(self, steps: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + steps, 0), len(_SPEEDS) - 1))

    def nudge(self, seconds: float) -> None:
        if self._player.voyage.imported:
            self._player.nudge(round(self._player.voyage.offset_s + seconds, 3))
            self.used.emit()

    def refresh(self) -> None:
        player = self._player
        self.play_button.show_icon("pause" if player.playing else "play")
        self.clock.setText(
            phrases.clock(player.position_s, player.voyage.dated, not player.playing)
        )
        self.offset.setText(f"video {player.voyage.offset_s:+.1f} s")
