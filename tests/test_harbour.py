"""Other vessels, from pictures and AIS through to the window."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import HOME, eventually, northbound, write_log
from pyais import encode_dict
from PySide6.QtCore import Qt

from chartfusion_gui import bundled
from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.cli.rig_options import RigOptions
from chartfusion_gui.geometry import boxes
from chartfusion_gui.pipeline.live import LiveSession
from chartfusion_gui.pipeline.recognising import Interest, Recogniser
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.scene.scene import Mode, Scene
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.settings.profiles import Profile
from chartfusion_gui.ui.setup.rig_dialog import RigDialog
from chartfusion_gui.voyage.filming import filming
from chartfusion_gui.voyage.opening import open_voyage

LEFT = Qt.MouseButton.LeftButton
# The demo's boats, from its truth: their boxes at 1 s and at 28 s, and their first ranges.
BOATS = {
    1: [(242, 342, 410, 412), (824, 316, 976, 387), (129, 342, 197, 371), (944, 342, 1006, 361)],
    28: [(1039, 343, 1257, 427), (160, 318, 298, 386), (864, 342, 963, 377), (524, 342, 586, 362)],
}
RANGES_M = [67.0, 97.0, 158.0, 202.8]


def test_unsynchronised_cameras_range_and_track_crossing_boats(cli, tmp_path):
    voyage = tmp_path / "voyage"
    options = "--stereo shore --seed 37 --seconds 50 --fps 0.5 --skew 1 --false-position 45"
    cli("simulate", "--out", voyage, *options.split())
    ours, papers = (
        json.loads(cli("evaluate", voyage, "--ranging", method, "--json"))
        for method in ("correlation", "sift")
    )
    assert ours["position_error_m"] < min(3, papers["position_error_m"] / 2)
    assert min(ours["idf1"], ours["inside_95_ellipse"]) > 0.85
    assert (ours["ais_wrong_joins"], ours["ais_wrongly_doubted"]) == (0, 0)

    cli("process", voyage, "--out", tmp_path)
    lines = [json.loads(line) for line in (tmp_path / "scenes.jsonl").read_text().splitlines()]
    numbers = {
        boat["name"]: boat["id"] for line in lines for boat in line["vessels"] if boat["xyxy"]
    }
    verdicts = {
        name: json.loads(
            cli("verify", tmp_path / "scenes.jsonl", voyage, "--vessel", numbers[name], "--json")
        )["verdict"]
        for name in ("PETREL", "HERON")
    }
    assert verdicts["PETREL"] == "inconsistent" != verdicts["HERON"]


def test_the_real_fishing_boat_keeps_one_number(data, model):
    expected = json.loads((data / "video/expected.json").read_text())["fishing_boat.mp4"]
    shown = scenes(open_voyage([data / "video/fishing_boat.mp4"]), model)
    numbers = [
        vessel.number
        for scene, xyxy in zip(shown, expected["boat_xyxy_per_frame"], strict=True)
        for vessel in scene.vessels
        if vessel.xyxy and boxes.iou(np.array([vessel.xyxy]), np.array([xyxy])) >= 0.5
    ]
    assert (len(set(numbers)), len(numbers) >= 0.9 * 75) == (1, True)


def test_the_harbour_demo_shows_the_false_position_however_it_is_reached(window, model, qtbot):
    page = window.replay(open_voyage([bundled.HARBOUR_VOYAGE]), model)

    def scene_at(second):
        page.player.seek(page.player.span_s[0] + second)
        qtbot.waitUntil(lambda: page.player.settled, timeout=120_000)
        page.refresh(everything=True)
        return page.picture.moment.scene

    scene = scene_at(26)
    assert [alert.text.split(".")[0] for alert in scene.alerts] == ["PETREL: position disagrees"]
    rows = {row.name: row for row in page.targets.rows}
    assert rows["PETREL by AIS"].place.range_m - rows["PETREL"].place.range_m > 40
    assert [row.detail for row in rows.values()].count("no AIS received") == 2

    page.picture.repaint()
    box = next(box for box, thing in page.picture.overlay.hits if thing == rows["PETREL"].thing)
    qtbot.mouseClick(page.picture, LEFT, pos=box.center().toPoint())
    assert (page.card.title.text(), page.targets.selected) == ("PETREL", rows["PETREL"].thing)
    qtbot.keyClick(window, Qt.Key.Key_P)
    assert page.card.plots.isVisible()

    assert not scene_at(5).alerts
    assert scene_at(26).vessels == scene.vessels


def test_a_dangerous_ais_target_raises_one_alert_and_another_when_it_is_lost(model, tmp_path):
    lines = list(northbound(200))
    for second in range(100, -1, -10):
        for mmsi, east_m in (1, 20), (2, 300):
            at = HOME.moved(east_m, 1900 - 5 * second)
            report = {"type": 1, "mmsi": mmsi, "lat": at.lat_deg, "lon": at.lon_deg}
            told = encode_dict(
                report | {"speed": 9.7, "course": 180, "heading": 180}, sentence_type="VDM"
            )
            lines.insert(2 * second + 2, told[0])
    shown = list(scenes(open_voyage([write_log(tmp_path / "a.nmea", lines)]), model))
    causes = {
        second: [alert.cause for alert in shown[second].alerts] for second in (50, 90, 150, 170)
    }
    assert causes == {50: [], 90: ["close 1"], 150: ["close 1"], 170: ["AIS lost 1"]}
    near = shown[90].ais[0].approach
    assert (near.cpa_m, near.tcpa_s) == pytest.approx((20 - 1.6 - 1.8, 100), abs=1)


@pytest.fixture
def live_session(model):
    sessions = []
    yield (
        lambda profile, **more: (
            sessions.append(LiveSession(profile, Chart(), model, **more)) or sessions[-1]
        )
    )
    for session in sessions:
        session.close()


@pytest.mark.parametrize("side_by_side", [False, True])
def test_a_live_rig_ranges_and_its_recording_replays_as_a_pair(
    side_by_side, live_session, tmp_path
):
    frame = next(open_voyage([bundled.HARBOUR_VOYAGE]).cameras[0].footage.frames())
    eyes = [eye.pixels()[..., :3] for eye in (frame, frame.right)]
    addresses = []
    for number, picture in enumerate([np.hstack(eyes)] if side_by_side else eyes):
        addresses.append(str(tmp_path / f"{number}.mp4"))
        with filming(addresses[-1], picture.shape[1::-1], 2, 20) as film:
            for second in range(8):
                film(second / 2, np.ascontiguousarray(picture))
    profile = RigOptions(1.98, 58.02).for_live(Profile().overridden(addresses, [], []), [])
    session = live_session(profile, record_to=tmp_path / "voyage")

    def ranges_m():
        measured = [vessel.measured for vessel in session.moment().scene.vessels]
        return sorted(at.range_m for at in measured if at and at.source == "stereo")

    assert eventually(lambda: (found := ranges_m())[2:] and found[:3], 60) == pytest.approx(
        RANGES_M[:3], rel=0.05
    )
    session.stop_recording()
    frames = open_voyage([tmp_path / "voyage"]).cameras[0].footage.frames()
    assert any(
        frame.right and frame.size_px == frame.right.size_px == (1280, 720) for frame in frames
    )


def test_a_pair_is_calibrated_in_the_window(data, window, live_session, qtbot, tmp_path):
    folder = data / "stereo/chessboard"
    with filming(tmp_path / "board.mp4", (1280, 480), 5, 10) as film:
        for number, path in enumerate(sorted(folder.glob("left*"))):
            both = np.hstack(
                [cv2.imread(path), cv2.imread(folder / path.name.replace("left", "right"))]
            )
            for tick in range(5):
                film(number + tick / 5, both)
    session = live_session(Profile().overridden([str(tmp_path / "board.mp4")], [], []))
    window.set_up(session, None)
    for accepted in False, True:
        dialog = RigDialog(window.page.camera)
        dialog.open()
        dialog.right_eye.setCurrentIndex(1)
        if accepted:
            qtbot.waitUntil(dialog.use_button.isEnabled, timeout=120_000)
            assert "views" in dialog.figures.text()
        dialog.use_button.click() if accepted else dialog.reject()
        assert (session.situation.mount.rig is not None) == accepted
    assert session.situation.mount.rig.baseline_m == pytest.approx(0.0832, rel=0.03)


def test_a_vessel_is_found_again_from_pictures_or_from_a_click(tmp_path):
    pytest.importorskip("transformers")
    footage = open_voyage([bundled.HARBOUR_VOYAGE]).cameras[0].footage

    def moment(second):
        frame = footage.frame_at(footage.start_s + second)
        vessels = tuple(CameraVessel(n, second, xyxy) for n, xyxy in enumerate(BOATS[second]))
        return Scene(
            second, True, Mode.SIMULATION, OwnShip(), frame.size_px, vessels=vessels
        ), frame

    (scene, frame), later = moment(1), moment(28)
    x0, y0, x1, y1 = BOATS[1][0]
    (tmp_path / "Heron").mkdir()
    cv2.imwrite(tmp_path / "Heron/a.png", frame.pixels()[y0 - 150 : y1 + 150, x0 - 150 : x1 + 150])
    clicked = Recogniser(Interest("Heron", key=scene.vessels[0].key))
    clicked.look(replace(scene, vessels=scene.vessels[:1]), frame)
    for recogniser in clicked, Recogniser(Interest.pictured_in(tmp_path / "Heron")):
        recogniser.look(*later)
        names = [vessel.recognised_as for vessel in recogniser.marked(later[0]).vessels]
        assert names == ["Heron", None, None, None]
