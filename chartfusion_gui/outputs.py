"""Guards the places that commands write to."""

from itertools import count
from pathlib import Path

from chartfusion_gui.errors import FileError


def new_folder(path: Path) -> Path:
    """Create `path`, or accept it if it is an empty folder."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileError(path, "it exists and is not an empty folder. Choose a new name.")
    path.mkdir(parents=True, exist_ok=True)
    return path


def new_file(path: Path, overwrite: bool = False) -> Path:
    if path.exists() and not overwrite:
        raise FileError(path, "it exists. Choose a new name, or give --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def unused(folder: Path, name: str, suffix: str = "") -> Path:
    """A path in `folder` that nothing has yet, numbered if need be."""
    paths = (folder / f"{name}{f' ({n})' * (n > 1)}{suffix}" for n in count(1))
    return next(path for path in paths if not path.exists())
