"""Simulated voyages, logs and charts to time the product on."""

import shutil
from pathlib import Path
from typing import Any

import av
import numpy as np
from pyais import encode_dict

from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.sensors import writing
from chartfusion_gui.settings.boat import Boat
from chartfusion_gui.simulation.harbour import ORIGIN, START_S, invented_passage
from chartfusion_gui.simulation.instruments import SensorErrors, sentences
from chartfusion_gui.simulation.simulator import (
    Plan,
    describe_voyage,
    simulate,
    write_chart_and_log,
)

_SEED = 77
_DAMAGED_SHARE = 0.005


def render_voyage(
    folder: Path,
    size_px: tuple[int, int],
    seconds: float,
    frames_a_second: int,
    seed: int = _SEED,
    quality: int = 21,
) -> Path:
    rng = np.random.default_rng(seed)
    folder.mkdir()
    plan = Plan(
        seconds, size_px, frames_a_second, quality=quality, errors=SensorErrors(heading_bias_deg=3)
    )
    simulate(invented_passage(seconds, rng), plan, folder, rng)
    return folder


def with_gps_alone(voyage: Path, folder: Path) -> Path:
    """A copy with no compass and no IMU."""
    (log,) = shutil.copytree(voyage, folder).glob("*.nmea")
    lines = log.read_text().splitlines(keepends=True)
    log.write_text("".join(line for line in lines if "$GP" in line))
    return folder


def stamped(log: Path, path: Path) -> Path:
    """A copy of a long log, with a logger's time before each line."""
    lines = log.read_text().splitlines()
    times = np.datetime64(round(START_S), "s") + np.arange(len(lines)) * np.timedelta64(43, "ms")
    path.write_text("".join(map("{}Z {}\n".format, np.datetime_as_string(times), lines)))
    return path


def lengthened(short: Path, folder: Path, seconds: float, damaged: bool = False) -> Path:
    """One long video that repeats the short voyage's, over a log of the whole length."""
    rng = np.random.default_rng(_SEED)
    folder.mkdir()
    passage = invented_passage(seconds, rng)
    write_chart_and_log(passage, sentences(passage, seconds, SensorErrors(), rng), folder)
    describe_voyage(passage, folder, Boat())
    (clip,) = short.glob("*.mp4")
    with av.open(clip) as source, av.open(folder / clip.name, "w") as long:
        stream = long.add_stream_from_template(source.streams.video[0])
        tick_s, ticks = source.streams.video[0].time_base, source.streams.video[0].duration
        assert tick_s
        assert ticks
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux() if p.size]
        for shift in range(0, int(seconds / tick_s), ticks):
            for data, pts, dts, is_keyframe in packets:
                ruined = damaged and rng.random() < _DAMAGED_SHARE
                packet = av.Packet(data[:20] + rng.bytes(len(data[20:])) if ruined else data)
                packet.pts, packet.dts = (pts or 0) + shift, (dts or 0) + shift
                packet.time_base, packet.is_keyframe, packet.stream = tick_s, is_keyframe, stream
                long.mux(packet)
    return folder


def write_long_log(path: Path, seconds: int) -> Path:
    """23 sentences a second: a fix, noisy heading and attitude at 10 Hz, and two of 300 ships."""
    rng, ais = np.random.default_rng(_SEED), []
    for number, (east_m, north_m) in enumerate(rng.normal(0, 5000, (3000, 2)).tolist()):
        at = ORIGIN.moved(east_m, north_m)
        report: dict[str, Any] = {"type": 1, "mmsi": 200_000_001 + number % 300, "speed": 5}
        report |= {"course": 90, "lat": at.lat_deg, "lon": at.lon_deg}
        ais += encode_dict(report, sentence_type="VDM")
    with path.open("w", encoding="ascii") as file:
        for second in range(seconds):
            turned_deg = second / 35
            at = ORIGIN.moved(*east_north_m(5000.0, turned_deg))
            lines = [writing.rmc(START_S + second, at, 2.5, turned_deg + 90)]
            for yaw, pitch, roll in rng.normal(0, (1, 1, 3), (10, 3)).tolist():
                lines += [writing.hdt(turned_deg + 90 + yaw), writing.xdr(pitch, roll)]
            print(*lines, *ais[2 * second % len(ais) :][:2], sep="\r\n", file=file)
    return path


def write_large_chart(path: Path, marks: int) -> Path:
    places = np.random.default_rng(_SEED).uniform(-1.5, 1.5, (marks, 2))
    with path.open("w", encoding="ascii") as file:
        print("name,lat,lon,colour,shape,light", file=file)
        for number, (north_deg, east_deg) in enumerate(places.tolist()):
            place = f"{ORIGIN.lat_deg + north_deg:.6f},{ORIGIN.lon_deg + east_deg:.6f}"
            look = "red,can,Fl R 4s" if number % 2 else "green,conical,"
            print(f"Mark {number},{place},{look}", file=file)
    return path
