"""One live source of sentences, which reconnects by itself."""

import os
import re
from collections import deque
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache
from threading import Event

from chartfusion_gui.sensors.live_clock import LiveClock
from chartfusion_gui.sensors.series import lost_after_s
from chartfusion_gui.sensors.transports import Batch, transport_for
from chartfusion_gui.settings import addresses
from chartfusion_gui.workers import Worker

MOST_SENTENCES_A_SECOND = 10_000
RETRY_S = 0.5
_BURST_S = 10.0
# A peer that lost power, or that we slept through, never says goodbye.
_RECONNECT_AFTER_SILENT_S = 10.0
_FLOOD_SHOWN_S = 5.0

Receiver = Callable[[str, str], None]


class Link:
    def __init__(self, address: str, clock: LiveClock, receive: Receiver) -> None:
        """`receive` is given each sentence's source and text, in this link's own thread."""
        self.name = addresses.shown(address)
        self._transport, self._clock, self._receive = transport_for(address), clock, receive
        self._fault: str | None = None
        self._heard_s = deque([clock.now_s()], maxlen=8)
        self._kinds: set[str] = set()
        self._allowance = MOST_SENTENCES_A_SECOND * _BURST_S
        self._last_batch_s, self._flooded_s = clock.now_s(), float("-inf")
        self.worker = Worker(self.name, self._run, restarts=True)

    def trouble(self) -> str | None:
        now_s, heard_s = self._clock.now_s(), list(self._heard_s)
        if self.worker.failure:
            return self.worker.failure
        if now_s - self._flooded_s < _FLOOD_SHOWN_S:
            return (
                f"{self.name} sends more than the limit of {MOST_SENTENCES_A_SECOND} sentences a "
                "second. The rest are dropped."
            )
        if now_s - heard_s[-1] <= lost_after_s(heard_s):
            return None
        if self._fault:
            return f"{self.name}: {self._fault}. Trying again."
        if not self._kinds:
            return f"{self.name}: no NMEA sentence yet. Check the cable, the power and the address."
        # An AIS receiver is silent whenever no one is near.
        return None if self._kinds == {"!"} else f"{self.name} has gone silent."

    def _run(self, stop: Event) -> None:
        while not stop.is_set():
            opened_s = self._clock.now_s()
            try:
                with closing(self._transport()) as batches:
                    for batch in batches:
                        self._fault, now_s = None, self._clock.now_s()
                        if batch:
                            self._pass_on(batch, now_s)
                        if (
                            stop.is_set()
                            or now_s - max(self._heard_s[-1], opened_s) > _RECONNECT_AFTER_SILENT_S
                        ):
                            break
            except OSError as error:
                # The error's own text may quote the address, password and all.
                code = error.errno or 0
                self._fault = os.strerror(code) if code > 0 else error.strerror or "No answer"
                stop.wait(RETRY_S)

    def _pass_on(self, batch: Batch, now_s: float) -> None:
        earned = (now_s - self._last_batch_s) * MOST_SENTENCES_A_SECOND
        self._allowance, self._last_batch_s = (
            min(self._allowance + earned, MOST_SENTENCES_A_SECOND * _BURST_S),
            now_s,
        )
        allowed = batch[: int(self._allowance)]
        self._allowance -= len(allowed)
        if len(allowed) < len(batch):
            self._flooded_s = now_s
        # The sentences of one burst count as one, in judging how often the link speaks.
        if len(self._heard_s) > 1 and now_s - self._heard_s[-2] < 0.5:
            self._heard_s[-1] = now_s
        else:
            self._heard_s.append(now_s)
        for device, text in allowed:
            self._kinds.add("$" if text[3:6] == "VDO" else text[0])
            self._receive(_source_name(self.name, device), text)


@lru_cache(maxsize=256)
def _source_name(link: str, device: str) -> str:
    """Fit for a tag block."""
    return re.sub(r"[^A-Za-z0-9.:/_-]+", "_", f"{link}/{device}" if device else link)[:120]
