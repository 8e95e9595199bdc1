"""The user's choices for the display, and the chrome that follows them."""

from contextlib import suppress
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from chartfusion_gui import bundled
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import Palette
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.errors import UserError
from chartfusion_gui.settings.preferences import Preferences, load_preferences, save_preferences

_SHEET = Template("""
QFrame#bar { background: $panel; }
QFrame#card { background: $panel; border-radius: 10px; }
QFrame#drop { border: 2px dashed $line; border-radius: 10px; }
QLabel[ink="muted"] { color: $muted; } QLabel[ink="accent"] { color: $accent; }
QLabel[ink="good"] { color: $good; } QLabel[ink="caution"] { color: $caution; }
QLabel[ink="hazard"] { color: $hazard; } QLabel[ink="simulation"] { color: $simulation; }
QPushButton, QComboBox, QLineEdit, QAbstractSpinBox {
    background: $raised; border: 1px solid $line; border-radius: 6px;
    min-height: 38px; padding: 0 12px;
}
QPushButton:hover, QComboBox:hover { border-color: $muted; }
QPushButton:pressed { background: $line; }
QPushButton:focus, QComboBox:focus, QLineEdit:focus, QAbstractSpinBox:focus {
    border-color: $accent;
}
QPushButton:disabled, QAbstractSpinBox:disabled { color: $muted; background: $panel; }
QPushButton:checked { border-color: $accent; color: $accent; }
QPushButton#primary { background: $accent; color: $background; font-weight: 600; }
QPushButton#primary:focus { border: 2px solid $text; }
QPushButton#alarm { background: $caution; color: $background; font-weight: 600; border: none; }
QPushButton#tool { background: transparent; border-color: transparent; padding: 0; }
QPushButton#tool:hover, QPushButton#tool:checked { background: $raised; border-color: $line; }
QPushButton#floating { background: $panel; padding: 0; }
QComboBox::drop-down { border: none; width: 22px; }
QComboBox::down-arrow {
    width: 0; height: 0; border: 5px solid $raised; border-top: 6px solid $muted; border-bottom: 0;
}
QComboBox QAbstractItemView { background: $raised; border: 1px solid $line; }
QCheckBox { min-height: 38px; spacing: 10px; }
QCheckBox::indicator { width: 16px; height: 16px; border: 2px solid $muted; border-radius: 4px; }
QCheckBox::indicator:checked { background: $accent; border-color: $accent; }
QCheckBox:focus { color: $accent; }
QTabBar::tab { color: $muted; padding: 10px 4px; border-bottom: 2px solid $line; }
QTabBar::tab:selected { color: $text; border-color: $accent; }
QListView { background: $panel; border: none; outline: none; }
QListWidget, QPlainTextEdit { background: $background; border: none; }
QListWidget::item { padding: 4px; }
QListWidget::item:selected { background: $raised; color: $text; }
QListWidget#roomy { background: transparent; }
QListWidget#roomy::item { padding: 8px; border-radius: 6px; }
QListWidget#roomy::item:hover { background: $raised; }
QProgressBar { background: $line; border: none; border-radius: 3px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QSlider { min-height: 38px; }
QSlider::groove:horizontal { height: 4px; background: $line; border-radius: 2px; }
QSlider::handle:horizontal { background: $text; width: 24px; margin: -10px 0; border-radius: 12px; }
QSplitter::handle { background: $background; }
QScrollArea { border: none; }
QScrollBar { background: $panel; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $line; border-radius: 4px; min-height: 30px; }
QScrollBar::add-line, QScrollBar::sub-line { height: 0; width: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QToolTip { background: $raised; color: $text; border: 1px solid $line; padding: 4px; }
""")


class Display(QObject):
    """`problem` says why the saved choices could not be read. They are then never written over."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preferences, self.style, self.problem = Preferences(), Style(), ""
        self._dressed_in: Palette | None = None

    def load(self) -> None:
        try:
            self.problem, preferences = "", load_preferences()
        except (UserError, OSError) as error:
            self.problem, preferences = str(error), Preferences()
        self._use(preferences)

    def change(self, **choices: object) -> None:
        self._use(self.preferences.model_copy(update=choices))
        if not self.problem:
            with suppress(OSError):
                save_preferences(self.preferences)

    def _use(self, preferences: Preferences) -> None:
        self.preferences, self.style = preferences, Style.of(preferences)
        if self.style.palette is not self._dressed_in:
            self._dressed_in = self.style.palette
            _dress(self.style.palette)
        self.changed.emit()


@cache
def display() -> Display:
    """The one that every window shares."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    app.setFont(font(14))
    app.setWindowIcon(QIcon(str(bundled.ICON)))
    shared = Display()
    shared.load()
    return shared


def palette() -> Palette:
    return display().style.palette


def _dress(colours: Palette) -> None:
    app, role = QApplication.instance(), QPalette.ColorRole
    assert isinstance(app, QApplication)
    chrome = QPalette(colours.raised, colours.background)
    for names, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.BrightText), colours.text),
        ((role.Base, role.AlternateBase), colours.panel),
        ((role.Highlight, role.Accent, role.Link), colours.accent),
        ((role.HighlightedText,), colours.background),
        ((role.PlaceholderText,), colours.muted),
    ):
        for name in names:
            chrome.setColor(name, colour)
    # Replacing one sheet with another takes three times as long as this.
    app.setStyleSheet("")
    app.setPalette(chrome)
    named = {name: c.name() for name, c in vars(colours).items() if isinstance(c, QColor)}
    app.setStyleSheet(_SHEET.substitute(named))
