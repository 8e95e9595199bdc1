"""Presenter mode's bar: the chapter's caption in large type, and the few controls that it needs."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy

from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.replay.compass_slider import CompassSlider
from chartfusion_gui.voyage.manifest import Chapter

_MOST_BUTTONS = 9
_USUAL_HEIGHT_PX = 768


class PresenterBar(theme.Bar):
    entered = Signal(object)
    chosen = Signal(object)

    def __init__(
        self,
        player: Player,
        chapters: Sequence[Chapter],
        screen_height_px: int,
        actions: tuple[Callable[[], object], Callable[[], object], Callable[[], object]],
    ) -> None:
        """`actions` play or pause, compare, and leave."""
        super().__init__()
        self._player, self._chapters = player, sorted(chapters, key=lambda chapter: chapter.at_s)
        self._number: int | None = None
        large = min(max(screen_height_px / _USUAL_HEIGHT_PX, 1), 1.6)
        self.title = theme.yielding(theme.label(size_px=round(28 * large), bold=True))
        self.caption = theme.label(size_px=round(20 * large), wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.caption.setFixedHeight(round(52 * large))
        self.buttons = [
            theme.button(str(number + 1), partial(self.chosen.emit, chapter))
            for number, chapter in enumerate(self._chapters[:_MOST_BUTTONS])
        ]
        for button in self.buttons:
            button.setCheckable(True)
            button.setFixedWidth(theme.FINGER_PX)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.play_button = theme.Tool("pause", "Play or pause (Space)", actions[0])
        self.compare_button = theme.Tool("compare", "Compare (W)", actions[1], checkable=True)
        self.compass = CompassSlider(player)
        leave = theme.Tool("close", "Stop presenting (Esc)", actions[2])
        controls = theme.column(
            theme.row(
                theme.STRETCH,
                *self.buttons,
                self.play_button,
                self.compare_button,
                leave,
                spacing=4,
            ),
            self.compass,
        )
        words = theme.column(self.title, self.caption, spacing=2)
        theme.row(words, controls, on=self, margins=(20, 10), spacing=30).setStretch(0, 1)

    def turn(self, chapters: int) -> None:
        self.chosen.emit(self._chapters[((self._number or 0) + chapters) % len(self._chapters)])

    def refresh(self) -> None:
        player = self._player
        elapsed_s = player.position_s - player.span_s[0] + 1e-3
        number = max(sum(chapter.at_s <= elapsed_s for chapter in self._chapters) - 1, 0)
        for row, button in enumerate(self.buttons):
            button.setChecked(row == number)
        self.play_button.show_icon("pause" if player.playing else "play")
        self.compass.refresh()
        if number != self._number:
            self._number, chapter = number, self._chapters[number]
            self.title.setText(chapter.title)
            self.caption.setText(chapter.caption)
            self.entered.emit(chapter)
