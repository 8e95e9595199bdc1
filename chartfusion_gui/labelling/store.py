"""A set on disk: every frame as a draft, and those with labels in ATON format too."""

from pathlib import Path
from typing import Self

import yaml
from filelock import FileLock, Timeout

from chartfusion_gui.datasets import aton
from chartfusion_gui.errors import FileError
from chartfusion_gui.labelling.sheet import Sheet
from chartfusion_gui.outputs import new_folder
from chartfusion_gui.settings import storage
from chartfusion_gui.vision.images import picture_files

_DRAFTS = "drafts"
_SPLIT = "train"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.drafts = folder, folder / _DRAFTS
        if not self.exists(folder):
            new_folder(folder)
            self.drafts.mkdir()
            (folder / aton.DESCRIPTION_FILE).write_text(yaml.safe_dump({_SPLIT: _SPLIT}), "utf-8")
        self._lock = FileLock(self.drafts / "lock", blocking=False)

    def __enter__(self) -> Self:
        """Two tools on one set would save over each other's work."""
        try:
            self._lock.acquire()
        except Timeout as error:
            raise FileError(self.folder, "it is being labelled in another window.") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / _DRAFTS).is_dir() and (folder / aton.DESCRIPTION_FILE).is_file()

    def picture(self, stem: str) -> Path:
        return self.drafts / f"{stem}.jpg"

    def chart(self, voyage: str) -> Path:
        """Written last, so it also says that all of the voyage's frames are here."""
        return self.drafts / f"{voyage}.geojson"

    def draft(self, stem: str) -> Path:
        return self.drafts / f"{stem}.json"

    def load(self) -> dict[str, Sheet]:
        """By the stems of their pictures, in order of voyage and time."""
        stems = [p.stem for p in picture_files(self.drafts) if self.draft(p.stem).exists()]
        if not stems:
            raise FileError(self.folder, "it has no frames to label. Give a voyage to add.")
        sheets = {stem: storage.load(self.draft(stem), Sheet) for stem in stems}
        return dict(sorted(sheets.items(), key=lambda pair: (pair[1].voyage, pair[1].time_s)))

    def save(self, stem: str, sheet: Sheet) -> None:
        storage.save(self.draft(stem), sheet)
        self.publish(stem, sheet)

    def publish(self, stem: str, sheet: Sheet) -> None:
        (queries, rows), split = sheet.decided(), self.folder / _SPLIT
        if not (rows and (sheet.labels or sheet.checked)):
            aton.remove_frame(split, self.picture(stem))
            return
        labels = {rows.index(row): box for row, box in sheet.labels.items()}
        notes = aton.Notes(
            voyage=sheet.voyage,
            time_s=sheet.time_s,
            camera=sheet.camera,
            marks=tuple(queries.marks),
            origins={index: box.origin for index, box in labels.items()},
            checked=sheet.checked,
            uncharted_aids=tuple(b.xyxy for b in sheet.boxes if b.mark is None and not b.suggested),
        )
        xyxy = {index: box.xyxy for index, box in labels.items()}
        aton.write_frame(split, self.picture(stem), queries, sheet.eye, xyxy, notes)

    def is_published(self, stem: str) -> bool:
        """Whether the ATON files are as new as the draft. A crash can come between the two."""
        copy = self.folder / _SPLIT / "images" / self.picture(stem).name
        return copy.exists() and copy.stat().st_mtime_ns >= self.draft(stem).stat().st_mtime_ns
