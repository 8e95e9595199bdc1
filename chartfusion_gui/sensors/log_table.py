"""What a log's sentences said, as columns."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.ais import AisMessage
from chartfusion_gui.sensors.readings import Quantity


@dataclass(frozen=True)
class LogTable:
    """Sentences with the same text share one message."""

    # A row for each sentence that said something.
    stamps_s: Array
    links: Array
    messages: Array
    # A row for each message. `counts` says how many of the `readings`, in order, are its own.
    speaker: Array
    day_s: Array
    day: Array
    counts: Array
    # Each is a quantity, a value and a second value.
    readings: Array
    link_names: list[str]
    speakers: list[tuple[str, str]]
    ais: dict[int, AisMessage]
    sentences: Counter[str]
    lines_begun: int
    bad_checksums: int

    @property
    def skipped(self) -> int:
        return max(self.lines_begun - self.sentences.total(), self.bad_checksums)

    def followed_by(self, later: "LogTable") -> "LogTable":
        messages = len(self.counts)
        return LogTable(
            np.r_[self.stamps_s, later.stamps_s],
            np.r_[self.links, later.links + len(self.link_names)],
            np.r_[self.messages, later.messages + messages],
            np.r_[self.speaker, later.speaker + len(self.speakers)],
            np.r_[self.day_s, later.day_s],
            np.r_[self.day, later.day],
            np.r_[self.counts, later.counts],
            np.r_[self.readings, later.readings],
            self.link_names + later.link_names,
            self.speakers + later.speakers,
            self.ais | {number + messages: message for number, message in later.ais.items()},
            self.sentences + later.sentences,
            self.lines_begun + later.lines_begun,
            self.bad_checksums + later.bad_checksums,
        )

    def reading_rows(self, rows: Array) -> tuple[Array, Array]:
        """For every reading of these rows: its row, and its place in `readings`."""
        messages = self.messages[rows]
        counts, firsts = self.counts[messages], np.cumsum(self.counts) - self.counts
        places = np.repeat(firsts[messages] - np.cumsum(counts) + counts, counts)
        return np.repeat(rows, counts), places + np.arange(len(places))

    def has_position(self, rows: Array) -> Array:
        owners, places = self.reading_rows(rows)
        return np.isin(rows, owners[self.readings[places, 0] == Quantity.POSITION])
