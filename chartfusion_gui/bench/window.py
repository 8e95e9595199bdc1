"""The real window's frame rate and delay, in replay and live."""

import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer

from chartfusion_gui.bench import equipment
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.settings.profiles import CameraSetup, Profile
from chartfusion_gui.ui.application import application
from chartfusion_gui.ui.main_window import MainWindow
from chartfusion_gui.ui.watch_page import WatchPage
from chartfusion_gui.voyage.opening import open_voyage

_WARM_UP_S = 3.0
_LIVE_S = 12.0


class _Watcher:
    """Notes when each frame is first painted, and the most memory in use."""

    def __init__(
        self, page: WatchPage, on_frame: Callable[[Moment], None] = lambda _: None
    ) -> None:
        self.painted_s: list[float] = []
        self.peak_rss_mb = 0.0
        self._last: object = None
        self._on_frame = on_frame
        page.picture.painted.connect(self._painted)

    def _painted(self, moment: Moment) -> None:
        if moment.frame and moment.frame is not self._last:
            self._last = moment.frame
            self.painted_s.append(time.monotonic())
            self._on_frame(moment)
            if len(self.painted_s) % 10 == 0:
                self.peak_rss_mb = max(self.peak_rss_mb, psutil.Process().memory_info().rss / 1e6)


def _run_for(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def _window() -> MainWindow:
    application(needs_screen=False)
    window = MainWindow()
    window.show()
    return window


def time_replay(folder: Path) -> dict[str, float]:
    window = _window()
    page = window.replay(open_voyage([folder]), load_method())
    _run_for(1.0)
    watcher, seconds = _Watcher(page), page.player.span_s[1] - page.player.span_s[0]
    page.player.play()
    _run_for(seconds)
    window.quit()
    return {
        "window_fps_1080p": len(watcher.painted_s) / seconds,
        "peak_rss_mb": watcher.peak_rss_mb,
    }


def time_live(folder: Path, name: str, ais_targets: int, attitude_hz: int) -> dict[str, float]:
    """The delay runs from the camera sending a frame to the window having painted it."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    sent_s: Any = context.RawArray("d", 256)
    boat = context.Process(
        target=equipment.serve, args=(folder, ais_targets, attitude_hz, theirs, sent_s), daemon=True
    )
    boat.start()
    try:
        camera_port, nmea_port = ours.recv()
        voyage, window = open_voyage([folder]), _window()
        camera = CameraSetup(
            address=f"http://127.0.0.1:{camera_port}/", mount=voyage.cameras[0].mount
        )
        profile = Profile(cameras=(camera,), links=(f"tcp://127.0.0.1:{nmea_port}",))
        page = window.live(LiveSession(profile, voyage.chart, load_method()), None)
        _run_for(_WARM_UP_S)
        delays_ms: list[float] = []

        def note_delay(moment: Moment) -> None:
            assert moment.frame
            delays_ms.append(
                (time.monotonic() - sent_s[equipment.frame_number(moment.frame.pixels())]) * 1000
            )

        watcher = _Watcher(page, note_delay)
        _run_for(_LIVE_S)
        targets = len(page.feed.moment().scene.ais)
        window.quit()
    finally:
        boat.kill()
    median_ms, worst_ms = np.percentile(delays_ms, [50, 95]).tolist()
    return {
        f"{name}_fps": len(watcher.painted_s) / _LIVE_S,
        f"{name}_delay_median_ms": median_ms,
        f"{name}_delay_p95_ms": worst_ms,
        f"{name}_ais_targets": targets,
    }
