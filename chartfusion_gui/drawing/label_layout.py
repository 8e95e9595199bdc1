"""Lays labels out in rows above the horizon. None overlaps, and none changes places with another.

The layout depends on the moment alone, and changes smoothly with it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from scipy.optimize import isotonic_regression

from chartfusion_gui.drawing.lettering import width_px
from chartfusion_gui.drawing.shapes import Space
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.drawing.targets import Target, worth_words
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import Mark

SYMBOL_PX = 18.0
NAME_TYPE_PX, DETAIL_TYPE_PX = 13, 12

_LABEL_PX = 38.0
_TILE_SIZE_PX = (20.0, 31.0)
_GAP_PX = 5.0
_LIFT_PX = 18.0
_ROW_FILLED_SHARE = 0.88
# A label climbs this steeply as it nears something tall, in place of jumping over it.
_CLIMB = 2.0
_FIGURES = re.compile(r"[\d.]+")


@dataclass(frozen=True)
class Label:
    """Unless `worded`, it holds only a symbol."""

    target: Target
    box: QRectF
    worded: bool


def spread(wanted_px: Array, widths_px: Array, row_px: float, gap_px: float) -> Array:
    """The centres nearest to `wanted_px`, in the least-squares sense. They must fit the row."""
    order = np.argsort(wanted_px, kind="stable")
    slots_px = widths_px[order] + gap_px
    packed_px = np.cumsum(slots_px) - slots_px / 2
    # Labels keep clear of each other exactly when their shifts from the packed row never fall.
    shifts_px = isotonic_regression(wanted_px[order] - packed_px).x.clip(
        0, max(row_px - slots_px.sum(), 0)
    )
    centres_px = np.empty(len(order))
    centres_px[order] = packed_px + shifts_px
    return centres_px


def _width_px(target: Target, style: Style) -> float:
    """Sized for the longest figures, so that the row does not shuffle as ranges count down."""
    detail = _FIGURES.sub("0000", target.detail(style.units))
    words_px = max(width_px(target.name, NAME_TYPE_PX, True), width_px(detail, DETAIL_TYPE_PX))
    return round(SYMBOL_PX + 20 + words_px)


def _rows(
    targets: Sequence[Target], selected: Thing | None, style: Style, row_px: float
) -> list[dict[Target, float]]:
    """Each row's targets and their widths: symbols first, then words."""
    worded: list[dict[Target, float]] = [{} for _ in range(1 + (style.detail == "most"))]
    for target in worth_words(targets, selected, style.detail):
        wide_px = _width_px(target, style)
        for row in worded:
            if sum(row.values()) + _GAP_PX * len(row) + wide_px < _ROW_FILLED_SHARE * row_px:
                row[target] = wide_px
                break
    others = [
        target
        for target in targets
        if isinstance(target.thing, Mark) and not any(target in row for row in worded)
    ]
    room = int(row_px / (_TILE_SIZE_PX[0] + _GAP_PX)) * (style.detail != "least")
    return [dict.fromkeys(others[:room], _TILE_SIZE_PX[0]), *worded]


def lay_out(
    targets: Sequence[Target], selected: Thing | None, style: Style, horizon_px: Array, space: Space
) -> list[Label]:
    """`horizon_px` runs from left to right on the screen, and may be empty."""
    bounds, lift_px = space.bounds, _LIFT_PX
    beneath = np.reshape([target.rect.getCoords() for target in targets], (-1, 4))
    wanted = []
    for number, row in enumerate(_rows(targets, selected, style, bounds.width())):
        height_px = _LABEL_PX if number else _TILE_SIZE_PX[1]
        if row:
            widths_px = np.array([*row.values()])
            middles_px = np.array([target.rect.center().x() for target in row]) - bounds.left()
            middles_px = spread(middles_px, widths_px, bounds.width(), _GAP_PX) + bounds.left()
            lefts_px = np.rint(middles_px - widths_px / 2)
            apart_px = np.maximum(
                beneath[:, 0] - (lefts_px + widths_px)[:, None], lefts_px[:, None] - beneath[:, 2]
            )
            bottoms_px = (beneath[:, 1] + _CLIMB * apart_px.clip(min=0)).min(axis=1) - _GAP_PX
            bottoms_px = np.minimum(bottoms_px, [target.rect.top() - _GAP_PX for target in row])
            if len(horizon_px):
                bottoms_px = np.minimum(bottoms_px, np.interp(middles_px, *horizon_px.T) - lift_px)
            tops_px = np.floor(bottoms_px - height_px)
            placed = np.column_stack([lefts_px, tops_px, lefts_px + widths_px, tops_px + height_px])
            beneath = np.vstack([beneath, placed])
            wanted.append(
                [
                    Label(target, QRectF(left, top, right - left, height_px), number > 0)
                    for target, (left, top, right, _) in zip(row, placed.tolist(), strict=True)
                ]
            )
        lift_px += height_px + _GAP_PX
    by_merit = sorted((label for row in wanted for label in row), key=lambda x: not x.worded)
    return [placed_label for label in by_merit if (placed_label := _claimed(label, space))]


def _claimed(label: Label, space: Space) -> Label | None:
    """Words that find no room above their target go below it."""
    box, rect = QRectF(label.box), label.target.rect
    box.moveTop(max(box.top(), space.bounds.top()))
    if not box.intersects(rect) and space.claim(box):
        return Label(label.target, box, label.worded)
    box.moveTop(round(rect.bottom() + _LIFT_PX))
    below = space.claim_below(box, 3) if label.worded else None
    return Label(label.target, below, True) if below else None
