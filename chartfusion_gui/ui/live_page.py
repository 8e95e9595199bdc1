"""The main page with a live session's controls."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QApplication

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.palette import DAY
from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.export.pictures import write_picture
from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.folders import exports_folder
from chartfusion_gui.outputs import unused
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.settings.learning import remember_limits
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.watch_page import WatchPage

_SOUNDS_EVERY_S = 10.0


class LivePage(WatchPage):
    """`saved_as` is the name of the profile that it came from."""

    def __init__(
        self,
        session: LiveSession,
        saved_as: str | None,
        go_home: Callable[[], object],
        set_up: Callable[[], object],
    ) -> None:
        super().__init__(session, go_home, session.chart.problems)
        self.session, self._saved_as, self._sounded_s = session, saved_as, 0.0
        self.record_button = theme.button("Record (R)", self.toggle_recording)
        self.set_up_button = theme.button("Set up…", set_up)
        self.clock, self.recording = theme.label(size_px=15), theme.yielding(theme.label())
        self.note = theme.yielding(theme.label(size_px=12, ink="muted"))
        self.column.addWidget(bar := theme.Bar())
        theme.row(
            *(self.record_button, self.clock, self.recording, theme.STRETCH, self.note),
            theme.Tool("export", "Save the picture (E)", self._save_picture),
            self.set_up_button,
            on=bar,
            margins=(8, 4),
            spacing=14,
        )
        self.cameras.setCurrentIndex(session.camera_index)
        self.keys.add("Record", {"R": self.toggle_recording})
        self.keys.add("Save the picture", {"E": self._save_picture})
        self.keys.add("Set up", {"Ctrl+U": self.set_up_button.click})
        self.alerts.acknowledged.connect(session.acknowledge)
        self.alerts.raised.connect(self._call_attention)

    def toggle_recording(self) -> None:
        if self.session.is_recording:
            self.session.stop_recording()
        else:
            try:
                self.session.start_recording()
            except (UserError, OSError) as error:
                self.notify(f"Recording could not start: {explain(error)}")
        self.refresh_controls()

    def may_leave(self) -> bool:
        return not self.session.is_recording or dialogs.confirm(
            self, "Stop recording and leave?", "Leave", "Keep recording"
        )

    def set_limits(self, cpa_m: float, tcpa_s: float) -> None:
        super().set_limits(cpa_m, tcpa_s)
        if self._saved_as:
            try:
                remember_limits(self._saved_as, cpa_m, tcpa_s)
            except (UserError, OSError) as error:
                self.notify(f"The limits hold for this watch only: {explain(error)}")

    def refresh_controls(self) -> None:
        session, recorder = self.session, self.session.recorder
        self.clock.setText(phrases.clock(session.clock.now_s(), dated=True))
        self.record_button.setText("Stop recording (R)" if session.is_recording else "Record (R)")
        recording = recorder and session.is_recording and f"● Recording to {recorder.folder}"
        self.recording.setText(recording or "Not recording")
        theme.tint(self.recording, "good" if recording else "muted")
        if session.keeps_awake is False and not self.note.text():
            self.note.setText("This system may sleep: turn that off")
        # One voyage has one calibration.
        self.set_up_button.setEnabled(not session.is_recording)
        if self.alerts.waiting and time.monotonic() - self._sounded_s > _SOUNDS_EVERY_S:
            self._call_attention()

    def _call_attention(self) -> None:
        """Reaches the crew even when the window is minimised."""
        self._sounded_s = time.monotonic()
        self.sound()
        QApplication.alert(self.window())

    def _save_picture(self) -> None:
        session, style, selected = (
            self.session,
            replace(display().style, palette=DAY),
            self.selected,
        )
        moment = session.moment()
        provenance = Provenance.of(moment.scene.mode, (), session.model, session.chart)

        def write() -> Path:
            exports_folder().mkdir(parents=True, exist_ok=True)
            name = time.strftime("Live %Y-%m-%d %H.%M.%S", time.gmtime(moment.scene.time_s))
            path = unused(exports_folder(), name, ".png")
            write_picture(path, moment, style, provenance, selected)
            return path

        Background(self, "Saving", write, lambda p: self.note.setText(f"Saved as {p}"), self.notify)
