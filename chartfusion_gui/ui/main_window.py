"""The window, and moving between its pages."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from chartfusion_gui import bundled
from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.chart.reader import read_charts
from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.fusion.methods import CARD_FILE, DEFAULT_METHOD, load_method
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.settings import profiles
from chartfusion_gui.settings.profiles import Profile
from chartfusion_gui.ui.attention_view import AttentionView
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.live_page import LivePage
from chartfusion_gui.ui.method_choice import title_of
from chartfusion_gui.ui.replay.page import ReplayPage
from chartfusion_gui.ui.setup.page import SetupPage
from chartfusion_gui.ui.start_page import StartPage
from chartfusion_gui.ui.watch_page import WatchPage
from chartfusion_gui.voyage.recent import open_as_left, remember
from chartfusion_gui.voyage.voyage import Voyage

Loaded = TypeVar("Loaded")
Page = ReplayPage | LivePage | SetupPage


def _titled(title: str, model: FusionModel) -> str:
    return title if model.name == DEFAULT_METHOD else f"{title} ({title_of(model.name)})"


class MainWindow(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        display().load()
        self.page: Page | None = None
        self._opening = False
        self.start = StartPage()
        self.start.chosen.connect(self.open_paths)
        self.start.presented.connect(lambda: self.open_paths([bundled.DEMO_VOYAGE], True))
        self.start.go_live.connect(lambda profile: self.connect_profile(profile, self.live))
        self.start.set_up.connect(lambda profile: self.connect_profile(profile, self.set_up))
        self.addWidget(self.start)
        self.setWindowTitle("ChartFusion")
        self.setAcceptDrops(True)
        self.resize(1366, 768)
        QShortcut(QKeySequence("F11"), self).activated.connect(self._toggle_full_screen)
        QShortcut(QKeySequence("Ctrl+Q"), self).activated.connect(self.close)

    def open_paths(self, paths: list[Path], presenting: bool = False) -> None:
        if self._opening or not self.go_home():
            return
        if len(paths) == 1 and (paths[0] / CARD_FILE).is_file():
            self.start.methods.choose(str(paths[0].resolve()))
            return

        def opened(parts: tuple[Voyage, FusionModel]) -> None:
            page = self.replay(*parts)
            page.player.play()
            remember(parts[0])
            if presenting:
                page.presenting.toggle()

        method = self.start.methods.method

        def load() -> tuple[Voyage, FusionModel]:
            voyage = open_as_left(paths)
            voyage.chart.indexed()
            return voyage, load_method(method)

        self._load("Opening", load, opened)

    def _load(self, doing: str, work: Callable[[], Loaded], then: Callable[[Loaded], None]) -> None:
        def ended(after: Callable[[Any], None], result: object) -> None:
            self._opening = False
            after(result)

        say, self._opening = self.start.message.setText, True
        say(f"{doing}…")
        Background(
            self,
            doing,
            work,
            partial(ended, then),
            partial(ended, say),
            lambda step, share: say(f"{step}… {share:.0%}"),
        )

    def connect_profile(
        self, profile: Profile | None, then: Callable[[LiveSession, str | None], object]
    ) -> None:
        """Start a session for a saved profile, or for a new boat."""
        chosen = profile or Profile()

        def load() -> tuple[Chart, FusionModel]:
            # A chart that has gone missing must not keep the cameras and sensors off the screen.
            try:
                chart = read_charts(chosen.charts).indexed()
            except UserError as error:
                chart = Chart(problems=[f"No chart is loaded. {error}"])
            return chart, load_method(self.start.methods.method)

        def loaded(parts: tuple[Chart, FusionModel]) -> None:
            try:
                then(LiveSession(chosen, *parts), profile.name if profile else None)
            except UserError as error:
                self.start.message.setText(explain(error))

        if not self._opening:
            self._load("Connecting", load, loaded)

    def replay(self, voyage: Voyage, model: FusionModel) -> ReplayPage:
        page = ReplayPage(Player(voyage, model), self.go_home)
        AttentionView(page, model)
        self._turn_to(page, _titled(voyage.title, model))
        return page

    def live(self, session: LiveSession, saved_as: str | None) -> LivePage:
        page = LivePage(session, saved_as, self.go_home, lambda: self.set_up(session, saved_as))
        AttentionView(page, session.model)
        self._turn_to(page, _titled(session.profile.name if saved_as else "Live", session.model))
        if saved_as:
            profiles.remember_live(saved_as)
        if session.profile.record and not session.is_recording:
            page.toggle_recording()
        return page

    def set_up(self, session: LiveSession, saved_as: str | None) -> None:
        self._turn_to(
            SetupPage(
                session, saved_as, self.go_home, lambda: self.live(session, session.profile.name)
            ),
            "Set-up",
        )

    def go_home(self) -> bool:
        """Whether it did: the user may choose to go on recording or exporting."""
        if not self._may_leave():
            return False
        if isinstance(self.page, LivePage | SetupPage):
            profiles.remember_live(None)
        had_page = self.page is not None
        self._turn_to(None, "")
        if had_page:
            QTimer.singleShot(0, gc.collect)
        return True

    def quit(self) -> None:
        """Close without asking anything."""
        self._turn_to(None, "")
        self.close()

    def _may_leave(self) -> bool:
        return not isinstance(self.page, WatchPage) or self.page.may_leave()

    def _turn_to(self, page: Page | None, title: str) -> None:
        if self.page:
            self.page.stop()
            if isinstance(self.page, ReplayPage) and self.page.was_adjusted:
                remember(self.page.player.voyage)
            if page is None or page.feed is not self.page.feed:
                self.page.feed.close()
            self.removeWidget(self.page)
            self.page.deleteLater()
        self.page = page
        self.setWindowTitle(f"{title} – ChartFusion" if title else "ChartFusion")
        if page:
            self.setCurrentIndex(self.addWidget(page))
            page.picture.setFocus()
            # Looking through everything that was loaded for garbage would stall the window.
            gc.freeze()
        else:
            gc.unfreeze()
            self.start.refresh()

    def _toggle_full_screen(self) -> None:
        self.showNormal() if self.isFullScreen() else self.showFullScreen()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.page.charts.add(paths) if isinstance(self.page, SetupPage) else self.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_leave():
            self._turn_to(None, "")
        else:
            event.ignore()
