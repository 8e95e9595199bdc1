"""The top bar: the mode, own ship's readings, and each sensor's health."""

from collections.abc import Callable

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.palette import MODE_INKS, Ink
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.scene.own_ship import HeadingSource, Health
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.display import display

# The sign differs as well as the colour.
_LAMPS: dict[Health, tuple[str, Ink]] = {
    Health.OK: ("●", "good"),
    Health.LOST: ("× lost", "caution"),
    Health.ABSENT: ("○", "muted"),
}
_HEADING_NOTES = {HeadingSource.MODEL: " · model variation", HeadingSource.SITE: " · on shore"}


class StatusBar(theme.Bar):
    def __init__(self, go_home: Callable[[], object]) -> None:
        super().__init__()
        self.mode = theme.label(size_px=15, bold=True)
        self.heading, self.course, self.speed, self.position = (
            theme.label(size_px=19, bold=bold) for bold in (True, True, True, False)
        )
        self._heading_caption = theme.label("HDG", 10, "muted")
        self.lamps = {
            name: theme.label(size_px=12, bold=True) for name in ("GPS", "HDG", "IMU", "CAM")
        }
        readings: list[theme.Part] = []
        for caption, value in (
            (self._heading_caption, self.heading),
            (theme.label("COG", 10, "muted"), self.course),
            (theme.label("SOG", 10, "muted"), self.speed),
            (theme.label("POSITION", 10, "muted"), theme.yielding(self.position)),
        ):
            readings += [18, theme.column(caption, value, spacing=0)]
        self.row = theme.row(
            theme.Tool("home", "Start page (Esc)", go_home),
            4,
            self.mode,
            *readings,
            theme.STRETCH,
            theme.row(*self.lamps.values(), spacing=14),
            10,
            on=self,
            margins=(8, 4),
            spacing=4,
        )

    def show_moment(self, moment: Moment) -> None:
        own, mode = moment.scene.own, moment.scene.mode
        self.mode.setText(mode.upper())
        theme.tint(self.mode, MODE_INKS[mode])
        self.heading.setText(phrases.heading(own))
        theme.tint(
            self.heading, "caution" if own.heading_source is HeadingSource.COURSE else "text"
        )
        note = _HEADING_NOTES.get(own.heading_source or HeadingSource.COMPASS, "")
        self._heading_caption.setText(f"HDG{note}")
        self.course.setText(phrases.bearing(own.course_deg))
        self.speed.setText(display().style.units.speed(own.speed_mps))
        self.position.setText(phrases.position(own.position))
        healths = own.gps, own.compass, own.imu, moment.camera
        for (name, lamp), health in zip(self.lamps.items(), healths, strict=True):
            sign, ink = _LAMPS[health]
            lamp.setText(f"{name} {sign}")
            theme.tint(lamp, ink)
