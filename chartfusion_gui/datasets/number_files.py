"""The files that ATON and YOLO sets are both made of: rows of numbers, and a YAML description."""

from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.text_files import read_text


def _extra(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def read_numbers(path: Path, columns: int, most: int | None = None) -> Array:
    """At least `columns` numbers from each line, and as many more as every line has. Those
    may be NaN.
    """
    rows: list[Array] = []
    lines = read_text(path).splitlines() if path.stat().st_size else []
    for number, line in enumerate(lines, start=1):
        if cells := line.split():
            expected = f"line {number}: expected {columns} numbers with spaces between."
            try:
                rows.append(np.array([*cells[:columns], *map(_extra, cells[columns:])], float))
            except ValueError as error:
                raise FileError(path, expected) from error
            if not columns <= len(cells) <= (most or len(cells)):
                raise FileError(path, expected)
            if not np.isfinite(rows[-1][:columns]).all():
                raise FileError(path, f"line {number}: a value is not a finite number.")
    shared = min(map(len, rows), default=columns)
    return np.array([row[:shared] for row in rows]).reshape(-1, shared)


def read_description(path: Path) -> dict[str, Any]:
    try:
        entries = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise FileError(path, "not the YAML description of a labelled set.") from error
    if not isinstance(entries, dict):
        raise FileError(path, "not the YAML description of a labelled set.")
    return entries


def split_folder(description: Path, split: str) -> Path:
    """Published sets name folders on their authors' machines, so the longest ending of the name
    that lies beside the description is taken.
    """
    named = str(read_description(description)[split])
    parts = [part for part in PureWindowsPath(named).parts if part.strip("/\\")]
    tried = [description.parent / named]
    tried += [description.parent.joinpath(*parts[start:]) for start in range(len(parts))]
    return next((folder for folder in tried if folder.is_dir()), tried[-1])
