"""The display's settings, and the limits for alerts."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QGridLayout, QWidget

from chartfusion_gui.settings import preferences
from chartfusion_gui.settings.boat import Boat
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.dialogs import Dialog
from chartfusion_gui.ui.display import display

_CHOICES: dict[str, tuple[str, Any]] = {
    "palette": ("Palette", preferences.PaletteName),
    "detail": ("Labels", preferences.Detail),
    "distances": ("Distances", preferences.DistanceUnits),
    "speeds": ("Speeds", preferences.SpeedUnit),
}
_SWITCHES = {"levelled": "Level the picture", "head_up": "Head up", "sound": "Sound alerts"}


def next_choice(name: str) -> None:
    """Round and round one of the settings that have several values."""
    values = get_args(_CHOICES[name][1])
    now = values.index(getattr(display().preferences, name))
    display().change(**{name: values[(now + 1) % len(values)]})


def flip(name: str) -> None:
    display().change(**{name: not getattr(display().preferences, name)})


class SettingsDialog(Dialog):
    """The display changes at once, and the limits when it is closed."""

    def __init__(
        self, parent: QWidget, boat: Boat, set_limits: Callable[[float, float], None]
    ) -> None:
        super().__init__(parent, "Settings")
        self._limits = limits = [boat.cpa_limit_m, boat.tcpa_limit_s]
        before, form, chosen = limits.copy(), QGridLayout(), display().preferences
        form.setHorizontalSpacing(24)

        def add_row(words: str, field: QWidget) -> None:
            form.addWidget(theme.label(words), row := form.rowCount(), 0)
            form.addWidget(theme.named(words, field), row, 1)

        self.choices: dict[str, QComboBox] = {}
        for name, (words, values) in _CHOICES.items():
            box = self.choices[name] = QComboBox()
            box.addItems(get_args(values))
            box.setCurrentText(getattr(chosen, name))
            box.currentTextChanged.connect(partial(self._choose, name))
            add_row(words, box)
        self.cpa, self.tcpa = (QDoubleSpinBox(), QDoubleSpinBox())
        self.tcpa.setSuffix(" min")
        self.tcpa.setDecimals(1)
        self.tcpa.setValue(boat.tcpa_limit_s / 60)
        self.cpa.setDecimals(0)
        self.cpa.setMaximum(99_999)
        self._show_cpa()
        self.cpa.valueChanged.connect(self._take_cpa)
        self.tcpa.valueChanged.connect(lambda minutes: limits.__setitem__(1, minutes * 60))
        for words, field in ("Alert for a CPA under", self.cpa), ("and a TCPA under", self.tcpa):
            field.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
            add_row(words, field)
        switches = []
        for name, words in _SWITCHES.items():
            switches.append(switch := QCheckBox(words))
            switch.setChecked(getattr(chosen, name))
            switch.toggled.connect(partial(self._choose, name))
        self.finished.connect(lambda: None if limits == before else set_limits(*limits))
        self.lay_out(form, theme.row(*switches, spacing=20))

    def _choose(self, name: str, value: object) -> None:
        display().change(**{name: value})
        self._show_cpa()

    def _show_cpa(self) -> None:
        name, unit_m = display().style.units.short_unit
        self.cpa.blockSignals(True)
        self.cpa.setSuffix(f" {name}")
        self.cpa.setValue(self._limits[0] / unit_m)
        self.cpa.blockSignals(False)

    def _take_cpa(self, value: float) -> None:
        self._limits[0] = value * display().style.units.short_unit[1]
