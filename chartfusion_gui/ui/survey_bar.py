"""Beside the alerts: the alignment, the fix from the marks, and the chart reports."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QProgressBar,
    QScrollArea,
    QWidget,
)

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.palette import Ink
from chartfusion_gui.scene.reports import Alignment, Discrepancy, VisualFix
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.dialogs import Dialog
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.snapshot import Snapshot

_STATES: dict[str, tuple[str, Ink]] = {
    "learning": ("Aligning", "muted"),
    "settled": ("Aligned", "good"),
    "paused": ("Alignment paused", "muted"),
    "out of bounds": ("Cannot align", "caution"),
}
_WORDS_PX = 322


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
    units = display().style.units
    apart, doubt = units.distance(fix.apart_m), units.doubt(fix.ellipse.long_m)
    return f"Fix from {fix.marks} marks: {apart} from GPS, {doubt}"


class SurveyBar(theme.Bar):
    def __init__(self) -> None:
        super().__init__()
        self._scene: Scene | None = None
        self.state, self.corrections, self.fix = (
            theme.label(size_px=12, bold=bold) for bold in (True, False, False)
        )
        self.progress = theme.named("Alignment", QProgressBar(textVisible=False))
        self.progress.setFixedSize(40, 6)
        self.reports = theme.button("Chart reports (D)", self.open_reports)
        self.reports.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        words = QWidget()
        words.setFixedWidth(_WORDS_PX)
        upper = theme.row(
            self.state, self.progress, theme.yielding(self.corrections), theme.STRETCH
        )
        theme.column(upper, self.fix, on=words, margins=(0, 3), spacing=0)
        theme.row(self.reports, words, on=self, margins=(8, 2), spacing=14)
        self.hide()

    def show_scene(self, scene: Scene) -> None:
        self._scene, alignment = scene, scene.alignment
        if alignment or scene.discrepancies:
            self.show()
        text, ink = _STATES[alignment.state if alignment else "paused"]
        self.state.setText(text)
        theme.tint(self.state, ink)
        self.progress.setVisible(bool(alignment and alignment.state == "learning"))
        self.progress.setValue(round(100 * alignment.progress) if alignment else 0)
        self.corrections.setText(corrections(alignment) if alignment else "")
        self.corrections.setToolTip(self.corrections.text())
        self.fix.setText(_fix_text(scene.fix))
        theme.tint(self.fix, "caution" if scene.fix and scene.fix.disagrees else "text")
        self.reports.setVisible(bool(scene.discrepancies))
        self.reports.setText(f"Chart reports: {len(scene.discrepancies)} (D)")

    def open_reports(self) -> None:
        if self._scene and self._scene.discrepancies:
            ReportsDialog(self, self._scene.discrepancies, self._scene.dated).open()


class ReportsDialog(Dialog):
    def __init__(self, parent: QWidget, reports: tuple[Discrepancy, ...], dated: bool) -> None:
        super().__init__(parent, "Chart reports")
        units, sheet = display().style.units, QWidget()
        rows = theme.column(on=sheet, spacing=14)
        for report in reversed(reports):
            picture = Snapshot(QImage.fromData(report.picture_jpeg))
            picture.setFixedSize(picture.image.size())
            doubt = f"  {units.doubt(report.sigma_m)}" if report.sigma_m else ", as charted"
            words = theme.column(
                theme.label(report.kind.capitalize(), 15, "caution", bold=True),
                theme.label(units.reworded(report.text, report.moved_m), wrap=True),
                theme.label(phrases.position(report.position) + doubt, 12, "muted"),
                theme.label(phrases.clock(report.time_s, dated), 12, "muted"),
                theme.STRETCH,
            )
            rows.addLayout(theme.row(picture, words, spacing=14))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(sheet)
        self.lay_out(scroll)
        self.resize(780, min(120 + 216 * len(reports), 660))
