"""The top bar: the mode, own ship's readings, and each sensor's health."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout

from chartfusion_gui.drawing import palette, phrases
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.scene.own_ship import HeadingSource, Health
from chartfusion_gui.ui import theme

# The sign differs as well as the colour.
_LAMPS = {
    Health.OK: ("●", palette.GOOD),
    Health.LOST: ("✕ lost", palette.CAUTION),
    Health.ABSENT: ("○", palette.MUTED),
}
_HEADING_NOTES = {
    HeadingSource.COURSE: "from COG",
    HeadingSource.MODEL: "model variation",
    HeadingSource.SITE: "on shore",
}


class StatusBar(theme.Bar):
    def __init__(self, go_home: Callable[[], object]) -> None:
        super().__init__()
        self.mode = theme.label(size_px=15, bold=True)
        self.heading, self.course, self.speed = (
            theme.label(size_px=18, bold=True) for _ in range(3)
        )
        self.heading_note = theme.label(size_px=12, colour=palette.CAUTION)
        self.position = theme.label(size_px=15)
        self.lamps = {
            name: theme.label(size_px=12, bold=True) for name in ("GPS", "HDG", "IMU", "CAM")
        }
        self.row = row = QHBoxLayout(self)
        row.setContentsMargins(8, 6, 14, 6)
        row.addWidget(theme.button("Start page (Esc)", go_home, "home"))
        row.addSpacing(6)
        row.addWidget(self.mode)
        for caption, values in (
            ("HDG", (self.heading, self.heading_note)),
            ("COG", (self.course,)),
            ("SOG", (self.speed,)),
        ):
            row.addSpacing(14)
            row.addWidget(theme.label(caption, 11, palette.MUTED))
            for value in values:
                row.addWidget(value)
        row.addSpacing(14)
        row.addWidget(self.position)
        row.addStretch()
        for lamp in self.lamps.values():
            row.addSpacing(8)
            row.addWidget(lamp)

    def show_moment(self, moment: Moment) -> None:
        own, mode = moment.scene.own, moment.scene.mode
        self.mode.setText(moment.scene.title)
        theme.tint(self.mode, palette.MODES[mode])
        only_magnetic = own.heading_deg is None and own.magnetic_deg is not None
        self.heading.setText(
            phrases.bearing(own.magnetic_deg, "M")
            if only_magnetic
            else phrases.bearing(own.heading_deg)
        )
        self.heading_note.setText(
            _HEADING_NOTES.get(own.heading_source or HeadingSource.COMPASS, "")
        )
        self.course.setText(phrases.bearing(own.course_deg))
        self.speed.setText(phrases.speed(own.speed_mps))
        self.position.setText(phrases.position(own.position))
        for (name, lamp), health in zip(
            self.lamps.items(), (own.gps, own.compass, own.imu, moment.camera), strict=True
        ):
            sign, colour = _LAMPS[health]
            lamp.setText(f"{name} {sign}")
            theme.tint(lamp, colour)
