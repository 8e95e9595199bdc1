"""Reads charts of any supported kind: a file, a folder or a zip."""

import glob
import json
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from chartfusion_gui.caches import remembered
from chartfusion_gui.chart import attributes, coordinates
from chartfusion_gui.chart.chart import Chart, Source
from chartfusion_gui.chart.geojson import from_geojson
from chartfusion_gui.chart.mark_list import read_mark_list
from chartfusion_gui.chart.quilting import Cell, quilt
from chartfusion_gui.chart.seamarks import from_overpass
from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry.geodesy import earth_centred_m
from chartfusion_gui.gpx_files import gpx_points
from chartfusion_gui.progress import with_progress
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.text_files import read_text

_UNPACKED_LIMIT_MB = 8000
_CACHED_FROM_BYTES = 1e6
_SAME_PLACE_M = 3.0
_SAME_UNNAMED_M = 25.0
_SAME_NAME_M = 250.0


def read_json_chart(path: Path) -> Chart:
    try:
        document = json.loads(read_text(path))
        if "elements" in document:
            return from_overpass(path.name, document)
        if document["type"] in ("FeatureCollection", "Feature"):
            return from_geojson(path.name, document)
    except json.JSONDecodeError as error:
        raise FileError(path, f"line {error.lineno}: not valid JSON ({error.msg}).") from error
    except ValueError as error:
        raise FileError(path, str(error)) from error
    except (KeyError, TypeError, AttributeError, RecursionError, shapely.errors.ShapelyError):
        pass
    raise FileError(path, "neither GeoJSON features nor an Overpass answer.")


def _read_gpx(path: Path) -> Chart:
    marks = []
    for number, point in enumerate(gpx_points(path, "wpt"), start=1):
        try:
            lat_deg = coordinates.degrees(point.get("lat", ""), "latitude")
            marks.append(
                attributes.mark_from(
                    point, lat_deg, coordinates.degrees(point.get("lon", ""), "longitude")
                )
            )
        except ValueError as error:
            raise FileError(path, f"waypoint {number}: {error}") from error
    return Chart(marks, sources=[Source(path.name)])


_READERS: dict[str, Callable[[Path], Chart]] = {
    ".csv": read_mark_list,
    ".tsv": read_mark_list,
    ".json": read_json_chart,
    ".geojson": read_json_chart,
    ".gpx": _read_gpx,
}
CHART_SUFFIXES = frozenset({".000", ".zip", *_READERS})


def read_charts(paths: Sequence[Path]) -> Chart:
    """One chart from all of `paths`, in which a mark that several hold appears once."""
    # A cell's updates lie beside it.
    updates = [
        u
        for path in paths
        if path.suffix == ".000"
        for u in sorted(path.parent.glob(f"{glob.escape(path.stem)}.[0-9]*"))
    ]
    for path in paths:
        require_content(path)
    return remembered([*paths, *updates], "chart", partial(_read_charts, paths), _CACHED_FROM_BYTES)


def _read_charts(paths: Sequence[Path]) -> Chart:
    cells: list[Cell] = []
    lists: list[Chart] = []
    for path in paths:
        suffix = path.suffix.lower()
        if path.is_dir() or suffix == ".zip":
            cells += _cells_in_folder(path, path) if path.is_dir() else _cells_in_zip(path)
        elif suffix == ".000":
            cells.append(_read_cell(path))
        elif suffix[1:].isdigit():
            raise FileError(
                path, f"this is an S-57 update. Open {path.stem}.000, which applies its updates."
            )
        else:
            chart = _READERS.get(suffix, read_mark_list)(path)
            if not (chart.marks or chart.landmarks or chart.land):
                raise FileError(path, "it holds no marks with a position.")
            lists.append(chart)
    charts = quilt(cells) + lists
    return replace(Chart.joined(charts), marks=_each_once(charts))


def _read_cell(path: Path) -> Cell:
    # GDAL takes 50 MB, which a list of marks does not need.
    from chartfusion_gui.chart.s57 import read_cell

    return read_cell(path)


def _cells_in_folder(folder: Path, shown_as: Path) -> list[Cell]:
    files = sorted(file for file in folder.rglob("*.000") if not file.name.startswith("._"))
    if not files:
        raise FileError(shown_as, "it holds no S-57 cell (a file ending in .000).")
    try:
        return [
            _read_cell(file)
            for file in (with_progress(files, "Reading charts") if files[3:] else files)
        ]
    except FileError as error:
        raise FileError(shown_as / error.path.relative_to(folder), error.cause) from error


def _cells_in_zip(path: Path) -> list[Cell]:
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
            members = [
                member
                for member in archive.infolist()
                if Path(member.filename).suffix[1:].isdigit()
            ]
            if sum(member.file_size for member in members) > _UNPACKED_LIMIT_MB * 1e6:
                raise FileError(
                    path, f"it unpacks to more than the limit of {_UNPACKED_LIMIT_MB} MB."
                )
            archive.extractall(folder, members)
            return _cells_in_folder(Path(folder), path)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise FileError(path, "not a zip file that can be unpacked. Download it again.") from error


def _each_once(charts: Sequence[Chart]) -> list[Mark]:
    """Every chart's marks, less those that an earlier chart has too.

    Coverage does not decide it: a newer, smaller-scale cell may hold a mark that the other lacks.
    """
    marks = [mark for chart in charts for mark in chart.marks]
    if sum(bool(chart.marks) for chart in charts) < 2:
        return marks
    from scipy.spatial import KDTree

    owner = np.repeat(np.arange(len(charts)), [len(chart.marks) for chart in charts])
    places_m = earth_centred_m([mark.lat_deg for mark in marks], [mark.lon_deg for mark in marks])
    pairs = KDTree(places_m).query_pairs(_SAME_NAME_M, output_type="ndarray")
    earlier, later = pairs[owner[pairs[:, 0]] != owner[pairs[:, 1]]].T
    names = np.array([mark.name or "" for mark in marks], dtype=object)
    unnamed = (names[earlier] == "") | (names[later] == "")
    reach_m = np.where(
        unnamed,
        _SAME_UNNAMED_M,
        np.where(names[earlier] == names[later], _SAME_NAME_M, _SAME_PLACE_M),
    )
    repeats = set(
        later[np.linalg.norm(places_m[earlier] - places_m[later], axis=1) <= reach_m].tolist()
    )
    return [mark for i, mark in enumerate(marks) if i not in repeats]
