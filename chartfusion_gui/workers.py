"""Threads that stop when asked, and whose failure is kept to be shown."""

import os
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread, get_native_id
from typing import ClassVar

from chartfusion_gui.errors import UserError, explain

_JOIN_S = 5.0
_FIRST_REST_S, _LONGEST_REST_S = 0.5, 15.0
_TOLD_FOR_S = 20.0
_NICENESS = 2


def give_way() -> None:
    """Lets the window's thread go before this one, where threads have priorities of their own."""
    if sys.platform == "linux":
        os.setpriority(
            os.PRIO_PROCESS,
            get_native_id(),
            min(os.getpriority(os.PRIO_PROCESS, os.getpid()) + _NICENESS, 19),
        )


class Worker:
    """Runs `work`, which must return soon after the event that it is given is set.

    One that `restarts` runs it again after each failure, resting longer if it keeps failing.
    """

    running: ClassVar[set["Worker"]] = set()
    # For bug reports. An error's own text is left out, since it may quote a password.
    faults: ClassVar[deque[str]] = deque(maxlen=20)

    def __init__(self, name: str, work: Callable[[Event], None], restarts: bool = False) -> None:
        self.name = name
        self.is_down = False
        self._failure, self._restarted_s = "", -_TOLD_FOR_S
        self._stop = Event()
        self._thread = Thread(target=self._run, args=(work, restarts), name=name, daemon=True)
        Worker.running.add(self)
        self._thread.start()

    @property
    def failure(self) -> str | None:
        """While it is down, and for a while after it has restarted."""
        lately = time.monotonic() - self._restarted_s < _TOLD_FOR_S
        return self._failure if self.is_down or lately else None

    def _run(self, work: Callable[[Event], None], restarts: bool) -> None:
        rest_s = _FIRST_REST_S
        while True:
            try:
                work(self._stop)
            except Exception as error:
                rest_s = min(2 * rest_s, _LONGEST_REST_S) if self.failure else _FIRST_REST_S
                self._failure, self.is_down = self._explained(error, restarts), True
                if restarts and not self._stop.wait(rest_s):
                    self._restarted_s, self.is_down = time.monotonic(), False
                    continue
            Worker.running.discard(self)
            return

    def _explained(self, error: Exception, restarts: bool) -> str:
        if isinstance(error, UserError | OSError):
            return explain(error)
        kind, calls = type(error).__name__, traceback.extract_tb(error.__traceback__)
        places = (f"{Path(call.filename).name}:{call.lineno}" for call in calls)
        Worker.faults.append(f"{kind} at {' > '.join(places)}")
        after = "It restarts by itself." if restarts else "Try again."
        return f"{self.name} stopped ({kind}). {after} F12 saves a report."

    def ask_to_stop(self) -> None:
        self._stop.set()

    def join(self, timeout_s: float | None = _JOIN_S) -> None:
        self.ask_to_stop()
        self._thread.join(timeout_s)
