"""Reads a measured and a reported track, from whatever holds them, into one rig's frame."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.sensors.nmea_log import NmeaLog, read_log, read_recorded_log
from chartfusion_gui.settings.boat import Site
from chartfusion_gui.traffic.track_tables import read_track_table
from chartfusion_gui.traffic.verification import Comparison, compared
from chartfusion_gui.voyage import manifest
from chartfusion_gui.voyage.bags import read_bag
from chartfusion_gui.voyage.file_kinds import Kind, holds_sentences, kind_of
from chartfusion_gui.voyage.gpx_track import add_gpx_track

USUAL_HULL_M = 10.0
_ROW_EVERY_S = 0.9
_LISTED = 12


@dataclass(frozen=True)
class Track:
    """Rows of time and a place: latitude and longitude if `on_earth`, else metres ahead of a rig
    and to its right. Rows that we measured go on with the camera's place and two sigmas.
    """

    path: Path
    rows: Array
    on_earth: bool
    mmsi: int | None = None
    hull_m: float | None = None


def compare_files(
    measured_path: Path,
    reported_path: Path,
    site: Site | None = None,
    vessel: str | None = None,
    mmsi: int | None = None,
    hull_m: float | None = None,
    span_s: tuple[float, float] = (-math.inf, math.inf),
) -> tuple[Comparison, Site | None]:
    """Also gives the site that the comparison's frame belongs to."""
    measured = _read(measured_path, vessel, None)
    reported = _read(reported_path, None, mmsi or measured.mmsi)
    if site is None and measured.on_earth and reported.on_earth and measured.rows.shape[1] > 3:
        site = Site(lat_deg=measured.rows[0, 3], lon_deg=measured.rows[0, 4], heading_deg=0)
    rows = [_in_frame(track, site) for track in (measured, reported)]
    hull_m = reported.hull_m or USUAL_HULL_M if hull_m is None else hull_m
    wanted = (span_s[0] <= rows[0][:, 0]) & (rows[0][:, 0] <= span_s[1])
    return compared(rows[0][wanted], rows[1], hull_m), site


def _in_frame(track: Track, site: Site | None) -> Array:
    if not track.on_earth:
        return track.rows
    if site is None:
        raise FileError(
            track.path,
            "it holds latitudes and longitudes. Say where the rig stood: --site LAT,LON,HEADING.",
        )
    rows, origin = track.rows.copy(), Position(site.lat_deg, site.lon_deg)
    axes = east_north_m(1.0, np.array([site.heading_deg, site.heading_deg + 90]))
    for first in (1, 3)[: rows.shape[1] // 3]:
        rows[:, first : first + 2] = origin.east_north_m(*rows[:, first : first + 2].T) @ axes.T
    return rows


def _read(path: Path, vessel: str | None, mmsi: int | None) -> Track:
    require_content(path)
    log = NmeaLog()
    if path.suffix.lower() == ".jsonl":
        return _from_scenes(path, vessel)
    if path.suffix.lower() == ".gpx":
        add_gpx_track(path, log)
    elif (kind := kind_of(path)) is Kind.VOYAGE:
        log = read_recorded_log((path if path.is_dir() else path.parent) / manifest.LOG_FILE)
    elif kind is Kind.BAG:
        read_bag(path, log)
    elif kind is Kind.LOG and holds_sentences(path):
        log = read_log([path])
    else:
        return Track(path, *read_track_table(path, mmsi))
    return _from_log(path, log, mmsi)


def _from_log(path: Path, log: NmeaLog, mmsi: int | None) -> Track:
    """The receiver's own track, unless an AIS target is asked for or is all that there is."""
    if not log.instruments.ship.dated:
        raise FileError(path, "it has no dates, so it cannot be compared with another track.")
    own = log.instruments.ship.track()
    targets = {
        number: target
        for number, target in log.instruments.ais.targets.items()
        if len(target.fixes) > 1 and not target.identity.is_aid
    }
    if len(own) > 1 and (mmsi is None or not targets or mmsi in log.instruments.ais.own_mmsis):
        return Track(path, own, True)
    if mmsi is None and len(targets) == 1:
        (mmsi,) = targets
    if mmsi not in targets:
        held = ", ".join(
            f"{n} {t.identity.name or ''}".strip() for n, t in [*targets.items()][:_LISTED]
        )
        raise FileError(
            path, f"choose one of its tracks with --mmsi: {held}." if held else "it holds no track."
        )
    who, fixes = targets[mmsi].identity, targets[mmsi].fixes
    hull_m = who.length_m and who.length_m / 2 + abs(who.antenna_forward_m)
    return Track(path, np.array([fix[:3] for fix in fixes]), True, mmsi, hull_m)


def _from_scenes(path: Path, vessel: str | None) -> Track:
    """One boat's stereo ranges in what `process` wrote."""
    rows: dict[str, list[list[float]]] = {}
    mmsis: dict[str, int] = {}
    on_earth = Counter[bool]()
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, start=1):
            try:
                scene = json.loads(line) if line.strip() else {"vessels": []}
                for boat in scene["vessels"]:
                    if boat.get("range_source") == "stereo" and boat["xyxy"]:
                        track = rows.setdefault(boat["id"], [])
                        if not track or scene["time"] - track[-1][0] >= _ROW_EVERY_S:
                            track.append(_row(scene["time"], boat))
                            on_earth[boat["lat"] is not None] += 1
                        mmsis |= {boat["id"]: boat["mmsi"]} if boat["mmsi"] else {}
            except (ValueError, KeyError, TypeError) as error:
                raise FileError(
                    path, f"line {number} is not a scene that `process` wrote."
                ) from error
    if len(on_earth) > 1:
        raise FileError(
            path, "own position is known in only some of its scenes. Cut out the others."
        )
    vessel = f"camera-{vessel}" if vessel and vessel.isdigit() else vessel
    if vessel is None and len(rows) == 1:
        (vessel,) = rows
    if vessel not in rows:
        held = ", ".join(sorted(rows, key=lambda name: -len(rows[name]))[:_LISTED])
        raise FileError(
            path, f"choose a boat with --vessel: {held}." if held else "it holds no stereo ranges."
        )
    return Track(path, np.array(rows[vessel]), True in on_earth, mmsis.get(vessel))


def _row(time_s: float, boat: dict[str, float]) -> list[float]:
    right_m, ahead_m = east_north_m(boat["range_m"], boat["bearing_deg"]).tolist()
    sigmas_m = boat["range_sigma_m"], boat["across_sigma_m"]
    if boat["lat"] is None:
        return [time_s, ahead_m, right_m, 0.0, 0.0, *sigmas_m]
    camera = Position(boat["lat"], boat["lon"]).moved(-right_m, -ahead_m)
    return [time_s, boat["lat"], boat["lon"], camera.lat_deg, camera.lon_deg, *sigmas_m]
