"""Errors whose text is meant for users."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """Says what happened and what to do. Shown without a traceback."""


class FileError(UserError):
    """A fault in one of the user's files."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause

    @classmethod
    def invalid(cls, path: Path, error: "ValidationError", place: str = "") -> "FileError":
        """Names the first field that does not fit the file's format."""
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        return cls(path, ": ".join(filter(None, [place, field, fault["msg"]])) + ".")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Puts a file's name to an error raised by code that only sees its content."""
    try:
        yield
    except FileError:
        raise
    except UserError as error:
        raise FileError(path, str(error)) from error


def require_content(path: Path, limit_mb: int | None = None) -> None:
    """Refuse a path that is missing, an empty file, or a file over `limit_mb`."""
    if not path.exists():
        raise FileError(path, "no such file or folder.")
    if path.is_dir():
        return
    size_bytes = path.stat().st_size
    if size_bytes == 0:
        raise FileError(path, "the file is empty.")
    if limit_mb is not None and size_bytes > limit_mb * 1e6:
        raise FileError(
            path, f"{size_bytes / 1e6:.0f} MB is over the limit of {limit_mb} MB. Split the file."
        )


def missing_extra(need: str, extra: str = "train") -> str:
    return f'{need} needs more packages. In the ChartFusion folder, run: pip install ".[{extra}]"'


def explain(error: UserError | OSError) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror[0].lower()}{error.strerror[1:]}."
    return str(error)
