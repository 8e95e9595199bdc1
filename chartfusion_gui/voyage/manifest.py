"""The files of a voyage folder. docs/formats.md describes them."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field

from chartfusion_gui.sensors.sentences import with_checksum
from chartfusion_gui.settings.boat import Boat, Mount, Setting
from chartfusion_gui.settings.storage import Stored

MANIFEST_FILE = "voyage.json"
LOG_FILE = "sensors.nmea"
CHART_FILE = "chart.geojson"
SHOWN_FILE = "shown.jsonl"
# Marks a simulated video as such, even when it is taken out of its folder.
SIMULATED_COMMENT = "Simulated by ChartFusion"

# A bare name, so that a manifest reaches nothing outside its own folder.
FileName = Annotated[str, Field(pattern=r"^[^/\\:]+$")]


class ClipEntry(Setting):
    file: FileName
    start_s: float


class CameraEntry(Setting):
    mount: Mount
    clips: tuple[ClipEntry, ...] = ()


class Chapter(Setting):
    """For presenter mode. It begins `at_s` into the voyage. With `compare`, the wipe is shown."""

    at_s: float = Field(ge=0)
    title: str
    caption: str = ""
    compare: bool = False


class Manifest(Stored):
    format_version: int = 1
    origin: Literal["recorded", "simulated"]
    boat: Boat
    cameras: tuple[CameraEntry, ...] = ()
    chapters: tuple[Chapter, ...] = ()


def log_line(time_s: float, link: str, sentence: str) -> str:
    """A sentence behind its time of arrival, and a tag block that names its link."""
    stamp = (
        datetime.fromtimestamp(time_s, UTC)
        .isoformat(timespec="milliseconds")
        .replace("+00:00", "Z")
    )
    tag = with_checksum(f"s:{link}", "\\") + "\\" if link else ""
    return f"{stamp} {tag}{sentence}\n"
