"""Results that are costly to make, kept on disk under a fingerprint of all that they came from.

Anything here may be lost at any time, so a cache that cannot be read or written is no error.
"""

import gc
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from chartfusion_gui.folders import cache_folder

Value = TypeVar("Value")
LIMIT_MB = 2000


def _stamps(paths: Iterable[Path]) -> Iterator[tuple[str, int, int]]:
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            with suppress(OSError):
                status = file.stat()
                yield str(file.absolute()), status.st_size, status.st_mtime_ns


@cache
def _program() -> list[tuple[str, int, int]]:
    """What one version of the program made is never read by another."""
    return list(_stamps([Path(sys.executable), *sorted(Path(__file__).parent.rglob("*.py"))]))


def fingerprint(paths: Iterable[Path], *settings: object) -> str:
    described = repr((_program(), list(_stamps(paths)), settings))
    return hashlib.sha256(described.encode()).hexdigest()[:32]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Another thread may add a cached property to an object while it is being written."""
        if not (is_dataclass(type(value)) and hasattr(value, "__dict__")):
            return NotImplemented
        make, arguments, *state = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return make, arguments, *map(copy, state)


class Shelf:
    """The results under one fingerprint, by name."""

    def __init__(self, key: str) -> None:
        self._folder = cache_folder() / key
        with suppress(OSError):
            os.utime(self._folder)

    def get(self, name: str) -> Any:
        try:
            return pickle.loads((self._folder / name).read_bytes())
        except Exception:  # A damaged pickle can raise anything.
            return None

    def put(self, name: str, value: object) -> None:
        with suppress(OSError):
            if not self._folder.exists():
                _make_room()
                self._folder.mkdir(mode=0o700, parents=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
            Path(file.name).replace(self._folder / name)


def _make_room() -> None:
    """Drops the shelves that were used longest ago."""
    kept_bytes = 0
    for shelf in sorted(cache_folder().glob("*"), key=lambda path: -path.stat().st_mtime):
        kept_bytes += sum(entry.stat().st_size for entry in os.scandir(shelf))
        if kept_bytes > LIMIT_MB * 1e6:
            shutil.rmtree(shelf, ignore_errors=True)


def remembered(
    paths: Sequence[Path], kind: str, read: Callable[[], Value], from_bytes: float
) -> Value:
    """What `read` makes of the files. Below `from_bytes` in all, they are simply read again."""
    if sum(size for _, size, _ in _stamps(paths)) < from_bytes:
        return read()
    shelf = Shelf(fingerprint(paths, kind))
    # Millions of objects are about to be made, and none of them is garbage.
    gc.disable()
    try:
        value: Value | None = shelf.get(kind)
        if value is None:
            shelf.put(kind, value := read())
    finally:
        gc.freeze()
        gc.enable()
    return value
