"""Small widgets in the look of the chrome."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QWidget,
)

from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import Ink
from chartfusion_gui.ui.display import palette
from chartfusion_gui.ui.icons import paint_icon

FINGER_PX = 40
STRETCH = None

Widget = TypeVar("Widget", bound=QWidget)
# A number is a space of so many pixels.
Part = QWidget | QLayout | int | None


class Bar(QFrame):
    def __init__(self, look: Literal["bar", "card", "drop"] = "bar") -> None:
        super().__init__()
        self.setObjectName(look)


class Tool(QPushButton):
    """A button that shows an icon. Its words are its tooltip, and name its key."""

    def __init__(
        self, icon_name: str, words: str, pressed: Callable[[], object], checkable: bool = False
    ) -> None:
        super().__init__()
        self._icon_name = icon_name
        self.setObjectName("tool")
        self.setAccessibleName(words)
        self.setToolTip(words)
        self.setCheckable(checkable)
        self.setFixedSize(FINGER_PX, FINGER_PX)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.clicked.connect(lambda: pressed())

    def show_icon(self, name: str) -> None:
        if name != self._icon_name:
            self._icon_name = name
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        ink: Ink = "accent" if self.isChecked() else "text" if self.isEnabled() else "muted"
        with QPainter(self) as painter:
            square = QRectF(self.rect()).adjusted(9, 9, -9, -9)
            paint_icon(painter, self._icon_name, square, palette().ink(ink))


def named(name: str, widget: Widget) -> Widget:
    """With a name for screen readers."""
    widget.setAccessibleName(name)
    return widget


def label(
    text: str = "", size_px: int = 14, ink: Ink = "text", bold: bool = False, wrap: bool = False
) -> QLabel:
    """Always plain text, since names come from charts and from AIS."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setFont(font(size_px, bold))
    widget.setWordWrap(wrap)
    widget.setProperty("ink", ink)
    return widget


def yielding(widget: Widget) -> Widget:
    """It is cut short where there is no room, and never widens the window."""
    widget.setMinimumWidth(1)
    return widget


def tint(widget: QLabel, ink: Ink) -> None:
    if widget.property("ink") != ink:
        widget.setProperty("ink", ink)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def button(text: str, pressed: Callable[[], object], primary: bool = False) -> QPushButton:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setObjectName("primary" if primary else "")
    widget.setAutoDefault(True)
    widget.clicked.connect(lambda: pressed())
    return widget


def row(
    *parts: Part, on: QWidget | None = None, margins: tuple[int, int] = (0, 0), spacing: int = 8
) -> QBoxLayout:
    """`margins` are to the sides, and above and below."""
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, on)
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is STRETCH:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    return layout


def column(
    *parts: Part, on: QWidget | None = None, margins: tuple[int, int] = (0, 0), spacing: int = 8
) -> QBoxLayout:
    layout = row(*parts, on=on, margins=margins, spacing=spacing)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)
    return layout


def roomy_list(name: str) -> QListWidget:
    widget = named(name, QListWidget())
    widget.setObjectName("roomy")
    widget.setWordWrap(True)
    return widget


def choice(name: str, items: Sequence[str]) -> QComboBox:
    """For a page whose keys must reach it whatever was clicked last."""
    widget = named(name, QComboBox())
    widget.addItems(items)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget
