"""GeoJSON charts, which is also how a voyage keeps its marks."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import shapely

from chartfusion_gui import tables
from chartfusion_gui.chart import attributes, coordinates
from chartfusion_gui.chart.chart import Chart, Source, polygons, shallows_in
from chartfusion_gui.chart.seamarks import seamark
from chartfusion_gui.scene.features import HAZARDS, Landmark, Mark


def from_geojson(name: str, document: Mapping[str, Any]) -> Chart:
    """Points are marks unless their `kind` names a hazard or a light. Areas of `kind` land are
    land, and those of `kind` depth have a `least_depth_m`.
    """
    chart = Chart(sources=[Source(name, document.get("chart_date"))])
    unplaced = 0
    for feature in document.get("features", [document]):
        geometry = feature.get("geometry")
        properties = {key: _text(value) for key, value in (feature.get("properties") or {}).items()}
        if not geometry:
            unplaced += 1
        elif geometry["type"] in ("Point", "MultiPoint"):
            points = (
                [geometry["coordinates"]]
                if geometry["type"] == "Point"
                else geometry["coordinates"]
            )
            for lon, lat, *_ in points:
                place = (
                    coordinates.degrees(str(lat), "latitude"),
                    coordinates.degrees(str(lon), "longitude"),
                )
                match _point(properties, *place):
                    case Mark() as mark:
                        chart.marks.append(mark)
                    case Landmark() as landmark:
                        chart.landmarks.append(landmark)
        elif properties.get("kind", "").casefold() == "land":
            chart.land.extend(polygons(shapely.make_valid(shapely.geometry.shape(geometry))))
        elif properties.get("kind", "").casefold() == "depth":
            area = shapely.make_valid(shapely.geometry.shape(geometry))
            chart.shallows.extend(shallows_in(area, _least_depth_m(properties)))
    if unplaced:
        chart.problems.append(f"{name}: {unplaced} features have no position and are left out.")
    return chart


def _least_depth_m(properties: Mapping[str, str]) -> float:
    text = properties.get("least_depth_m") or "0"
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"least_depth_m: {text!r} is not a number.") from None


def _text(value: object) -> str:
    return (
        ";".join(map(str, value))
        if isinstance(value, list)
        else ""
        if value is None
        else str(value)
    )


def _point(properties: Mapping[str, str], lat_deg: float, lon_deg: float) -> Mark | Landmark | None:
    if "seamark:type" in properties:
        return seamark(properties, lat_deg, lon_deg)
    keyed = {tables.key(name): value for name, value in properties.items()}
    mark = attributes.mark_from(keyed, lat_deg, lon_deg)
    for kind in (*HAZARDS, "light"):
        if keyed.get("kind", "").casefold() == kind:
            return Landmark(kind, mark.name, lat_deg, lon_deg, mark.light)
    return mark


def write_geojson(chart: Chart, path: Path) -> None:
    def feature(geometry: shapely.Geometry, properties: Mapping[str, object]) -> dict[str, object]:
        return {
            "type": "Feature",
            "geometry": shapely.geometry.mapping(geometry),
            "properties": properties,
        }

    features = []
    for point in [*map(asdict, chart.marks), *map(asdict, chart.landmarks)]:
        place = shapely.Point(point.pop("lon_deg"), point.pop("lat_deg"))
        features.append(feature(place, {key: value for key, value in point.items() if value}))
    areas: list[tuple[shapely.Polygon, Mapping[str, object]]] = [
        *((land, {"kind": "land"}) for land in chart.land),
        *((s.area, {"kind": "depth", "least_depth_m": s.least_m}) for s in chart.shallows),
    ]
    features += [
        feature(shapely.transform(area, lambda xy: xy.round(7)), properties)
        for area, properties in areas
    ]
    document = {"type": "FeatureCollection", "chart_date": chart.date, "features": features}
    path.write_text(json.dumps(document), "utf-8")
