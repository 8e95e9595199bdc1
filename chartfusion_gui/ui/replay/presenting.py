"""Turns a replay into a presentation, and back: full screen, large type, chapters, and a loop."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.ui.replay.presenter_bar import PresenterBar
from chartfusion_gui.voyage.manifest import Chapter

if TYPE_CHECKING:
    from chartfusion_gui.ui.replay.page import ReplayPage

_MAGNIFIED = 1.3
_ALERT_TYPE_PX = {False: 14, True: 17}


class Presenting:
    """There is a `bar` while it is on."""

    def __init__(self, page: "ReplayPage") -> None:
        self._page = page
        self.bar: PresenterBar | None = None
        self._state_before = Qt.WindowState.WindowNoState
        self._was_playing = False

    def toggle(self) -> None:
        page, window, on = self._page, self._page.window(), self.bar is None
        if self.bar:
            self.bar.hide()
            self.bar.deleteLater()
            self.bar = None
            window.setWindowState(self._state_before)
        else:
            actions = page.transport.toggle, page.compare_button.click, self.toggle
            height_px = page.screen().size().height()
            self.bar = PresenterBar(page.player, self._chapters(), height_px, actions)
            self.bar.entered.connect(self._enter)
            self.bar.chosen.connect(self._go_to)
            self.bar.compass.slider.valueChanged.connect(lambda: page.compare(True))
            page.column.addWidget(self.bar)
            self._state_before = window.windowState()
            window.showFullScreen()
            page.player.play()
        for part in page.status, page.controls, page.lists:
            part.setVisible(not on)
        page.picture.magnified = _MAGNIFIED if on else 1.0
        page.alerts.text.setFont(font(_ALERT_TYPE_PX[on], bold=True))
        # A later chapter rests on all that came before it.
        page.player.survey_ahead(on and bool(page.player.voyage.chapters))
        page.refresh(everything=True)

    def refresh(self) -> None:
        player = self._page.player
        if self.bar:
            if self._was_playing and player.position_s >= player.span_s[1]:
                self._go_to(Chapter(at_s=0, title=""))
                player.play()
            self.bar.compare_button.setChecked(self._page.compare_button.isChecked())
            self.bar.refresh()
        self._was_playing = player.playing

    def _chapters(self) -> list[Chapter]:
        """Bookmarks stand in, with their notes as titles."""
        voyage, bookmarks = self._page.player.voyage, self._page.markers.bookmarks
        marked = [Chapter(at_s=mark.at_s, title=mark.note or voyage.title) for mark in bookmarks]
        return [*voyage.chapters] or [Chapter(at_s=0, title=voyage.title), *marked]

    def _enter(self, chapter: Chapter) -> None:
        page = self._page
        if page.player.voyage.chapters and not page.player.situation.compass_errors:
            page.compare(chapter.compare)

    def _go_to(self, chapter: Chapter) -> None:
        player = self._page.player
        player.clear_compass_error()
        player.survey_ahead(bool(player.voyage.chapters))
        player.seek(player.span_s[0] + chapter.at_s)
        self._page.wake()
        if self.bar:
            self.bar.refresh()
