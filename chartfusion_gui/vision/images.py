"""Still pictures on disk, as BGR arrays."""

from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry.frames import Array

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp"})


def read_image(path: Path, flags: int = cv2.IMREAD_COLOR) -> Array:
    require_content(path)
    # imread cannot open names outside the Windows code page.
    image = None if path.is_dir() else cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if image is None:
        raise FileError(path, "not a picture that can be read. Use JPEG, PNG, TIFF or WebP.")
    return image


def picture_files(folder: Path, pattern: str = "*") -> list[Path]:
    """Without the hidden copies that macOS leaves on other file systems."""
    return sorted(
        path
        for path in folder.glob(pattern)
        if path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")
    )
