"""Shows the window."""

import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from chartfusion_gui.errors import FileError, UserError
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.pipeline.recognising import Interest
from chartfusion_gui.settings.profiles import profile_left_live
from chartfusion_gui.ui.application import application
from chartfusion_gui.ui.background import is_busy
from chartfusion_gui.ui.main_window import MainWindow
from chartfusion_gui.voyage.recent import remember
from chartfusion_gui.voyage.voyage import Voyage

if TYPE_CHECKING:
    from chartfusion_gui.labelling.session import Session
    from chartfusion_gui.ui.labelling.window import LabelWindow


def run(app: QApplication, window: "MainWindow | LabelWindow") -> None:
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
    presenting: bool = False,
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
    window.show()
    if presenting:
        page.presenting.toggle()
    if screenshot is None:
        remember(voyage)
        page.player.play()
        run(app, window)
        return
    if presenting:
        page.player.pause()
        page.player.survey_ahead(False)
        page.player.seek(start_s + at_s)
    while True:
        settled = page.player.settled and page.has_drawn_everything
        page.refresh(everything=settled)
        app.processEvents()
        if settled and not is_busy(page):
            break
        time.sleep(0.02)
    saved = window.grab().save(str(screenshot))
    window.close()
    if not saved:
        raise FileError(
            screenshot, "the picture could not be written. Use a name that ends in .png."
        )


def show_labelling(session: "Session") -> None:
    from chartfusion_gui.ui.labelling.window import LabelWindow

    run(application(), LabelWindow(session))
