"""Writes scenes.jsonl."""

import json
from collections.abc import Iterable
from pathlib import Path

from chartfusion_gui.export.discrepancies import StandingReports
from chartfusion_gui.export.records import scene_record
from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Scene

SCENES_FILE = "scenes.jsonl"


def write_scenes(scenes: Iterable[Scene], path: Path) -> tuple[int, list[Discrepancy]]:
    """Returns how many there were, and the chart reports that stand at their end."""
    count, reports, partial = 0, StandingReports(), path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as file:
        for scene in scenes:
            print(json.dumps(scene_record(scene)), file=file)
            reports.note(scene)
            count += 1
    partial.replace(path)
    return count, reports.standing
