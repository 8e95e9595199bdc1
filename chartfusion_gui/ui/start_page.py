"""The first page: the demo, going live, recent voyages, and a place to drop files."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QComboBox, QListWidgetItem, QWidget

from chartfusion_gui import bundled
from chartfusion_gui.drawing import phrases
from chartfusion_gui.errors import UserError
from chartfusion_gui.settings.library import RecentVoyage, recent_voyages
from chartfusion_gui.settings.profiles import Profile, saved_profiles
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.method_choice import MethodChoice
from chartfusion_gui.ui.settings_dialog import next_choice
from chartfusion_gui.ui.snapshot import Snapshot

_LARGEST_PX = (1240, 760)
_CARD_MARGINS = (18, 16)


class StartPage(QWidget):
    chosen = Signal(list)
    presented = Signal()
    go_live = Signal(object)
    set_up = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._profiles: list[Profile] = []
        self._voyages: tuple[RecentVoyage, ...] = ()
        self.message = theme.label(ink="caution", wrap=True)
        self.message.setMinimumHeight(40)
        self.methods = MethodChoice()
        self.methods.said.connect(self.message.setText)
        self.palette_button = theme.Tool("day", "Day, dusk or night (N)", self.next_palette)
        self.palette_button.setShortcut("N")
        self._emblem = Snapshot(QImage(str(bundled.ICON)))
        self._emblem.setFixedSize(56, 56)
        brand = theme.column(
            theme.label("ChartFusion", 28, bold=True),
            theme.label("The chart's name on the buoy that you see", 15, "muted"),
            spacing=0,
        )
        demo, right = self._demo_card(), theme.column(self._live_card(), spacing=16)
        right.addWidget(self._replay_card(), 1)
        cards = theme.row(demo, right, spacing=16)
        cards.setStretch(0, 6)
        cards.setStretch(1, 5)
        caution = "An aid to keeping a lookout, not certified navigation equipment."
        body = QWidget()
        body.setMaximumSize(*_LARGEST_PX)
        theme.column(
            theme.row(self._emblem, brand, theme.STRETCH, self.palette_button, spacing=16),
            12,
            cards,
            self.message,
            theme.row(
                theme.label(caution, 13, "muted"),
                theme.STRETCH,
                theme.label("Match marks with", 13, "muted"),
                self.methods,
            ),
            on=body,
        ).setStretchFactor(cards, 1)
        theme.row(body, on=self, margins=(40, 24))
        self.refresh()

    def _demo_card(self) -> QWidget:
        self.demo_button = theme.button(
            "Play the demo", lambda: self.chosen.emit([bundled.DEMO_VOYAGE]), primary=True
        )
        self.present_button = theme.button("Present it", self.presented.emit)
        harbour = theme.button("Stereo harbour", lambda: self.chosen.emit([bundled.HARBOUR_VOYAGE]))
        card, poster = theme.Bar("card"), Snapshot(QImage(str(bundled.POSTER)))
        story = (
            "A simulated passage of 90 seconds. The compass drifts, a buoy is off station, a boat "
            "crosses and the GPS jumps. The model runs on it as it plays."
        )
        theme.column(
            theme.label("See it work", 18, bold=True),
            poster,
            theme.label(story, ink="muted", wrap=True),
            theme.row(self.demo_button, self.present_button, harbour),
            on=card,
            margins=_CARD_MARGINS,
            spacing=12,
        ).setStretchFactor(poster, 1)
        return card

    def _live_card(self) -> QWidget:
        self.boats = theme.named("Boat", QComboBox())
        self.live_button = theme.button(
            "Go live", lambda: self.go_live.emit(self._profile()), primary=True
        )
        self.change_button = theme.button("Change…", lambda: self.set_up.emit(self._profile()))
        self.new_button = theme.button("Set up a boat…", lambda: self.set_up.emit(None))
        controls = theme.row(
            theme.yielding(self.boats), self.live_button, self.change_button, self.new_button
        )
        controls.setStretchFactor(self.boats, 1)
        card, title = theme.Bar("card"), theme.label("Go live on board", 18, bold=True)
        theme.column(title, controls, on=card, margins=_CARD_MARGINS, spacing=12)
        return card

    def _replay_card(self) -> QWidget:
        self.recent = theme.roomy_list("Recent voyages")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(self._reopen)
        self.recent.itemActivated.connect(self._reopen)
        drop = theme.Bar("drop")
        hint = theme.label("Drop a voyage, videos, logs and charts here", ink="muted")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        files = theme.button("Open files…", self._choose_files)
        folder = theme.button("Open a folder…", self._choose_folder)
        buttons = theme.row(theme.STRETCH, files, folder, theme.STRETCH)
        theme.column(theme.STRETCH, hint, buttons, theme.STRETCH, on=drop, margins=(12, 12))
        card, title = theme.Bar("card"), theme.label("Replay a voyage", 18, bold=True)
        column = theme.column(title, self.recent, drop, on=card, margins=_CARD_MARGINS)
        column.setStretchFactor(self.recent, 3)
        column.setStretchFactor(drop, 1)
        return card

    def next_palette(self) -> None:
        next_choice("palette")
        self.palette_button.show_icon(display().preferences.palette)

    def refresh(self) -> None:
        self._profiles, problems = saved_profiles()
        self.boats.clear()
        self.boats.addItems([profile.name for profile in self._profiles])
        for control in self.boats, self.live_button, self.change_button:
            control.setVisible(bool(self._profiles))
        try:
            self._voyages = recent_voyages()
        except (UserError, OSError) as error:
            problems.append(str(error))
        self.recent.clear()
        for voyage in self._voyages:
            began = "Undated" if voyage.start_s is None else phrases.clock(voyage.start_s, True)
            self.recent.addItem(
                f"{voyage.title}\n{began}  ·  {phrases.duration(voyage.duration_s)}"
            )
        self.recent.setVisible(bool(self._voyages))
        self.palette_button.show_icon(display().preferences.palette)
        self.message.setText("\n".join(filter(None, [*problems, display().problem])))

    def _profile(self) -> Profile:
        return self._profiles[self.boats.currentIndex()]

    def _reopen(self, item: QListWidgetItem) -> None:
        self.chosen.emit(list[Path](self._voyages[self.recent.row(item)].paths))

    def _choose_files(self) -> None:
        if paths := dialogs.choose_files(self, "Choose videos, logs and charts"):
            self.chosen.emit(paths)

    def _choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a voyage's folder"):
            self.chosen.emit([folder])
