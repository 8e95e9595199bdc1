"""The edits that a person can make. Each is on disk before it returns, and can be undone."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from chartfusion_gui.datasets.yolo import class_kinds, read_labels
from chartfusion_gui.errors import FileError, UserError, require_content
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.labelling.carrying import carried
from chartfusion_gui.labelling.sheet import Sheet, SheetBox
from chartfusion_gui.labelling.store import Store
from chartfusion_gui.vision.images import read_image

Change = dict[int, Sheet]


class Session:
    """Edits apply to the frame `at`. A box that is drawn or paired becomes the frame's last."""

    def __init__(self, store: Store) -> None:
        self.store, loaded = store, store.load()
        self.stems, self.sheets = list(loaded), list(loaded.values())
        self.at = next((i for i, sheet in enumerate(self.sheets) if not sheet.checked), 0)
        self.picture = lru_cache(4)(lambda at: read_image(store.picture(self.stems[at])))
        self._undone: list[tuple[int, Change]] = []
        self._done: list[tuple[int, Change]] = []
        for stem, sheet in loaded.items():
            if not store.is_published(stem):
                store.publish(stem, sheet)

    @property
    def sheet(self) -> Sheet:
        return self.sheets[self.at]

    def go_to(self, at: int) -> None:
        self.at = min(max(at, 0), len(self.sheets) - 1)

    def counts(self) -> dict[str, int]:
        labels = [box for sheet in self.sheets for box in sheet.labels.values()]
        return {
            "frames": len(self.sheets),
            "checked": sum(sheet.checked for sheet in self.sheets),
            "labels": len(labels),
            "model_labelled": sum(box.origin == "model-labelled" for box in labels),
        }

    def draw(self, xyxy: Box) -> None:
        inside = boxes.clipped(np.array(xyxy), *self.sheet.size_px).round(1)
        if boxes.sizes(inside).min() < 1:
            raise UserError("That box is too small, or outside the picture.")
        box = SheetBox(xyxy=boxes.as_box(inside), origin="drawn")
        self._edit({self.at: _placed(self.sheet, box)})

    def pair(self, box: int, mark: int | None) -> None:
        paired = self.sheet.boxes[box].model_copy(update={"mark": mark, "suggested": False})
        self._edit({self.at: self.sheet.with_box(paired, box)})

    def delete(self, box: int) -> None:
        kept = self.sheet.boxes[:box] + self.sheet.boxes[box + 1 :]
        self._edit({self.at: self.sheet.model_copy(update={"boxes": kept})})

    def accept(self) -> None:
        """Take the suggestions, vouch that no other mark is visible, and go on."""
        self._edit({self.at: self.sheet.accepted().model_copy(update={"checked": True})})
        self.go_to(self.at + 1)

    def accept_everywhere(self) -> None:
        """Take every frame's suggestions, unchecked."""
        self._edit({at: sheet.accepted() for at, sheet in enumerate(self.sheets)})

    def carry(self, box: int) -> int:
        """Pair the same thing in earlier and later frames, until it is lost or meets a label.
        Returns the number of frames.
        """
        start = self.sheet.boxes[box].model_copy(update={"suggested": False})
        if start.mark is None:
            raise UserError("Pair the box with a mark first.")
        change = {self.at: self.sheet.with_box(start, box)}
        for step, end in (1, len(self.sheets)), (-1, -1):
            last = start
            for at in range(self.at + step, end, step):
                source, target = self.sheets[at - step], self.sheets[at]
                found = carried(last, source, self.picture(at - step), target, self.picture(at))
                if found is None or found.mark in target.labels:
                    break
                under = target.box_over(found.xyxy)
                if under is not None:
                    known = target.boxes[under]
                    if known.is_label:
                        break
                    # A box drawn in place of the model's is not given up for the model's next.
                    if known.origin in (start.origin, "drawn", "imported"):
                        found = known.model_copy(update={"mark": found.mark, "suggested": False})
                change[at], last = target.with_box(found, under), found
        self._edit(change)
        return len(change) - 1

    def import_boxes(self, folder: Path, classes: Sequence[str] = ()) -> int:
        """The aids in YOLO files that are named after the frames. Returns how many."""
        require_content(folder)
        files = {path.stem: path for path in folder.rglob("*.txt")}
        if files.keys().isdisjoint(self.stems):
            raise FileError(
                folder,
                f"no file in it is named after a picture in {self.store.drafts}, "
                f"such as {self.stems[0]}.txt.",
            )
        kinds, change, count = class_kinds(folder, classes), {}, 0
        for at, (stem, sheet) in enumerate(zip(self.stems, self.sheets, strict=True)):
            for label in read_labels(files[stem], sheet.size_px, kinds) if stem in files else []:
                under = sheet.box_over(label.xyxy)
                # Importing replaces the model's boxes, and never a person's.
                free = under is None or sheet.boxes[under].origin == "model-labelled"
                if label.kind == "aid" and free:
                    change[at] = sheet = _placed(
                        sheet, SheetBox(xyxy=label.xyxy, origin="imported")
                    )
                    count += 1
        self._edit(change)
        return count

    def undo(self) -> bool:
        return self._turn_back(self._done, self._undone)

    def redo(self) -> bool:
        return self._turn_back(self._undone, self._done)

    def _turn_back(self, source: list[tuple[int, Change]], to: list[tuple[int, Change]]) -> bool:
        if not source:
            return False
        self.at, change = source[-1]
        self._apply(change, to)
        source.pop()
        return True

    def _edit(self, change: Change) -> None:
        if change := {at: sheet for at, sheet in change.items() if sheet != self.sheets[at]}:
            self._undone.clear()
            self._apply(change, self._done)

    def _apply(self, change: Change, history: list[tuple[int, Change]]) -> None:
        history.append((self.at, {at: self.sheets[at] for at in change}))
        for at, sheet in change.items():
            self.store.save(self.stems[at], sheet)
            self.sheets[at] = sheet


def _placed(sheet: Sheet, box: SheetBox) -> Sheet:
    """A box on the same thing as another replaces it, and keeps its pairing or suggestion."""
    under = sheet.box_over(box.xyxy)
    if under is not None and (old := sheet.boxes[under]).mark is not None:
        box = box.model_copy(update={"mark": old.mark, "suggested": old.suggested})
    return sheet.with_box(box, under)
