"""The step that aligns the camera: drag the horizon, and click a known mark."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QComboBox

from chartfusion_gui.drawing import phrases
from chartfusion_gui.fusion.aiming import Pointing, aimed
from chartfusion_gui.geometry.frames import Attitude, wrap_deg
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.own_ship import Health
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.setup.aiming_view import AimingView
from chartfusion_gui.ui.setup.step import Step

_HANDLES_ACROSS = np.array([0.12, 0.88])
_OFFERED_MARKS = 25


class AlignStep(Step):
    """The picture holds still from the first touch, with the boat's attitude at that instant."""

    def __init__(self, session: LiveSession, view: AimingView) -> None:
        advice = (
            "1.  Drag the amber line onto the horizon. Its two handles tilt it.\n\n"
            "2.  Choose a mark that you can see, and click it in the picture. A distant beacon "
            "is best.\n\n"
            "3.  If you can, click a second mark well to one side. That measures the field of view."
        )
        super().__init__(session, "Align", advice)
        self.view = view
        self.still: Moment | None = None
        self._offered: list[Mark] = []
        self._pointings: dict[Mark, Pointing] = {}
        self.marks = theme.named(
            "The mark to click", QComboBox(placeholderText="No charted mark is near")
        )
        self.result = theme.label(wrap=True)
        self.add_row(self.marks)
        self.add_row(theme.button("Take a new picture", self.enter))
        self.column.addWidget(self.result)
        self.column.addStretch()
        view.pressed.connect(self._hold)
        view.horizon_moved.connect(self._fit)
        view.pointed.connect(self._point)

    def enter(self) -> None:
        self.still, self._pointings, self._offered = None, {}, []
        self.marks.clear()
        self.say("")

    def chosen_mark(self) -> Mark | None:
        return self._offered[self.marks.currentIndex()] if self._offered else None

    def moment(self) -> Moment:
        """What to show, with the handles laid on the horizon as it is now believed to lie."""
        moment, mount = self.still or self.session.moment(), self.session.situation.mount
        if self.still is None:
            size_px = moment.scene.size_px
            level_px = mount.view(self._hull(moment), size_px).horizon_px()
            columns_px = _HANDLES_ACROSS * size_px[0]
            rows_px = (
                np.interp(columns_px, *level_px.T).clip(0, size_px[1])
                if len(level_px)
                else np.full(2, size_px[1] / 2)
            )
            self.view.horizon_px = (
                np.column_stack([columns_px, rows_px]) if moment.camera is Health.OK else None
            )
        return moment

    def refresh(self) -> None:
        mount, scene = self.session.situation.mount, self.moment().scene
        if not self._offered and scene.marks:
            look_deg = scene.view.attitude.yaw_deg if scene.view else 0.0
            ahead_first = sorted(
                scene.marks,
                key=lambda m: (
                    abs(wrap_deg(m.place.bearing_deg - look_deg)) > mount.field_of_view_deg / 2
                ),
            )
            self._offered = [shown.mark for shown in ahead_first[:_OFFERED_MARKS]]
            self.marks.addItems([phrases.name(mark) for mark in self._offered])
            self.marks.setCurrentIndex(0)
        places = {shown.mark: shown.place for shown in scene.marks}
        for row, mark in enumerate(self._offered):
            if place := places.get(mark):
                self.marks.setItemText(
                    row,
                    (
                        f"{phrases.short_name(mark)}  "
                        f"{display().style.units.distance(place.range_m)}  "
                        f"{phrases.bearing(place.bearing_deg)}"
                    ),
                )
        angles = (
            f"Yaw {mount.yaw_deg:+.1f}°, pitch {mount.pitch_deg:+.1f}°, roll "
            f"{mount.roll_deg:+.1f}°, field of view {mount.field_of_view_deg:.0f}°"
        )
        state = (
            "Aligned."
            if mount.aligned
            else "Not aligned yet. Marks are named less often until it is."
        )
        self.result.setText(
            f"{state}\n{angles}" if self.session.cameras else "There is no camera to align."
        )

    def _hull(self, moment: Moment) -> Attitude:
        return self.session.situation.hull_attitude(
            moment.scene.own, moment.scene.own.heading_deg or 0.0
        )

    def _hold(self) -> None:
        self.still = self.still or self.view.moment

    def _point(self, x: float, y: float) -> None:
        assert self.still
        mark, scene = self.chosen_mark(), self.still.scene
        if mark is None or scene.eye is None or scene.view is None:
            self.say("That needs a position, a true heading and a charted mark nearby.")
            return
        self._pointings[mark] = Pointing(
            (x, y), float(scene.eye.ranges_and_bearings(mark.lat_deg, mark.lon_deg)[1][0])
        )
        self._fit()

    def _fit(self) -> None:
        still, horizon_px = self.still, self.view.horizon_px
        assert still
        assert horizon_px is not None
        size_px = still.scene.size_px
        self.change_mount(
            aimed(
                self.session.situation.mount,
                self._hull(still),
                size_px,
                horizon_px,
                list(self._pointings.values()),
            )
        )
        self.still = replace(
            still, scene=compose(self.session.situation, still.scene.time_s, size_px)
        )
