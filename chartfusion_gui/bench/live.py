"""The real window's frame rate and delay, live from a stand-in boat."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from chartfusion_gui.bench import equipment
from chartfusion_gui.bench.window import Watcher, run_for, shown_window
from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.settings.profiles import CameraSetup, Profile
from chartfusion_gui.voyage.opening import open_voyage

_WARM_UP_S = 3.0
_LIVE_S = 12.0


@contextmanager
def stand_in_boat(folder: Path, fitting: equipment.Fitting) -> Iterator[tuple[Profile, Chart, Any]]:
    """Gives how to reach it, its chart, and when each numbered frame was sent."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    sent_s = context.RawArray("d", 256)
    boat = context.Process(target=equipment.serve, args=(folder, fitting, theirs, sent_s))
    boat.start()
    try:
        (camera_port, nmea_port), voyage = ours.recv(), open_voyage([folder])
        address = f"http://127.0.0.1:{camera_port}/"
        camera = CameraSetup(address=address, mount=voyage.cameras[0].mount)
        yield (
            Profile(cameras=(camera,), links=(f"tcp://127.0.0.1:{nmea_port}",)),
            voyage.chart,
            sent_s,
        )
    finally:
        boat.kill()


def time_live(folder: Path, name: str, ais_targets: int, attitude_hz: int) -> dict[str, float]:
    """The delay runs from the camera sending a frame to the window having painted it."""
    fitting, delays_ms = equipment.Fitting(ais_targets, attitude_hz), []
    with stand_in_boat(folder, fitting) as (profile, chart, sent_s):
        window = shown_window()
        page = window.live(LiveSession(profile, chart, load_method()), None)
        run_for(_WARM_UP_S)

        def note_delay(moment: Moment) -> None:
            assert moment.frame
            number = equipment.frame_number(moment.frame.pixels())
            delays_ms.append((time.monotonic() - sent_s[number]) * 1000)

        watcher = Watcher(page, note_delay)
        run_for(_LIVE_S)
        targets = len(page.feed.moment().scene.ais)
        window.quit()
    median_ms, worst_ms = np.percentile(delays_ms, [50, 95]).tolist()
    return {
        f"{name}_fps": len(watcher.painted_s) / _LIVE_S,
        f"{name}_delay_median_ms": median_ms,
        f"{name}_delay_p95_ms": worst_ms,
        f"{name}_longest_stall_ms": watcher.longest_stall_ms,
        f"{name}_ais_targets": targets,
    }
