"""What a file holds and what is wrong with it, for `inspect`."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.chart.reader import read_charts
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.gpx_files import gpx_points
from chartfusion_gui.sensors.nmea_log import NmeaLog, read_log
from chartfusion_gui.sensors.summary import summarise_log
from chartfusion_gui.settings.boat import USUAL_TOLERANCE_S
from chartfusion_gui.stereo.calibration_files import read_calibration
from chartfusion_gui.stereo.pairing import Timeline
from chartfusion_gui.voyage.bags import read_bag
from chartfusion_gui.voyage.file_kinds import Kind, kind_of
from chartfusion_gui.voyage.footage import Footage
from chartfusion_gui.voyage.frame_log import read_frame_log
from chartfusion_gui.voyage.gpx_track import add_gpx_track
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.voyage.sides import side_of

_OF_LOGS = ("sentences", "ais_vessels_with_position", "problems")
_TIMELINE_CELLS = 60


def describe(path: Path) -> dict[str, Any]:
    kind = kind_of(path)
    found: dict[str, Any] = {"kind": kind.value}
    if kind is Kind.CHART:
        return found | _describe_chart(read_charts([path]))
    if kind is Kind.CALIBRATION:
        return found | read_calibration(path).summary()
    if kind is Kind.LOG:
        return found | summarise_log(read_log([path]))
    if kind is Kind.TRACK:
        add_gpx_track(path, log := NmeaLog())
        marks = _describe_chart(read_charts([path])) if gpx_points(path, "wpt") else {}
        return found | marks | summarise_log(log)
    if kind is Kind.FRAME_LOG:
        return found | summarise_log(read_frame_log(path))
    if kind is Kind.BAG:
        bag = read_bag(path, log := NmeaLog())
        cameras = [
            _describe_camera(topic, Footage([bag.cameras[topic]])) for topic in sorted(bag.cameras)
        ]
        found |= {"messages": sum(bag.topics.values()), "topics": bag.topics}
        found |= {key: value for key, value in summarise_log(log).items() if key not in _OF_LOGS}
        found |= {"frames": max((c["frames"] for c in cameras), default=0), "cameras": cameras}
        pairing = _describe_pairing({topic: Footage([s]) for topic, s in bag.cameras.items()})
        return found | pairing | {"problems": log.problems}
    voyage = open_voyage([path])
    start_s, end_s = voyage.span_s
    cameras = [_describe_camera(camera.mount.name, camera.footage) for camera in voyage.cameras]
    footages = {camera.mount.name: camera.footage for camera in voyage.cameras}
    return found | {
        "mode": voyage.mode.value,
        "start": datetime.fromtimestamp(start_s, UTC).isoformat(timespec="seconds")
        if voyage.dated
        else None,
        "seconds": round(end_s - start_s, 2),
        "fixes": len(voyage.log.fix_times_s),
        "frames": cameras[0]["frames"] if cameras else 0,
        "cameras": cameras,
        **_describe_pairing(footages),
        "marks": len(voyage.chart.marks),
        "problems": voyage.problems,
    }


def _describe_camera(name: str, footage: Footage) -> dict[str, Any]:
    return {
        "name": name,
        "size": "{}x{}".format(*footage.size_px),
        "frames": footage.count_frames(),
    }


def _describe_pairing(footages: Mapping[str, Footage]) -> dict[str, Any]:
    """How the frames of a rig, or of cameras named left and right, pair up."""
    sides = {side_of(name): footage for name, footage in footages.items()}
    timeline = next(filter(None, (footage.timeline() for footage in footages.values())), None)
    if timeline is None and "left" in sides and "right" in sides:
        timeline = Timeline(sides["left"].times_s(), sides["right"].times_s(), USUAL_TOLERANCE_S)
    if timeline is None:
        return {}
    rows = {"left": timeline.left_s, "right": timeline.right_s, "pairs": timeline.paired_s}
    start_s, end_s = timeline.span_s
    moments_s = np.linspace(start_s, end_s, _TIMELINE_CELLS + 1)

    def drawn(times_s: Array) -> str:
        gaps_s = timeline.gaps_s(times_s)
        return "".join(
            "." if any(low < after and before < high for low, high in gaps_s) else "#"
            for before, after in pairwise(moments_s)
        )

    return {
        "pairs": len(timeline.paired_s),
        "unpaired": len(timeline.left_s) - len(timeline.paired_s),
        "median_skew_s": round(float(np.median(timeline.skews_s)), 3),
        "timeline": [f"{drawn(times_s)} {name}" for name, times_s in rows.items()],
        "gaps": [
            {"from_s": round(low - start_s, 1), "to_s": round(high - start_s, 1)}
            for low, high in timeline.gaps_s(timeline.paired_s)
        ],
    }


def _describe_chart(chart: Chart) -> dict[str, Any]:
    only = asdict(chart.sources[0]) if len(chart.sources) == 1 else {}
    return {
        "marks": len(chart.marks),
        "buoys": sum(mark.structure == "buoy" for mark in chart.marks),
        "beacons": sum(mark.structure == "beacon" for mark in chart.marks),
        "hazards": sum(landmark.kind != "light" for landmark in chart.landmarks),
        "other_lights": sum(landmark.kind == "light" for landmark in chart.landmarks),
        "land_areas": len(chart.land),
        "date": chart.date,
        **{key: only[key] for key in ("edition", "last_update") if only.get(key) is not None},
        "sources": [source.name for source in chart.sources],
        "problems": chart.problems,
        "items": [
            {
                "name": m.name,
                "lat": m.lat_deg,
                "lon": m.lon_deg,
                "colour": list(m.colours) or None,
                "shape": m.shape,
                "light": m.light,
            }
            for m in chart.marks
        ],
    }
