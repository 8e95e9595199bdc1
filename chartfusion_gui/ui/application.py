"""Starts Qt."""

import ctypes
import os
import platform
import sys

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from chartfusion_gui.errors import UserError

# The window's thread waits this long for a busy worker, each time it needs the interpreter back.
_SWITCH_S = 0.001
_M_MMAP_THRESHOLD, _FRAME_SIZED_BYTES = -3, 2_000_000
_TRIMMED_EVERY_MS = 1000


def _print_qt_errors(kind: QtMsgType, _context: object, message: str) -> None:
    """Its remarks on what a platform lacks mean nothing to users, unlike a plugin that fails."""
    if kind in (QtMsgType.QtCriticalMsg, QtMsgType.QtFatalMsg) or "platform plugin" in message:
        print(message, file=sys.stderr)


def _return_freed_memory(app: QApplication) -> None:
    """Left alone, glibc keeps freed frames in each thread's own heap, and every seek adds more."""
    libc, timer = ctypes.CDLL(None), QTimer(app, interval=_TRIMMED_EVERY_MS)
    libc.mallopt(_M_MMAP_THRESHOLD, _FRAME_SIZED_BYTES)
    timer.timeout.connect(lambda: libc.malloc_trim(0))
    timer.start()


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
        sys.setswitchinterval(_SWITCH_S)
        app = QApplication(["chartfusion"])
        app.setDesktopFileName("chartfusion")
        if platform.libc_ver()[0] == "glibc":
            _return_freed_memory(app)
    return app
