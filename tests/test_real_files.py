"""The real logs and charts, and the problem cases, give the values recorded beside them."""

import json
import shutil
import zipfile

import pytest
from helpers import northbound, write_log

from chartfusion_gui.chart.reader import read_charts
from chartfusion_gui.sensors.nmea_log import read_log
from chartfusion_gui.sensors.readings import Quantity
from chartfusion_gui.voyage.opening import open_voyage


def expectations(folder, kind):
    files = json.loads((folder / "expected.json").read_text())["files"]
    found = [
        (folder / name, expected)
        for name, expected in files.items()
        if expected["kind"] == kind and "refuse" not in expected
    ]
    assert found
    return found


@pytest.mark.parametrize("folder", ["nmea", "cases"])
def test_inspect_gives_each_logs_expected_values(folder, data, cli):
    for path, expected in expectations(data / folder, "nmea"):
        found = json.loads(cli("inspect", path, "--json"))
        if found.get("variation_source") == "model":
            assert found["last_true_heading"] - expected["last_magnetic_heading"] == pytest.approx(
                23, abs=1
            )
            found["last_true_heading"] = None
        for key in (
            "fixes",
            "last_true_heading",
            "last_roll",
            "last_pitch",
            "ais_vessels_with_position",
        ):
            assert found[key] == pytest.approx(expected[key], abs=0.05), (path.name, key)
        for key in {"first_fix", "last_fix"} & expected.keys():
            assert found[key] == pytest.approx(
                expected[key], abs=5e-5 if folder == "nmea" else 1e-5
            ), (path.name, key)


@pytest.mark.parametrize("folder", ["charts", "cases"])
def test_inspect_gives_each_charts_expected_values(folder, data, cli):
    for path, expected in expectations(data / folder, "chart"):
        found = json.loads(cli("inspect", path, "--json"))
        for key in "marks", "buoys", "beacons", "edition", "last_update":
            assert expected.get(key) in (None, found.get(key)), (path.name, key)
        for mark in expected["named_marks"]:
            (item,) = [item for item in found["items"] if item["name"] == mark["name"]]
            for key in mark.keys() - {"class"}:
                assert item[key] == pytest.approx(mark[key], abs=1e-5), (path.name, key)


@pytest.mark.parametrize(
    ("name", "cause"), [("wrong_baud.nmea", "baud rate"), ("marks_swapped.csv", "look swapped")]
)
def test_refusals_name_the_file_and_the_cause(name, cause, data, cli):
    with pytest.raises(SystemExit, match=f"{name}.*{cause}"):
        cli("inspect", data / "cases" / name)


def test_the_cases_that_inspect_does_not_show(data):
    def instruments(name):
        return read_log([data / "cases" / name]).instruments

    ship = instruments("hdg_variation.nmea").ship
    start_s, end_s = ship.span_s()
    headings = [
        ship.at(start_s + tenth / 10).heading_deg
        for tenth in range(10, round(10 * (end_s - start_s)))
    ]
    assert all(0 <= heading <= 5 or 355 <= heading < 360 for heading in headings)
    assert instruments("two_gps.nmea").ship.track()[:, 2].max() < 18.903
    assert instruments("empty_position.nmea").ship.at(start_s + 11).gps == "lost"
    assert list(instruments("xdr_variants.nmea").ship.sources[Quantity.ROLL][0].series.values)[
        -3:
    ] == [-5.4, -5.5, -5.6]
    assert "skipped 5 lines" in read_log([data / "cases" / "cut_lines.nmea"]).problems[0]
    names = {
        mmsi: target.identity.name
        for mmsi, target in instruments("ais_interleaved.nmea").ais.targets.items()
    }
    assert names.items() >= {299000201: "GREY PLOVER", 299000202: "SALT MEADOW"}.items()
    fixes = {
        report.identity.mmsi: report.fix[1:]
        for report in instruments("ais_not_available.nmea").ais.at(start_s + 9)
    }
    assert fixes[299000301][:2] == (37.61, -122.71)
    assert fixes[299000303] == (37.615, -122.695, None, None, None)


def test_the_boat_passes_ovd_5_at_19_metres(data, cli, tmp_path):
    cli(
        "process",
        data / "nmea/avnav-20160815.nmea",
        data / "charts/rws-160731.csv",
        "--out",
        tmp_path,
    )
    scenes = [json.loads(line) for line in (tmp_path / "scenes.jsonl").read_text().splitlines()]
    assert len(scenes) == 2023
    range_m, time_s = min(
        (mark["range_m"], scene["time"])
        for scene in scenes
        for mark in scene["marks"]
        if mark["name"] == "OVD 5"
    )
    assert range_m == pytest.approx(19, abs=1)
    assert time_s % 86_400 == pytest.approx(12 * 3600 + 6 * 60 + 50, abs=2)


def test_a_simulation_along_that_log_names_ovd_5_in_the_video(data, cli, tmp_path):
    log, chart = data / "nmea/avnav-20160815.nmea", data / "charts/rws-160731.csv"
    cli(
        "simulate",
        "--out",
        tmp_path / "v",
        "--nmea",
        log,
        "--chart",
        chart,
        "--start",
        940,
        "--seconds",
        4,
        "--fps",
        5,
        "--heading-bias",
        3,
    )
    cli("process", tmp_path / "v", "--out", tmp_path)
    scene = json.loads((tmp_path / "scenes.jsonl").read_text().splitlines()[-1])
    truth = json.loads((tmp_path / "v/truth.jsonl").read_text().splitlines()[-1])
    shown, real = (
        next(mark for mark in frame["marks"] if mark["name"] == "OVD 5") for frame in (scene, truth)
    )
    assert shown["state"] == "seen"
    assert shown["xyxy"] == pytest.approx(real["xyxy"], abs=4)


def test_the_model_names_real_aids(data, cli):
    scores = json.loads(cli("evaluate", data / "real-aton", "--json"))
    assert scores["f1_loose"] >= 0.8
    assert scores["f1"] >= 0.6


def test_a_gap_in_s57_updates_is_reported(data, tmp_path):
    for suffix in "000", "001", "003":
        shutil.copy(data / "charts" / f"US4MD81M.{suffix}", tmp_path)
    chart = read_charts([tmp_path])
    assert chart.sources[0].last_update == 1
    assert "update 002 is missing" in chart.problems[0]


def test_an_update_beside_a_cell_outdates_what_was_cached(data, tmp_path):
    cell, log = tmp_path / "US4MD81M.000", write_log(tmp_path / "a.log", northbound(3))
    voyages = []
    for suffix in "000", "001":
        shutil.copy(data / "charts" / f"US4MD81M.{suffix}", tmp_path)
        voyages.append(open_voyage([log, cell]))
    assert [voyage.chart.sources[0].last_update for voyage in voyages] == [0, 1]
    assert voyages[0].fingerprint != voyages[1].fingerprint


def test_in_a_zip_of_overlapping_cells_each_mark_comes_once_from_the_larger_scale(data, tmp_path):
    with zipfile.ZipFile(tmp_path / "MD_ENCs.zip", "w") as archive:
        archive.writestr("ENC_ROOT/CATALOG.031", "")
        for path in (data / "charts").glob("US*"):
            archive.write(path, f"ENC_ROOT/{path.stem}/{path.name}")
    harbour, approach = (
        read_charts([data / "charts" / name]) for name in ("US5MD1MC.000", "US4MD81M.000")
    )
    both = read_charts([tmp_path / "MD_ENCs.zip"])
    shared = {mark.name for mark in harbour.marks} & {mark.name for mark in approach.marks} - {None}
    assert len(shared) >= 5
    assert [mark for mark in both.marks if mark.name in shared] == [
        mark for mark in harbour.marks if mark.name in shared
    ]
    assert {mark.name for mark in both.marks} == {
        mark.name for mark in harbour.marks + approach.marks
    }
    assert both.land
    assert {landmark.kind for landmark in both.landmarks} == {
        "wreck",
        "rock",
        "obstruction",
        "light",
    }


def test_a_cut_off_cell_is_refused(data, tmp_path, cli):
    (tmp_path / "US5MD1MC.000").write_bytes((data / "charts/US5MD1MC.000").read_bytes()[:90_000])
    with pytest.raises(SystemExit, match="damaged"):
        cli("inspect", tmp_path / "US5MD1MC.000")


def test_real_clips_decode_whole(data, cli):
    for name, expected in json.loads((data / "video/expected.json").read_text()).items():
        assert (
            json.loads(cli("inspect", data / "video" / name, "--json"))["frames"]
            == expected["frames"]
        )


def test_a_video_alone_shows_unnamed_detections(data, cli, tmp_path):
    cli("process", data / "video/fishing_boat.mp4", "--out", tmp_path)
    scenes = [json.loads(line) for line in (tmp_path / "scenes.jsonl").read_text().splitlines()]
    assert len(scenes) == 75
    assert not any(scene["marks"] for scene in scenes)
    assert (
        sum(any(v["xyxy"][2] - v["xyxy"][0] > 250 for v in scene["vessels"]) for scene in scenes)
        > 37
    )
