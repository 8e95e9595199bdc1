"""Works the window as a user does."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

LEFT = Qt.MouseButton.LeftButton


def drop(window, *paths):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, LEFT, Qt.KeyboardModifier.NoModifier)
    )


def press(window, *keys):
    """With no window manager, nothing else gives the window back its keys after a dialog."""
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    for key in keys:
        QTest.keySequence(window, QKeySequence(key))


def click(widget, at=None):
    assert widget.isVisible()
    QTest.mouseClick(widget, LEFT, pos=at.toPoint() if at else widget.rect().center())


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT, pos=start.toPoint())
    QTest.mouseMove(widget, end.toPoint())
    QTest.mouseRelease(widget, LEFT, pos=end.toPoint())


def open_dialog(window):
    (dialog,) = (child for child in window.findChildren(QDialog) if child.isVisible())
    return dialog


def button(parent, text):
    return next(child for child in parent.findChildren(QPushButton) if child.text() == text)


def when_asked(action):
    """Acts on the next dialog that blocks."""
    QTimer.singleShot(50, lambda: action(QApplication.activeModalWidget()))


def answer(text):
    when_asked(lambda dialog: click(button(dialog, text)))


def pixels_of(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]
