"""Every dialog comes from here, so that none can dazzle at night."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget

from chartfusion_gui.drawing.palette import NIGHT
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.display import palette


class _Veil(QWidget):
    """Lies over a dialog, and at night lets nothing through that is brighter than text."""

    def __init__(self, dialog: QDialog) -> None:
        super().__init__(dialog)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        dialog.installEventFilter(self)
        # A title bar is the system's, and may be bright.
        dialog.setWindowFlag(Qt.WindowType.FramelessWindowHint, palette() is NIGHT)

    def eventFilter(self, dialog: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show) and isinstance(dialog, QWidget):
            self.resize(dialog.size())
            self.raise_()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        if palette() is NIGHT:
            with QPainter(self) as painter:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Darken)
                painter.fillRect(event.rect(), NIGHT.text)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
                painter.setPen(NIGHT.muted)
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class Dialog(QDialog):
    """It is deleted once closed."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)
        _Veil(self)

    def lay_out(self, *parts: theme.Part, buttons: list[QWidget] | None = None) -> None:
        heading = theme.label(self.windowTitle(), 18, bold=True)
        closing = buttons or [theme.button("Close (Esc)", self.accept)]
        last = theme.row(theme.STRETCH, *closing)
        theme.column(heading, *parts, last, on=self, margins=(20, 16), spacing=12)


def confirm(parent: QWidget, question: str, yes: str, no: str) -> bool:
    dialog = Dialog(parent, question)
    dialog.lay_out(
        buttons=[theme.button(no, dialog.reject, True), theme.button(yes, dialog.accept)]
    )
    return dialog.exec() == QDialog.DialogCode.Accepted


def ask_text(parent: QWidget, title: str, text: str) -> str | None:
    dialog, field = Dialog(parent, title), theme.named(title, QLineEdit(text, maxLength=200))
    field.setMinimumWidth(380)
    save, cancel = theme.button("Save", dialog.accept, True), theme.button("Cancel", dialog.reject)
    dialog.lay_out(field, buttons=[save, cancel])
    typed = [text]
    field.textChanged.connect(typed.append)
    return typed[-1].strip() if dialog.exec() == QDialog.DialogCode.Accepted else None


def _choose(parent: QWidget, title: str, mode: QFileDialog.FileMode) -> list[Path]:
    dialog = QFileDialog(parent, title)
    # The system's own dialog may be white.
    dialog.setOption(QFileDialog.Option.DontUseNativeDialog, palette() is NIGHT)
    dialog.setFileMode(mode)
    _Veil(dialog)
    chosen = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    dialog.deleteLater()
    return chosen


def choose_files(parent: QWidget, title: str) -> list[Path]:
    return _choose(parent, title, QFileDialog.FileMode.ExistingFiles)


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_choose(parent, title, QFileDialog.FileMode.Directory)), None)
