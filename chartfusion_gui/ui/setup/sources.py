"""The steps that choose cameras, sensors and charts."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
)

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.chart.reader import read_charts
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.sensors.camera_sources import camera_devices
from chartfusion_gui.sensors.readings import Quantity
from chartfusion_gui.sensors.transports import serial_ports
from chartfusion_gui.settings import addresses
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.settings.profiles import CameraSetup
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.setup.rig_dialog import RigDialog
from chartfusion_gui.ui.setup.step import Step, short_list, show_lines

_RAW_LINES = 30


class _SourceStep(Step):
    """A list of sources, added from those plugged in or by address."""

    def __init__(
        self,
        session: LiveSession,
        title: str,
        advice: str,
        example: str,
        find: Callable[[], list[tuple[str, str]]],
    ) -> None:
        super().__init__(session, title, advice)
        self._find = find
        self.found = theme.named("Plugged in", QComboBox(placeholderText="Nothing is plugged in"))
        self.address = theme.named("Address", QLineEdit(placeholderText=example))
        self.address.textChanged.connect(self._hide_secrets)
        self.address.returnPressed.connect(self._add_typed)
        self.chosen = short_list()
        self.add_row(
            self.found, theme.button("Look again", self.enter), theme.button("Use", self._add_found)
        )
        self.add_row(self.address, theme.button("Add", self._add_typed))

    def add_list(self) -> None:
        self.add_row(
            self.chosen, theme.button("Remove", lambda: self.remove(self.chosen.currentRow()))
        )

    def enter(self) -> None:
        self.found.clear()
        for address, description in self._find():
            self.found.addItem(description, address)
        self.found.setCurrentIndex(0)

    def add(self, address: str) -> bool:
        raise NotImplementedError

    def remove(self, row: int) -> None:
        raise NotImplementedError

    def _hide_secrets(self, text: str) -> None:
        self.address.setEchoMode(
            QLineEdit.EchoMode.Password
            if addresses.holds_secret(text)
            else QLineEdit.EchoMode.Normal
        )

    def _add_found(self) -> None:
        if self.found.currentData():
            self.add(self.found.currentData())

    def _add_typed(self) -> None:
        if (address := self.address.text().strip()) and self.add(address):
            self.address.clear()


class CameraStep(_SourceStep):
    def __init__(self, session: LiveSession) -> None:
        advice = (
            "Use a camera that is plugged in, or add a network camera by its address. You may "
            "add several."
        )
        super().__init__(
            session, "Camera", advice, "rtsp://192.168.1.20/stream or http://…", camera_devices
        )
        self.user = QLineEdit(placeholderText="User, if it needs one")
        self.password = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
        self.add_row(self.user, self.password)
        self.add_list()
        self.calibrate_button = theme.button("Lens and stereo…", lambda: RigDialog(self).open())
        self.add_row(self.calibrate_button)
        self.column.addStretch()

    def add(self, address: str) -> bool:
        cameras = self.session.profile.cameras
        address = addresses.with_login(address, self.user.text(), self.password.text())
        names = (f"Camera {number}" for number in range(1, len(cameras) + 2))
        setup = CameraSetup(
            address=address,
            mount=Mount(name=next(n for n in names if n not in self.session.camera_names)),
        )
        if address in self.session.cameras or not self.change(cameras=(*cameras, setup)):
            return False
        self.password.clear()
        self.session.choose_camera(len(cameras))
        return True

    def remove(self, row: int) -> None:
        self.change(cameras=self.session.profile.without_camera(row).cameras)

    def refresh(self) -> None:
        self.calibrate_button.setEnabled(bool(self.session.cameras))
        cameras = [
            (
                setup.mount.name + " (stereo)" * bool(setup.mount.rig),
                self.session.cameras[setup.address],
            )
            for setup in self.session.profile.cameras
        ]
        show_lines(
            self.chosen, [camera.trouble() or f"{name}: {camera.name}" for name, camera in cameras]
        )


class SensorStep(_SourceStep):
    def __init__(self, session: LiveSession) -> None:
        advice = (
            "Add the GPS, compass and AIS: a serial port (its baud rate is found for you) or the "
            "boat's network."
        )
        super().__init__(
            session,
            "Sensors",
            advice,
            "tcp://host:10110, udp://:10110, signalk://host",
            serial_ports,
        )
        self.add_list()
        self.values = theme.label(size_px=13, wrap=True)
        self.flips = {
            "flip_roll": QCheckBox("Roll is the wrong way"),
            "flip_pitch": QCheckBox("Pitch is the wrong way"),
        }
        for field, box in self.flips.items():
            box.setChecked(getattr(session.profile.boat, field))
            box.toggled.connect(lambda on, field=field: self.change_boat(field, on))
        self.raw = theme.named(
            "Raw sentences",
            QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap),
        )
        self.raw.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.column.addWidget(self.values)
        self.add_row(*self.flips.values())
        self.column.addWidget(self.raw, 1)

    def add(self, address: str) -> bool:
        return self.change(links=tuple(dict.fromkeys([*self.session.profile.links, address])))

    def remove(self, row: int) -> None:
        self.change(
            links=tuple(link for i, link in enumerate(self.session.profile.links) if i != row)
        )

    def refresh(self) -> None:
        show_lines(
            self.chosen, [link.trouble() or link.name for link in self.session.links.values()]
        )
        scene, situation = self.session.moment().scene, self.session.situation
        hull, lines = situation.hull_attitude(scene.own, 0), []
        for name, quantity in ("Position", Quantity.POSITION), ("Heading", Quantity.HEADING):
            followed = situation.instruments.ship.followed(quantity, scene.time_s)
            lines.append(f"{name} from {followed[0].name}" if followed else f"{name}: none")
        for name, known, value_deg, sides in [
            ("Roll", scene.own.roll_deg, hull.roll_deg, ("starboard down", "port down")),
            ("Pitch", scene.own.pitch_deg, hull.pitch_deg, ("bow up", "bow down")),
        ]:
            lines.append(
                f"{name}: none"
                if known is None
                else f"{name} {abs(value_deg):.1f}°, {sides[value_deg < 0]}"
            )
        self.values.setText("\n".join([*lines, f"AIS targets: {len(scene.ais)}"]))
        self.raw.setPlainText("\n".join(list(self.session.raw_sentences)[: -_RAW_LINES - 1 : -1]))


class ChartStep(Step):
    def __init__(self, session: LiveSession) -> None:
        advice = (
            "Add S-57 cells (a zip as it was downloaded, a folder or a .000 file), or a list of "
            "marks as CSV, GPX, GeoJSON or Overpass JSON.\n\n"
            "Free charts:\n"
            "•  United States: charts.noaa.gov, under ENC\n"
            "•  European rivers and canals: eurisportal.eu\n"
            "•  The Netherlands: vaarweginformatie.nl\n"
            "•  Anywhere: OpenSeaMap's seamarks, from overpass-turbo.eu"
        )
        super().__init__(session, "Charts", advice)
        self.chosen = short_list()
        self.summary = theme.label(ink="text", wrap=True)
        self.add_row(
            theme.button("Add files…", self._choose_files),
            theme.button("Add a folder…", self._choose_folder),
        )
        self.add_row(self.chosen, theme.button("Remove", self._remove))
        self.column.addWidget(self.summary)
        self.column.addStretch()

    def add(self, paths: list[Path]) -> None:
        self._load(
            tuple(
                dict.fromkeys([*self.session.profile.charts, *(path.resolve() for path in paths)])
            )
        )

    def refresh(self) -> None:
        chart, eye = self.session.chart, self.session.moment().scene.eye
        show_lines(self.chosen, [path.name for path in self.session.profile.charts])
        lines = [
            f"{len(chart.marks)} marks. "
            + (f"Dated {chart.date}." if chart.date else "The files give no date.")
        ]
        if eye:
            lines.append(
                "The boat is on the chart."
                if chart.covers(eye)
                else "The boat is outside these charts."
            )
        self.summary.setText("\n".join(lines + chart.problems) if chart.sources else "")

    def _load(self, paths: tuple[Path, ...]) -> None:
        def loaded(chart: Chart) -> None:
            self.change(chart, charts=paths)

        self.say("Reading…")
        Background(self, "Reading charts", lambda: read_charts(paths), loaded, self.say)

    def _remove(self) -> None:
        self._load(
            tuple(
                path
                for i, path in enumerate(self.session.profile.charts)
                if i != self.chosen.currentRow()
            )
        )

    def _choose_files(self) -> None:
        if paths := dialogs.choose_files(self, "Choose charts"):
            self.add(paths)

    def _choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a folder of S-57 cells"):
            self.add([folder])
