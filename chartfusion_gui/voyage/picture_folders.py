"""Folders of pictures, timed by their names, their EXIF data or the clock burnt into them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from chartfusion_gui.errors import FileError, blaming
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.progress import with_progress
from chartfusion_gui.sensors.video_frames import as_bgra
from chartfusion_gui.vision.images import PICTURE_SUFFIXES
from chartfusion_gui.voyage.burnt_clocks import ClockReader, in_order
from chartfusion_gui.voyage.sides import natural_order, side_of
from chartfusion_gui.voyage.stills import Loader, Stills, read_still
from chartfusion_gui.written_times import WrittenTime, time_in_name

_TRIED_FOR_A_CLOCK = 3


def pictures_in(folder: Path) -> dict[str, list[Path]]:
    """By camera: those of each subfolder, and those named left or right, are kept apart."""
    cameras = defaultdict(list)
    for path in sorted(
        [*folder.glob("*"), *folder.glob("*/*")], key=lambda p: natural_order(p.name)
    ):
        if path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith("."):
            cameras[side_of(path.stem) or path.parent.resolve().name].append(path)
    return dict(sorted(cameras.items()))


def read_pictures(paths: Sequence[Path], problems: list[str]) -> Stills:
    folder = paths[0].parent
    written = [time_in_name(path.stem) for path in paths]
    if not _most(written):
        written = [_exif_time(path) for path in paths]
    if _most(written):
        times_s = np.array([time.time_s if time else np.nan for time in written])
    else:
        written = _clock_times(paths)
        times_s, misread = in_order(np.array([time.time_s if time else np.nan for time in written]))
        if np.isnan(times_s).all():
            raise FileError(
                folder,
                "its pictures have no times in their names, in EXIF data or on a clock that can "
                "be read. Name them like 20250428_101307_250.jpg.",
            )
        problems += [f"{folder.name}: the clock was misread in {misread} pictures."] * bool(misread)
    if untimed := int(np.isnan(times_s).sum()):
        problems.append(f"{folder.name}: {untimed} pictures have no sure time and are left out.")
    order = np.argsort(times_s, kind="stable")[: len(paths) - untimed]
    step_s = min(time.step_s for time in written if time)

    def loaders(first: int) -> Iterator[Loader]:
        return (partial(read_still, paths[i]) for i in order[first:])

    # Finer than this, the last digit hides nothing that matters.
    return Stills.of(folder, _spread(times_s[order], step_s), loaders, step_s * (step_s > 0.002))


def _most(written: Sequence[WrittenTime | None]) -> bool:
    return 2 * sum(time is not None for time in written) > len(written)


def _exif_time(path: Path) -> WrittenTime | None:
    from PIL import ExifTags, Image, UnidentifiedImageError

    try:
        with Image.open(path) as picture:
            exif = picture.getexif().get_ifd(ExifTags.IFD.Exif)
    except UnidentifiedImageError:
        return None
    tags = ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal
    return time_in_name(re.sub(r"[^\d:. ]", "", ".".join(str(exif.get(tag, "")) for tag in tags)))


def _clock_times(paths: Sequence[Path]) -> list[WrittenTime | None]:
    reader = ClockReader()
    written: list[WrittenTime | None] = []
    with blaming(paths[0].parent):
        for path in with_progress(paths, "Reading clocks"):
            worth_it = reader.found or len(written) < _TRIED_FOR_A_CLOCK
            written.append(reader.read(as_bgra(read_still(path))) if worth_it else None)
    return written


def _spread(times_s: Array, step_s: float) -> Array:
    """Pictures that share a time are spaced evenly through its step."""
    _, firsts, group, counts = np.unique(times_s, True, True, True)
    return np.asarray(times_s + step_s * (np.arange(len(times_s)) - firsts[group]) / counts[group])
