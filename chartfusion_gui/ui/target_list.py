"""Marks, hazards and AIS targets, nearest first."""

import math
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QListView, QScroller, QStyledItemDelegate, QStyleOptionViewItem

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.contacts import contacts
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.symbols import Thing, draw_symbol
from chartfusion_gui.drawing.units import UNKNOWN, Units
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Place, Scene
from chartfusion_gui.scene.vessels import TrackId
from chartfusion_gui.ui.display import display

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROW_PX = 46


@dataclass(frozen=True)
class Row:
    thing: Thing
    name: str
    place: Place | None
    state: str
    detail: str | None
    alarming: bool = False
    north: str = "T"


def _look(mark: Mark) -> str:
    return " · ".join(filter(None, [phrases.colours(mark), mark.light]))


def rows_of(scene: Scene, units: Units) -> list[Row]:
    rows = [
        Row(m.mark, phrases.name(m.mark), m.place, "seen" if m.seen else "charted", _look(m.mark))
        for m in scene.marks
    ]
    rows += [
        Row(m.landmark, phrases.name(m.landmark), m.place, "charted", m.landmark.light)
        for m in scene.landmarks
    ]
    for c in contacts(scene):
        speed = None if c.speed_mps is None else units.speed(c.speed_mps)
        detail = c.headline(units) or speed
        source = c.source
        if c.approach and detail == units.cpa(c.approach):
            source = c.ranged_by
            detail += f" {units.doubt(c.approach.cpa_sigma_m)}"
        # A camera's bearing is relative while there is no heading.
        north = "R" if scene.view is None and isinstance(c.thing, TrackId) else "T"
        rows.append(Row(c.thing, c.name, c.place, source, detail, c.alarming, north))
    return sorted(rows, key=lambda row: row.place.range_m if row.place else math.inf)


class _Model(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        readable = role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
        return self.rows[index.row()].name if readable else None

    def replace(self, rows: list[Row]) -> None:
        """Without a reset, which would lose the scroll position."""
        before, after = len(self.rows), len(rows)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
        self.rows = rows
        if after > before:
            self.endInsertRows()
        elif after < before:
            self.endRemoveRows()


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: "TargetList") -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(200, _ROW_PX)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, box = self._view.rows[index.row()], QRectF(option.rect)
        palette, units = display().style.palette, display().style.units
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if row.thing == self._view.selected:
            painter.fillRect(box, palette.raised)
            painter.fillRect(QRectF(box.left(), box.top(), 3, box.height()), palette.accent)
        draw_symbol(painter, row.thing, QRectF(box.left() + 11, box.top() + 13, 20, 20), palette)
        upper, lower = box.adjusted(42, 4, -10, -22), box.adjusted(42, 24, -10, -4)
        seen, place = row.state == "seen", row.place
        lines = [
            (
                upper,
                font(14, seen),
                palette.text,
                row.name,
                units.distance(place.range_m) if place else UNKNOWN,
            ),
            (
                lower,
                font(12),
                palette.caution if row.alarming else palette.good if seen else palette.muted,
                " · ".join(filter(None, [row.state, row.detail])),
                f"{phrases.bearing(place.bearing_deg, row.north)}  {units.doubt(place.sigma_m)}"
                if place
                else "",
            ),
        ]
        for line, face, colour, left, right in lines:
            painter.setFont(face)
            painter.setPen(colour)
            room_px = int(line.width() - painter.fontMetrics().horizontalAdvance(right) - 10)
            painter.drawText(
                line,
                Qt.AlignmentFlag.AlignVCenter,
                painter.fontMetrics().elidedText(left, Qt.TextElideMode.ElideMiddle, room_px),
            )
            painter.drawText(
                line, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, right
            )


class TargetList(QListView):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.selected: Thing | None = None
        self._model = _Model()
        self.setModel(self._model)
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        # Rows change places as the boat moves, so the selection follows the thing, not the row.
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(_ROW_PX)
        QScroller.grabGesture(self.viewport(), QScroller.ScrollerGestureType.TouchGesture)
        self.clicked.connect(lambda index: self.picked.emit(self.rows[index.row()].thing))

    @property
    def rows(self) -> list[Row]:
        return self._model.rows

    def show_scene(self, scene: Scene, selected: Thing | None) -> None:
        self._model.replace(rows_of(scene, display().style.units))
        newly, self.selected = selected != self.selected, selected
        if newly:
            self._scroll_to_selected()
        self.viewport().update()

    def step(self, rows: int) -> None:
        """Select the next thing down the list, or up it."""
        if self.rows:
            current = self._selected_row()
            self.picked.emit(
                self.rows[0 if current is None else (current + rows) % len(self.rows)].thing
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The card takes its room from the list."""
        super().resizeEvent(event)
        self._scroll_to_selected()

    def _scroll_to_selected(self) -> None:
        if (row := self._selected_row()) is not None:
            self.scrollTo(self._model.index(row))

    def _selected_row(self) -> int | None:
        return next((i for i, row in enumerate(self.rows) if row.thing == self.selected), None)
