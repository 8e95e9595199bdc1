"""The picture and the chart side by side."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QSlider,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.chart.reader import read_json_chart
from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.palette import Ink
from chartfusion_gui.drawing.plan.painter import Plan
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.errors import UserError, explain
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.labelling.session import Session
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.scene.scene import Place, Scene, SceneMark
from chartfusion_gui.settings.boat import Boat
from chartfusion_gui.ui import dialogs, theme
from chartfusion_gui.ui.birds_eye import BirdsEye
from chartfusion_gui.ui.display import display, palette
from chartfusion_gui.ui.labelling.box_view import BoxView

_HINT = (
    "Drag to draw a box. Click a box, then its mark. Wheel to zoom, right button to pan. "
    "Accept takes the suggestions, and says that no other mark is visible."
)


class LabelWindow(QWidget):
    """`box` and `mark` are the selected rows of the sheet."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        display().load()
        self.session = session
        self.box: int | None = None
        self.mark: int | None = None
        self._chart_of = cache(self._read_chart)
        self.picture = BoxView(session.sheet, session.picture(session.at))
        self.chart, self.marks = BirdsEye(), theme.named("Marks", QListWidget())
        self.frames = theme.named("Frame", QSlider(Qt.Orientation.Horizontal))
        self.frames.setMaximum(len(session.sheets) - 1)
        self.title, self.progress = theme.label(bold=True), theme.label(ink="muted")
        self.message = theme.label(_HINT, ink="muted", wrap=True)
        self.picture.picked.connect(lambda box: self._do(lambda: self._pick_box(box)))
        self.picture.drawn.connect(lambda xyxy: self._do(lambda: self._draw(xyxy)))
        self.chart.picked.connect(lambda thing: self._do(lambda: self._pick_thing(thing)))
        self.marks.itemClicked.connect(
            lambda item: self._do(lambda: self._pick_mark(self.marks.row(item)))
        )
        self.frames.valueChanged.connect(lambda at: self._do(lambda: self._go_to(at)))
        self._lay_out(self._buttons())
        self.setWindowTitle(f"{session.store.folder.resolve().name} – ChartFusion")
        self.resize(1366, 768)
        self.refresh()

    def _buttons(self) -> QHBoxLayout:
        session, row = self.session, QHBoxLayout()
        actions: list[tuple[str, list[str], Callable[[], str | None]]] = [
            ("Accept (Enter)", ["Return", "Enter"], self._accept),
            ("Back (←)", ["Left"], lambda: self._go_to(session.at - 1)),
            ("Skip (→)", ["Right"], lambda: self._go_to(session.at + 1)),
            ("Carry along track (C)", ["C"], self._carry),
            ("Unpair (U)", ["U"], lambda: self._pair(None)),
            ("Delete (Del)", ["Del", "Backspace"], self._delete),
            ("Undo (Ctrl+Z)", ["Ctrl+Z"], lambda: self._turn_back(session.undo, "undo")),
            ("Redo", ["Ctrl+Y", "Ctrl+Shift+Z"], lambda: self._turn_back(session.redo, "redo")),
            ("Import YOLO…", ["I"], self._import),
            ("", ["Tab"], self._next_box),
            ("", ["Down"], lambda: self._step_mark(1)),
            ("", ["Up"], lambda: self._step_mark(-1)),
            ("", ["P"], lambda: self._pair(self.mark) if self.mark is not None else None),
            ("", ["Esc"], self._select_nothing),
            ("", ["+", "="], lambda: self.picture.zoom(1)),
            ("", ["-"], lambda: self.picture.zoom(-1)),
            ("", ["Ctrl+Q"], self.quit),
        ]
        for text, keys, action in actions:
            act = partial(self._do, action)
            for key in keys:
                QShortcut(QKeySequence(key), self).activated.connect(act)
            if text:
                row.addWidget(theme.button(text, act, primary=not row.count()))
        return row

    def _lay_out(self, buttons: QHBoxLayout) -> None:
        side, across = QSplitter(Qt.Orientation.Vertical), QSplitter()
        side.addWidget(self.chart)
        side.addWidget(self.marks)
        side.setSizes([2000, 1000])
        across.addWidget(self.picture)
        across.addWidget(side)
        across.setSizes([2400, 1000])
        heading, column = QHBoxLayout(), QVBoxLayout(self)
        heading.addWidget(self.title, 1)
        heading.addWidget(self.progress)
        column.addLayout(heading)
        column.addWidget(across, 1)
        column.addWidget(self.message)
        column.addWidget(self.frames)
        column.addLayout(buttons)
        # Every key belongs to the window, whatever was clicked last.
        for control in self.findChildren(QWidget):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def quit(self) -> None:
        self.close()

    def _do(self, action: Callable[[], str | None]) -> None:
        colour: Ink
        try:
            said, colour = action() or _HINT, "muted"
            self.refresh()
        except (UserError, OSError) as error:
            said, colour = explain(error), "caution"
        self.message.setText(said)
        theme.tint(self.message, colour)

    def _selected_box(self) -> int:
        if self.box is None:
            raise UserError("Click a box first.")
        return self.box

    def _select_nothing(self) -> None:
        self.box = self.mark = None

    def _go_to(self, at: int) -> None:
        self._select_nothing()
        self.session.go_to(at)

    def _accept(self) -> str | None:
        self._select_nothing()
        was_last = self.session.at == len(self.session.sheets) - 1
        self.session.accept()
        return "That was the last frame. Everything is saved." if was_last else None

    def _pick_box(self, box: int | None) -> str | None:
        """A mark that was chosen with no box is waiting for this one."""
        waiting = (
            self.mark if self.box is None and self.mark not in self.session.sheet.labels else None
        )
        self.box, self.mark = box, None if box is None else self.session.sheet.boxes[box].mark
        return None if box is None or waiting is None else self._pair(waiting)

    def _next_box(self) -> None:
        if boxes := self.session.sheet.boxes:
            self.box = 0 if self.box is None else (self.box + 1) % len(boxes)
            self.mark = boxes[self.box].mark

    def _step_mark(self, by: int) -> str:
        self.mark = (0 if self.mark is None else self.mark + by) % len(self.session.sheet.marks)
        return "P pairs this mark with the selected box. Tab selects the next box."

    def _pick_thing(self, thing: Thing | None) -> str | None:
        marks = self.session.sheet.marks
        if thing is None:
            return None
        if thing not in marks:
            raise UserError(
                f"{phrases.short_name(thing)} is not a mark that could be in this frame."
            )
        return self._pick_mark(marks.index(thing))

    def _pick_mark(self, mark: int) -> str | None:
        """Looking at another mark must not undo the pairing that was just made."""
        if self.box is not None and not self.session.sheet.boxes[self.box].is_label:
            return self._pair(mark)
        paired = [row for row, box in enumerate(self.session.sheet.boxes) if box.mark == mark]
        self.box, self.mark = next(iter(paired), None), mark
        return None if paired else "Now click its box, or draw one."

    def _pair(self, mark: int | None) -> str | None:
        self.session.pair(self._selected_box(), mark)
        self.box, self.mark = len(self.session.sheet.boxes) - 1, mark
        return None if mark is None else "Paired. C carries it into the other frames."

    def _draw(self, xyxy: Box) -> str | None:
        self.session.draw(xyxy)
        said = self._pick_box(len(self.session.sheet.boxes) - 1)
        return said or ("Now click its mark." if self.mark is None else None)

    def _delete(self) -> None:
        self.session.delete(self._selected_box())
        self._select_nothing()

    def _carry(self) -> str:
        frames = self.session.carry(self._selected_box())
        self.box = len(self.session.sheet.boxes) - 1
        return f"Carried into {frames} other frames, until it was lost or met a label."

    def _turn_back(self, step: Callable[[], bool], verb: str) -> str | None:
        self._select_nothing()
        return None if step() else f"There is nothing to {verb}."

    def _import(self) -> str | None:
        folder = dialogs.choose_folder(self, "Choose the folder of YOLO label files")
        self._select_nothing()
        return f"Imported {self.session.import_boxes(folder)} boxes." if folder else None

    def _read_chart(self, voyage: str) -> Chart:
        path = self.session.store.chart(voyage)
        if not path.exists():
            raise UserError(f"{voyage} was not fully added. Give it to `label` again.")
        return read_json_chart(path)

    def refresh(self) -> None:
        session, sheet = self.session, self.session.sheet
        counts, queries = session.counts(), sheet.queries()
        self.title.setText(
            f"{sheet.mode.upper()}  ·  {session.stems[session.at]}  ·  frame {session.at + 1} of "
            f"{counts['frames']}  ·  {'checked' if sheet.checked else 'not checked'}"
        )
        self.progress.setText(
            "Checked {checked}  ·  labels {labels}  ·  all saved".format(**counts)
        )
        with QSignalBlocker(self.frames):
            self.frames.setValue(session.at)
        self.picture.show_sheet(sheet, session.picture(session.at), self.box, self.mark)

        places = zip(queries.range_m.tolist(), queries.bearing_deg.tolist(), strict=True)
        marks = tuple(
            SceneMark(mark, Place(*place, sheet.camera.doubt.position_m), row in sheet.labels)
            for row, (mark, place) in enumerate(zip(sheet.marks, places, strict=True))
        )
        own = OwnShip(sheet.eye, heading_deg=sheet.attitude.yaw_deg)
        scene = Scene(
            sheet.time_s, True, sheet.mode, own, sheet.size_px, sheet.eye, queries.view, marks
        )
        chart = self._chart_of(sheet.voyage)
        selected = None if self.mark is None else sheet.marks[self.mark]
        self.chart.show_plan(Plan(scene, Boat(), sheet.camera.mount), chart, selected)

        states = {box.mark: "suggested" if box.suggested else box.origin for box in sheet.boxes}
        decided = sheet.decided()[1]
        self.marks.clear()
        for row, shown in enumerate(marks):
            state = states.get(row, "not visible" if row in decided else "no box")
            name, range_text = (
                phrases.short_name(shown.mark),
                display().style.units.distance(shown.place.range_m),
            )
            parts = [name, " ".join(shown.mark.colours), range_text, state]
            item = QListWidgetItem("  ·  ".join(filter(None, parts)), self.marks)
            item.setForeground(
                palette().good
                if shown.seen
                else palette().caution
                if row in states
                else palette().muted
            )
        self.marks.setCurrentRow(-1 if self.mark is None else self.mark)
