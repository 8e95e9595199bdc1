"""The main page: the picture, the view from above and the list, all showing one Scene."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.errors import UserError
from chartfusion_gui.pipeline.feed import Feed, Moment
from chartfusion_gui.pipeline.recognising import BackgroundRecogniser, Interest
from chartfusion_gui.scene.scene import Alert
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.alert_bar import NOTICE, AlertBar
from chartfusion_gui.ui.birds_eye import BirdsEye
from chartfusion_gui.ui.diagnostics import DiagnosticsDialog
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.keys import Keys
from chartfusion_gui.ui.picture_view import PictureView
from chartfusion_gui.ui.planning import plan_of
from chartfusion_gui.ui.settings_dialog import SettingsDialog, flip, next_choice
from chartfusion_gui.ui.sound import Sounder
from chartfusion_gui.ui.status_bar import StatusBar
from chartfusion_gui.ui.survey_bar import SurveyBar
from chartfusion_gui.ui.target_card import TargetCard
from chartfusion_gui.ui.target_list import TargetList

_POLL_MS, _IDLE_POLL_MS = 8, 80
_IDLE_AFTER_S = 3.0
# Numbers that change faster than this cannot be read, and drawing them costs frames.
_PANEL_INTERVAL_S = 0.2
_PAN_PX = 60


class WatchPage(QWidget):
    """`notices` are things wrong with the files, shown like alerts."""

    def __init__(
        self, feed: Feed, go_home: Callable[[], object], notices: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.feed, self.go_home, self.sounder = feed, go_home, Sounder()
        self.selected: Thing | None = None
        self.recogniser: BackgroundRecogniser | None = None
        self.dino: Path | None = None
        self._marked: tuple[object, Moment] | None = None
        self._notices = tuple(Alert(NOTICE + text, text) for text in notices)
        # They take turns, so that no one frame pays for all of them.
        panels = self._show_readings, self._show_targets, self._show_from_above, self._show_controls
        self._in_panels: dict[Callable[[Moment], None], Moment | None] = dict.fromkeys(panels)
        self._panel_turns = cycle(panels)
        self._panels_at_s = self._changed_s = time.monotonic()
        self.status, self.alerts, self.survey = StatusBar(go_home), AlertBar(), SurveyBar()
        self.picture, self.birds_eye, self.targets = PictureView(), BirdsEye(), TargetList()
        self.picture.meter, self.card = feed.meters.drawing, TargetCard()
        self.keys = Keys(self, self.wake)
        self.cameras = theme.choice("Camera", feed.camera_names)
        self.palette_button = theme.Tool(
            display().preferences.palette, "Day, dusk or night (N)", partial(next_choice, "palette")
        )
        self.settings_button = theme.Tool(
            "settings", "Settings and limits (O)", self._open_settings
        )
        if feed.situation.mount.rig:
            self.birds_eye.zoom(-3)
        self._lay_out()
        self._add_keys()

        self.card.wanted.connect(self._toggle_interest)
        self.cameras.currentIndexChanged.connect(feed.choose_camera)
        for view in self.picture, self.birds_eye, self.targets:
            view.picked.connect(self.select)
        display().changed.connect(self._restyle)
        self._timer = QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()

    def _lay_out(self) -> None:
        if self.cameras.count() > 1:
            self.status.row.addWidget(self.cameras)
        for tool in (
            theme.Tool("detail", "Fewer or more labels (K)", partial(next_choice, "detail")),
            self.palette_button,
            self.settings_button,
            theme.Tool("help", "Keys (F1)", self.keys.show_sheet),
        ):
            self.status.row.addWidget(tool)
        self.side = QSplitter(Qt.Orientation.Vertical, handleWidth=2)
        self.lists = QWidget()
        listed = theme.column(self.targets, self.card, on=self.lists, spacing=2)
        listed.setStretchFactor(self.targets, 1)
        self.side.addWidget(self.birds_eye)
        self.side.addWidget(self.lists)
        self.side.setSizes([1050, 1000])
        across = QSplitter(handleWidth=2)
        across.addWidget(self.picture)
        across.addWidget(self.side)
        across.setCollapsible(0, False)
        across.setSizes([3050, 1000])
        self.strip = strip = theme.row(self.alerts, self.survey, spacing=2)
        strip.setStretchFactor(self.alerts, 1)
        self.column = theme.column(self.status, across, strip, on=self, spacing=2)
        self.column.setStretchFactor(across, 1)

    def _add_keys(self) -> None:
        add, above, steps = self.keys.add, self.birds_eye, self.targets.step
        add("Select a target", {"Up": partial(steps, -1), "Down": partial(steps, 1)})
        add("Acknowledge an alert", {"A": self.alerts.acknowledge})
        add("All alerts", {"L": self.alerts.open_list})
        add("Chart reports", {"D": self.survey.open_reports})
        add("Day, dusk or night", {"N": partial(next_choice, "palette")})
        add("Fewer or more labels", {"K": partial(next_choice, "detail")})
        add("Level the picture", {"H": partial(flip, "levelled")})
        add("Settings and limits", {"O": self._open_settings})
        closer, wider = partial(above.zoom, -1), partial(above.zoom, 1)
        add("Zoom the view from above", {"+": closer, "=": closer, "-": wider})
        ways = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
        add(
            "Pan it",
            {
                f"Alt+{k}": partial(above.pan, x * _PAN_PX, y * _PAN_PX)
                for k, (x, y) in ways.items()
            },
        )
        add("Back to own ship", {"0": above.follow})
        add("North up or head up", {"U": above.turn})
        add("Measure", {"M": above.measure_button.click})
        add("Next camera", {"C": self._next_camera})
        add("Plot a boat's AIS against the cameras", {"P": self.card.open_plots})
        add(
            "Find this boat again, or one from pictures",
            {"V": self.card.find_again, "Shift+V": self._choose_pictures},
        )
        add("Diagnostics", {"F12": lambda: DiagnosticsDialog(self, self.feed).open()})
        add("This list", {"F1": self.keys.show_sheet, "?": self.keys.show_sheet})
        add("Back, to the start page at last", {"Esc": self.back})

    def back(self) -> None:
        if self.birds_eye.measure_button.isChecked():
            self.birds_eye.measure_button.click()
        else:
            self.go_home()

    def may_leave(self) -> bool:
        return True

    def select(self, thing: Thing | None) -> None:
        self.selected = thing
        self.refresh(everything=True)

    def wake(self) -> None:
        """While nothing changes, the feed is asked less often."""
        self._changed_s = time.monotonic()
        if self._timer.isActive() and self._timer.interval() != _POLL_MS:
            self._timer.start(_POLL_MS)

    def refresh(self, everything: bool = False) -> None:
        moment, now_s = self._moment(), time.monotonic()
        if everything or moment is not self.picture.moment:
            self.wake()
            self.show_picture(moment)
        elif now_s - self._changed_s > _IDLE_AFTER_S and self._timer.interval() == _POLL_MS:
            self._timer.setInterval(_IDLE_POLL_MS)
        if everything or None in self._in_panels.values():
            for show in self._in_panels:
                self._show_in(show, moment, again=True)
        elif now_s - self._panels_at_s >= _PANEL_INTERVAL_S / len(self._in_panels):
            self._panels_at_s = now_s
            self._show_in(next(self._panel_turns), moment)

    def show_picture(self, moment: Moment) -> None:
        self.picture.show_moment(moment, self.selected)

    def refresh_controls(self) -> None:
        """For the bar that a replay or a live page adds."""

    def set_limits(self, cpa_m: float, tcpa_s: float) -> None:
        self.feed.set_limits(cpa_m, tcpa_s)

    def sound(self) -> None:
        if display().preferences.sound:
            self.sounder.sound()

    def notify(self, text: str) -> None:
        self._notices += (Alert(f"{NOTICE}{len(self._notices)}", text),)
        self.refresh(everything=True)

    def stop(self) -> None:
        self._timer.stop()
        display().changed.disconnect(self._restyle)
        self.look_for(None)
        self.sounder.close()

    def look_for(self, interest: Interest | None) -> None:
        if self.recogniser:
            self.recogniser.close()
        self.recogniser = BackgroundRecogniser(interest, self.dino) if interest else None

    def _restyle(self) -> None:
        self.palette_button.show_icon(display().preferences.palette)
        self.refresh(everything=True)
        self.update()

    def _open_settings(self) -> None:
        SettingsDialog(self, self.feed.situation.boat, self.set_limits).open()

    def _next_camera(self) -> None:
        self.cameras.setCurrentIndex(
            (self.cameras.currentIndex() + 1) % max(self.cameras.count(), 1)
        )

    def _toggle_interest(self, vessel: CameraVessel) -> None:
        self.look_for(None if vessel.recognised_as else Interest(vessel.name, key=vessel.key))

    def _choose_pictures(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a folder of one vessel's pictures"):
            try:
                self.look_for(Interest.pictured_in(folder))
            except UserError as error:
                self.notify(str(error))

    def _moment(self) -> Moment:
        """The feed's, with the vessel of interest marked. The same object until either changes."""
        moment, recogniser = self.feed.moment(), self.recogniser
        if recogniser is None:
            return moment
        key = moment, recogniser, recogniser.keys, recogniser.failure
        if self._marked is None or self._marked[0] != key:
            self._marked = key, replace(moment, scene=recogniser.marked(moment.scene, moment.frame))
        return self._marked[1]

    def _show_in(self, show: Callable[[Moment], None], moment: Moment, again: bool = False) -> None:
        if again or self._in_panels[show] is not moment or show == self._show_controls:
            self._in_panels[show] = moment
            show(moment)

    def _show_readings(self, moment: Moment) -> None:
        self.status.show_moment(moment)
        self.alerts.show_alerts(moment.scene.alerts + self._notices)
        self.survey.show_scene(moment.scene)

    def _show_targets(self, moment: Moment) -> None:
        self.targets.show_scene(moment.scene, self.selected)
        self.card.show_moment(moment, self.selected)

    def _show_from_above(self, moment: Moment) -> None:
        situation = self.feed.situation
        self.birds_eye.show_plan(plan_of(moment, situation), situation.chart, self.selected)

    def _show_controls(self, _: Moment) -> None:
        self.refresh_controls()
