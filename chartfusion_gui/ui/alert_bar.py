"""The one list of alerts. The most urgent shows until it is acknowledged or its cause ends."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QSizePolicy

from chartfusion_gui.pipeline.survey_reports import CAMERA_MOVED, CHART_REPORT
from chartfusion_gui.pipeline.traffic_alerts import CLOSE
from chartfusion_gui.scene.scene import Alert
from chartfusion_gui.ui import theme
from chartfusion_gui.ui.dialogs import Dialog
from chartfusion_gui.ui.display import display

NOTICE = "notice "

_HEIGHT_PX = 46
_RANKS = {CLOSE: -1, CHART_REPORT: 1, CAMERA_MOVED: 2, NOTICE: 3}


def _rank(alert: Alert) -> int:
    return next((rank for cause, rank in _RANKS.items() if alert.cause.startswith(cause)), 0)


def _worded(alert: Alert) -> str:
    return display().style.units.reworded(alert.text, alert.distance_m)


class AlertBar(theme.Bar):
    """It keeps its height, so that an alert never moves the picture."""

    raised = Signal()
    acknowledged = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._known: set[str] = set()
        self._alerts: Sequence[Alert] = ()
        self.text = theme.label(size_px=14, bold=True, wrap=True)
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.button = theme.button("Acknowledge (A)", self.acknowledge)
        self.button.setObjectName("alarm")
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list_button = theme.Tool("bell", "All alerts (L)", self.open_list)
        row = theme.row(self.list_button, self.text, self.button, on=self, margins=(8, 3))
        row.setStretchFactor(self.text, 1)
        self.setFixedHeight(_HEIGHT_PX)
        self.show_alerts(())

    @property
    def waiting(self) -> list[Alert]:
        return [alert for alert in self._alerts if alert.cause not in self._known]

    def show_alerts(self, alerts: Sequence[Alert]) -> None:
        causes = {alert.cause for alert in alerts}
        fresh = causes - {alert.cause for alert in self._alerts}
        self._alerts = sorted(alerts, key=_rank)
        self._known &= causes
        waiting = self.waiting
        self.button.setVisible(bool(waiting))
        theme.tint(self.text, "caution" if waiting else "muted")
        if waiting:
            more = f"  (and {len(waiting) - 1} more)" if waiting[1:] else ""
            self.text.setText(f"▲  {_worded(waiting[0])}{more}")
        else:
            self.text.setText(f"{len(alerts)} acknowledged" if alerts else "No alerts")
        for listing in self.findChildren(QListWidget):
            self._fill(listing)
        if fresh:
            self.raised.emit()

    def acknowledge(self, most: int | None = 1) -> None:
        for alert in self.waiting[:most]:
            self._known.add(alert.cause)
            self.acknowledged.emit(alert)
        self.show_alerts(self._alerts)

    def open_list(self) -> None:
        dialog, listing = Dialog(self, "Alerts"), theme.roomy_list("Alerts")
        self._fill(listing)
        dialog.lay_out(
            listing,
            buttons=[
                theme.button("Acknowledge all", lambda: self.acknowledge(None)),
                theme.button("Close (Esc)", dialog.accept),
            ],
        )
        dialog.resize(700, 380)
        dialog.open()

    def _fill(self, listing: QListWidget) -> None:
        lines = [
            f"✓  {_worded(a)}  (acknowledged)" if a.cause in self._known else f"▲  {_worded(a)}"
            for a in self._alerts
        ] or ["No alerts"]
        if lines != [listing.item(row).text() for row in range(listing.count())]:
            listing.clear()
            listing.addItems(lines)
