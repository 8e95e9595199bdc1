"""A page's keys, and the sheet that lists them."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QGridLayout, QWidget

from chartfusion_gui.ui import theme
from chartfusion_gui.ui.dialogs import Dialog

_SHOWN_AS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "Shift+Left": "Shift+←"}
_SHOWN_AS |= {"Shift+Right": "→", "Alt+Left": "Alt+←", "Alt+Right": "→", "Alt+Up": "↑"}
_SHOWN_AS |= {"Alt+Down": "↓", "Ctrl+Left": "Ctrl+←", "Ctrl+Right": "→", "=": "", "?": ""}


class Keys:
    def __init__(self, page: QWidget, after_each: Callable[[], object]) -> None:
        self._page, self._after_each = page, after_each
        self._listed: list[tuple[str, str]] = []

    def add(self, words: str, actions: dict[str, Callable[[], object]]) -> None:
        self._listed.append((" ".join(_SHOWN_AS.get(key, key) for key in actions).strip(), words))
        for key, action in actions.items():
            shortcut = QShortcut(QKeySequence(key), self._page)
            shortcut.activated.connect(action)
            shortcut.activated.connect(self._after_each)

    def show_sheet(self) -> None:
        listed = [*self._listed, ("F11", "Full screen"), ("Ctrl+Q", "Quit")]
        grid, rows = QGridLayout(), (len(listed) + 1) // 2
        grid.setHorizontalSpacing(20)
        for number, (keys, words) in enumerate(listed):
            side, line = divmod(number, rows)
            grid.addWidget(theme.label(keys, 13, "accent", bold=True), line, 2 * side)
            grid.addWidget(theme.label(words + "    ", 13), line, 2 * side + 1)
        dialog = Dialog(self._page, "Keys")
        dialog.lay_out(grid)
        dialog.open()
