"""Writes pictures as video."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from types import MappingProxyType

import av
import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.voyage.manifest import SIMULATED_COMMENT

SIMULATED = MappingProxyType({"comment": SIMULATED_COMMENT})
_TICKS_A_SECOND = 60_000


@contextmanager
def filming(
    path: Path,
    size_px: tuple[int, int],
    frames_a_second: float,
    quality: int,
    compact: bool = False,
    notes: Mapping[str, str] = SIMULATED,
) -> Iterator[Callable[[float, Array], None]]:
    """Gives what adds a BGR or BGRA picture at a time in seconds. `quality` is H.264's rate factor.

    A `compact` file takes far longer to write.
    """
    tick_s = Fraction(1, _TICKS_A_SECOND)
    with av.open(path, "w") as video:
        video.metadata.update(notes)
        # On one thread, a seed gives the same bytes on any machine.
        options = {
            "crf": str(quality),
            "preset": "veryslow" if compact else "veryfast",
            "g": str(max(1, round(frames_a_second * (1 + compact)))),
            "threads": "1" if notes is SIMULATED else "0",
        }
        rate = Fraction(frames_a_second).limit_denominator(1000)
        stream = video.add_stream("libx264", rate, options, time_base=tick_s)
        stream.width, stream.height = size_px

        def add(time_s: float, bgr: Array) -> None:
            picture = av.VideoFrame.from_numpy_buffer(
                np.ascontiguousarray(bgr), format="bgra" if bgr.shape[2] == 4 else "bgr24"
            )
            picture.pts, picture.time_base = round(time_s * _TICKS_A_SECOND), tick_s
            video.mux(stream.encode(picture))

        yield add
        video.mux(stream.encode())
