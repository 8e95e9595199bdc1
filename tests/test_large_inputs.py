"""The quick ways give what the plain ways do."""

import os
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pyais
import pytest
from helpers import NOON_S, northbound, write_log

from chartfusion_gui import caches
from chartfusion_gui.bench.inputs import write_large_chart
from chartfusion_gui.chart import reader
from chartfusion_gui.folders import cache_folder
from chartfusion_gui.sensors import log_scanning, writing
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.nmea_log import read_recorded_log
from chartfusion_gui.sensors.sentences import fields_of
from chartfusion_gui.vision import runtime
from chartfusion_gui.vision.detector import Detector
from chartfusion_gui.voyage.manifest import log_line


def everything(instruments):
    readings = [
        (quantity, s.name, *map(list, (s.series.times_s, s.series.values, s.series.seconds)))
        for quantity, sources in instruments.ship.sources.items()
        for s in sources
    ]
    return readings, instruments.ais.targets


def test_a_log_read_by_two_processes_is_as_if_heard_live(tmp_path, monkeypatch):
    rng, heard = np.random.default_rng(0), []
    for number, text in enumerate(northbound(7000)):
        named = {"type": 5, "mmsi": 299_000_000 + number, "shipname": f"BOAT {number}"}
        tilt = writing.xdr(*rng.integers(-3, 3, 2))
        for said in text, text, tilt, *pyais.encode_dict(named, sentence_type="VDM"):
            # Some stamps run backwards.
            heard.append((NOON_S + number / 2 - 3 * (number % 97 == 0), f"link{number % 3}", said))
    (path := tmp_path / "a.nmea").write_text("".join(log_line(*entry) for entry in heard))
    monkeypatch.setattr(log_scanning, "_LEAST_SHARED_BLOCKS", 2)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert path.stat().st_size > 4 * log_scanning.BLOCK_BYTES
    live = Instruments()
    for time_s, link, text in heard:
        if message := live.decode(link, fields_of(text)):
            live.add(time_s, link, message)
    log = read_recorded_log(path)
    assert everything(log.instruments) == everything(live)
    assert (log.sentences.total(), log.problems) == (len(heard), [])


def test_a_stamp_of_no_real_day_costs_only_its_own_sentence(tmp_path):
    stamps = "2025-06-14T12:00:00.000Z", "2025-02-30T12:00:01.000Z", "1749902402.500"
    lines = [
        f"{stamp} {text}" for stamp, text in zip(stamps, list(northbound(3))[::2], strict=True)
    ]
    log = read_recorded_log(write_log(tmp_path / "a.nmea", lines))
    assert log.fix_times_s == [NOON_S, NOON_S + 2.5]


def test_a_cached_chart_is_used_until_its_file_changes_and_survives_damage(tmp_path, monkeypatch):
    path, reads, read = write_large_chart(tmp_path / "a.csv", 25_000), [], reader._read_charts
    monkeypatch.setattr(reader, "_read_charts", lambda paths: reads.append(1) or read(paths))
    first = reader.read_charts([path])
    assert (reader.read_charts([path]).marks, len(reads)) == (first.marks, 1)
    next(cache_folder().glob("*/chart")).write_bytes(b"\x80\x05 cut short")
    assert (reader.read_charts([path]).marks, len(reads)) == (first.marks, 2)
    path.write_text(path.read_text().replace("Mark 0,", "Buoy 0,"))
    assert reader.read_charts([path]).marks[0].name == "Buoy 0"


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(caches, "LIMIT_MB", 2.5)
    for age, name in enumerate("abcd"):
        caches.Shelf(name).put("value", bytes(1_000_000))
        os.utime(cache_folder() / name, (age, age))
    assert sorted(path.name for path in cache_folder().iterdir()) == ["b", "c", "d"]


def test_an_accelerator_with_no_driver_leaves_the_processor_in_silence(monkeypatch, capfd):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert Detector().provider == "CPU"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("error", "chosen"), [(0, "Dml"), (1, "CPU")])
def test_a_quicker_accelerator_is_used_only_if_it_is_right(error, chosen, monkeypatch):
    real, answers = runtime._session, {}

    def session(path, threads, provider):
        processor = real(path, threads, "CPUExecutionProvider")

        def run(_, inputs):
            shape = inputs["bgr"].shape
            if shape not in answers:
                answers[shape] = [processor.run(None, inputs)[0] + error]
            return answers[shape]

        stand_in = SimpleNamespace(run=run, get_providers=lambda: [provider])
        return processor if provider.startswith("CPU") else stand_in

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["DmlExecutionProvider"])
    monkeypatch.setattr(runtime, "_session", session)
    assert Detector().provider == chosen
