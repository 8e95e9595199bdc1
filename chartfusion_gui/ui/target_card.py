"""All that is known of the selected mark, hazard or vessel."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.close_up import box_of, paint_close_up
from chartfusion_gui.drawing.contacts import Contact, contacts
from chartfusion_gui.drawing.symbols import Thing, draw_symbol
from chartfusion_gui.drawing.units import Units
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.situation import POSITION_SIGMA_M
from chartfusion_gui.scene.features import Landmark, Mark, swing_m
from chartfusion_gui.scene.scene import Place, Scene
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.traffic.joining import Join
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.dialogs import Dialog
from chartfusion_gui.ui.display import display, palette

if TYPE_CHECKING:
    from chartfusion_gui.ui.track_plots import TrackPlots

_PICTURE_PX = 92
_VERDICTS = {
    "consistent": "AIS agrees with the cameras",
    "inconsistent": "AIS position disagrees",
    "undecided": "AIS position not checked",
}


class _Portrait(QWidget):
    """The thing as the camera sees it, or else its symbol."""

    shown: tuple[Moment, Thing] | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.shown is None:
            return
        (moment, thing), area = self.shown, QRectF(self.rect())
        with QPainter(self) as painter:
            if (
                moment.frame
                and not moment.frozen
                and (xyxy := box_of(thing, moment.scene)) is not None
            ):
                paint_close_up(painter, moment.frame.pixels(), xyxy, area, palette())
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.fillRect(area, palette().background)
                draw_symbol(painter, thing, area.adjusted(26, 26, -26, -26), palette())


class TargetCard(theme.Bar):
    wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.vessel: CameraVessel | None = None
        self.plots: TrackPlots | None = None
        self._join: Join | None = None
        self._mode = ""
        self.portrait = theme.named("Picture of the target", _Portrait())
        self.portrait.setFixedSize(_PICTURE_PX, _PICTURE_PX)
        self.title = theme.yielding(theme.label(size_px=15, bold=True, wrap=True))
        self.text = theme.yielding(theme.label(size_px=12, wrap=True))
        self.find_button = theme.button("Find again (V)", self.find_again)
        self.plots_button = theme.button("Plots (P)", self.open_plots)
        words = theme.column(self.title, self.text, theme.STRETCH, spacing=2)
        top = theme.row(self.portrait, words, spacing=10)
        top.setAlignment(self.portrait, Qt.AlignmentFlag.AlignTop)
        theme.column(top, theme.row(self.find_button, self.plots_button), on=self, margins=(8, 8))
        self.hide()

    def show_moment(self, moment: Moment, selected: Thing | None) -> None:
        scene, self._mode, units = moment.scene, moment.scene.title, display().style.units
        contact = (
            next((c for c in contacts(scene) if c.thing == selected), None) if selected else None
        )
        vessel = self.vessel = next((v for v in scene.vessels if v.key == selected), None)
        self._join = moment.traffic.join_of(vessel.number) if vessel and moment.traffic else None
        self.setVisible(selected is not None)
        if selected is None:
            return
        if isinstance(selected, Mark | Landmark):
            lines = _charted_lines(selected, scene, units)
        elif contact:
            lines = _vessel_lines(contact, vessel, "T" if scene.view else "R", units)
        else:
            lines = ["Not known at this moment"]
        self.title.setText(contact.name if contact else phrases.name(selected))
        theme.tint(self.title, "caution" if contact and contact.alarming else "text")
        self.text.setText("\n".join(lines))
        self.portrait.shown = moment, selected
        self.portrait.update()
        sought = bool(vessel and vessel.recognised_as)
        self.find_button.setText("Stop looking (V)" if sought else "Find again (V)")
        self.find_button.setVisible(vessel is not None)
        self.plots_button.setVisible(bool(self._join and self._join.rows))
        self._plot()

    def find_again(self) -> None:
        if self.vessel:
            self.wanted.emit(self.vessel)

    def open_plots(self) -> None:
        if self.plots or not (self._join and self._join.rows):
            return
        from chartfusion_gui.ui.track_plots import EARTH_AXES, TrackPlots

        dialog, self.plots = Dialog(self, "Measured and reported tracks"), TrackPlots(EARTH_AXES)
        dialog.finished.connect(lambda: setattr(self, "plots", None))
        dialog.lay_out(self.plots)
        dialog.resize(1200, 700)
        dialog.show()
        self._plot()

    def _plot(self) -> None:
        if self.plots and (join := self._join) and join.rows:
            title = f"{join.identity.label}: {_VERDICTS[join.verdict]} ({self._mode})"
            self.plots.show_comparison(join.comparison(), title)


def _where(place: Place, units: Units, north: str = "T") -> str:
    bearing = phrases.bearing(place.bearing_deg, north)
    return f"{units.distance(place.range_m)} {units.doubt(place.sigma_m)}   {bearing}"


def _charted_lines(thing: Mark | Landmark, scene: Scene, units: Units) -> list[str]:
    places: dict[Mark | Landmark, Place] = {m.mark: m.place for m in scene.marks}
    place = (places | {m.landmark: m.place for m in scene.landmarks}).get(thing)
    if place is None and scene.eye:
        (range_m,), (bearing_deg,) = scene.eye.ranges_and_bearings(thing.lat_deg, thing.lon_deg)
        swung_m = swing_m(thing) if isinstance(thing, Mark) else 15.0
        place = Place(range_m, bearing_deg, math.hypot(POSITION_SIGMA_M, swung_m))
    seen = any(shown.mark == thing and shown.seen for shown in scene.marks)
    reports = [report.kind for report in scene.discrepancies if report.mark == thing]
    return [
        _where(place, units) if place else "No range without a position",
        phrases.described(thing),
        f"Light {thing.light}" if thing.light else "No light is charted",
        f"{'Seen' if seen else 'Charted only'} · range by chart",
        *(f"Seems {kind}" for kind in reports),
    ]


def _vessel_lines(
    contact: Contact, vessel: CameraVessel | None, north: str, units: Units
) -> list[str]:
    place, near, lines = contact.place, contact.approach, []
    if place:
        course = f"Course {phrases.bearing(contact.course_deg)}  {units.speed(contact.speed_mps)}"
        lines += [_where(place, units, north), f"By {contact.source}", course]
    else:
        lines.append("Seen, but its range is not known")
    if near:
        lines.append(
            f"{units.cpa(near)} {units.doubt(near.cpa_sigma_m)} in {phrases.duration(near.tcpa_s)} "
            f"±{phrases.duration(max(near.tcpa_sigma_s, 1))}"
        )
    if vessel and (join := vessel.ais):
        apart = "" if join.apart_m is None else f": {units.distance(join.apart_m)} apart"
        lines.append(_VERDICTS[join.verdict] + apart)
    if vessel and vessel.no_ais_received:
        lines.append("No AIS received")
    if vessel and vessel.recognised_as:
        lines.append(f"Looks like {vessel.recognised_as}")
    return lines
