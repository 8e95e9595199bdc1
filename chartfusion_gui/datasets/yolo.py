"""Sets of pictures with boxes in YOLO's format. A picture without boxes is background."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from chartfusion_gui.datasets.aton import from_fractions, read_boxes, size_of
from chartfusion_gui.datasets.indexed import IndexedImage, LabelledBox
from chartfusion_gui.datasets.number_files import read_description, split_folder
from chartfusion_gui.datasets.splitting import held_out
from chartfusion_gui.errors import FileError, blaming
from chartfusion_gui.geometry import boxes
from chartfusion_gui.progress import with_progress
from chartfusion_gui.text_files import read_text
from chartfusion_gui.vision.images import picture_files, read_image

Split = Literal["train", "val", "test"]
_SPLIT_NAMES: dict[str, Split] = {"train": "train", "val": "val", "valid": "val", "test": "test"}
_WORDS = {
    "aid": r"buoy|beacon|\b(aids?|aton|marks?|markers?)\b",
    "vessel": r"boat|ship|vessel|yacht|ferry",
}
_ASK = "Say what each class is, in order, as in --classes aid,vessel,other."


def _description(folder: Path) -> Path | None:
    return next((p for p in sorted(folder.glob("*.y*ml")) if p.stem in ("data", "dataset")), None)


def class_kinds(folder: Path, given: Sequence[str] = ()) -> list[str] | None:
    """What each class is: as `given`, or by its name. None where classes have no names."""
    if given:
        return list(given)
    listing = _description(folder) or next(folder.rglob("classes.txt"), None)
    if listing is None:
        return None
    names = (
        [line.strip() for line in read_text(listing).splitlines() if line.strip()]
        if listing.suffix == ".txt"
        else read_description(listing).get("names")
    )
    if not names:
        return None
    kinds = []
    for name in [names[key] for key in sorted(names)] if isinstance(names, dict) else names:
        words = str(name).casefold().replace("_", " ")
        fitting = [kind for kind, pattern in _WORDS.items() if re.search(pattern, words)]
        if len(fitting) != 1:
            raise FileError(listing, f"is the class {name!r} an aid or a vessel? {_ASK}")
        kinds += fitting
    return kinds


def read_labels(
    path: Path, size_px: tuple[int, int], kinds: Sequence[str] | None
) -> list[LabelledBox]:
    """A single class with no name is taken for aids."""
    rows, kinds = read_boxes(path), kinds or ["aid"]
    for number in rows[:, 0].tolist():
        if number not in range(len(kinds)):
            raise FileError(path, f"class {number:g} is not known. {_ASK}")
    return [
        LabelledBox(kind=kinds[int(row[0])], xyxy=boxes.as_box(from_fractions(row[1:], *size_px)))
        for row in rows
    ]


def _label_file(picture: Path) -> Path:
    """In the `labels` twin of the nearest `images` folder, or else beside the picture."""
    beside = picture.with_suffix(".txt")
    for folder in picture.parents:
        if folder.name == "images" and folder.with_name("labels").is_dir():
            return folder.with_name("labels") / beside.relative_to(folder)
    return beside


def _pictures(folder: Path) -> dict[Path, Split]:
    description = _description(folder)
    entries = read_description(description) if description else {}
    named = {
        picture: split
        for name, split in _SPLIT_NAMES.items()
        if description and entries.get(name)
        for picture in picture_files(split_folder(description, name), "**/*")
    }
    return named or {
        picture: next(
            (_SPLIT_NAMES[p] for p in picture.relative_to(folder).parts if p in _SPLIT_NAMES),
            "train",
        )
        for picture in picture_files(folder, "**/*")
    }


def read_yolo(path: Path, classes: Sequence[str] = ()) -> list[IndexedImage]:
    """`path` is the set's folder or its description. Without a val split, one is held out."""
    folder = path if path.is_dir() else path.parent
    pictures = _pictures(folder)
    if not any(_label_file(picture).exists() for picture in pictures):
        raise FileError(path, "it holds no labelled set: no picture in it has a label file.")
    kinds, images = class_kinds(folder, classes), []
    for picture, split in with_progress(pictures.items(), "Reading"):
        labels = _label_file(picture)
        found = read_labels(labels, size_of(read_image(picture)), kinds) if labels.exists() else []
        images.append(IndexedImage(file=picture, split=split, boxes=found, complete=True))
    if not any(image.split == "val" for image in images):
        train = [image for image in images if image.split == "train" and image.boxes]
        # Frames of one video share a folder, and a name up to their number.
        voyages = [
            re.sub(r"[\W_]*\d+$", "", str(image.file.relative_to(folder).with_suffix("")))
            for image in train
        ]
        with blaming(path):
            for image in held_out(train, voyages)[1]:
                image.split = "val"
    return images
