"""Long runs with failing sources, to see that memory, threads and open files stay flat."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

from chartfusion_gui.bench.equipment import Fitting
from chartfusion_gui.bench.live import stand_in_boat
from chartfusion_gui.bench.timing import milliseconds
from chartfusion_gui.bench.window import run_for, shown_window
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.sensors.live_clock import LiveClock
from chartfusion_gui.ui.settings_dialog import next_choice
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.workers import Worker

_WATCH_S = 12 * 3600
_AIS_TARGETS = 30


class _FastClock(LiveClock):
    def __init__(self, pace: float) -> None:
        self._pace, self._began_s = pace, time.monotonic()
        super().__init__()

    def now_s(self) -> float:
        return self.start_s + (time.monotonic() - self._began_s) * self._pace


def _soak(
    name: str, minutes: float, step: Callable[[], object], close: Callable[[], object]
) -> dict[str, float]:
    """Compares the medians of the run's second quarter and its last. The first fills caches."""
    samples: list[tuple[float, int, int]] = []
    process, end_s = psutil.Process(), time.monotonic() + 60 * minutes
    count_files = getattr(process, "num_fds", None) or process.num_handles  # type: ignore[attr-defined]
    while time.monotonic() < end_s or len(samples) < 4:
        step()
        samples.append((process.memory_info().rss / 1e6, process.num_threads(), count_files()))
    _, early, _, late = (np.median(part, axis=0) for part in np.array_split(samples, 4))
    figures = {f"{name}_close_ms": milliseconds(close), f"{name}_faults": len(Worker.faults)}
    for what, first, last in zip(("rss_mb", "threads", "files"), early, late, strict=True):
        figures |= {f"{name}_{what}_early": float(first), f"{name}_{what}_late": float(last)}
    return figures


def soak_watch(folder: Path, minutes: float) -> dict[str, float]:
    """Twelve hours of a live session's sensor time, with no window."""
    pace = _WATCH_S / (60 * minutes)
    with stand_in_boat(folder, Fitting(_AIS_TARGETS, 5, pace, faulty=True)) as (profile, chart, _):
        session = LiveSession(profile, chart, load_method(), clock=_FastClock(pace))
        return _soak("soak_watch", minutes, lambda: time.sleep(1), session.close)


def soak_live_window(folder: Path, minutes: float) -> dict[str, float]:
    """While recording."""
    with stand_in_boat(folder, Fitting(_AIS_TARGETS, 10, faulty=True)) as (profile, chart, _):
        window = shown_window()
        page = window.live(LiveSession(profile, chart, load_method()), None)
        page.toggle_recording()

        def step() -> None:
            page.alerts.acknowledge()
            page.targets.step(1)
            run_for(1)

        return _soak("soak_live", minutes, step, window.quit)


def soak_replay_window(damaged: Path, minutes: float) -> dict[str, float]:
    window, rng = shown_window(), np.random.default_rng(0)
    page = window.replay(open_voyage([damaged]), load_method())
    page.player.play()
    actions: list[Callable[[], object]] = [
        *[lambda: page.seek(rng.uniform(*page.player.span_s))] * 4,
        page.transport.toggle,
        lambda: page.transport.step(bool(rng.integers(2))),
        lambda: page.transport.speed.setCurrentIndex(int(rng.integers(7))),
        lambda: page.birds_eye.zoom(rng.choice([-1, 1])),
        lambda: page.axis.zoom(rng.choice([-3, 3])),
        lambda: page.targets.step(1),
        page.plots_button.click,
        page.compare_button.click,
        lambda: next_choice("palette"),
    ]

    def step() -> None:
        actions[rng.integers(len(actions))]()
        run_for(rng.uniform(0.05, 2.5))

    return _soak("soak_replay", minutes, step, window.quit)
