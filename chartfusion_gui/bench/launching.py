"""From starting the command to its answer. It imports nothing that would give a head start."""

import importlib
import os
import sys
import time
from contextlib import redirect_stdout, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import Any


def _run(pipe: Connection, *arguments: str) -> None:
    sys.argv = ["chartfusion", *arguments]
    with suppress(SystemExit), redirect_stdout(None):
        importlib.import_module("chartfusion_gui.cli.main").main()
    pipe.send(time.monotonic())


def _run_to_first_frame(pipe: Connection) -> None:
    from chartfusion_gui.ui.application import application
    from chartfusion_gui.ui.picture_view import PictureView

    paint = PictureView.paintEvent

    def paint_and_end(view: PictureView, event: Any) -> None:
        paint(view, event)
        if view.moment and view.moment.frame:
            pipe.send(time.monotonic())
            os._exit(0)

    PictureView.paintEvent = paint_and_end  # type: ignore[assignment]
    application(needs_screen=False)
    _run(pipe, "demo")


def _timed_ms(target: Any, *arguments: str) -> float:
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process, began_s = context.Process(target=target, args=(theirs, *arguments)), time.monotonic()
    process.start()
    theirs.close()
    ended_s: float = ours.recv()
    process.join()
    return (ended_s - began_s) * 1000


def command_ms(*arguments: object) -> float:
    return _timed_ms(_run, *map(str, arguments))


def time_launching() -> dict[str, float]:
    return {"help_ms": command_ms("--help"), "first_demo_frame_ms": _timed_ms(_run_to_first_frame)}
