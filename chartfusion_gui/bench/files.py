"""Opening large files, and what `process` adds to the pipeline."""

from collections import deque
from functools import partial
from pathlib import Path

from chartfusion_gui.bench.launching import command_ms
from chartfusion_gui.bench.timing import milliseconds
from chartfusion_gui.export.scene_file import write_scenes
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.voyage.opening import open_voyage

_ROUNDS = 3


def time_opening(files: dict[str, Path]) -> dict[str, float]:
    """The whole of `inspect`, start-up included: the first time, and from the cache."""
    return {
        f"open_{name}{turn}_ms": command_ms("inspect", path)
        for name, path in files.items()
        for turn in (("",) if "tenth" in name else ("", "_again"))
    }


def time_processing(folder: Path) -> dict[str, float]:
    voyage, model, path = open_voyage([folder]), load_method(), folder.parent / "scenes.jsonl"
    bare_ms, whole_ms = [], []
    for _ in range(_ROUNDS):
        bare_ms.append(milliseconds(partial(deque, scenes(voyage, model), 0)))
        whole_ms.append(milliseconds(partial(write_scenes, scenes(voyage, model), path)))
    frames = voyage.cameras[0].footage.count_frames()
    return {
        "process_fps_1080p": 1000 * frames / min(whole_ms),
        "process_overhead_percent": 100 * (min(whole_ms) / min(bare_ms) - 1),
    }
