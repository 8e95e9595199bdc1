"""Watches the real window: its frames, its stalls and its memory."""

import time
from collections.abc import Callable

import psutil
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer

from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.ui.application import application
from chartfusion_gui.ui.main_window import MainWindow
from chartfusion_gui.ui.watch_page import WatchPage

_BEAT_MS = 4


class Pulse(QTimer):
    """Notes how long the window went without answering."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self.longest_stall_ms, self._beat_s = 0.0, time.monotonic()
        self.timeout.connect(self._beat)
        self.start()

    def _beat(self) -> None:
        before_s, self._beat_s = self._beat_s, time.monotonic()
        self.longest_stall_ms = max(self.longest_stall_ms, (self._beat_s - before_s) * 1000)


class Watcher(Pulse):
    """Also notes when each frame is first painted."""

    def __init__(
        self, page: WatchPage, on_frame: Callable[[Moment], None] = lambda _: None
    ) -> None:
        super().__init__(page)
        self.painted_s: list[float] = []
        self.peak_rss_mb = self._last_s = 0.0
        self._on_frame, self._process = on_frame, psutil.Process()
        page.picture.painted.connect(self._painted)

    def _painted(self, moment: Moment) -> None:
        if moment.frame and moment.frame.time_s != self._last_s:
            self._last_s = moment.frame.time_s
            self.painted_s.append(time.monotonic())
            self._on_frame(moment)
            if len(self.painted_s) % 10 == 0:
                self.peak_rss_mb = max(self.peak_rss_mb, self._process.memory_info().rss / 1e6)


def run_for(seconds: float) -> None:
    loop = QEventLoop()
    timer = QTimer(loop, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(seconds * 1000))
    loop.exec()


def run_until(condition: Callable[[], object]) -> None:
    while not condition():
        run_for(0.003)


def shown_window() -> MainWindow:
    application(needs_screen=False)
    window = MainWindow()
    window.show()
    return window
