"""The sound of an alert."""

from array import array
from collections.abc import Generator
from threading import Event

import miniaudio
import numpy as np
from PySide6.QtWidgets import QApplication

from chartfusion_gui.workers import Worker

_RATE_HZ, _TONE_HZ = 22_050, 880.0
_PULSE_S, _PULSES = 0.2, 3


def _pulses() -> Generator["array[int]", int, None]:
    """Three short ones, as on other bridge equipment. It is sent how many samples to give."""
    time_s = np.arange(round(_RATE_HZ * _PULSE_S * _PULSES)) / _RATE_HZ
    envelope = (6 * np.sin(2 * np.pi * time_s / _PULSE_S)).clip(0, 1)
    wave = 20_000 * envelope * np.sin(2 * np.pi * _TONE_HZ * time_s)
    samples = array("h", wave.astype(np.int16).tobytes())
    count = yield samples[:0]
    while samples:
        given, samples = samples[:count], samples[count:]
        count = yield given


class Sounder:
    """Where there is no sound card, it rings the system's bell."""

    def __init__(self) -> None:
        self._playing: Worker | None = None
        self._has_card = True

    def sound(self) -> None:
        if not self._has_card:
            QApplication.beep()
        elif self._playing not in Worker.running:
            self._playing = Worker("Sounding", self._play)

    def _play(self, stop: Event) -> None:
        try:
            with miniaudio.PlaybackDevice(nchannels=1, sample_rate=_RATE_HZ) as device:
                next(pulses := _pulses())
                device.start(pulses)
                stop.wait(_PULSE_S * _PULSES + 0.4)
        except miniaudio.MiniaudioError:
            self._has_card = False

    def close(self) -> None:
        if self._playing:
            self._playing.join()
