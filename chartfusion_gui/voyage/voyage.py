"""A voyage ready to replay."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.sensors.nmea_log import NmeaLog
from chartfusion_gui.settings.boat import Boat, Mount
from chartfusion_gui.settings.library import Opening
from chartfusion_gui.voyage.footage import Footage
from chartfusion_gui.voyage.manifest import Chapter


@dataclass(frozen=True)
class Camera:
    mount: Mount
    footage: Footage


@dataclass(frozen=True)
class Voyage:
    """It has a camera, or a log with fixes, or both.

    `imported` footage was lined up by its own clock, so the user may need to nudge it. The
    `fingerprint` changes when its `inputs` do.
    """

    title: str
    mode: Mode
    boat: Boat
    log: NmeaLog
    chart: Chart
    cameras: list[Camera]
    dated: bool
    imported: bool = False
    shown: Path | None = None
    problems: list[str] = field(default_factory=list)
    offset_s: float = 0.0
    chapters: tuple[Chapter, ...] = ()
    inputs: tuple[Path, ...] = ()
    opening: Opening = field(default_factory=Opening)
    fingerprint: str = field(default_factory=lambda: uuid4().hex)

    @property
    def identity(self) -> str:
        """The same wherever its files are moved, and whatever charts are opened with it."""
        first_s, last_s = self.with_offset(0.0).span_s
        return f"{first_s:.2f} {last_s:.2f} {'' if self.dated else self.title}"

    def with_offset(self, offset_s: float) -> "Voyage":
        """With the video `offset_s` later on the log than its own clock says."""
        change_s = offset_s - self.offset_s
        cameras = [
            Camera(camera.mount, camera.footage.shifted(change_s)) for camera in self.cameras
        ]
        return replace(self, cameras=cameras, offset_s=offset_s)

    def with_limits(self, cpa_m: float, tcpa_s: float) -> "Voyage":
        opening = self.opening.model_copy(update={"limits": (cpa_m, tcpa_s)})
        return replace(self, boat=self.boat.with_limits(cpa_m, tcpa_s), opening=opening)

    @property
    def span_s(self) -> tuple[float, float]:
        """The whole of a recording. For imported files, the video's span if there is any."""
        spans = [(camera.footage.start_s, camera.footage.end_s) for camera in self.cameras]
        if (fixes_s := self.log.instruments.ship.span_s()) and not (
            spans and (self.imported or self.mode is Mode.SIMULATION)
        ):
            spans.append(fixes_s)
        return min(start for start, _ in spans), max(end for _, end in spans)
