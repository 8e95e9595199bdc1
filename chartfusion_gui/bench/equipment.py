"""A stand-in boat on loopback: a JPEG camera over HTTP, and instruments over TCP."""

import ctypes
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, cycle
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

import cv2
import numpy as np
import pyais

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors import writing
from chartfusion_gui.voyage.opening import open_voyage

FRAMES_A_SECOND = 30
_CODE_BITS = 7
_CODE_CELL_PX = 16
_AIS_INTERVAL_S = 2.0
_LASTS_S, _OUT_S, _DAMAGED_SHARE = (20, 60), (0.5, 6), 0.01


@dataclass(frozen=True)
class Fitting:
    """The instruments run at `pace` times real time. `faulty` equipment drops out now and then, and
    sends damaged frames and sentences.
    """

    ais_targets: int
    attitude_hz: int
    pace: float = 1.0
    faulty: bool = False


def frame_number(pixels: Array) -> int:
    """Reads the number that the camera wrote into a frame's corner."""
    return sum(int(pixels[8, bit * _CODE_CELL_PX + 8, 0] > 127) << bit for bit in range(_CODE_BITS))


def serve(
    voyage_folder: Path,
    fitting: Fitting,
    pipe: Connection,
    sent_s: "ctypes.Array[ctypes.c_double]",
) -> None:
    """Sends its two ports down `pipe`, then notes in `sent_s` when each numbered frame goes out."""
    voyage = open_voyage([voyage_folder])
    jpegs, attitude_hz = [], fitting.attitude_hz
    frames = list(voyage.cameras[0].footage.frames())
    for number, frame in enumerate(frames + frames[-2:0:-1]):
        pixels = frame.pixels().copy()
        for bit in range(_CODE_BITS):
            pixels[:_CODE_CELL_PX, bit * _CODE_CELL_PX : (bit + 1) * _CODE_CELL_PX] = 255 * (
                number >> bit & 1
            )
        jpegs.append(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())
    own = voyage.log.instruments.ship.at(frames[len(frames) // 2].time_s)
    assert own.position
    assert own.heading_deg is not None
    position, heading_deg, rng = own.position, own.heading_deg, np.random.default_rng(0)
    reports = []
    for mmsi in range(299_000_000, 299_000_000 + fitting.ais_targets):
        at = position.moved(*rng.uniform(-5000, 5000, 2))
        content: dict[str, Any] = {
            "type": 1,
            "mmsi": mmsi,
            "lat": at.lat_deg,
            "lon": at.lon_deg,
            "speed": 8,
            "course": int(rng.integers(360)),
        }
        reports += pyais.encode_dict(content, talker_id="AI", sentence_type="VDM")

    def pictures() -> Iterator[bytes]:
        yield b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
        for number, jpeg in cycle(enumerate(jpegs)):
            sent_s[number] = time.monotonic()
            yield b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (
                len(jpeg),
                jpeg,
            )

    def sentences() -> Iterator[bytes]:
        ticks_a_round, began_s = round(_AIS_INTERVAL_S * attitude_hz), time.time()
        for tick in count():
            lines = [
                writing.hdt(heading_deg),
                writing.xdr(own.pitch_deg, own.roll_deg),
                *reports[tick % ticks_a_round :: ticks_a_round],
            ]
            if tick % attitude_hz == 0:
                lines.append(writing.rmc(began_s + tick / attitude_hz, position, 0.0))
            yield "".join(f"{line}\r\n" for line in lines).encode()

    with (
        socket.create_server(("127.0.0.1", 0)) as camera,
        socket.create_server(("127.0.0.1", 0)) as instruments,
    ):
        pipe.send((camera.getsockname()[1], instruments.getsockname()[1]))
        talking = instruments, sentences, attitude_hz * fitting.pace, fitting.faulty
        Thread(target=_stream, args=talking, daemon=True).start()
        _stream(camera, pictures, FRAMES_A_SECOND, fitting.faulty)


def _stream(
    server: socket.socket, chunks: Callable[[], Iterator[bytes]], rate_hz: float, faulty: bool
) -> None:
    rng = np.random.default_rng(round(rate_hz))
    while True:
        with server.accept()[0] as client, suppress(ConnectionError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            started_s, lasts_s = time.monotonic(), rng.uniform(*_LASTS_S) if faulty else np.inf
            for number, chunk in enumerate(chunks(), start=1):
                if faulty and number > 1 and rng.random() < _DAMAGED_SHARE:
                    chunk = chunk[: len(chunk) // 3] + rng.bytes(len(chunk) - len(chunk) // 3)
                client.sendall(chunk)
                time.sleep(max(0.0, started_s + number / rate_hz - time.monotonic()))
                if number / rate_hz > lasts_s:
                    break
        time.sleep(rng.uniform(*_OUT_S))
