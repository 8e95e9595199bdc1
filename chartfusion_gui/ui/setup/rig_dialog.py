"""Makes a stereo pair of two cameras, and calibrates a camera or a pair on a chessboard."""

from pathlib import Path
from threading import Event

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from chartfusion_gui.drawing.backdrop import paint_pixels
from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.drawing.shapes import polygon
from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.settings.boat import Mount, Rig
from chartfusion_gui.stereo.calibration import Calibration
from chartfusion_gui.stereo.calibration_files import read_calibrations
from chartfusion_gui.stereo.chessboard import Board, covered_px
from chartfusion_gui.stereo.guiding import Guidance, Guide
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.display import palette
from chartfusion_gui.ui.setup.step import Step, number_box
from chartfusion_gui.workers import Worker

_LOOK_EVERY_S = 0.15


class _BoardView(QWidget):
    """Each camera's picture, with the part that the board has covered and its corners now."""

    guidance: Guidance | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (shown := self.guidance):
            return
        (width_px, height_px), eyes = shown.frame.size_px, len(shown.views)
        scale = min(self.width() / eyes / (width_px + 8), self.height() / height_px)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.translate((self.width() - eyes * scale * (width_px + 8)) / 2, 0)
            painter.scale(scale, scale)
            frames = shown.frame, shown.frame.right
            for frame, views, corners in zip(frames, shown.views, shown.corners, strict=False):
                if frame and frame.size_px == shown.frame.size_px:
                    paint_pixels(
                        painter, frame.pixels(), QRectF(0, 0, width_px, height_px), palette()
                    )
                painter.setPen(QPen(palette().good, 1.5 / scale))
                painter.setBrush(faded(palette().good, 0.2))
                if views:
                    painter.drawPolygon(polygon(covered_px(views)))
                if corners is not None:
                    painter.setPen(QPen(palette().caution, 5 / scale))
                    painter.drawPoints(polygon(corners.reshape(-1, 2)))
                painter.translate(width_px + 8, 0)


class RigDialog(dialogs.Dialog):
    """Changes the mount of the camera being watched, unless it is cancelled."""

    def __init__(self, step: Step) -> None:
        super().__init__(step, "Lens and stereo")
        self.resize(1100, 640)
        self._step, self._session = step, step.session
        self._before = step.session.profile.cameras[step.session.camera_index].mount
        self._guide: Guide | None = None
        self._guidance: Guidance | None = None
        self._opened: Calibration | None = None
        self.right_eye = theme.named("The right eye", QComboBox())
        self.right_eye.addItem("One camera", -1)
        self.right_eye.addItem("A pair, side by side in this picture", None)
        for index, name in enumerate(self._session.camera_names):
            if index != self._session.camera_index:
                self.right_eye.addItem(f"A pair, with {name} on the right", index)
        if rig := self._before.rig:
            self.right_eye.setCurrentIndex(max(self.right_eye.findData(rig.right_camera), 1))
        self.columns, self.rows = (
            theme.named(name, QSpinBox(minimum=3, maximum=40, value=count))
            for name, count in (("Inner corners across", 9), ("Inner corners down", 6))
        )
        self.square = number_box("A square's side", 1, 5000, "mm", lambda _: None)
        self.square.setValue(25)
        self.view, self.advice = _BoardView(), theme.label(size_px=18, wrap=True)
        self.figures = theme.label(size_px=15, ink="muted")
        self.use_button = theme.button("Use this calibration", self._use, primary=True)
        for box in self.columns, self.rows:
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        for changed in (
            self.right_eye.currentIndexChanged,
            self.columns.valueChanged,
            self.rows.valueChanged,
            self.square.valueChanged,
        ):
            changed.connect(self.start_again)
        self._lay_out()
        self.start_again()
        self._worker = Worker("Calibrating", self._look)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self.destroyed.connect(self._worker.ask_to_stop)
        self._refresh()

    def _lay_out(self) -> None:
        column, top, bottom = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.right_eye, 1)
        for text, widget in (
            ("Inner corners", self.columns),
            ("by", self.rows),
            ("Squares of", self.square),
        ):
            top.addWidget(theme.label(text))
            top.addWidget(widget)
        bottom.addWidget(self.figures, 1)
        bottom.addWidget(theme.button("Open a file…", self._choose_files))
        bottom.addWidget(theme.button("Start again", self.start_again))
        bottom.addWidget(theme.button("Cancel", self.reject))
        bottom.addWidget(self.use_button)
        column.addLayout(top)
        column.addWidget(self.view, 1)
        column.addWidget(self.advice)
        column.addLayout(bottom)

    @property
    def calibration(self) -> Calibration | None:
        return self._opened or (self._guidance.calibration if self._guidance else None)

    def _paired(self) -> Mount:
        """The pair's pictures only arrive together once it is a rig. Its baseline comes later."""
        right = self.right_eye.currentData()
        rig = None if right == -1 else Rig.live(1, right)
        return self._before.model_copy(update={"rig": rig})

    def start_again(self) -> None:
        mount = self._paired()
        self._step.change_mount(mount)
        board = Board(self.columns.value(), self.rows.value(), self.square.value() / 1000)
        self._guide, self._guidance, self._opened = Guide(board, 2 if mount.rig else 1), None, None
        self.advice.setText("Waiting for a picture.")

    def open_files(self, paths: list[Path]) -> None:
        try:
            self._opened, self._guide = read_calibrations(paths), None
            self.advice.setText(" ".join([f"Read {paths[0].name}.", *self._opened.notes]))
        except (UserError, OSError) as error:
            self._guide = None
            self.advice.setText(explain(error))

    def _choose_files(self) -> None:
        if paths := dialogs.choose_files(self, "Choose a calibration, or one for each camera"):
            self.open_files(paths)

    def _look(self, stop: Event) -> None:
        last = None
        while not stop.wait(_LOOK_EVERY_S):
            guide, frame = self._guide, self._session.moment().frame
            if guide and frame and frame is not last:
                last, guidance = frame, guide.look(frame)
                if guide is self._guide:
                    self._guidance = guidance

    def _refresh(self) -> None:
        shown, calibration, figures = self._guidance, self.calibration, []
        if shown and self._guide:
            self.advice.setText(self._worker.failure or shown.advice)
            figures.append(f"{len(shown.views[0])} views · {shown.coverage:.0%} covered")
        if calibration:
            figures += [f"error {calibration.rms_px:.2f} px"] if calibration.rms_px else []
            figures += (
                [f"baseline {calibration.baseline_m:.3f} m"] if calibration.baseline_m else []
            )
        self.figures.setText(" · ".join(figures))
        self.use_button.setEnabled(calibration is not None)
        self.view.guidance = shown
        self.view.update()

    def _use(self) -> None:
        calibration, mount, frame = self.calibration, self._paired(), self._session.moment().frame
        assert calibration
        try:
            if frame:
                calibration.left.resized(frame.size_px)
            if mount.rig:
                calibration.raw_pair()
            mount = (calibration if mount.rig else calibration.left).applied_to(mount)
        except UserError as error:
            self._guide = None
            self.advice.setText(f"This calibration cannot be used: {error}")
        else:
            self._step.change_mount(mount)
            self.accept()

    def done(self, result: int) -> None:
        self._timer.stop()
        self._worker.join()
        if result != QDialog.DialogCode.Accepted:
            self._step.change_mount(self._before)
        super().done(result)
        self.deleteLater()
