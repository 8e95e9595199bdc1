"""Starts Qt."""

import ctypes
import os
import platform
import sys

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from chartfusion_gui.errors import UserError

# The window's thread waits this long for a busy worker, each time it needs the interpreter back.
_SWITCH_S = 0.001
# Left alone, glibc keeps freed frames in each thread's own heap, which adds over 100 MB.
_M_MMAP_THRESHOLD, _FRAME_SIZED_BYTES = -3, 2_000_000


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
        sys.setswitchinterval(_SWITCH_S)
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _FRAME_SIZED_BYTES)
        app = QApplication(["chartfusion"])
        app.setDesktopFileName("chartfusion")
    return app
