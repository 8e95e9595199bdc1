"""Reads a file of NMEA sentences, and gives each its time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from pathlib import Path

import numpy as np

from chartfusion_gui.caches import remembered
from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.ais import AisMessage
from chartfusion_gui.sensors.gps_clock import Clock, fix_times_s
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.log_scanning import read_table
from chartfusion_gui.sensors.log_table import LogTable
from chartfusion_gui.sensors.readings import Quantity
from chartfusion_gui.sensors.ship_log import Source

LOG_LIMIT_MB = 200
_CACHED_FROM_BYTES = 2e6
_USUAL_LINES_A_SECOND = 10.0


@dataclass
class NmeaLog:
    """`fix_times_s` are the receiver's own, each once."""

    instruments: Instruments = field(default_factory=Instruments)
    fix_times_s: list[float] = field(default_factory=list)
    sentences: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


def read_log(paths: Sequence[Path]) -> NmeaLog:
    """Any logger's files. Times follow the GPS, since the logger's clock may be wrong or absent."""
    for path in paths:
        require_content(path, LOG_LIMIT_MB)
    return remembered(paths, "log", partial(_timed_by_gps, paths), _CACHED_FROM_BYTES)


def read_recorded_log(path: Path) -> NmeaLog:
    """A voyage's own log, of any size. Times are its stamps, on the same clock as its video."""
    return remembered([path], "recorded log", partial(_timed_by_stamps, path), _CACHED_FROM_BYTES)


def _table(path: Path, log: NmeaLog) -> LogTable:
    table = read_table(path)
    log.sentences += table.sentences
    if table.skipped:
        log.problems.append(
            f"{path.name}: skipped {table.skipped} lines that are cut short or fail their checksum."
        )
    return table


def _timed_by_stamps(path: Path) -> NmeaLog:
    log = NmeaLog()
    table = _table(path, log)
    _fill(log.instruments, [(table, table.stamps_s)], in_time=False)
    log.fix_times_s = log.instruments.ship.track()[:, 0].tolist()
    return log


def _timed_by_gps(paths: Sequence[Path]) -> NmeaLog:
    log, timed, dated = NmeaLog(), [], []
    for path in paths:
        table = _table(path, log)
        rows = np.flatnonzero(np.isfinite(table.day_s[table.messages]))
        said = (column[table.messages[rows]] for column in (table.day_s, table.day, table.counts))
        clocks = np.column_stack([*said, table.has_position(rows)]).tolist()
        by_clock, has_date = fix_times_s(list(map(Clock._make, clocks)))
        fixes_s = dict(zip(rows[list(by_clock)].tolist(), by_clock.values(), strict=True))
        log.fix_times_s += fixes_s.values()
        times_s = table.stamps_s
        stamped = bool(len(times_s) and np.isfinite(times_s).all())
        if fixes_s or not stamped:
            anchors_s = fixes_s or _own_ais_times_s(table)
            order = times_s if stamped else np.arange(len(times_s)) / _USUAL_LINES_A_SECOND
            times_s = _between_fixes(order, anchors_s)
            times_s[list(anchors_s)] = list(anchors_s.values())
        dated.append(has_date or (stamped and not fixes_s))
        timed.append((table, times_s))
    if any(dated) and not all(dated):
        raise FileError(
            paths[dated.index(False)],
            "it has no date, so it cannot be lined up with the other logs.",
        )
    log.instruments.ship.dated = all(dated)
    log.fix_times_s = sorted({round(time_s, 3) for time_s in log.fix_times_s})
    _fill(log.instruments, timed, in_time=True)
    return log


def _fill(instruments: Instruments, timed: Sequence[tuple[LogTable, Array]], in_time: bool) -> None:
    """As if each timed sentence had been added: `in_time` order, or else as it was logged."""
    heard: list[tuple[float, AisMessage]] = []
    runs: list[tuple[tuple[Quantity, str, str, str], Array]] = []
    for table, times_s in timed:
        rows = np.flatnonzero(np.isfinite(times_s))
        ais_rows = rows[np.isin(table.messages[rows], list(table.ais))]
        messages = map(table.ais.__getitem__, table.messages[ais_rows].tolist())
        heard += zip(times_s[ais_rows].tolist(), messages, strict=True)
        runs += _runs(table, times_s, rows)
    for time_s, message in sorted(heard, key=itemgetter(0)) if in_time else heard:
        instruments.ais.add(time_s, message)

    by_source: defaultdict[Source | None, list[Array]] = defaultdict(list)
    for key, run in sorted(runs, key=lambda pair: pair[1][0].min() if in_time else pair[1][4, 0]):
        by_source[instruments.ship.source(*key)].append(run)
    for source, parts in by_source.items():
        run = np.concatenate(parts, axis=1)
        times_s, values, seconds, day_s, _ = run[:, np.lexsort(run[[4, 0]] if in_time else run[4:])]
        # A receiver tells one fix in several sentences.
        fresh = day_s != np.r_[np.nan, day_s[:-1]]
        if source:
            source.series.extend(times_s[fresh], values[fresh], seconds[fresh])


def _runs(
    table: LogTable, times_s: Array, rows: Array
) -> Iterator[tuple[tuple[Quantity, str, str, str], Array]]:
    """For each quantity, link, talker and kind: times, values, seconds, times of day and rows."""
    rows, places = table.reading_rows(rows)
    links, speakers = table.link_names, table.speakers
    shape = max(Quantity) + 1, len(links), max(len(speakers), 1)
    parts = table.readings[places, 0], table.links[rows], table.speaker[table.messages[rows]]
    keys = np.ravel_multi_index([part.astype(int) for part in parts], shape)
    order = np.argsort(keys, kind="stable")
    for run in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else []:
        quantity, link, speaker = map(int, np.unravel_index(keys[run[0]], shape))
        own, (_, values, seconds) = rows[run], table.readings[places[run]].T
        columns = times_s[own], values, seconds, table.day_s[table.messages[own]], own
        yield (Quantity(quantity), links[link], *speakers[speaker]), np.array(columns)


def _own_ais_times_s(table: LogTable) -> dict[int, float]:
    """A pilot plug's only clock is the second of the minute in own ship's reports."""
    own = {n: m.second for n, m in table.ais.items() if m.own and m.second is not None}
    rows = np.flatnonzero(np.isin(table.messages, list(own)))
    seconds = [own[number] for number in table.messages[rows].tolist()]
    elapsed_s = np.cumsum(np.diff(seconds, prepend=seconds[:1]) % 60.0)
    return dict(zip(rows.tolist(), elapsed_s.tolist(), strict=True))


def _between_fixes(order: Array, fixes_s: dict[int, float]) -> Array:
    """Times for all messages, spread by `order` between the first sentences of successive fixes."""
    firsts: dict[float, int] = {}
    for index, time_s in fixes_s.items():
        firsts.setdefault(time_s, index)
    if not firsts:
        return order.astype(float)
    anchors, anchor_s = np.array(list(firsts.values())), np.array(list(firsts))
    with np.errstate(divide="ignore", invalid="ignore"):
        paces = np.diff(anchor_s) / np.diff(order[anchors])
    sound = np.isfinite(paces) & (paces > 0)
    usual = float(np.median(paces[sound])) if sound.any() else 1.0
    # Where the logger itself paused, the lines after the last fix belong to that fix.
    paces = np.r_[np.where(sound & (paces < 4 * usual), paces, usual), usual]
    anchor = (np.searchsorted(anchors, np.arange(len(order)), side="right") - 1).clip(min=0)
    return np.asarray(anchor_s[anchor] + (order - order[anchors][anchor]) * paces[anchor])
