"""All that is known of the selected vessel."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from chartfusion_gui.drawing import palette, phrases
from chartfusion_gui.drawing.contacts import Contact, contacts
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.traffic.joining import Join
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.track_plots import EARTH_AXES, TrackPlots

_VERDICTS = {
    "consistent": "AIS agrees with the cameras",
    "inconsistent": "AIS position disagrees",
    "undecided": "AIS position not checked",
}


class VesselCard(theme.Bar):
    wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.vessel: CameraVessel | None = None
        self.plots: TrackPlots | None = None
        self._join: Join | None = None
        self._mode = ""
        self.title, self.text = (
            theme.label(size_px=15, bold=True),
            theme.label(size_px=13, wrap=True),
        )
        self.find_button = theme.button("Find again (V)", self.find_again)
        self.plots_button = theme.button("Plots (P)", self.open_plots)
        column, row = QVBoxLayout(self), QHBoxLayout()
        column.setSpacing(4)
        column.addWidget(self.title)
        column.addWidget(self.text)
        column.addLayout(row)
        row.addWidget(self.find_button)
        row.addWidget(self.plots_button)
        self.hide()

    def show_moment(self, moment: Moment, selected: Thing | None) -> None:
        scene, self._mode = moment.scene, moment.scene.title
        contact = (
            next((c for c in contacts(scene) if c.thing == selected), None) if selected else None
        )
        vessel = self.vessel = next((v for v in scene.vessels if v.key == selected), None)
        self._join = moment.traffic.join_of(vessel.number) if vessel and moment.traffic else None
        self.setVisible(contact is not None)
        if contact:
            self.title.setText(contact.name)
            theme.tint(self.title, palette.CAUTION if contact.alarming else palette.TEXT)
            self.text.setText("\n".join(_lines(contact, vessel, "T" if scene.view else "R")))
            sought = bool(vessel and vessel.recognised_as)
            self.find_button.setText("Stop looking (V)" if sought else "Find again (V)")
            self.find_button.setVisible(vessel is not None)
            self.plots_button.setVisible(bool(self._join and self._join.rows))
            self._plot()

    def find_again(self) -> None:
        if self.vessel:
            self.wanted.emit(self.vessel)

    def open_plots(self) -> None:
        if self._join and self._join.rows:
            self.plots = self.plots or TrackPlots(EARTH_AXES)
            self.plots.setParent(self, Qt.WindowType.Window)
            self.plots.setWindowTitle("Measured and reported tracks")
            self.plots.show()
            self._plot()

    def _plot(self) -> None:
        if self.plots and self.plots.isVisible() and (join := self._join) and join.rows:
            title = f"{join.identity.label}: {_VERDICTS[join.verdict]} ({self._mode})"
            self.plots.show_comparison(join.comparison(), title)


def _lines(contact: Contact, vessel: CameraVessel | None, north: str) -> list[str]:
    place, near, lines = contact.place, contact.approach, []
    if place:
        where = f"{phrases.distance(place.range_m)} {phrases.doubt(place.sigma_m)}"
        lines.append(f"{where}  {phrases.bearing(place.bearing_deg, north)}  ·  {contact.source}")
        lines.append(
            f"Course {phrases.bearing(contact.course_deg)}  {phrases.speed(contact.speed_mps)}"
        )
    else:
        lines.append("Seen, but its range is not known")
    if near:
        lines.append(
            f"{phrases.cpa(near)} {phrases.doubt(near.cpa_sigma_m)} "
            f"in {phrases.duration(near.tcpa_s)} "
            f"{phrases.doubt(near.tcpa_sigma_s, 's')}"
        )
    if vessel and (join := vessel.ais):
        apart = "" if join.apart_m is None else f": {join.apart_m:.0f} m apart"
        lines.append(_VERDICTS[join.verdict] + apart)
    if vessel and vessel.no_ais_received:
        lines.append("No AIS received")
    if vessel and vessel.recognised_as:
        lines.append(f"Looks like {vessel.recognised_as}")
    return lines
