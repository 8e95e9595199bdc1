"""The real window in replay: playing, seeking, resting and closing."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from chartfusion_gui import bundled
from chartfusion_gui.bench.timing import milliseconds
from chartfusion_gui.bench.window import Pulse, Watcher, run_for, run_until, shown_window
from chartfusion_gui.export.exporting import Export
from chartfusion_gui.export.kinds import Kind
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.ui.background import is_busy
from chartfusion_gui.ui.replay.page import ReplayPage
from chartfusion_gui.ui.settings_dialog import next_choice
from chartfusion_gui.voyage.opening import open_voyage

_SEEKS = 15
_RESTS_S = 4.0


def time_playing(folder: Path) -> dict[str, float]:
    window = shown_window()
    page = window.replay(open_voyage([folder]), load_method())
    run_until(lambda: page.player.settled)
    run_for(0.5)
    watcher, seconds = Watcher(page), page.player.span_s[1] - page.player.span_s[0]
    page.player.play()
    run_for(seconds - 1)
    looks_hz = page.player.meters.looking.reading()[0]
    run_for(0.8)
    frames_hz = len(watcher.painted_s) / (seconds - 0.2)
    watcher.stop()
    run_until(lambda: page.player.settled and not page.player.playing and page.has_drawn_everything)
    run_for(_RESTS_S)
    used_s = time.process_time()
    run_for(_RESTS_S)
    return {
        "window_fps_1080p": frames_hz,
        "window_fusion_hz_1080p": looks_hz,
        "window_longest_stall_ms": watcher.longest_stall_ms,
        "peak_rss_mb": watcher.peak_rss_mb,
        "paused_percent_of_a_core": 100 * (time.process_time() - used_s) / _RESTS_S,
        "close_ms": milliseconds(window.quit),
    }


def time_seeking(hour: Path) -> dict[str, float]:
    """From asking to the right frame being painted. Each seek cuts short the last one's survey."""
    window = shown_window()
    page = window.replay(open_voyage([hour]), load_method())
    run_until(lambda: page.player.settled)
    run_for(0.5)
    shown_s: list[float] = []
    watcher = Watcher(page, lambda moment: shown_s.append(moment.scene.time_s))
    took_ms = []
    for time_s in np.random.default_rng(0).uniform(*page.player.span_s, _SEEKS).tolist():
        began_s = time.monotonic()
        page.seek(time_s)
        run_until(lambda at_s=time_s: shown_s and abs(shown_s[-1] - at_s) < 0.05)  # type: ignore[misc]
        took_ms.append((watcher.painted_s[-1] - began_s) * 1000)
        run_for(0.8)
    window.quit()
    return {
        "seek_median_ms": float(np.median(took_ms)),
        "seek_longest_ms": max(took_ms),
        "seeking_longest_stall_ms": watcher.longest_stall_ms,
    }


def time_acting(exports: Path) -> dict[str, float]:
    """The longest stall at each step, while the demo plays."""
    window = shown_window()
    run_for(0.5)

    def stall_ms(action: Callable[[], object], seconds: float = 1.5) -> float:
        pulse = Pulse(window)
        action()
        run_for(seconds)
        pulse.stop()
        return pulse.longest_stall_ms

    stalls_ms = {"opening": stall_ms(lambda: window.open_paths([bundled.DEMO_VOYAGE]), 4)}
    page = window.page
    assert isinstance(page, ReplayPage)
    player = page.player
    export = Export(player.voyage, player.model, 0, frozenset(Kind), player.span_s)
    stalls_ms["palette"] = max(stall_ms(partial(next_choice, "palette")) for _ in range(3))
    stalls_ms["exporting"] = stall_ms(lambda: page.exports.start(export, exports), 5)
    page.exports.cancel()
    run_until(lambda: not page.exports.is_running)
    stalls_ms["leaving"] = stall_ms(window.go_home)
    window.quit()
    return {f"{step}_longest_stall_ms": took_ms for step, took_ms in stalls_ms.items()}


def time_large_chart(log: Path, chart: Path) -> dict[str, float]:
    """Plays a day's log at 16 times, while zooming out to every mark and back, and panning."""
    window = shown_window()
    page = window.replay(open_voyage([log, chart]), load_method())
    run_for(1.0)
    watcher = Watcher(page)
    page.player.set_speed(16)
    page.player.play()
    for steps_out in [1] * 16 + [-1] * 16:
        page.birds_eye.zoom(steps_out)
        page.birds_eye.pan(15 * steps_out, 0)
        run_for(0.15)
        run_until(lambda: not is_busy(page))
    window.quit()
    return {"large_chart_longest_stall_ms": watcher.longest_stall_ms}
