"""Adds an error to the compass while a voyage plays."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.ui import theme

_MOST_DEG = 12


class CompassSlider(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.slider = theme.named("Compass error", QSlider(Qt.Orientation.Horizontal))
        self.slider.setRange(-_MOST_DEG, _MOST_DEG)
        self.slider.setPageStep(2)
        self.slider.setMinimumWidth(140)
        self.slider.setMaximumWidth(260)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.valueChanged.connect(self._add)
        self._figure = theme.label("0°", 15, bold=True)
        self._figure.setFixedWidth(42)
        theme.row(theme.label("Add compass error", ink="muted"), self.slider, self._figure, on=self)

    def turn(self, degrees: int) -> None:
        self.slider.setValue(self.slider.value() + degrees)

    def refresh(self) -> None:
        errors = self._player.situation.compass_errors
        added_deg = round(errors[-1][1]) if errors else 0
        self.slider.blockSignals(True)
        self.slider.setValue(added_deg)
        self.slider.blockSignals(False)
        self._figure.setText(f"{added_deg:+}°" if added_deg else "0°")

    def _add(self, added_deg: int) -> None:
        """The error is learnt from moving pictures, so this plays."""
        self._player.play()
        self._player.add_compass_error(added_deg)
        self.refresh()
