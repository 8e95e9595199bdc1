"""The main page: the picture, the view from above and the list, all showing one Scene."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QFileDialog, QSplitter, QVBoxLayout, QWidget

from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.errors import UserError
from chartfusion_gui.pipeline.feed import Feed, Moment
from chartfusion_gui.pipeline.recognising import BackgroundRecogniser, Interest
from chartfusion_gui.scene.scene import Alert
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.alert_bar import AlertBar
from chartfusion_gui.ui.birds_eye import BirdsEye
from chartfusion_gui.ui.picture_view import PictureView
from chartfusion_gui.ui.status_bar import StatusBar
from chartfusion_gui.ui.survey_bar import SurveyBar
from chartfusion_gui.ui.target_list import TargetList
from chartfusion_gui.ui.vessel_card import VesselCard

_POLL_MS = 8
# Numbers that change faster than this cannot be read, and drawing them costs frames.
_PANEL_INTERVAL_S = 0.2
_TRACK_SHOWN_S = 1800.0
_MOST_TRACK_POINTS = 600


class WatchPage(QWidget):
    """`notices` are things wrong with the files, shown like alerts."""

    def __init__(
        self, feed: Feed, go_home: Callable[[], object], notices: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.feed = feed
        self.selected: Thing | None = None
        self._notices = tuple(Alert(text, text) for text in notices)
        self._in_panels: Moment | None = None
        self._panels_at_s = 0.0
        self.status, self.alerts, self.survey = StatusBar(go_home), AlertBar(), SurveyBar()
        self.picture, self.birds_eye, self.targets = PictureView(), BirdsEye(), TargetList()
        self.card = VesselCard()
        self.card.wanted.connect(self._toggle_interest)
        self.recogniser: BackgroundRecogniser | None = None
        self.dino: Path | None = None
        self._marked: tuple[object, Moment] | None = None
        self.cameras = theme.named("Camera", QComboBox())
        self.cameras.addItems(feed.camera_names)
        self.cameras.currentIndexChanged.connect(feed.choose_camera)
        if len(feed.camera_names) > 1:
            self.status.row.addWidget(self.cameras)
        for view in self.picture, self.birds_eye, self.targets:
            view.picked.connect(self.select)

        side = QSplitter(Qt.Orientation.Vertical)
        side.addWidget(self.birds_eye)
        side.addWidget(self.targets)
        side.addWidget(self.card)
        side.setSizes([1000, 1000, 1])
        side.setCollapsible(2, False)
        if feed.situation.mount.rig:
            self.birds_eye.zoom(-2)
        across = QSplitter()
        across.addWidget(self.picture)
        across.addWidget(side)
        across.setSizes([3050, 1000])
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(2)
        self.column.addWidget(self.status)
        self.column.addWidget(self.alerts)
        self.column.addWidget(across, 1)
        self.column.addWidget(self.survey)

        self.add_keys(
            {
                "Esc": go_home,
                "A": self.alerts.acknowledge,
                "D": self.survey.open_reports,
                "V": self.card.find_again,
                "Shift+V": self._choose_pictures,
                "P": self.card.open_plots,
                "Down": lambda: self.targets.step(1),
                "Up": lambda: self.targets.step(-1),
                "+": lambda: self._zoom(-1),
                "=": lambda: self._zoom(-1),
                "-": lambda: self._zoom(1),
                "C": lambda: self.cameras.setCurrentIndex(
                    (self.cameras.currentIndex() + 1) % max(self.cameras.count(), 1)
                ),
            }
        )
        self._timer = QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()

    def add_keys(self, actions: Mapping[str, Callable[[], object]]) -> None:
        for key, action in actions.items():
            QShortcut(QKeySequence(key), self).activated.connect(action)

    def select(self, thing: Thing | None) -> None:
        self.selected = thing
        self.refresh(everything=True)

    def refresh(self, everything: bool = False) -> None:
        moment = self._moment()
        if everything or moment is not self.picture.moment:
            self.picture.show_moment(moment, self.selected)
        if everything or time.monotonic() - self._panels_at_s >= _PANEL_INTERVAL_S:
            self._panels_at_s = time.monotonic()
            self.refresh_controls()
            if everything or moment is not self._in_panels:
                self._show_in_panels(moment)

    def refresh_controls(self) -> None:
        """For the bar that a replay or a live page adds."""

    def notify(self, text: str) -> None:
        self._notices += (Alert(f"{len(self._notices)} {text}", text),)
        self.refresh(everything=True)

    def stop(self) -> None:
        self._timer.stop()
        self.look_for(None)

    def look_for(self, interest: Interest | None) -> None:
        if self.recogniser:
            self.recogniser.close()
        self.recogniser = BackgroundRecogniser(interest, self.dino) if interest else None

    def _toggle_interest(self, vessel: CameraVessel) -> None:
        self.look_for(None if vessel.recognised_as else Interest(vessel.name, key=vessel.key))

    def _choose_pictures(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self, "Choose a folder of one vessel's pictures"
        ):
            try:
                self.look_for(Interest.pictured_in(Path(name)))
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

    def _zoom(self, steps_out: int) -> None:
        self.birds_eye.zoom(steps_out)
        self.refresh(everything=True)

    def _show_in_panels(self, moment: Moment) -> None:
        self._in_panels, scene, situation = moment, moment.scene, self.feed.situation
        self.status.show_moment(moment)
        self.alerts.show_alerts(scene.alerts + self._notices)
        self.survey.show_scene(scene)
        self.targets.show_scene(scene, self.selected)
        self.card.show_moment(moment, self.selected)
        track = situation.instruments.ship.track(scene.time_s - _TRACK_SHOWN_S, scene.time_s)
        thinned = track[:: -(len(track) // _MOST_TRACK_POINTS + 1)][::-1]
        self.birds_eye.show_scene(scene, situation, thinned, self.selected)
