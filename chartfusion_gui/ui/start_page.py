"""The first page: the demo, and a place to open or drop files."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from chartfusion_gui import bundled
from chartfusion_gui.drawing import palette
from chartfusion_gui.settings.profiles import Profile, saved_profiles
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.method_choice import MethodChoice


class StartPage(QWidget):
    chosen = Signal(list)
    go_live = Signal(object)
    set_up = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.demo_button = theme.button(
            "Play the demo", lambda: self.chosen.emit([bundled.DEMO_VOYAGE]), primary=True
        )
        self.message = theme.label(colour=palette.CAUTION, wrap=True)
        self.message.setMinimumHeight(60)
        self.buttons = QHBoxLayout()
        self.buttons.addStretch()
        for widget in (
            self.demo_button,
            theme.button(
                "Play the harbour demo", lambda: self.chosen.emit([bundled.HARBOUR_VOYAGE])
            ),
            theme.button("Open files…", self._choose_files),
            theme.button("Open a voyage…", self._choose_folder),
        ):
            widget.setMinimumSize(170, 52)
            self.buttons.addWidget(widget)
        self.buttons.addStretch()
        self._profiles: list[Profile] = []
        self.boats = theme.named("Boat", QComboBox())
        self.live_button = theme.button("Go live", lambda: self.go_live.emit(self._profile()))
        self.change_button = theme.button(
            "Change its set-up…", lambda: self.set_up.emit(self._profile())
        )
        self.new_button = theme.button("Set up a boat…", lambda: self.set_up.emit(None))
        live_row = QHBoxLayout()
        live_row.addStretch()
        for control in self.boats, self.live_button, self.change_button, self.new_button:
            control.setMinimumSize(170, 52)
            live_row.addWidget(control)
        live_row.addStretch()
        self.methods = MethodChoice()
        self.methods.said.connect(self.message.setText)
        method_row = QHBoxLayout()
        method_row.addStretch()
        method_row.addWidget(theme.label("Match marks with", colour=palette.MUTED))
        method_row.addWidget(self.methods)
        method_row.addStretch()
        emblem = QLabel(pixmap=theme.icon("buoy", palette.GOOD).pixmap(48))
        column = QVBoxLayout(self)
        column.setSpacing(14)
        column.setContentsMargins(60, 20, 60, 20)

        def centred(*labels: QLabel) -> None:
            for widget in labels:
                widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
                column.addWidget(widget)

        column.addStretch(2)
        centred(
            emblem,
            theme.label("ChartFusion", 38, bold=True),
            theme.label("The chart's name on the buoy that you see", 18, palette.MUTED),
        )
        column.addSpacing(24)
        column.addLayout(self.buttons)
        column.addLayout(live_row)
        centred(
            theme.label(
                "Or drop a voyage, videos, logs and charts anywhere on this window.",
                colour=palette.MUTED,
            ),
            self.message,
        )
        column.addStretch(2)
        column.addLayout(method_row)
        centred(
            theme.label(
                "An aid to keeping a lookout, not certified navigation equipment.",
                13,
                palette.MUTED,
            )
        )
        self.refresh()

    def refresh(self) -> None:
        self._profiles, problems = saved_profiles()
        self.boats.clear()
        self.boats.addItems([profile.name for profile in self._profiles])
        for control in self.boats, self.live_button, self.change_button:
            control.setVisible(bool(self._profiles))
        self.message.setText("\n".join(problems))

    def _profile(self) -> Profile:
        return self._profiles[self.boats.currentIndex()]

    def _choose_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Choose videos, logs and charts")
        if names:
            self.chosen.emit([Path(name) for name in names])

    def _choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a voyage's folder"):
            self.chosen.emit([Path(name)])
