"""Users' text files."""

from pathlib import Path

from chartfusion_gui.errors import require_content

_LIMIT_MB = 500


def read_text(path: Path) -> str:
    from bs4.dammit import UnicodeDammit

    require_content(path, _LIMIT_MB)
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
