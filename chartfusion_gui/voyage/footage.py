"""Video files laid along a voyage's time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import av
import numpy as np

from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Rig
from chartfusion_gui.stereo.pairing import Timeline, paired
from chartfusion_gui.voyage.stills import Stills

VIDEO_SUFFIXES = frozenset(
    [
        ".mp4",
        ".m4v",
        ".mov",
        ".mkv",
        ".webm",
        ".avi",
        ".mts",
        ".m2ts",
        ".ts",
        ".mpg",
        ".mpeg",
        ".wmv",
        ".flv",
        ".3gp",
    ]
)
_SEEK_BACK_S = (0.0, 2.0, 15.0)
_DECODING_THREADS = 2
_SKIPS_FROM_HZ, _SKIPS_UNTIL_S = 20, 0.2


@dataclass(frozen=True)
class Clip:
    """A file's first frame, stamped `first_pts_s`, falls at the voyage's `start_s`."""

    path: Path
    start_s: float
    duration_s: float
    first_pts_s: float
    size_px: tuple[int, int]
    metadata: Mapping[str, str]

    @property
    def end_s(self) -> float:
        return self.start_s + self.duration_s

    @classmethod
    def probe(cls, path: Path, start_s: float = 0.0) -> "Clip":
        require_content(path)
        try:
            with av.open(path) as container:
                stream = container.streams.video[0]
                first = next(container.decode(stream))
                first_pts_s = first.time or 0.0
                if stream.duration and stream.time_base:
                    duration_s = float(stream.duration * stream.time_base)
                elif container.duration:
                    duration_s = container.duration / av.time_base
                else:  # A recording that was cut off never had its length written.
                    duration_s = max(_packet_times_s(path)) - first_pts_s + 0.001
                return cls(
                    path,
                    start_s,
                    duration_s,
                    first_pts_s,
                    Frame.decoded(0, first).size_px,
                    dict(container.metadata),
                )
        except (av.FFmpegError, IndexError, StopIteration, ValueError) as error:
            raise FileError(path, "not a video that can be played, or a damaged one.") from error

    def times_s(self) -> Array:
        return np.sort([self.start_s - self.first_pts_s + s for s in _packet_times_s(self.path)])

    def frames(self, from_s: float) -> Iterator[Frame]:
        """From a key frame at or before `from_s`. Some well before `from_s` may be left out."""
        # Some containers land after the place asked for.
        for back_s in (*_SEEK_BACK_S, float("inf")):
            wanted_s = from_s - self.start_s - back_s
            frames = self._decode(wanted_s, from_s)
            first = next(frames, None)
            if wanted_s <= 0 or (first and first.time_s <= from_s):
                if first:
                    yield first
                    yield from frames
                return

    def _decode(self, offset_s: float, from_s: float) -> Iterator[Frame]:
        with av.open(self.path) as container:
            stream = container.streams.video[0]
            stream.thread_type, stream.codec_context.thread_count = "AUTO", _DECODING_THREADS
            quick = (stream.average_rate or 0) >= _SKIPS_FROM_HZ
            needed_s = from_s - self.start_s + self.first_pts_s - _SKIPS_UNTIL_S
            try:
                if offset_s > 0 and stream.time_base:
                    container.seek(
                        int((self.first_pts_s + offset_s) / stream.time_base), stream=stream
                    )
                for packet in container.demux(stream):
                    # On the way to a moment, frames that no other is built on need no decoding.
                    early = quick and packet.pts and packet.pts * packet.time_base < needed_s
                    stream.codec_context.skip_frame = "NONREF" if early else "DEFAULT"
                    try:
                        decoded = packet.decode()
                    except av.InvalidDataError:
                        continue
                    for frame in decoded:
                        if isinstance(frame, av.VideoFrame) and frame.time is not None:
                            yield Frame.decoded(self.start_s + frame.time - self.first_pts_s, frame)
            except (av.InvalidDataError, av.EOFError, av.PermissionError):
                return  # The file ends mid-frame, or cannot be sought in.


def _packet_times_s(path: Path) -> Iterator[float]:
    with av.open(path) as container:
        for packet in container.demux(container.streams.video[0]):
            if packet.size and packet.time_base:
                yield float(
                    ((packet.dts or 0) if packet.pts is None else packet.pts) * packet.time_base
                )


@dataclass(frozen=True)
class Footage:
    """One camera's clips, in order. There is at least one.

    With a `rig`, frames come with their partners: from `right`, or else from their own right half.
    """

    clips: Sequence[Clip | Stills]
    rig: Rig | None = None
    right: "Footage | None" = None

    @property
    def start_s(self) -> float:
        return self.clips[0].start_s

    @property
    def end_s(self) -> float:
        return self.clips[-1].end_s

    @property
    def size_px(self) -> tuple[int, int]:
        width_px, height_px = self.clips[0].size_px
        return width_px // 2 if self._side_by_side else width_px, height_px

    @property
    def _side_by_side(self) -> bool:
        return self.rig is not None and self.rig.right_camera is None

    @property
    def _right_in_time(self) -> "Footage | None":
        delay_s = self.rig.right_delay_s if self.rig else None
        return self.right and self.right.shifted(delay_s or 0.0)

    def shifted(self, offset_s: float) -> "Footage":
        clips = [replace(clip, start_s=clip.start_s + offset_s) for clip in self.clips]
        return Footage(clips, self.rig, self.right and self.right.shifted(offset_s))

    def times_s(self) -> Array:
        return np.concatenate([clip.times_s() for clip in self.clips])

    def count_frames(self) -> int:
        return len(self.times_s())

    def timeline(self) -> Timeline | None:
        """Of a pair from two cameras."""
        if not (self.rig and (right := self._right_in_time)):
            return None
        return Timeline(self.times_s(), right.times_s(), self.rig.tolerance_s)

    def frames(self, from_s: float = float("-inf")) -> Iterator[Frame]:
        """In order of time, starting no later than `from_s` where there is video then."""
        frames = self._own_frames(from_s)
        if self._side_by_side:
            yield from map(Frame.split, frames)
        elif self.rig and (right := self._right_in_time) and (first := next(frames, None)):
            rights = right._own_frames(first.time_s - self.rig.tolerance_s)
            yield from paired(chain([first], frames), rights, self.rig.tolerance_s)
        else:
            yield from frames

    def frame_at(self, time_s: float) -> Frame | None:
        """The first at or after `time_s`."""
        return next((frame for frame in self.frames(time_s) if frame.time_s >= time_s), None)

    def _own_frames(self, from_s: float) -> Iterator[Frame]:
        latest_s = float("-inf")
        for clip in self.clips:
            if clip.end_s >= from_s or clip is self.clips[-1]:
                for frame in clip.frames(min(from_s, clip.end_s)):
                    if frame.time_s > latest_s:
                        latest_s = frame.time_s
                        yield frame
