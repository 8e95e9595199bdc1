"""Versioned JSON files that survive being interrupted while they are written."""

import json
import os
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from chartfusion_gui.errors import FileError
from chartfusion_gui.settings.boat import Setting
from chartfusion_gui.text_files import read_text


class Stored(Setting):
    """A subclass's default `format_version` is the newest that it reads."""

    format_version: int


StoredFormat = TypeVar("StoredFormat", bound=Stored)


def load(path: Path, kind: type[StoredFormat]) -> StoredFormat:
    try:
        content = json.loads(read_text(path))
        version = content.get("format_version") if isinstance(content, dict) else None
        if not isinstance(version, int):
            raise FileError(path, "it has no format_version, so ChartFusion did not write it.")
        if version > kind.model_fields["format_version"].default:
            raise FileError(
                path, f"it is in format {version}, from a newer ChartFusion. Upgrade to open it."
            )
        return kind.model_validate(content)
    except json.JSONDecodeError as error:
        raise FileError(path, f"line {error.lineno}: not valid JSON ({error.msg}).") from error
    except ValidationError as error:
        raise FileError.invalid(path, error) from error


def save(path: Path, content: Stored, private: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with open(
        partial,
        "w",
        encoding="utf-8",
        opener=lambda p, flags: os.open(p, flags, 0o600 if private else 0o666),
    ) as file:
        file.write(content.model_dump_json(indent=2) + "\n")
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
