"""The set-up page: a live picture beside the steps."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from chartfusion_gui.errors import explain
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.settings import profiles
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.setup.aiming_view import AimingView
from chartfusion_gui.ui.setup.align_step import AlignStep
from chartfusion_gui.ui.setup.boat_step import BoatStep
from chartfusion_gui.ui.setup.sources import CameraStep, ChartStep, SensorStep
from chartfusion_gui.ui.setup.step import Step
from chartfusion_gui.ui.status_bar import StatusBar


class SetupPage(QWidget):
    """`saved_as` is the name of the profile being edited, which alone may be replaced."""

    def __init__(
        self,
        session: LiveSession,
        saved_as: str | None,
        go_home: Callable[[], object],
        go_live: Callable[[], object],
    ) -> None:
        super().__init__()
        self.feed = self.session = session
        self._saved_as, self._go_live = saved_as, go_live
        self.status, self.picture = StatusBar(go_home), AimingView()
        self.camera, self.sensors, self.charts = (
            CameraStep(session),
            SensorStep(session),
            ChartStep(session),
        )
        self.boat, self.align = BoatStep(session), AlignStep(session, self.picture)
        self._steps: list[Step] = [self.camera, self.sensors, self.charts, self.boat, self.align]
        self.tabs, self._stack = QTabBar(drawBase=False), QStackedWidget()
        for number, step in enumerate(self._steps, start=1):
            self.tabs.addTab(f"{number} {step.title}")
            self._stack.addWidget(step)
        self.tabs.currentChanged.connect(self._enter)
        self.cameras = theme.named("Camera", QComboBox())
        self.cameras.activated.connect(self._choose_camera)
        self.status.row.addWidget(self.cameras)
        self.name = QLineEdit(session.profile.name, placeholderText="The boat's name", maxLength=60)
        self.record = QCheckBox("Always record")
        self.record.setChecked(session.profile.record)
        self.next_button = theme.button(
            "Next", lambda: self.tabs.setCurrentIndex(self.tabs.currentIndex() + 1)
        )
        self.save_button = theme.button("Save and go live", self._save, primary=True)

        panel = theme.Bar()
        panel.setFixedWidth(480)
        side = QVBoxLayout(panel)
        side.addWidget(self.tabs)
        side.addWidget(self._stack, 1)
        for widgets in (self.name, self.record), (self.next_button, self.save_button):
            side.addLayout(row := QHBoxLayout())
            for widget in widgets:
                row.addWidget(widget)
        across = QHBoxLayout()
        across.addWidget(self.picture, 1)
        across.addWidget(panel)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self.status)
        column.addLayout(across, 1)

        for interval_ms, slot in (30, self._show_picture), (250, self.refresh):
            timer = QTimer(self, interval=interval_ms)
            timer.timeout.connect(slot)
            timer.start()
        self._enter(0)

    @property
    def step(self) -> Step:
        return self._steps[self.tabs.currentIndex()]

    def stop(self) -> None:
        for timer in self.findChildren(QTimer):
            timer.stop()

    def refresh(self) -> None:
        self.status.show_moment(self.session.moment())
        self.step.refresh()
        if [
            self.cameras.itemText(i) for i in range(self.cameras.count())
        ] != self.session.camera_names:
            self.cameras.clear()
            self.cameras.addItems(self.session.camera_names)
        self.cameras.setCurrentIndex(self.session.camera_index)
        self.cameras.setVisible(self.cameras.count() > 1)

    def _show_picture(self) -> None:
        picture = self.picture
        if self.step is self.align:
            picture.show_moment(self.align.moment(), self.align.chosen_mark())
        elif picture.moment is not self.session.moment() or picture.horizon_px is not None:
            picture.horizon_px = None
            picture.show_moment(self.session.moment(), None)

    def _enter(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.next_button.setEnabled(self.step is not self.align)
        self.step.enter()
        self.refresh()

    def _choose_camera(self, index: int) -> None:
        self.session.choose_camera(index)
        self.step.enter()

    def _save(self) -> None:
        name = self.name.text().strip()
        if not name:
            self.step.say("Give the boat a name, so that it can be saved.")
        elif not (self.session.links or self.session.cameras):
            self.step.say("Add a camera or a sensor first.")
        elif profiles.profile_exists(name) and name.casefold() != (self._saved_as or "").casefold():
            self.step.say(f"There is already a boat named {name}. Choose another name.")
        elif self.step.change(name=name, record=self.record.isChecked()):
            try:
                profiles.save_profile(self.session.profile)
            except OSError as error:
                self.step.say(explain(error))
            else:
                self._go_live()
