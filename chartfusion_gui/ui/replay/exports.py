"""Asks what to export, and shows an export's progress while it runs."""

import re
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from threading import Event

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QProgressBar, QWidget

from chartfusion_gui.drawing import phrases
from chartfusion_gui.export.exporting import Export
from chartfusion_gui.export.kinds import Kind
from chartfusion_gui.outputs import unused
from chartfusion_gui.pipeline.stepping import Span
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.workers import Worker, give_way

_WORDS = {
    Kind.PNG: "This picture (PNG)",
    Kind.MP4: "A clip with the overlay (MP4)",
    Kind.HTML: "A voyage report (HTML)",
    Kind.CSV: "Tracks and sightings (CSV)",
    Kind.GEOJSON: "Tracks and sightings (GeoJSON)",
    Kind.GPX: "Tracks and sightings (GPX)",
}


class ExportDialog(dialogs.Dialog):
    """`spans` are the stretches on offer, by their names."""

    def __init__(
        self,
        parent: QWidget,
        spans: Mapping[str, Span],
        folder: Path,
        start: Callable[[frozenset[Kind], Span, Path], None],
    ) -> None:
        super().__init__(parent, "Export")
        self._spans, self._start, grid = list(spans.values()), start, QGridLayout()
        grid.setHorizontalSpacing(30)
        self.kinds = {kind: QCheckBox(words) for kind, words in _WORDS.items()}
        for number, box in enumerate(self.kinds.values()):
            grid.addWidget(box, number % 3, number // 3)
        self.kinds[Kind.PNG].setChecked(True)
        self.span = theme.named("Stretch", QComboBox())
        self.span.addItems(
            [
                f"{name}  ·  {phrases.time_of_day(first_s)} to {phrases.time_of_day(last_s)}"
                for name, (first_s, last_s) in spans.items()
            ]
        )
        self.folder = theme.named("Folder", QLineEdit(str(folder)))
        self.message = theme.label("Each export gets a new folder in this one.", 13, "muted")
        self.export_button = theme.button("Export", self._export, primary=True)
        self.export_button.setDefault(True)
        self.lay_out(
            grid,
            self.span,
            theme.row(self.folder, theme.button("Choose…", self._choose)),
            self.message,
            buttons=[self.export_button, theme.button("Cancel", self.reject)],
        )

    def _choose(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose where exports go"):
            self.folder.setText(str(folder))

    def _export(self) -> None:
        kinds = frozenset(kind for kind, box in self.kinds.items() if box.isChecked())
        if not (kinds and (folder := self.folder.text().strip().strip('"'))):
            self.message.setText("Choose something to export, and a folder.")
            theme.tint(self.message, "caution")
            return
        self._start(kinds, self._spans[self.span.currentIndex()], Path(folder).expanduser())
        self.accept()


class ExportProgress(theme.Bar):
    """`folder` is that of the last export."""

    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.folder: Path | None = None
        self._worker: Worker | None = None
        self._share, self._done = 0.0, False
        self.bar = theme.named("Export", QProgressBar(textVisible=False))
        self.bar.setFixedSize(90, 6)
        self.text = theme.label(size_px=13, ink="muted")
        self.cancel_button = theme.button("Cancel", self.cancel)
        self.show_button = theme.button("Show", self._show_folder)
        for button in self.cancel_button, self.show_button:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        theme.row(
            self.text, self.bar, self.cancel_button, self.show_button, on=self, margins=(10, 2)
        )
        self.hide()

    @property
    def is_running(self) -> bool:
        return self._worker in Worker.running

    def start(self, export: Export, parent_folder: Path) -> None:
        name = re.sub(r"[^\w .-]", "-", export.voyage.title)[:60].strip(". ")
        self.folder = folder = unused(parent_folder, f"{name} export")
        self._share, self._done = 0.0, False

        def run(stop: Event) -> None:
            give_way()
            try:
                with closing(export.run(folder)) as shares:
                    for self._share in shares:
                        if stop.is_set():
                            return
                self._done = True
            finally:
                if not self._done and folder.exists():
                    folder.rmdir()

        self._worker = Worker("Exporting", run)
        self.refresh()

    def cancel(self) -> None:
        if self._worker:
            self._worker.ask_to_stop()

    def stop(self) -> None:
        if self._worker:
            self._worker.join()

    def refresh(self) -> None:
        if (worker := self._worker) is None:
            return
        running = self.is_running
        self.show()
        self.bar.setValue(round(100 * self._share))
        self.bar.setVisible(running)
        self.cancel_button.setVisible(running)
        self.show_button.setVisible(self._done and not running)
        self.text.setText("Exporting" if running else "Exported" if self._done else "Not exported")
        if not running:
            self._worker = None
            if worker.failure:
                self.failed.emit(f"Nothing was exported. {worker.failure}")

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self.folder)))
