"""Rates, delays and dropped frames, and a report for a bug."""

import platform
import time
from importlib.metadata import version

import psutil
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QWidget

from chartfusion_gui.drawing.units import UNKNOWN
from chartfusion_gui.errors import explain
from chartfusion_gui.folders import exports_folder
from chartfusion_gui.outputs import unused
from chartfusion_gui.pipeline.feed import Feed
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.dialogs import Dialog
from chartfusion_gui.workers import Worker

_HEADINGS = ["", "A second", "Mean", "Longest", "Dropped"]
_STAGES = {
    "drawing": "Drawing frames",
    "looking": "Looking for marks and boats",
    "surveying": "Naming and tracking",
    "delay": "Delay to the screen",
}
_PACKAGES = ("chartfusion-gui", "PySide6-Essentials", "onnxruntime", "av", "numpy")


class DiagnosticsDialog(Dialog):
    def __init__(self, parent: QWidget, feed: Feed) -> None:
        super().__init__(parent, "Diagnostics")
        self._feed, self._process, grid = feed, psutil.Process(), QGridLayout()
        grid.setHorizontalSpacing(28)
        self.cells = [
            [theme.label(ink="text" if line else "muted") for _ in _HEADINGS]
            for line in range(len(_STAGES) + 1)
        ]
        for line, cells in enumerate(self.cells):
            for column, cell in enumerate(cells):
                side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                grid.addWidget(cell, line, column, side)
        self.summary, self.message = theme.label(ink="muted"), theme.label(wrap=True)
        self.save_button = theme.button("Save a report", self._save)
        closing = theme.button("Close (Esc)", self.accept)
        self.lay_out(grid, self.summary, self.message, buttons=[self.save_button, closing])
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self._refresh)
        timer.start()
        self._refresh()

    def _table(self) -> list[list[str]]:
        lines = [_HEADINGS]
        for name, words in _STAGES.items():
            meter = getattr(self._feed.meters, name)
            rate_hz, *times_ms = meter.reading()
            took = [UNKNOWN if ms is None else f"{ms:.0f} ms" for ms in times_ms]
            dropped = str(meter.dropped) if name in ("drawing", "looking") else ""
            lines.append([words, f"{rate_hz:.1f}", *took, dropped])
        return lines

    def _refresh(self) -> None:
        for cells, texts in zip(self.cells, self._table(), strict=True):
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
        process = self._process
        self.summary.setText(
            f"{process.cpu_percent():.0f}% of a core · {process.memory_info().rss / 1e6:.0f} MB · "
            f"{process.num_threads()} threads · {self._feed.model.detector.provider} · "
            f"{len(Worker.faults)} faults"
        )

    def _save(self) -> None:
        """It holds no position, name, address or path, so it is safe to send."""
        scene = self._feed.moment().scene
        lines = [
            *(f"{name} {version(name)}" for name in _PACKAGES),
            (
                f"Python {platform.python_version()}, {platform.platform()}, {psutil.cpu_count()} "
                "cores"
            ),
            f"{scene.title}, {scene.size_px[0]}x{scene.size_px[1]}",
            f"GPS {scene.own.gps}, compass {scene.own.compass}, IMU {scene.own.imu}",
            self.summary.text(),
            *("\t".join(line) for line in self._table()),
            *Worker.faults,
        ]
        try:
            name = f"Diagnostics {time.strftime('%Y-%m-%d %H.%M.%S', time.gmtime())}"
            exports_folder().mkdir(parents=True, exist_ok=True)
            path = unused(exports_folder(), name, ".txt")
            path.write_text("\n".join(lines) + "\n", "utf-8")
            self.message.setText(f"Saved as {path}")
        except OSError as error:
            self.message.setText(explain(error))
