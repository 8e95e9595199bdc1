"""The list of methods on the start page."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.fusion import methods
from chartfusion_gui.ui import dialogs

_TITLES = {
    "fusion": "ChartFusion's model",
    "detr": "The paper's DETR",
    "rt-detr": "The paper's RT-DETR",
    "hungarian": "Baseline: our tracker, Hungarian matching",
    "distance": "Baseline: distance estimate",
    "raycast": "Baseline: ray casting",
    "projection": "Baseline: compass and GPS alone",
}


def title_of(method: str) -> str:
    return _TITLES.get(method) or Path(method).name


class MethodChoice(QComboBox):
    """An owner's own fine-tuned model is chosen again at the next start. A method that is here
    for comparison never is.
    """

    said = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Method")
        self.method = methods.DEFAULT_METHOD
        self._remembered = methods.own_folder("last used.txt")
        for method in methods.METHODS:
            self.addItem(title_of(method), method)
        self.addItem("Load a trained model…")
        self.activated.connect(self._activated)
        with suppress(OSError, UnicodeError):
            self.choose(self._remembered.read_text("utf-8"))

    def choose(self, method: str) -> None:
        try:
            name, _ = methods.locate(method)
            if self.findData(method) < 0:
                self.insertItem(self.count() - 1, title_of(method), method)
            self.method = method
            self.said.emit("")
            if name == methods.DEFAULT_METHOD:
                self._remembered.parent.mkdir(parents=True, exist_ok=True)
                self._remembered.write_text(method, "utf-8")
        except (UserError, OSError) as error:
            self.said.emit(explain(error))
        self.setCurrentIndex(self.findData(self.method))

    def _activated(self) -> None:
        self.choose(
            self.currentData()
            or str(
                dialogs.choose_folder(self, "Choose the folder that `train` wrote") or self.method
            )
        )
