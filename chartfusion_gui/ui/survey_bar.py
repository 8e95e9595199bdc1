"""The strip under the picture: the alignment, the fix from the marks, and the chart reports."""

import math

from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from chartfusion_gui.drawing import palette, phrases
from chartfusion_gui.scene.reports import Alignment, Discrepancy, VisualFix
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.ui import theme

_STATES = {
    "learning": ("Aligning", palette.MUTED),
    "settled": ("Aligned", palette.GOOD),
    "paused": ("Alignment paused", palette.MUTED),
    "out of bounds": ("Cannot align", palette.CAUTION),
}


def corrections(alignment: Alignment) -> str:
    """The heading's always, and the others where they are large enough to matter."""
    lens_share, height_share = math.expm1(alignment.zoom), math.expm1(alignment.rise)
    others = [
        (f"pitch {alignment.pitch_deg:+.1f}°", alignment.pitch_deg / 0.5),
        (f"roll {alignment.roll_deg:+.1f}°", alignment.roll_deg / 0.5),
        (f"lens {lens_share:+.0%}", lens_share / 0.03),
        (f"delay {alignment.delay_s:+.2f} s", alignment.delay_s / 0.08),
        (f"height {height_share:+.0%}", height_share / 0.15),
    ]
    heading = f"heading {alignment.heading_deg:+.1f}° ±{alignment.heading_sigma_deg:.1f}°"
    return "  ·  ".join([heading, *(text for text, size in others if abs(size) >= 1)])


def _fix_text(fix: VisualFix | None) -> str:
    if fix is None:
        return "No fix from marks"
    return f"Fix from {fix.marks} marks: {fix.apart_m:.0f} m from GPS, ±{fix.ellipse.long_m:.0f} m"


class SurveyBar(theme.Bar):
    def __init__(self) -> None:
        super().__init__()
        self._scene: Scene | None = None
        self.state, self.corrections, self.fix = (
            theme.label(size_px=12, bold=bold) for bold in (True, False, False)
        )
        self.corrections.setMinimumWidth(1)
        self.progress = theme.named("Alignment", QProgressBar(textVisible=False))
        self.progress.setFixedSize(60, 6)
        self.reports = theme.button("Chart reports (D)", self.open_reports)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 2, 8, 2)
        row.setSpacing(12)
        row.addWidget(self.state)
        row.addWidget(self.progress)
        row.addWidget(self.corrections, 1)
        row.addWidget(self.fix)
        row.addWidget(self.reports)
        self.hide()

    def show_scene(self, scene: Scene) -> None:
        self._scene, alignment = scene, scene.alignment
        if alignment or scene.discrepancies:
            self.show()
        text, colour = _STATES[alignment.state if alignment else "paused"]
        self.state.setText(text)
        theme.tint(self.state, colour)
        self.progress.setVisible(bool(alignment and alignment.state == "learning"))
        self.progress.setValue(round(100 * alignment.progress) if alignment else 0)
        self.corrections.setText(corrections(alignment) if alignment else "")
        self.fix.setText(_fix_text(scene.fix))
        theme.tint(self.fix, palette.CAUTION if scene.fix and scene.fix.disagrees else palette.TEXT)
        self.reports.setEnabled(bool(scene.discrepancies))
        self.reports.setText(f"Chart reports: {len(scene.discrepancies)} (D)")

    def open_reports(self) -> None:
        if self._scene and self._scene.discrepancies:
            ReportsDialog(self, self._scene.discrepancies, self._scene.dated).open()


class ReportsDialog(QDialog):
    def __init__(self, parent: QWidget, reports: tuple[Discrepancy, ...], dated: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Chart reports")
        self.finished.connect(self.deleteLater)
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setSpacing(14)
        for row, report in enumerate(reversed(reports)):
            picture, pixmap = QLabel(), QPixmap()
            pixmap.loadFromData(report.picture_jpeg)
            picture.setPixmap(pixmap)
            words = QVBoxLayout()
            words.addWidget(theme.label(report.kind.capitalize(), 15, palette.CAUTION, bold=True))
            words.addWidget(theme.label(report.text, wrap=True))
            where = phrases.position(report.position) + (
                f"  ±{report.sigma_m:.0f} m" if report.sigma_m else ", as charted"
            )
            for detail in where, phrases.clock(report.time_s, dated):
                words.addWidget(theme.label(detail, 12, palette.MUTED))
            words.addStretch()
            grid.addWidget(picture, row, 0)
            grid.addLayout(words, row, 1)
        grid.setColumnStretch(1, 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(sheet)
        column = QVBoxLayout(self)
        column.addWidget(scroll)
        column.addWidget(theme.button("Close (Esc)", self.accept))
        self.resize(760, min(100 + 216 * len(reports), 640))
