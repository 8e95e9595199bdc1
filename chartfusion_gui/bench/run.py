"""Runs the benchmarks."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from chartfusion_gui.bench import files, fusion, inputs, launching, live, replay, soak, stereo
from chartfusion_gui.progress import tell

Result = TypeVar("Result")
Figures = Mapping[str, float | None]

_DAY_S, _MARKS = 87_000, 100_000


def _alone(work: Callable[..., Result], *arguments: object) -> Result:
    """In a fresh process, so that one measurement's memory and threads do not count in the next."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


@contextmanager
def _scratch() -> Iterator[Path]:
    """With settings and caches of its own, so that the user's neither count nor change."""
    home = os.environ.get("CHARTFUSION_HOME", "")
    with tempfile.TemporaryDirectory() as name:
        os.environ["CHARTFUSION_HOME"] = str(Path(name, "home"))
        try:
            yield Path(name)
        finally:
            os.environ["CHARTFUSION_HOME"] = home


def _measurements(part: str, scratch: Path, soak_minutes: float) -> Iterator[Figures]:
    if part == "fusion":
        with suppress(ImportError):
            _alone(fusion.export_baseline, scratch / "detr.onnx")
        voyages = {name: _voyage(scratch, name) for name in ("540p", "1080p")}
        voyages["1080p_gps_alone"] = inputs.with_gps_alone(voyages["1080p"], scratch / "gps")
        yield _alone(fusion.time_fusion, scratch / "detr.onnx", voyages)
        yield _alone(files.time_processing, voyages["1080p"])
    elif part == "stereo":
        yield _alone(stereo.time_stereo)
        yield _alone(stereo.time_traffic, stereo.render_harbour(scratch / "harbour"))
    elif part == "window":
        yield launching.time_launching()
        yield _alone(replay.time_playing, _voyage(scratch, "1080p"))
        hour = inputs.lengthened(_voyage(scratch, "1080p, compact"), scratch / "hour", 3600)
        yield _alone(replay.time_seeking, hour)
        yield _alone(replay.time_acting, scratch)
    elif part == "live":
        yield _alone(live.time_live, _voyage(scratch, "720p"), "live_quiet", 0, 10)
        yield _alone(live.time_live, _voyage(scratch, "720p"), "live_busy", 300, 50)
    elif part == "files":
        made = {
            "tenth_of_the_log": inputs.write_long_log(scratch / "tenth.nmea", _DAY_S // 10),
            "log": inputs.write_long_log(scratch / "day.nmea", _DAY_S),
            "stamped_log": inputs.stamped(scratch / "day.nmea", scratch / "stamped.nmea"),
            "tenth_of_the_chart": inputs.write_large_chart(scratch / "tenth.csv", _MARKS // 10),
            "chart": inputs.write_large_chart(scratch / "marks.csv", _MARKS),
        }
        yield files.time_opening(made)
        yield _alone(replay.time_large_chart, made["log"], made["chart"])
    else:
        short = _voyage(scratch, "720p")
        yield _alone(soak.soak_watch, short, soak_minutes / 5)
        yield _alone(soak.soak_live_window, short, soak_minutes / 2)
        damaged = inputs.lengthened(short, scratch / "damaged", 1800, damaged=True)
        yield _alone(soak.soak_replay_window, damaged, soak_minutes / 2)


@cache
def _voyage(scratch: Path, name: str) -> Path:
    render = partial(inputs.render_voyage, scratch / name)
    return {
        "540p": partial(render, fusion.PAPER_SIZE_PX, 8, 15),
        "720p": partial(render, (1280, 720), 1, 30),
        "1080p": partial(render, (1920, 1080), 8, 30),
        "1080p, compact": partial(render, (1920, 1080), 1, 30, quality=30),
    }[name]()


def run_benchmarks(parts: Sequence[str], soak_minutes: float) -> dict[str, float | None]:
    """Without torch there is no baseline, and the ratios to it are None."""
    figures: dict[str, float | None] = {}
    with _scratch() as scratch:
        for number, part in enumerate(parts, start=1):
            tell(f"Timing {part} ({number} of {len(parts)})")
            for found in _measurements(part, scratch, soak_minutes):
                figures |= {name: value and round(value, 1) for name, value in found.items()}
    return figures
