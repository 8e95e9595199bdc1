"""Sets in the format of the ATON vision-to-chart challenge. Their signs are turned to ours here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, ValidationError

from chartfusion_gui.datasets.number_files import read_description, read_numbers, split_folder
from chartfusion_gui.errors import FileError
from chartfusion_gui.fusion.queries import Doubt, Queries
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.geometry.camera import Lens
from chartfusion_gui.geometry.frames import Array, Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.settings import storage
from chartfusion_gui.settings.boat import Mount, Setting
from chartfusion_gui.vision.images import picture_files, read_image

DESCRIPTION_FILE = "dataset.yaml"
SPLITS = ("val", "test", "train")
PARTS = ("queries", "labels", "imu")
# Where a box came from.
Origin = Literal["drawn", "imported", "carried", "model-labelled", "simulated"]


class Camera(Setting):
    """How a picture was taken, and how far that and the sensors can be trusted."""

    mount: Mount
    doubt: Doubt


# The challenge's boat had a satellite compass.
_STATED_DOUBT = Doubt(
    heading_deg=1.5, tilt_deg=0.6, position_m=3.0, focal_share=0.03, height_share=0.2
)
GUESSED_CAMERA = Camera(
    mount=Mount(field_of_view_deg=81.2, height_m=2.5),
    doubt=replace(_STATED_DOUBT, heading_deg=2.5, tilt_deg=3, focal_share=0.15, height_share=0.35),
)
_TILT_WITHOUT_IMU_DEG = 4.0


class _StatedCamera(Setting):
    """`focal_px` is for the set's own pictures."""

    focal_px: float = Field(gt=0)
    height_m: float = Field(gt=0)

    def camera(self, picture: Path) -> Camera:
        lens = Lens(*size_of(read_image(picture)), self.focal_px)
        mount = Mount(field_of_view_deg=lens.field_of_view_deg, height_m=self.height_m)
        return Camera(mount=mount, doubt=_STATED_DOUBT)


class Notes(storage.Stored):
    """Our addition to the format: what the challenge's files have no room for.

    `origins` is keyed by query. A frame is `checked` once a person has looked it over.
    """

    format_version: int = 1
    voyage: str
    time_s: float
    camera: Camera
    marks: tuple[Mark, ...]
    origins: dict[int, Origin]
    checked: bool
    uncharted_aids: tuple[Box, ...] = ()


@dataclass(frozen=True)
class AtonSample:
    """`labels` maps a query's index to its box, as centre and size in fractions of the picture.

    Bearings are from the bow, so `attitude` has no yaw.
    """

    image: Path
    indices: list[int]
    range_m: Array
    bearing_deg: Array
    attitude: Attitude | None
    labels: dict[int, Array] | None = None
    camera: Camera | None = None
    position: Position | None = None
    notes: Notes | None = None

    def queries(self, size_px: tuple[int, int]) -> Queries:
        camera = self.camera or GUESSED_CAMERA
        doubt = camera.doubt
        if self.attitude is None:
            doubt = replace(doubt, tilt_deg=max(doubt.tilt_deg, _TILT_WITHOUT_IMU_DEG))
        marks = self.notes.marks if self.notes else [Mark(str(i), 0, 0) for i in self.indices]
        view = camera.mount.view(self.attitude or Attitude(), size_px)
        return Queries(view, doubt, marks, self.range_m, self.bearing_deg)

    def true_xyxy(self, size_px: tuple[int, int]) -> Array:
        """A row for each query, of NaN where it has no label."""
        rows = [(self.labels or {}).get(index, np.full(4, np.nan)) for index in self.indices]
        return from_fractions(np.array(rows).reshape(-1, 4), *size_px)


def size_of(picture: Array) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def from_fractions(cxcywh: Array, width_px: int, height_px: int) -> Array:
    return boxes.from_centres(
        cxcywh[..., :2] * (width_px, height_px), cxcywh[..., 2:] * (width_px, height_px)
    )


def to_fractions(xyxy: Array, width_px: int, height_px: int) -> Array:
    size_px = np.array([width_px, height_px])
    return np.concatenate([boxes.centres(xyxy) / size_px, boxes.sizes(xyxy) / size_px], -1)


def read_boxes(path: Path) -> Array:
    """Rows of a number and a box in fractions, as in ATON's label files and YOLO's."""
    rows = read_numbers(path, 5, most=6)[:, :5]
    if (rows[:, 1:] > 1.5).any() or (rows[:, 3:] <= 0).any():
        raise FileError(path, "a box must be a centre and a size, in fractions of the picture.")
    return rows


def sample_of(image: Path, queries: Array, imu: Array) -> AtonSample:
    """From rows of index, range and bearing, and one of roll, pitch, heading and position."""
    # ATON counts bearing to port, roll port-down and pitch bow-down.
    return AtonSample(
        image,
        queries[:, 0].astype(int).tolist(),
        queries[:, 1],
        -queries[:, 2],
        Attitude(0, -imu[1], -imu[0]) if len(imu) else None,
        position=Position(imu[3], imu[4]) if np.isfinite(imu[3:5]).sum() == 2 else None,
    )


def description_of(path: Path) -> Path:
    return path / DESCRIPTION_FILE if path.is_dir() else path


def splits_of(path: Path) -> list[str]:
    entries = read_description(description_of(path))
    return [name for name in SPLITS if entries.get(name)]


def is_aton(path: Path) -> bool:
    """YOLO sets have a description of the same name, but no queries."""
    description = description_of(path)
    return description.is_file() and any(
        (split_folder(description, split) / "queries").is_dir() for split in splits_of(path)
    )


def read_aton(path: Path, split: str | None = None) -> list[AtonSample]:
    """`path` is the set's folder or its description. The split defaults to val."""
    description, offered = description_of(path), splits_of(path)
    split = split or next(iter(offered), "val")
    if split not in offered:
        raise FileError(
            description, f"it names no {split} split. It has: {', '.join(offered) or 'none'}."
        )
    folder = split_folder(description, split)
    images = picture_files(folder / "images")
    if not images:
        raise FileError(folder / "images", "there are no pictures in it.")
    stated = read_description(description).get("camera")
    try:
        camera = _StatedCamera.model_validate(stated).camera(images[0]) if stated else None
    except ValidationError as error:
        raise FileError.invalid(description, error, "camera") from error
    return [_read_sample(image, camera) for image in images]


def _files(folder: Path, stem: str) -> list[Path]:
    return [*(folder / part / f"{stem}.txt" for part in PARTS), folder / "notes" / f"{stem}.json"]


def _read_sample(image: Path, camera: Camera | None) -> AtonSample:
    queries_path, labels_path, imu_path, notes_path = _files(image.parents[1], image.stem)
    imu = read_numbers(imu_path, 2)[:1].ravel() if imu_path.exists() else np.empty(0)
    sample = sample_of(image, read_numbers(queries_path, 3), imu)
    if len(set(sample.indices)) < len(sample.indices):
        raise FileError(queries_path, "two queries have the same index.")
    labels: dict[int, Array] | None = None
    if labels_path.parent.is_dir():
        rows = read_boxes(labels_path) if labels_path.exists() else np.empty((0, 5))
        labels = {int(row[0]): row[1:] for row in rows}
        if unknown := labels.keys() - set(sample.indices):
            raise FileError(
                labels_path,
                f"query {min(unknown)} is not in {queries_path.name} of the queries folder.",
            )
    notes = storage.load(notes_path, Notes) if notes_path.exists() else None
    if notes and len(notes.marks) != len(sample.indices):
        raise FileError(notes_path, "it does not hold one mark for each of the frame's queries.")
    return replace(sample, labels=labels, camera=notes.camera if notes else camera, notes=notes)


def write_frame(
    folder: Path,
    picture: Path,
    queries: Queries,
    eye: Position,
    labels: dict[int, Box],
    notes: Notes,
) -> None:
    """Into a split's folder. The camera stands in for the hull, so `notes` gives it no angles."""
    attitude, lens = queries.view.attitude, queries.view.lens
    port_deg = wrap_deg(-queries.off_axis_deg)
    tables: list[Sequence[Sequence[float]]] = [
        [
            (i, round(queries.range_m[i], 2), round(port_deg[i], 3), mark.lat_deg, mark.lon_deg)
            for i, mark in enumerate(queries.marks)
        ],
        [
            (i, *to_fractions(np.array(xyxy), lens.width_px, lens.height_px).round(6))
            for i, xyxy in sorted(labels.items())
        ],
        [
            (
                *np.round([-attitude.roll_deg, -attitude.pitch_deg, attitude.yaw_deg % 360], 3),
                *np.round([eye.lat_deg, eye.lon_deg], 7),
            )
        ],
    ]
    *paths, notes_path = _files(folder, picture.stem)
    image = folder / "images" / picture.name
    for path in *paths, notes_path, image:
        path.parent.mkdir(parents=True, exist_ok=True)
    # The picture makes a frame part of the set, so it is absent while the rest is half written.
    image.unlink(missing_ok=True)
    for path, rows in zip(paths, tables, strict=True):
        path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows), "ascii")
    storage.save(notes_path, notes)
    partial = folder / "picture.partial"
    partial.write_bytes(picture.read_bytes())
    partial.replace(image)


def remove_frame(folder: Path, picture: Path) -> None:
    for path in folder / "images" / picture.name, *_files(folder, picture.stem):
        path.unlink(missing_ok=True)
