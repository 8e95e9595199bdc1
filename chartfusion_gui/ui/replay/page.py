"""The main page with a replay's controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from chartfusion_gui.drawing.palette import DAY
from chartfusion_gui.drawing.picture import Wipe, swept_share
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.export.exporting import Export
from chartfusion_gui.export.kinds import Kind
from chartfusion_gui.export.pictures import write_picture
from chartfusion_gui.folders import exports_folder
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.pipeline.stepping import Span
from chartfusion_gui.stereo import pairing
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.display import display
from chartfusion_gui.ui.replay.compass_slider import CompassSlider
from chartfusion_gui.ui.replay.exports import ExportDialog, ExportProgress
from chartfusion_gui.ui.replay.markers import Markers
from chartfusion_gui.ui.replay.plots import Plots
from chartfusion_gui.ui.replay.presenting import Presenting
from chartfusion_gui.ui.replay.time_axis import TimeAxis
from chartfusion_gui.ui.replay.timeline import Timeline
from chartfusion_gui.ui.replay.transport import Transport
from chartfusion_gui.ui.watch_page import WatchPage
from chartfusion_gui.voyage.shown import ShownLog
from chartfusion_gui.workers import Worker

_AROUND_S = 15.0


class ReplayPage(WatchPage):
    def __init__(self, player: Player, go_home: Callable[[], object]) -> None:
        super().__init__(player, go_home, player.voyage.problems)
        self.player, self.markers, self.axis = player, Markers(player), TimeAxis(player, self)
        self._as_opened = player.voyage
        self.timeline, self.plots = Timeline(self.axis), Plots(self.axis)
        self.transport, self.exports = Transport(player), ExportProgress()
        self.compass, self.as_shown = CompassSlider(player), QCheckBox("As shown (S)")
        self.presenting = Presenting(self)
        self.compare_button = theme.Tool(
            "compare", "Compare with the compass alone (W)", self._follow_compare_button, True
        )
        self.plots_button = theme.Tool("plots", "Plots (G)", self._show_plots, checkable=True)
        self.analyse_button = theme.Tool(
            "analyse",
            "Find every event in the video (F)",
            lambda: player.survey_ahead(not player.surveys_ahead),
            checkable=True,
        )
        self.bookmark_button = theme.Tool("bookmark", "Bookmark (B)", self._bookmark, True)
        self.export_button = theme.Tool("export", "Export (E)", self._ask_export)
        self.controls = theme.Bar()
        tools = theme.row(
            *(self.transport, self.as_shown, theme.STRETCH, self.compass, 8),
            *(self.bookmark_button, self.analyse_button, self.plots_button, self.compare_button),
            self.export_button,
            theme.Tool("present", "Present (F5)", self.presenting.toggle),
            margins=(8, 1),
            spacing=4,
        )
        theme.column(self.plots, self.timeline, tools, on=self.controls, spacing=0)
        self.column.addWidget(self.controls)
        self.strip.insertWidget(1, self.exports)
        self.compass.hide()
        self.as_shown.setVisible(bool(player.voyage.shown))
        self.analyse_button.setVisible(bool(player.analysis))
        self._add_replay_keys()

        self.axis.sought.connect(self.seek)
        self.axis.changed.connect(self.refresh_controls)
        self.transport.used.connect(self.wake)
        self.as_shown.toggled.connect(self._show_as_shown)
        self.exports.failed.connect(self.notify)
        self.alerts.raised.connect(self._sound_if_playing)
        self._guarded(self.markers.load_bookmarks)
        self.markers.search_log()
        if player.analysis and (footage := player.analysis.footage).right:
            Background(self, "Finding gaps", footage.timeline, self._show_unpaired, self.notify)

    def _add_replay_keys(self) -> None:
        add, player, transport = self.keys.add, self.player, self.transport

        def pair(
            keys: str, action: Callable[[float], object], size: float
        ) -> dict[str, Callable[[], object]]:
            less, more = keys.split()
            return {less: partial(action, -size), more: partial(action, size)}

        add("Play or pause", {"Space": transport.toggle})
        add("Back or on 5 s", pair("Left Right", self._skip, 5))
        add("Back or on a minute", pair("Shift+Left Shift+Right", self._skip, 60))
        add("A frame back or on", pair(", .", lambda way: transport.step(way > 0), 1))
        add("Slower, faster", pair("< >", lambda way: transport.change_speed(round(way)), 1))
        add("Previous or next marker", pair("PgUp PgDown", self._skip_to_marker, 1))
        add("Start, end", pair("Home End", lambda way: self.seek(player.span_s[way > 0]), 1))
        add("Zoom the timeline in, out", pair("Z X", self.axis.zoom, 2))
        add("Bookmark, or with a note", {"B": self._bookmark, "Shift+B": self._note_bookmark})
        add("Find every event", {"F": self.analyse_button.click})
        add("Plots", {"G": self.plots_button.click})
        add("Compare with the compass alone", {"W": self.compare_button.click})
        add("Move the wipe", pair("Ctrl+Left Ctrl+Right", self._move_wipe, 0.1))
        add("Add compass error", pair("( )", self._add_compass_error, 2))
        add("Export", {"E": self._ask_export})
        add("Present", {"F5": self.presenting.toggle})
        if player.voyage.imported:
            add("Move the video 0.1 s", pair("[ ]", transport.nudge, 0.1))
            add("Move the video 5 s", pair("{ }", transport.nudge, 5))
        if player.voyage.shown:
            add("As shown, or recomputed", {"S": self.as_shown.toggle})

    @property
    def was_adjusted(self) -> bool:
        """Whether the user has moved the video or changed the limits."""
        return self.player.voyage is not self._as_opened

    @property
    def has_drawn_everything(self) -> bool:
        thumbnails = self.timeline.thumbnails
        awaited = self.timeline.isVisible() and self.player.analysis is not None
        fetched = thumbnails.worker not in Worker.running if thumbnails else not awaited
        return fetched and not self.markers.is_searching

    def seek(self, time_s: float) -> None:
        self.player.seek(time_s)
        self.wake()
        self.refresh_controls()

    def compare(self, wanted: bool) -> None:
        """Putting the wipe away also takes away any error that was added."""
        self.compare_button.setChecked(wanted)
        self.compass.setVisible(wanted)
        if not wanted:
            self.picture.wipe_was_moved = False
            self.player.clear_compass_error()
        self.refresh(everything=True)

    def show_picture(self, moment: Moment) -> None:
        scene, before = moment.scene, self.picture.wipe
        self.picture.wipe = None
        if self.compare_button.isChecked():
            by_compass = compose(self.player.situation, scene.time_s, scene.size_px)
            share = before.share if before else 0.5
            if self.presenting.bar and not self.picture.wipe_was_moved:
                share = swept_share(scene.time_s)
            self.picture.wipe = Wipe(by_compass, share)
        super().show_picture(moment)

    def refresh_controls(self) -> None:
        self.axis.follow()
        self.transport.refresh()
        self.compass.refresh()
        self.exports.refresh()
        self.presenting.refresh()
        self.analyse_button.setChecked(self.player.surveys_ahead)
        self.bookmark_button.setChecked(self.markers.bookmark_at(self._elapsed_s()) is not None)
        self.export_button.setEnabled(not self.exports.is_running)
        self.timeline.show_markers(self.markers.every())
        self.plots.show_target(self.selected, self.card.title.text() if self.selected else "")

    def set_limits(self, cpa_m: float, tcpa_s: float) -> None:
        super().set_limits(cpa_m, tcpa_s)
        self.markers.search_log()

    def back(self) -> None:
        self.presenting.toggle() if self.presenting.bar else super().back()

    def may_leave(self) -> bool:
        return not self.exports.is_running or dialogs.confirm(
            self, "Cancel the export and leave?", "Leave", "Keep exporting"
        )

    def stop(self) -> None:
        if self.presenting.bar:
            self.presenting.toggle()
        self.exports.cancel()
        super().stop()
        self.markers.close()
        self.timeline.stop()
        self.exports.stop()

    def _sound_if_playing(self) -> None:
        if self.player.playing and self.player.speed <= 1:
            self.sound()

    def _elapsed_s(self) -> float:
        return self.player.position_s - self.player.span_s[0]

    def _guarded(self, action: Callable[[], object]) -> None:
        try:
            action()
        except (UserError, OSError) as error:
            self.notify(explain(error))

    def _skip(self, seconds: float) -> None:
        if self.presenting.bar:
            self.presenting.bar.turn(1 if seconds > 0 else -1)
        else:
            self.seek(self.player.position_s + seconds)

    def _skip_to_marker(self, way: float) -> None:
        if self.presenting.bar:
            self._skip(way)
        elif (time_s := self.markers.beside_s(way > 0)) is not None:
            self.seek(time_s)

    def _bookmark(self) -> None:
        at_s = self._elapsed_s()
        note = None if self.markers.bookmark_at(at_s) else ""
        self._guarded(partial(self.markers.set_bookmark, at_s, note))
        self.refresh_controls()

    def _note_bookmark(self) -> None:
        known = self.markers.bookmark_at(at_s := self._elapsed_s())
        if (note := dialogs.ask_text(self, "Bookmark", known.note if known else "")) is not None:
            self._guarded(partial(self.markers.set_bookmark, at_s, note))

    def _show_plots(self) -> None:
        self.plots.setVisible(self.plots_button.isChecked())
        self.refresh_controls()

    def _follow_compare_button(self) -> None:
        self.compare(self.compare_button.isChecked())

    def _move_wipe(self, share: float) -> None:
        if wipe := self.picture.wipe:
            self.picture.move_wipe(wipe.share + share)

    def _add_compass_error(self, degrees: float) -> None:
        self.compare(True)
        self.compass.turn(round(degrees))

    def _show_unpaired(self, timeline: pairing.Timeline | None) -> None:
        if timeline:
            self.timeline.unpaired_s = list(timeline.gaps_s(timeline.paired_s))
            self.timeline.update()

    def _show_as_shown(self, wanted: bool) -> None:
        def loaded(log: ShownLog) -> None:
            self.player.show_as_shown(log if self.as_shown.isChecked() else None)

        if wanted and (path := self.player.voyage.shown):
            Background(self, "Reading what was shown", lambda: ShownLog(path), loaded, self.notify)
        else:
            self.player.show_as_shown(None)

    def _ask_export(self) -> None:
        if self.exports.is_running:
            return
        (start_s, end_s), now_s = self.player.span_s, self.player.position_s
        spans = {
            "The whole voyage": (start_s, end_s),
            "Around now": (max(now_s - _AROUND_S, start_s), min(now_s + _AROUND_S, end_s)),
        }
        if self.markers.bookmarks:
            spans["Between bookmarks"] = self.markers.between_bookmarks_s()
        if self.axis.is_zoomed:
            spans["What the timeline shows"] = self.axis.span_s
        folder = self.exports.folder.parent if self.exports.folder else exports_folder()
        shown = self.picture.moment or self.feed.moment(), self.selected, self.picture.wipe
        ExportDialog(self, spans, folder, partial(self._export, *shown)).open()

    def _export(
        self,
        moment: Moment,
        selected: Thing | None,
        wipe: Wipe | None,
        kinds: frozenset[Kind],
        span_s: Span,
        folder: Path,
    ) -> None:
        """The picture is of the moment when the dialog was opened."""
        player, style = self.player, replace(display().style, palette=DAY)
        export = Export(player.voyage, player.model, player.camera, kinds, span_s, style)
        picture = partial(
            write_picture,
            moment=moment,
            style=style,
            provenance=export.provenance,
            selected=selected,
            wipe=wipe,
        )
        export = replace(export, picture=picture)
        if player.analysis:
            export = replace(export, resume=player.analysis.log.as_logged)
        self._guarded(partial(self.exports.start, export, folder))
