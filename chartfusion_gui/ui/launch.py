"""Starts Qt and shows the window."""

import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from chartfusion_gui.errors import FileError, UserError
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.labelling.session import Session
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.pipeline.recognising import Interest
from chartfusion_gui.settings.profiles import profile_left_live
from chartfusion_gui.ui.labelling.window import LabelWindow
from chartfusion_gui.ui.main_window import MainWindow
from chartfusion_gui.ui.theme import apply_theme
from chartfusion_gui.voyage.voyage import Voyage


def _print_qt_errors(kind: QtMsgType, _context: object, message: str) -> None:
    """Its remarks on what a platform lacks mean nothing to users, unlike a plugin that fails."""
    if kind in (QtMsgType.QtCriticalMsg, QtMsgType.QtFatalMsg) or "platform plugin" in message:
        print(message, file=sys.stderr)


def application(needs_screen: bool = True) -> QApplication:
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        if sys.platform == "linux" and not any(
            map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
        ):
            if needs_screen:
                raise UserError(
                    "There is no display. Run this on a desktop, or use --screenshot or `process`."
                )
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        qInstallMessageHandler(_print_qt_errors)
        app = QApplication(["chartfusion"])
    apply_theme(app)
    return app


def run(app: QApplication, window: MainWindow | LabelWindow) -> None:
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.quit))
    # Python notices a signal only while it is running code of its own.
    heartbeat = QTimer(window, interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    window.show()
    app.exec()


def show_start_page() -> None:
    """Or, if the program was last closed while live, that boat again."""
    app, window = application(), MainWindow()
    if profile := profile_left_live():
        window.connect_profile(profile, window.live)
    run(app, window)


def show_live(
    start: Callable[[], LiveSession],
    saved_as: str | None,
    interest: Interest | None = None,
    dino: Path | None = None,
) -> None:
    app, window = application(), MainWindow()
    page = window.live(start(), saved_as)
    page.dino = dino
    page.look_for(interest)
    run(app, window)


def show_replay(
    voyage: Voyage,
    model: FusionModel,
    at_s: float,
    screenshot: Path | None,
    interest: Interest | None = None,
    dino: Path | None = None,
) -> None:
    start_s, end_s = voyage.span_s
    if at_s > end_s - start_s:
        raise UserError(f"--at {at_s:g}: {voyage.title} lasts only {end_s - start_s:.1f} s.")
    app = application(needs_screen=screenshot is None)
    window = MainWindow()
    page = window.replay(voyage, model)
    page.dino = dino
    page.look_for(interest)
    page.player.seek(start_s + at_s)
    if screenshot is None:
        page.player.play()
        run(app, window)
        return
    window.show()
    while not page.player.settled:
        app.processEvents()
        time.sleep(0.01)
    for _ in range(2):  # The first pass may show an alert, which moves everything below it.
        page.refresh(everything=True)
        app.processEvents()
    saved = window.grab().save(str(screenshot))
    window.close()
    if not saved:
        raise FileError(
            screenshot, "the picture could not be written. Use a name that ends in .png."
        )


def show_labelling(session: Session) -> None:
    run(application(), LabelWindow(session))
