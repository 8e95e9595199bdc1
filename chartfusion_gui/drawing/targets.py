"""What in a scene can bear a label, and which of those get words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
from PySide6.QtCore import QRectF

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.contacts import Contact
from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.drawing.units import Units
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.settings.preferences import Detail

_AIS_LABELLED_TO_M = 4000.0
# Charted things and vessels each have a share of the words, so that neither crowds the other out.
_MOST_WORDED: dict[Detail, tuple[int, int]] = {"least": (2, 0), "standard": (4, 3), "most": (9, 7)}


@dataclass(frozen=True, eq=False)
class Target:
    """`rect` is on the screen. A charted mark may lie `spread_px` to either side of it. A `point`
    has no size in the picture, and is drawn as its symbol.
    """

    thing: Thing
    range_m: float
    rect: QRectF
    seen: bool = False
    contact: Contact | None = None
    spread_px: float = 0.0
    point: bool = False

    @property
    def alarming(self) -> bool:
        return bool(self.contact and self.contact.alarming)

    @property
    def name(self) -> str:
        return phrases.shortened(self.contact.name if self.contact else phrases.name(self.thing))

    def detail(self, units: Units) -> str:
        distance = units.distance(self.range_m) if math.isfinite(self.range_m) else None
        if contact := self.contact:
            remark = contact.headline(units)
            parts = [
                distance and f"{distance} {contact.ranged_by}",
                remark and phrases.shortened(remark),
            ]
        else:
            parts = [
                distance,
                phrases.colours(self.thing) if isinstance(self.thing, Mark) else None,
            ]
        return " · ".join(filter(None, parts))


def targets_in(
    scene: Scene, contacts: Sequence[Contact], framing: Framing, selected: Thing | None
) -> list[Target]:
    def rects(xyxy: Sequence[Box | None]) -> list[QRectF]:
        return framing.rects(np.array(xyxy))

    def squares(feet_px: Sequence[tuple[float, float] | None]) -> list[QRectF]:
        return framing.rects(np.tile(np.array(feet_px), 2), 7)

    marks = [shown for shown in scene.marks if shown.xyxy]
    boxed = [contact for contact in contacts if contact.xyxy]
    told = [
        c
        for c in contacts
        if c.foot_px and not c.xyxy and (c.range_m <= _AIS_LABELLED_TO_M or c.thing == selected)
    ]
    charted = [shown for shown in scene.landmarks if shown.foot_px]
    found = [
        *(
            Target(m.mark, m.place.range_m, rect, m.seen, spread_px=m.spread_px * framing.scale)
            for m, rect in zip(marks, rects([m.xyxy for m in marks]), strict=True)
        ),
        *(
            Target(c.thing, c.range_m, rect, True, c)
            for c, rect in zip(boxed, rects([c.xyxy for c in boxed]), strict=True)
        ),
        *(
            Target(c.thing, c.range_m, rect, False, c, point=True)
            for c, rect in zip(told, squares([c.foot_px for c in told]), strict=True)
        ),
        *(
            Target(m.landmark, m.place.range_m, rect, point=True)
            for m, rect in zip(charted, squares([m.foot_px for m in charted]), strict=True)
        ),
    ]
    return [target for target in found if target.rect.intersects(framing.area)]


def worth_words(targets: Sequence[Target], selected: Thing | None, detail: Detail) -> list[Target]:
    """The most deserving first: the selected, the dangerous, and then the nearest."""
    urgent: list[Target] = []
    charted: list[Target] = []
    vessels: list[Target] = []
    for target in sorted(targets, key=lambda target: (target.thing != selected, target.range_m)):
        if target.thing == selected or target.alarming:
            urgent.append(target)
        elif target.contact is None:
            charted.append(target)
        elif target.contact.place or target.contact.remark:
            vessels.append(target)
    most_charted, most_vessels = _MOST_WORDED[detail]
    by_turns = chain(*zip_longest(charted[:most_charted], vessels[:most_vessels]))
    return [*urgent, *filter(None, by_turns)]
