"""Tells what a user's file is."""

import re
from enum import StrEnum
from pathlib import Path

from chartfusion_gui.chart.reader import CHART_SUFFIXES
from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.gpx_files import gpx_points
from chartfusion_gui.sensors.sentences import Scanner
from chartfusion_gui.stereo.calibration_files import CALIBRATION_SUFFIXES
from chartfusion_gui.vision.images import PICTURE_SUFFIXES
from chartfusion_gui.voyage.bags import is_bag
from chartfusion_gui.voyage.footage import VIDEO_SUFFIXES
from chartfusion_gui.voyage.frame_log import is_frame_log
from chartfusion_gui.voyage.manifest import MANIFEST_FILE
from chartfusion_gui.voyage.picture_folders import pictures_in

_SNIFFED_BYTES = 1 << 16


class Kind(StrEnum):
    VOYAGE = "voyage"
    VIDEO = "video"
    PICTURES = "pictures"
    BAG = "bag"
    LOG = "log"
    FRAME_LOG = "frame log"
    TRACK = "track"
    CHART = "chart"
    CALIBRATION = "calibration"


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SNIFFED_BYTES)


def holds_sentences(path: Path) -> bool:
    return next(Scanner().feed(_head(path)), None) is not None


def kind_of(path: Path) -> Kind:
    """Loggers name their files anything, so a log is known by its content."""
    require_content(path)
    suffix = path.suffix.lower()
    if path.name == MANIFEST_FILE or (path / MANIFEST_FILE).is_file():
        return Kind.VOYAGE
    if is_bag(path):
        return Kind.BAG
    if path.is_dir():
        if next(path.rglob("*.000"), None):
            return Kind.CHART
        if pictures_in(path):
            return Kind.PICTURES
        raise FileError(
            path, f"neither a voyage (it has no {MANIFEST_FILE}), a bag, pictures nor S-57 cells."
        )
    if suffix in VIDEO_SUFFIXES:
        return Kind.VIDEO
    if suffix in PICTURE_SUFFIXES:
        raise FileError(path, "this is a still picture. Use `chartfusion detect` on it.")
    if suffix in CALIBRATION_SUFFIXES:
        return Kind.CALIBRATION
    if suffix == ".gpx":
        return Kind.TRACK if gpx_points(path, "trkpt") else Kind.CHART
    head = _head(path)
    if head.startswith(b"%YAML"):
        return Kind.CALIBRATION
    if suffix != ".zip" and holds_sentences(path):
        return Kind.LOG
    if is_frame_log(path, head):
        return Kind.FRAME_LOG
    listed = (
        suffix in CHART_SUFFIXES
        or suffix[1:].isdigit()
        or re.search(rb"(?i)\blat.*\blon|\blon.*\blat", head)
    )
    return Kind.CHART if listed else Kind.LOG
