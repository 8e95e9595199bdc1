"""Chart reports as GeoJSON, each with its picture beside it."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Scene

REPORTS_FILE = "discrepancies.geojson"
FORMAT_VERSION = 1


def noting_discrepancies(scenes: Iterable[Scene], folder: Path) -> Iterator[Scene]:
    """Passes the scenes on, and writes the reports that stand once the last has gone by."""
    reports: dict[int, Discrepancy] = {}
    scene = None
    for scene in scenes:
        if scene.eye:
            # One that is near and no longer listed was withdrawn, or joined with another.
            reports = {n: r for n, r in reports.items() if not r.is_listed_from(scene.eye)}
            reports |= {report.number: report for report in scene.discrepancies}
        yield scene
    features = []
    for report in reports.values():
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
        "mode": scene and scene.mode,
    }
    (folder / REPORTS_FILE).write_text(json.dumps(head | {"features": features}, indent=1), "utf-8")
