"""Finds whole NMEA 0183 sentences in raw bytes, wherever in a line they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from operator import xor
from string import hexdigits
from typing import NamedTuple

import numpy as np

# The standard allows 82 characters, and real equipment sends up to about 200.
LONGEST_SENTENCE = 1000

_SENTENCE = re.compile(
    r"([$!][A-Z][A-Z0-9]{3,9},"
    rf"[ \x22\x23\x25-\x29\x2b-\x7e]{{0,{LONGEST_SENTENCE}}}+\*[0-9A-Fa-f]{{2}})"
)
_HEX = np.array(
    [int(chr(code), 16) if chr(code) in hexdigits else 0 for code in range(256)], np.uint8
)
_TAG_SOURCE = re.compile(r"\\(?:[^\\]*,)?s:([^,*\\]+)")


def fields_of(text: str) -> list[str]:
    return text[1:-3].split(",")


def link_in(prefix: str) -> str:
    """The source that an NMEA 4 tag block names, if there is one."""
    tagged = _TAG_SOURCE.search(prefix) if "s:" in prefix else None
    return tagged[1] if tagged else ""


class Sentence(NamedTuple):
    """`text` runs from the `$` or `!` to the checksum, and `prefix` is what stood before it."""

    text: str
    prefix: str

    @property
    def fields(self) -> list[str]:
        return fields_of(self.text)

    @property
    def link(self) -> str:
        return link_in(self.prefix)


@dataclass
class Scanner:
    """Takes bytes in pieces of any size."""

    bad_checksums: int = 0
    _unfinished: bytes = b""

    def feed(self, data: bytes) -> Iterator[Sentence]:
        return map(Sentence, *self.scan(data))

    def scan(self, data: bytes) -> tuple[list[str], list[str]]:
        """The sentences' texts and their prefixes."""
        data = self._unfinished + data
        *parts, rest = _SENTENCE.split(data.decode("latin-1").replace("\r", "\n"))
        self._unfinished = rest[-2 * LONGEST_SENTENCE :].encode("latin-1")
        # Checking each sentence in Python would cost more than everything else together.
        codes = np.frombuffer(data, np.uint8)
        running_xor = np.bitwise_xor.accumulate(codes)
        starts, ends = np.fromiter(map(len, parts), int, len(parts)).cumsum().reshape(-1, 2).T
        stated = _HEX[codes[ends - 2]] * 16 + _HEX[codes[ends - 1]]
        sound = running_xor[starts] ^ running_xor[ends - 4] == stated
        prefixes, texts = [before.rpartition("\n")[2] for before in parts[::2]], parts[1::2]
        meant = np.ones(len(texts), bool)
        if b"#" in data:
            meant[:] = [not prefix.startswith("#") for prefix in prefixes]
        self.bad_checksums += int((meant & ~sound).sum())
        kept = (meant & sound).tolist()
        return list(compress(texts, kept)), list(compress(prefixes, kept))


def with_checksum(body: str, start: str = "$") -> str:
    return f"{start}{body}*{reduce(xor, body.encode('ascii'), 0):02X}"
