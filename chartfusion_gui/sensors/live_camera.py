"""A live camera: one worker reads its packets, and another decodes the newest."""

import io
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from threading import Condition, Event
from typing import cast

import av
from av.container import OutputContainer

from chartfusion_gui.sensors import camera_sources
from chartfusion_gui.sensors.link import RETRY_S
from chartfusion_gui.sensors.live_clock import LiveClock
from chartfusion_gui.sensors.series import lost_after_s
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings import addresses
from chartfusion_gui.workers import Worker

MILLISECONDS = Fraction(1, 1000)
_MOST_BACKLOG_S = 0.4
_RECENT_FRAMES = 6
_CLOCK_DRIFT = 0.001
_DISCONTINUITY_S = 2.0


@dataclass(frozen=True, eq=False)
class Connection:
    """What outlives the stream that it came from: its decoder, and a copy of its parameters."""

    decoder: av.VideoCodecContext
    template: av.VideoStream | None
    _holder: OutputContainer

    @classmethod
    def of(cls, stream: av.VideoStream) -> "Connection":
        holder = av.open(io.BytesIO(), "w", "matroska")
        compressed = (
            stream.codec_context.name != "rawvideo"
            and stream.codec_context.name in holder.supported_codecs
        )
        return cls(
            stream.codec_context,
            holder.add_stream_from_template(stream, opaque=True) if compressed else None,
            holder,
        )


@dataclass(frozen=True)
class VideoPacket:
    """Times are milliseconds from the clock's start."""

    connection: Connection
    data: bytes
    pts_ms: int
    dts_ms: int
    is_keyframe: bool

    def packet(self, origin_ms: int = 0) -> "av.Packet[av.VideoStream]":
        packet = cast("av.Packet[av.VideoStream]", av.Packet(self.data))
        packet.pts, packet.dts, packet.time_base = (
            self.pts_ms - origin_ms,
            self.dts_ms - origin_ms,
            MILLISECONDS,
        )
        packet.is_keyframe = self.is_keyframe
        return packet


class _Retimer:
    """Puts a stream's timestamps on our clock, by the packet that was delayed least."""

    def __init__(self) -> None:
        self._offset_s = float("inf")
        self._arrival_s = 0.0

    def decode_time_s(self, stream_s: float | None, arrival_s: float) -> float:
        if stream_s is None:
            return arrival_s
        self._offset_s += _CLOCK_DRIFT * (arrival_s - self._arrival_s)
        self._arrival_s = arrival_s
        if not 0 <= arrival_s - stream_s - self._offset_s <= _DISCONTINUITY_S:
            self._offset_s = arrival_s - stream_s
        return stream_s + self._offset_s


class LiveCamera:
    """Only a `watched` camera is decoded. The others are read, so that they can be recorded.

    Of a `side_by_side` camera, each frame is the left half, with the right as its partner.
    """

    def __init__(
        self,
        address: str,
        clock: LiveClock,
        on_packet: Callable[[VideoPacket], None],
        on_frame: Callable[[], None],
    ) -> None:
        self.name = addresses.shown(address)
        self.is_file = camera_sources.is_file(address)
        self.watched = True
        self.side_by_side = False
        self.latest: Frame | None = None
        self.recent: tuple[Frame, ...] = ()
        self._address, self._clock, self._on_packet, self._on_frame = (
            address,
            clock,
            on_packet,
            on_frame,
        )
        self._fault: str | None = None
        self._heard_s = deque([clock.now_s()], maxlen=8)
        self._last_dts_ms = -1
        self._backlog: deque[VideoPacket] = deque()
        self._needs_keyframe = True
        self._arrived = Condition()
        self.workers = [
            Worker(self.name, self._read, restarts=True),
            Worker(f"Decoding {self.name}", self._decode, restarts=True),
        ]

    def is_stale(self, frame: Frame) -> bool:
        return self._clock.now_s() - frame.time_s > lost_after_s(list(self._heard_s))

    def trouble(self) -> str | None:
        heard_s = list(self._heard_s)
        if failure := next((worker.failure for worker in self.workers if worker.failure), None):
            return failure
        if self._clock.now_s() - heard_s[-1] <= lost_after_s(heard_s):
            return None
        return f"Camera {self.name}: {self._fault or 'No picture'}. Trying again."

    def _read(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                with camera_sources.open_camera(self._address) as container:
                    stream = container.streams.video[0]
                    connection, retimer, due_s = Connection.of(stream), _Retimer(), None
                    # JPEG streams carry no times of their own, and FFmpeg makes some up.
                    timed = self.is_file or not stream.codec_context.codec.intra_only
                    for packet in container.demux(stream):
                        stream_s = (
                            float(packet.dts * packet.time_base)
                            if timed and packet.dts is not None and packet.time_base
                            else None
                        )
                        if self.is_file and stream_s is not None:
                            due_s = due_s or self._clock.now_s() - stream_s
                            stop.wait(min(due_s + stream_s - self._clock.now_s(), _DISCONTINUITY_S))
                        if stop.is_set():
                            return
                        if packet.size:
                            self._accept(connection, packet, stream_s, retimer)
                self._fault = "The stream ended"
            except (av.FFmpegError, OSError) as error:
                # The error's own text quotes the address, password and all.
                self._fault = "No answer" if isinstance(error, av.ExitError) else error.strerror
            except IndexError:
                self._fault = "It has no video"
            stop.wait(RETRY_S)

    def _accept(
        self,
        connection: Connection,
        packet: "av.Packet[av.VideoStream]",
        stream_s: float | None,
        retimer: _Retimer,
    ) -> None:
        now_s = self._clock.now_s()
        self._heard_s.append(now_s)
        dts_ms = max(
            round((retimer.decode_time_s(stream_s, now_s) - self._clock.start_s) * 1000),
            self._last_dts_ms + 1,
        )
        self._last_dts_ms = dts_ms
        ahead_s = (
            0.0
            if stream_s is None or packet.pts is None or not packet.time_base
            else float(packet.pts * packet.time_base) - stream_s
        )
        timed = VideoPacket(
            connection,
            bytes(packet),
            dts_ms + max(round(ahead_s * 1000), 0),
            dts_ms,
            packet.is_keyframe,
        )
        self._on_packet(timed)
        with self._arrived:
            behind = (
                bool(self._backlog) and dts_ms - self._backlog[0].dts_ms > _MOST_BACKLOG_S * 1000
            )
            if behind or not self.watched or connection.decoder.codec.intra_only:
                self._backlog.clear()
                self._needs_keyframe = True
            if self.watched and (timed.is_keyframe or not self._needs_keyframe):
                self._needs_keyframe = False
                self._backlog.append(timed)
                self._arrived.notify()

    def _decode(self, stop: Event) -> None:
        while not stop.is_set():
            with self._arrived:
                if not self._arrived.wait_for(lambda: self._backlog, 0.1):
                    continue
                timed = self._backlog.popleft()
            try:
                decoded = timed.connection.decoder.decode(timed.packet())
            except av.FFmpegError:
                continue
            for picture in decoded:
                frame = Frame.decoded(
                    self._clock.start_s
                    + (timed.pts_ms if picture.pts is None else picture.pts) / 1000,
                    picture,
                )
                if self.latest is None or frame.time_s > self.latest.time_s:
                    frame = frame.split() if self.side_by_side else frame
                    frame.pixels()
                    self.latest, self.recent = frame, (*self.recent, frame)[-_RECENT_FRAMES:]
                    self._on_frame()
