"""How often each stage runs, how long it takes, and how much it drops."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean

_OVER_S = 5.0


@dataclass
class Meter:
    dropped: int = 0
    _runs: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=600))

    def note(self, took_s: float) -> None:
        self._runs.append((time.monotonic(), took_s))

    @contextmanager
    def timing(self) -> Iterator[None]:
        started_s = time.perf_counter()
        yield
        self.note(time.perf_counter() - started_s)

    def reading(self) -> tuple[float, float | None, float | None]:
        """Over the last few seconds: runs a second, and their mean and longest milliseconds."""
        since_s = time.monotonic() - _OVER_S
        took_ms = [took_s * 1000 for at_s, took_s in self._runs.copy() if at_s > since_s]
        return (
            len(took_ms) / _OVER_S,
            fmean(took_ms) if took_ms else None,
            max(took_ms, default=None),
        )


@dataclass(frozen=True)
class Meters:
    """`delay` is from a frame being due, or arriving, to its scene being ready."""

    looking: Meter = field(default_factory=Meter)
    surveying: Meter = field(default_factory=Meter)
    delay: Meter = field(default_factory=Meter)
    drawing: Meter = field(default_factory=Meter)
