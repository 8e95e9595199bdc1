"""A moment as a PNG, and a stretch of them as an MP4."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chartfusion_gui.drawing.picture import Wipe
from chartfusion_gui.drawing.plates import moment_plate, plate_size_px, save_png
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.voyage.filming import filming
from chartfusion_gui.voyage.manifest import SIMULATED_COMMENT

_QUALITY = 21
_USUAL_FRAMES_A_SECOND = 30


def write_picture(
    path: Path,
    moment: Moment,
    style: Style,
    provenance: Provenance,
    selected: Thing | None = None,
    wipe: Wipe | None = None,
) -> None:
    scene, origin = moment.scene, provenance.sentence
    size_px = plate_size_px(scene.size_px)
    bgra = moment_plate(size_px, scene, moment.frame, style, origin, selected, moment.frozen, wipe)
    save_png(bgra, origin, path)


@contextmanager
def writing_clip(
    path: Path, picture_px: tuple[int, int], style: Style, provenance: Provenance
) -> Iterator[Callable[[Moment], None]]:
    """Gives what adds a moment. Each keeps its own time, so a gap lasts as long as it did."""
    size_px, origin = plate_size_px(picture_px), provenance.sentence
    notes = {"description": origin}
    if provenance.mode is Mode.SIMULATION:
        notes["comment"] = SIMULATED_COMMENT
    times_s: list[float] = []
    with filming(path, size_px, _USUAL_FRAMES_A_SECOND, _QUALITY, notes=notes) as film:

        def add(moment: Moment) -> None:
            time_s = moment.scene.time_s
            if not times_s or time_s > times_s[-1] + 1e-3:
                times_s[1:] = [time_s]
                plate = moment_plate(size_px, moment.scene, moment.frame, style, origin)
                film(time_s - times_s[0], plate)

        yield add
