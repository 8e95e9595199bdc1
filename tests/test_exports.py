import csv
import json
from xml.etree import ElementTree

import av
import numpy as np
import pyais
import pytest
from bs4 import BeautifulSoup
from helpers import HOME, NOON_S, northbound, write_log, write_video
from PIL import Image

from chartfusion_gui.export.account import Sighting
from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.export.tables import Tables
from chartfusion_gui.pipeline.stepping import moments, scenes
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.voyage.opening import open_voyage

NAME = "<script>alert(1)</script>"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def gappy(tmp_path, cli, qapp):
    """A log that is silent from 40 to 60 s, a mark passed at 80 s, and a ship met at 100 s."""
    lines = []
    for second, pair in enumerate(zip(*[northbound(120)] * 2, strict=True)):
        if not 40 <= second < 60:
            lines += pair
        if second % 5 == 0 and not 40 <= second < 60:
            at = HOME.moved(-20, 1000 - 5 * second)
            report = {"type": 1, "speed": 9.7, "course": 180, "lat": at.lat_deg, "lon": at.lon_deg}
            for message in report, {"type": 5, "shipname": "=HYPERLINK(1)<B>"}:
                lines += pyais.encode_dict(message | {"mmsi": 299000001}, sentence_type="VDM")
    mark = HOME.moved(50, 400)
    (tmp_path / "marks.csv").write_text(f"name,lat,lon\n{NAME},{mark.lat_deg},{mark.lon_deg}\n")
    inputs = write_log(tmp_path / "a.log", lines), tmp_path / "marks.csv"
    cli(
        "process",
        *inputs,
        "--out",
        tmp_path / "out",
        "--export",
        "CSV, gpx",
        "--export",
        "geojson,html",
    )
    return tmp_path / "out"


def test_no_track_bridges_a_gap(gappy):
    own = [row for row in rows_of(gappy / "tracks.csv") if row["source"] == "GPS"]
    assert [row["leg"] for row in own] == ["1"] * 40 + ["2"] * 60
    assert own[40]["time_utc"] == "2025-06-14T12:01:00.000Z"
    track = ElementTree.parse(gappy / "voyage.gpx").find("{*}trk")
    assert [len(segment) for segment in track.findall("{*}trkseg")] == [40, 60]
    features = json.loads((gappy / "voyage.geojson").read_text())["features"]
    lines = [f["geometry"]["coordinates"] for f in features if f["properties"]["source"] == "GPS"]
    assert list(map(len, lines)) == [40, 60]
    assert lines[0][0] == pytest.approx([HOME.lon_deg, HOME.lat_deg])


def test_the_report_stands_alone_and_names_stay_text(gappy):
    page = BeautifulSoup((gappy / "report.html").read_text("utf-8"), "html.parser")
    assert not page.find(["script", "link", "a"])
    assert [image["src"][:14] for image in page.find_all("img")] == ["data:image/png"]
    passed, close, alerts = (
        [[cell.text for cell in row.find_all("td")] for row in table.find_all("tr")[1:]]
        for table in page.find_all("table")
    )
    assert passed == [
        ["2025-06-14  12:01:20 UTC", NAME, "Mark", "starboard", "50 m ±7 m", "charted only"]
    ]
    assert [(row[1], row[4], row[5]) for row in close] == [("=HYPERLINK(1)<B>", "12:01:40", "AIS")]
    assert any(row[2].startswith("Lost: GPS") for row in alerts)
    assert "a.log, marks.csv" in page.footer.text
    assert {row["name"] for row in rows_of(gappy / "tracks.csv")} == {
        "Own ship",
        "'=HYPERLINK(1)<B>",
    }


@pytest.mark.parametrize("name", ["=1+1", " +1", "-2", "@SUM(1)", "\tA", 'a\x00,"b"\nc\ud800'])
def test_any_name_is_one_harmless_cell(name, tmp_path):
    seen = Sighting("mark", name, NOON_S, NOON_S, "chart", None, HOME)
    tables = Tables(
        [], [seen], Provenance(Mode.REPLAY, "=a.log", "m", "undated", -1.5, False), NOON_S
    )
    tables.write_sightings_csv(tmp_path / "a.csv")
    tables.write_gpx(tmp_path / "a.gpx")
    (row,) = rows_of(tmp_path / "a.csv")
    assert row["name"][0] in "'a"
    assert (row["inputs"], row["manual_offset_s"], row["first_seen_utc"]) == ("'=a.log", "-1.5", "")
    assert ElementTree.parse(tmp_path / "a.gpx").find(".//{*}wpt/{*}name").text[0] == name[0]


def test_a_clip_keeps_its_times_and_shows_no_video_in_a_gap(tmp_path, cli, qapp):
    times_s = np.r_[0:2:0.1, 9:11:0.1]
    video = write_video(tmp_path / "a.mp4", times_s, {"creation_time": "2025-06-14T12:00:05Z"})
    log, out = write_log(tmp_path / "a.log", northbound(30)), tmp_path / "out"
    arguments = "process", video, log, "--out", out, "--export", "mp4,png", "--no-scenes"
    cli(*arguments, "--offset", 1.5, "--from", 1, "--to", 10)
    with av.open(out / "clip.mp4") as clip:
        assert "Manual offset: +1.5 s" in clip.metadata["description"]
        corners = {round(f.time, 1): f.to_ndarray(format="gray")[60, 20] for f in clip.decode()}
    assert (min(corners), max(corners)) == (0, 9)
    assert [corners[s] > 200 for s in (0.5, 6, 8.5)] == [True, False, True]
    assert "Times are UTC" in Image.open(out / "picture.png").text["Description"]
    with pytest.raises(SystemExit, match="it exists"):
        cli(*arguments)


def test_an_export_sees_the_same_scenes_as_a_whole_run(harbour, model):
    voyage = open_voyage([harbour])
    whole, start_s = {scene.time_s: scene for scene in scenes(voyage, model)}, voyage.span_s[0]
    span_s = start_s + 3, start_s + 4
    found = [
        m.scene for m in moments(voyage, model, 0, span_s, span_s) if m.scene.time_s >= span_s[0]
    ]
    assert len(found) == 6
    assert found == [whole[scene.time_s] for scene in found]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--export", "pdf"], "use png, mp4"),
        (["--export", "png", "--at", "99"], "lasts only"),
        (["--export", "csv", "--from", "3", "--to", "2"], "must be later"),
        (["--to", "2"], "Give --export"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(options, said, harbour, cli, tmp_path):
    with pytest.raises(SystemExit, match=said):
        cli("process", harbour, "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
