"""Tracks and sightings as CSV, GeoJSON and GPX. docs/formats.md describes them."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from chartfusion_gui.export.account import Sighting, Track
from chartfusion_gui.export.provenance import Provenance

FORMAT_VERSION = 1

Row = dict[str, str | float | None]
_TRACK_COLUMNS = ["name", "source", "leg", "time_utc", "elapsed_s", "lat", "lon"]
_SIGHTING_COLUMNS = [
    *("kind", "name", "first_seen_utc", "last_seen_utc", "elapsed_s", "seen_for_s"),
    *("nearest_m", "range_sigma_m", "range_source", "bearing_deg", "lat", "lon"),
]
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Tables:
    """`elapsed_s` counts from `start_s`, the voyage's start."""

    tracks: Sequence[Track]
    sightings: Sequence[Sighting]
    provenance: Provenance
    start_s: float

    def write_tracks_csv(self, path: Path) -> None:
        self._write_csv(path, _TRACK_COLUMNS, self._track_rows())

    def write_sightings_csv(self, path: Path) -> None:
        self._write_csv(path, _SIGHTING_COLUMNS, map(self._sighting_row, self.sightings))

    def write_geojson(self, path: Path) -> None:
        features = []
        for track in self.tracks:
            for number, leg in enumerate(track.legs, start=1):
                lon_lat = leg[:, :0:-1].round(7).tolist()
                properties: Mapping[str, object] = {
                    "kind": "track",
                    "name": track.name,
                    "source": track.source,
                    "leg": number,
                    "times_utc": list(map(self.provenance.utc, leg[:, 0].tolist())),
                }
                shape = ("LineString", lon_lat) if len(leg) > 1 else ("Point", lon_lat[0])
                features.append(_feature(shape, properties))
        for row in map(self._sighting_row, self.sightings):
            point = [row.pop("lon"), row.pop("lat")]
            features.append(_feature(None if None in point else ("Point", point), row))
        head = {"type": "FeatureCollection", "format_version": FORMAT_VERSION}
        path.write_text(json.dumps(head | self.provenance.fields | {"features": features}), "utf-8")

    def write_gpx(self, path: Path) -> None:
        root = Element(
            "gpx", version="1.1", creator="ChartFusion", xmlns="http://www.topografix.com/GPX/1/1"
        )
        _child(root, "metadata", {}, desc=self.provenance.sentence)
        for row in map(self._sighting_row, self.sightings):
            if row["lat"] is not None:
                texts = {"time": row["first_seen_utc"], "name": row["name"]}
                place = {axis: f"{row[axis]:.7f}" for axis in ("lat", "lon")}
                _child(root, "wpt", place, **texts, src=row["range_source"], type=row["kind"])
        for track in self.tracks:
            element = _child(root, "trk", {}, name=track.name, src=track.source)
            for leg in track.legs:
                segment = SubElement(element, "trkseg")
                for time_s, lat_deg, lon_deg in leg.tolist():
                    place = {"lat": f"{lat_deg:.7f}", "lon": f"{lon_deg:.7f}"}
                    _child(segment, "trkpt", place, time=self.provenance.utc(time_s))
        indent(root, " ")
        ElementTree(root).write(path, "utf-8", xml_declaration=True)

    def _track_rows(self) -> Iterator[Row]:
        for track in self.tracks:
            for number, leg in enumerate(track.legs, start=1):
                for time_s, lat_deg, lon_deg in leg.tolist():
                    when = self.provenance.utc(time_s), round(time_s - self.start_s, 3)
                    cells = track.name, track.source, number, *when
                    place = round(lat_deg, 7), round(lon_deg, 7)
                    yield dict(zip(_TRACK_COLUMNS, (*cells, *place), strict=True))

    def _sighting_row(self, seen: Sighting) -> Row:
        place, position = seen.place, seen.position
        cells: list[str | float | None] = [
            seen.kind,
            seen.name,
            self.provenance.utc(seen.first_s),
            self.provenance.utc(seen.last_s),
            round(seen.first_s - self.start_s, 3),
            round(seen.last_s - seen.first_s, 1),
            round(place.range_m, 1) if place else None,
            round(place.sigma_m, 1) if place else None,
            seen.source or None,
            round(place.bearing_deg, 1) if place else None,
            round(position.lat_deg, 7) if position else None,
            round(position.lon_deg, 7) if position else None,
        ]
        return dict(zip(_SIGHTING_COLUMNS, cells, strict=True))

    def _write_csv(self, path: Path, columns: list[str], rows: Iterable[Row]) -> None:
        """Each row says where it came from, so that the file stays a plain table."""
        fields = self.provenance.fields
        origin = list(map(_cell, fields.values()))
        # Without the byte order mark, spreadsheets misread accents.
        with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*columns, *fields])
            writer.writerows([*map(_cell, row.values()), *origin] for row in rows)


def _cell(value: str | float | None) -> str | float | None:
    """A spreadsheet would run a name that looks like a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _feature(shape: tuple[str, object] | None, properties: Mapping[str, object]) -> object:
    geometry = shape and {"type": shape[0], "coordinates": shape[1]}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _child(parent: Element, tag: str, attributes: dict[str, str], /, **texts: object) -> Element:
    element = SubElement(parent, tag, attributes)
    for name, text in texts.items():
        if text is not None:
            SubElement(element, name).text = _NOT_XML.sub("\ufffd", str(text))
    return element
