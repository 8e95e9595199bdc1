"""Chart reports as GeoJSON, each with its picture beside it."""

import json
from collections.abc import Iterable
from pathlib import Path

from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Scene

REPORTS_FILE = "discrepancies.geojson"
FORMAT_VERSION = 1


class StandingReports:
    """Takes scenes in order of time, and keeps the reports that have not been withdrawn."""

    def __init__(self) -> None:
        self._by_number: dict[int, Discrepancy] = {}

    @property
    def standing(self) -> list[Discrepancy]:
        return list(self._by_number.values())

    def note(self, scene: Scene) -> None:
        # Without a survey, as in a gap in the video, a scene lists none.
        if scene.eye and scene.alignment:
            # One that is near and no longer listed was withdrawn, or joined with another.
            far = {n: r for n, r in self._by_number.items() if not r.is_listed_from(scene.eye)}
            self._by_number = far | {report.number: report for report in scene.discrepancies}


def write_discrepancies(
    reports: Iterable[Discrepancy], folder: Path, provenance: Provenance
) -> None:
    features = []
    for report in reports:
        picture = folder / f"discrepancy-{report.number}.jpg"
        picture.write_bytes(report.picture_jpeg)
        mark, position = report.mark, report.position
        properties = {
            "kind": report.kind,
            "name": mark and mark.name,
            "text": report.text,
            "time": round(report.time_s, 3),
            "charted": mark and [mark.lon_deg, mark.lat_deg],
            "sigma_m": round(report.sigma_m, 1),
            "picture": picture.name,
        }
        point = {
            "type": "Point",
            "coordinates": [round(position.lon_deg, 7), round(position.lat_deg, 7)],
        }
        features.append({"type": "Feature", "geometry": point, "properties": properties})
    head = {
        "type": "FeatureCollection",
        "format_version": FORMAT_VERSION,
    } | provenance.fields
    (folder / REPORTS_FILE).write_text(json.dumps(head | {"features": features}, indent=1), "utf-8")
