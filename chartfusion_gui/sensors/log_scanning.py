"""Reads a stretch of a log. A day has millions of sentences, so each costs as little as it can.

A sentence that repeats is decoded once, and what the sentences say is kept in flat arrays.
"""

import gc
import math
import os
import re
from array import array
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from multiprocessing import get_context
from operator import itemgetter
from pathlib import Path

import numpy as np

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.progress import with_progress
from chartfusion_gui.sensors.ais import AisMessage
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.log_table import LogTable
from chartfusion_gui.sensors.readings import Report
from chartfusion_gui.sensors.sentences import Scanner, fields_of, link_in

BLOCK_BYTES = 1 << 20
_RUN_UP_BYTES = 1 << 15
_LEAST_SHARED_BLOCKS, _MOST_PROCESSES = 10, 4
_SILENCE = Report("", "")
_QUICK_BLOCKS = 8
_MOST_REMEMBERED = 500_000
_NOTHING = -1
_LINE_WITH_A_START = re.compile(rb"\n[^#\n$!]*[$!][A-Z]{2}")
# Each gives one match a line, which is empty where the line has no stamp.
_ISO_STAMP = re.compile(r"(?m)^(?:.*?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d{1,6}))?.*")
_UNIX_STAMP = re.compile(r"(?m)^(?:.*?\b(\d{10})\.?(\d{3,9})\b)?.*")
_TAG = re.compile(r"(?m)^[^\\\n]*(.*)")


def _stamps_s(lines: str) -> Array:
    """A logger's time stamps, where they have fractions of a second; otherwise NaN."""
    texts = _ISO_STAMP.findall(lines)
    moments = np.full(len(texts), "NaT", "datetime64[us]")
    try:
        moments[:] = texts
    except ValueError:
        for row, text in enumerate(texts):
            with suppress(ValueError):
                moments[row] = text
    stamps_s = np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / 1e6)
    if "" in texts:
        unix = [
            float(".".join(parts)) if parts[0] else np.nan for parts in _UNIX_STAMP.findall(lines)
        ]
        stamps_s = np.where(np.isnan(stamps_s), unix, stamps_s)
    return stamps_s


class LogScanner:
    def __init__(self) -> None:
        self.link_names: dict[str, int] = {"": 0}
        self.speakers: dict[tuple[str, str], int] = {}
        self.ais: dict[int, AisMessage] = {}
        self._decode, self._known = Instruments().decode, dict[str, int]()
        self._clocks, self._readings = array("d"), array("d")

    def read(self, path: Path, first_block: int, last_block: int, shown: bool) -> LogTable:
        """Sentences belong to the block that they end in. Progress may be `shown`."""
        scanner, starts, heads = Scanner(), 0, Counter[str]()
        parts = [(np.empty(0), np.empty(0, np.int32), np.empty(0, np.int32))]
        blocks = range(first_block, last_block)
        with path.open("rb") as file:
            if first_block:
                # A message in several sentences may have begun before.
                file.seek(first_block * BLOCK_BYTES - _RUN_UP_BYTES)
                for sentence in scanner.feed(file.read(_RUN_UP_BYTES)):
                    self._decode(sentence.link, sentence.fields)
                scanner.bad_checksums = 0
            for number in with_progress(blocks, "Reading the log") if shown else blocks:
                block = file.read(BLOCK_BYTES)
                starts += len(_LINE_WITH_A_START.findall(b"\n" * (number == 0) + block))
                texts, prefixes = scanner.scan(block)
                heads.update(map(itemgetter(slice(1, 12)), texts))
                if texts:
                    parts.append(self._block(texts, prefixes))
        sentences = Counter[str]()
        for head, count in heads.items():
            sentences[head.partition(",")[0]] += count
        stamps_s, links, messages = (np.concatenate(part) for part in zip(*parts, strict=True))
        said = messages != _NOTHING
        speaker, day_s, day, counts = np.frombuffer(self._clocks).reshape(-1, 4).T
        return LogTable(
            stamps_s[said],
            links[said],
            messages[said],
            speaker.astype(int),
            day_s,
            day,
            counts.astype(int),
            np.frombuffer(self._readings).reshape(-1, 3),
            list(self.link_names),
            list(self.speakers),
            self.ais,
            sentences,
            starts,
            scanner.bad_checksums,
        )

    def _block(self, texts: list[str], prefixes: list[str]) -> tuple[Array, Array, Array]:
        links, lines = [0] * len(texts), "\n".join(prefixes)
        stamps_s = _stamps_s(lines) if any(prefixes) else np.full(len(texts), np.nan)
        if "\\" in lines:
            names, tags = self.link_names, _TAG.findall(lines)
            numbers = {
                tag: names.setdefault(link_in(tag), len(names)) for tag in dict.fromkeys(tags)
            }
            links = list(map(numbers.__getitem__, tags))
        known, link_names = self._known, list(self.link_names)
        messages = [
            known[text] if text in known else self._take(text, link_names[link])
            for text, link in zip(texts, links, strict=True)
        ]
        return stamps_s, np.array(links, np.int32), np.array(messages, np.int32)

    def _take(self, text: str, link: str) -> int:
        message, number = self._decode(link, fields_of(text)), len(self._clocks) // 4
        if isinstance(message, AisMessage):
            self.ais[number] = message
            message = message.own_report or _SILENCE
        if message:
            speaker = self.speakers.setdefault((message.talker, message.kind), len(self.speakers))
            day_s, day = message.day_s, message.day
            self._clocks.fromlist(
                [
                    speaker,
                    math.nan if day_s is None else day_s,
                    math.nan if day is None else day,
                    len(message.readings),
                ]
            )
            for reading in message.readings:
                self._readings.fromlist([*reading])
        number = number if message else _NOTHING
        # AIS and Seapath sentences depend on the ones before them.
        repeats = not (text[3:5] == "VD" or text[1:5] == "PSXN" or (message and message.day_s))
        if repeats and len(self._known) < _MOST_REMEMBERED:
            self._known[text] = number
        return number


def _read_part(path: Path, first_block: int, last_block: int, shown: bool = False) -> LogTable:
    return LogScanner().read(path, first_block, last_block, shown)


def _read_elsewhere(path: Path, first_block: int, last_block: int) -> LogTable:
    gc.disable()
    return _read_part(path, first_block, last_block)


def read_table(path: Path) -> LogTable:
    """A long log is shared among processes, since threads would only take turns."""
    blocks = math.ceil(path.stat().st_size / BLOCK_BYTES)
    with path.open("rb") as file:
        scanner = Scanner()
        if not any(scanner.scan(file.read(BLOCK_BYTES))[0] for _ in range(_QUICK_BLOCKS)):
            raise FileError(
                path,
                "no NMEA sentence with a right checksum was found. "
                "If it was logged from a serial port, the baud rate may be wrong.",
            )
    shares = min(blocks // _LEAST_SHARED_BLOCKS, os.cpu_count() or 1, _MOST_PROCESSES)
    if shares < 2:
        return _read_part(path, 0, blocks, shown=blocks > _QUICK_BLOCKS)
    # This process has a start on the others.
    edges = np.linspace(_LEAST_SHARED_BLOCKS / 2, blocks, shares + 1).round().astype(int).tolist()
    with ProcessPoolExecutor(shares - 1, get_context("spawn")) as pool:
        others = [pool.submit(_read_elsewhere, path, *span) for span in pairwise(edges[1:])]
        first = _read_part(path, 0, edges[1], shown=True)
        return reduce(LogTable.followed_by, (other.result() for other in others), first)
