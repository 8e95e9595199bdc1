"""S-57 cells with their updates, through GDAL."""

import csv
import math
import shutil
import tempfile
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pyogrio
import shapely
from pyogrio.errors import DataLayerError, DataSourceError

from chartfusion_gui.chart import vocabulary
from chartfusion_gui.chart.chart import Chart, Source, polygons, shallows_in
from chartfusion_gui.chart.quilting import Cell
from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.scene.features import Landmark, LandmarkKind, Mark

# Inland ENC classes that GDAL's catalogue lacks. It would drop their attributes.
_INLAND_CLASSES = {17028: ("bcnlat_inland", "BCNSHP"), 17029: ("boylat_inland", "BOYSHP")}
_MARK_LAYERS = (
    *(
        f"{structure}{kind}"
        for structure in ("BOY", "BCN")
        for kind in ("LAT", "CAR", "ISD", "SAW", "SPP")
    ),
    *("BOYINB", "boywtw", "bcnwtw"),
    *(layer for layer, _ in _INLAND_CLASSES.values()),
)
_HAZARD_LAYERS: dict[str, LandmarkKind] = {
    "WRECKS": "wreck",
    "UWTROC": "rock",
    "OBSTRN": "obstruction",
}
_DEPTH_LAYERS = ("DEPARE", "DRGARE", "depare")
_LAYERS = (*_MARK_LAYERS, *_HAZARD_LAYERS, *_DEPTH_LAYERS, "LIGHTS", "DAYMAR", "LNDARE", "M_COVR")
_FIELDS = (
    "OBJNAM",
    "NOBJNM",
    "COLOUR",
    "BOYSHP",
    "BCNSHP",
    "LITCHR",
    "SIGGRP",
    "SIGPER",
    "CATCOV",
    "DRVAL1",
)

Record = tuple[shapely.Geometry, dict[str, str]]


@cache
def _catalogue() -> tempfile.TemporaryDirectory[str]:
    """GDAL's object catalogue with the inland classes added. GDAL loads it once a process."""
    folder = tempfile.TemporaryDirectory(prefix="chartfusion-s57-")
    for table in Path(pyogrio.get_gdal_data_path()).glob("s57*.csv"):
        shutil.copyfile(table, Path(folder.name, table.name))
    with Path(folder.name, "s57objectclasses.csv").open("a", newline="") as table_file:
        csv.writer(table_file, lineterminator="\n").writerows(
            [
                code,
                layer,
                layer,
                f"{shape};COLOUR;NOBJNM;OBJNAM;",
                "INFORM;",
                "SORDAT;",
                "G",
                "Point;",
            ]
            for code, (layer, shape) in _INLAND_CLASSES.items()
        )
    pyogrio.set_gdal_config_options({"S57_CSV": folder.name})
    return folder


def read_cell(path: Path) -> Cell:
    require_content(path)
    _catalogue()
    try:
        # GDAL warns of every attribute that is not in its catalogue.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            meta, _, _, columns = pyogrio.raw.read(path, layer="DSID")
            header = {
                name: _text(column[0]) for name, column in zip(meta["fields"], columns, strict=True)
            }
            layers = _read_layers(path)
        scale, last_update, issued = (
            int(header["DSPM_CSCL"]),
            int(header["DSID_UPDN"]),
            header["DSID_ISDT"],
        )
        source = Source(
            path.stem,
            f"{issued[:4]}-{issued[4:6]}-{issued[6:]}",
            int(header["DSID_EDTN"]),
            last_update,
        )
    except (DataSourceError, DataLayerError, ValueError, KeyError, IndexError) as error:
        raise FileError(
            path, "not an S-57 cell, or a damaged one. Encrypted (S-63) cells cannot be read."
        ) from error
    if source.edition == 0:
        return Cell(
            Chart(problems=[f"{path.name}: an update cancels this cell, so it is left out."]),
            scale,
            shapely.Polygon(),
        )

    problems = []
    newest = max(
        int(update.suffix[1:]) for update in path.parent.glob(f"{path.stem}.[0-9][0-9][0-9]")
    )
    if newest > last_update:
        problems.append(
            f"{path.name}: update {last_update + 1:03} is missing or damaged, so updates up to "
            f"{newest:03} are not applied. Download the cell again."
        )
    marks, landmarks = _features(layers)
    covered = [area for area, record in layers["M_COVR"] if record["CATCOV"] == "1"]
    land = polygons(shapely.make_valid([area for area, _ in layers["LNDARE"]]))
    coverage = shapely.union_all(shapely.make_valid(covered))
    # A depth that the chart does not know may be any.
    shallows = [
        shallow
        for layer in _DEPTH_LAYERS
        for area, record in layers[layer]
        for shallow in shallows_in(shapely.make_valid(area), float(record["DRVAL1"] or 0))
    ]
    chart = Chart(marks, landmarks, land, [source], problems, polygons(coverage), shallows)
    return Cell(chart, scale, coverage)


def _text(value: object) -> str:
    if isinstance(value, np.ndarray):
        return ",".join(map(str, value))
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _read_layers(path: Path) -> defaultdict[str, list[Record]]:
    """One query for all, since each opening parses the whole cell again."""
    present = [name for name in pyogrio.list_layers(path)[:, 0] if name in _LAYERS]
    layers = defaultdict[str, list[Record]](list)
    if present:
        query = " UNION ALL ".join(f"SELECT '{name}' AS layer, * FROM {name}" for name in present)
        meta, _, geometries, columns = pyogrio.raw.read(
            path, sql=query, columns=["layer", *_FIELDS]
        )
        for geometry, *values in zip(
            shapely.from_wkb(geometries, on_invalid="fix"), *columns, strict=True
        ):
            record = dict.fromkeys(_FIELDS, "") | dict(
                zip(meta["fields"], map(_text, values), strict=True)
            )
            if geometry is not None and not geometry.is_empty:
                layers[record["layer"]].append((geometry, record))
    return layers


def _features(layers: defaultdict[str, list[Record]]) -> tuple[list[Mark], list[Landmark]]:
    def place(geometry: shapely.Geometry) -> tuple[float, float]:
        point = geometry.representative_point()
        return point.y, point.x

    def name(record: dict[str, str]) -> str | None:
        return record["OBJNAM"] or record["NOBJNM"] or None

    # A light or a daymark shares the exact position of the structure that carries it.
    lights = {
        place(at): vocabulary.light(
            r["LITCHR"], r["SIGGRP"], vocabulary.colours(r["COLOUR"]), r["SIGPER"]
        )
        for at, r in reversed(layers["LIGHTS"])
    }
    daymarks = {
        place(at): tuple(dict.fromkeys(vocabulary.colours(r["COLOUR"])))
        for at, r in layers["DAYMAR"]
    }
    marks = []
    for layer in _MARK_LAYERS:
        structure = vocabulary.structure(layer)
        for geometry, record in layers[layer]:
            at = place(geometry)
            colours = vocabulary.colours(record["COLOUR"]) or daymarks.get(at, ())
            shape = vocabulary.shape(record["BOYSHP"] or record["BCNSHP"], structure)
            marks.append(Mark(name(record), *at, structure, colours, shape, lights.get(at)))
    carried = {(mark.lat_deg, mark.lon_deg) for mark in marks}
    landmarks = [
        Landmark("light", None, *at, light) for at, light in lights.items() if at not in carried
    ]
    for layer, kind in _HAZARD_LAYERS.items():
        landmarks += [
            Landmark(kind, name(record), *place(geometry)) for geometry, record in layers[layer]
        ]
    return marks, landmarks
