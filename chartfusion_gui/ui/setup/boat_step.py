"""The step that measures the hull, and where the antenna and the camera sit."""

from functools import partial

from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QLineEdit

from chartfusion_gui.errors import UserError
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.setup.step import Step, number_box
from chartfusion_gui.voyage.sites import parse_site

_HULL_FIELDS = [
    ("length_m", "Length", 1, 500, "m"),
    ("beam_m", "Beam", 0.5, 100, "m"),
    ("antenna_from_bow_m", "GPS antenna aft of the bow", 0, 500, "m"),
    ("antenna_starboard_m", "GPS antenna to starboard", -50, 50, "m"),
    ("cpa_limit_m", "Warn of vessels passing within", 0, 5000, "m"),
]
_CAMERA_FIELDS = [
    ("from_bow_m", "Camera aft of the bow", 0, 500, "m"),
    ("starboard_m", "Camera to starboard", -50, 50, "m"),
    ("height_m", "Camera above the water", 0.3, 200, "m"),
    ("yaw_deg", "Camera looks to starboard by", -180, 180, "°"),
    ("field_of_view_deg", "Field of view, side to side", 2, 150, "°"),
    ("delay_s", "Picture lags the sensors by", -10, 10, "s"),
]


class BoatStep(Step):
    def __init__(self, session: LiveSession) -> None:
        advice = "To the nearest metre, but the height with care. Port is negative."
        super().__init__(session, "Boat", advice)
        self.boxes: dict[str, QDoubleSpinBox] = {}
        form = QGridLayout()
        form.setVerticalSpacing(4)
        for fields, changed in (
            (_HULL_FIELDS, self.change_boat),
            (_CAMERA_FIELDS, self._change_camera),
        ):
            for field, name, low, high, unit in fields:
                self.boxes[field] = number_box(name, low, high, unit, partial(changed, field))
                form.addWidget(theme.label(name), len(self.boxes), 0)
                form.addWidget(self.boxes[field], len(self.boxes), 1)
        self.site = theme.named(
            "Site", QLineEdit(placeholderText="On shore: latitude, longitude, heading")
        )
        self.site.editingFinished.connect(self._change_site)
        self.column.addLayout(form)
        self.add_row(self.site)
        self.column.addStretch()

    def enter(self) -> None:
        values = dict(self.session.profile.boat) | dict(self.session.situation.mount)
        site = self.session.profile.boat.site
        self.site.setText(f"{site.lat_deg}, {site.lon_deg}, {site.heading_deg}" if site else "")
        for field, box in self.boxes.items():
            box.blockSignals(True)
            box.setValue(values[field])
            box.blockSignals(False)
        for field, *_ in _CAMERA_FIELDS:
            self.boxes[field].setEnabled(bool(self.session.cameras))

    def _change_site(self) -> None:
        try:
            self.change_boat(
                "site", parse_site(text) if (text := self.site.text().strip()) else None
            )
        except UserError as error:
            self.say(str(error))

    def _change_camera(self, field: str, value: float) -> None:
        self.change_mount(self.session.situation.mount.model_copy(update={field: value}))
