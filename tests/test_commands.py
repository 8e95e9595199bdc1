import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from helpers import northbound, write_log

from chartfusion_gui.datasets.aton import read_aton, to_fractions
from chartfusion_gui.datasets.truth import read_truth
from chartfusion_gui.evaluation.tally import Tally
from chartfusion_gui.geometry import boxes
from chartfusion_gui.voyage.opening import open_voyage


def test_fusion_beats_projection_when_the_compass_is_out(harbour, cli):
    fusion, projection = (
        json.loads(cli("evaluate", harbour, "--json", "--method", method))
        for method in ("fusion", "projection")
    )
    assert fusion["f1_loose"] > 0.8
    assert fusion["wrong_name_rate"] < 0.02
    assert projection["f1_loose"] < 0.2


def test_process_writes_a_scene_a_frame(harbour, cli, tmp_path):
    cli("process", harbour, "--out", tmp_path / "out")
    scenes = [json.loads(line) for line in (tmp_path / "out/scenes.jsonl").read_text().splitlines()]
    assert [scene["time"] for scene in scenes] == pytest.approx(
        [frame.time for frame in read_truth(harbour)], abs=1e-3, rel=0
    )
    assert {mark["state"] for mark in scenes[-1]["marks"]} == {"seen", "charted"}
    assert scenes[-1]["mode"] == "simulation"
    assert {vessel["id"] for vessel in scenes[-1]["vessels"]} & {
        vessel["id"] for vessel in scenes[-5]["vessels"]
    }
    assert (
        json.loads(cli("inspect", harbour, "--json")).items() >= {"frames": 30, "fixes": 8}.items()
    )


def test_a_seed_gives_the_same_voyage(cli, tmp_path):
    for name, seed in ("a", 5), ("b", 5), ("c", 6):
        cli(
            "simulate",
            "--out",
            tmp_path / name,
            "--seed",
            seed,
            "--seconds",
            0.2,
            "--size",
            "320x180",
        )
    a, b, c = ((tmp_path / name / "camera.mp4").read_bytes() for name in "abc")
    assert a == b != c


def test_the_heading_bias_is_in_the_log_and_not_in_the_truth(harbour):
    ship = open_voyage([harbour]).log.instruments.ship
    errors_deg = [
        (ship.at(frame.time).heading_deg - frame.heading_deg) % 360 for frame in read_truth(harbour)
    ]
    assert np.mean(errors_deg) == pytest.approx(3, abs=0.8)


def test_detect_finds_the_nearest_mark(harbour, cli, tmp_path):
    cv2.imwrite(
        tmp_path / "a.png", next(open_voyage([harbour]).cameras[0].footage.frames()).pixels()
    )
    (result,) = json.loads(cli("detect", tmp_path / "a.png", "--json"))
    nearest = min(
        (mark for mark in read_truth(harbour)[0].marks if mark.hidden < 0.1),
        key=lambda mark: mark.range_m,
    )
    aids = np.array(
        [detection["xyxy"] for detection in result["detections"] if detection["kind"] == "aid"]
    )
    assert boxes.iou(aids, np.array([nearest.xyxy])).max() > 0.5


def test_the_challenges_rule():
    tally, box = Tally(), np.array([0, 0, 10, 10])
    for claimed, labelled in (
        (box, box),
        (np.array([0, 0, 3, 10]), box),
        (box, None),
        (None, box),
        (None, box),
        (None, None),
    ):
        tally.add(claimed, labelled)
    expected = {
        "precision": 1 / 3,
        "recall": 1 / 4,
        "f1": 2 / 7,
        "f1_loose": 4 / 7,
        "miou": 0.65,
        "overall": (2 / 7 + 0.65) / 2,
    }
    assert {key: tally.scores()[key] for key in expected} == pytest.approx(expected)


@pytest.fixture
def aton(tmp_path):
    """One blank frame, with a mark 20 degrees to port while the boat lies port down and bow
    down.
    """
    for part, text in {
        "images": "",
        "queries": "7 100 20 27 -80\n",
        "imu": "5 2 0 27 -80 extra\n",
    }.items():
        (tmp_path / "test" / part).mkdir(parents=True)
        (tmp_path / "test" / part / "00042.txt").write_text(text)
    cv2.imwrite(tmp_path / "test/images/00042.png", np.zeros((540, 960, 3), np.uint8))
    (tmp_path / "dataset.yaml").write_text("test: /somewhere/else/test\n")
    return tmp_path


def test_aton_signs(aton):
    x, y = boxes.centres(read_aton(aton)[0].queries((960, 540)).xyxy)[0]
    assert (x, y) == pytest.approx((480 - 204, 270 + 5 - 20 - 18), abs=4)


def test_predictions_are_written_without_labels(aton, cli):
    cli(
        "evaluate",
        aton,
        "--split",
        "test",
        "--method",
        "projection",
        "--predictions",
        aton / "answers.jsonl",
    )
    box = to_fractions(read_aton(aton)[0].queries((960, 540)).xyxy[0], 960, 540)
    expected = {
        "image": "00042",
        "queries": [{"index": 7, "visibility": 1.0, "box": pytest.approx(box, abs=1e-4)}],
    }
    assert json.loads((aton / "answers.jsonl").read_text()) == expected


NAMES = [
    "a.nmea",
    "a.csv",
    "a.000",
    "a.zip",
    "a.gpx",
    "a.json",
    "a.mp4",
    "a.png",
    "voyage.json",
    "dataset.yaml",
]


@pytest.mark.parametrize(
    "command",
    [
        ["inspect"],
        ["detect"],
        ["evaluate"],
        ["open", "--screenshot", "s.png"],
        ["process", "--out", "out"],
    ],
)
@pytest.mark.parametrize(
    "content",
    [None, b"", b"Shopping: eggs\n", bytes(range(256)) * 9],
    ids=["missing", "empty", "text", "binary"],
)
def test_a_bad_file_gets_one_message_that_names_it(command, content, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        if content is not None:
            (tmp_path / name).write_bytes(content)
        with pytest.raises(SystemExit) as stop:
            cli(*command, name)
        assert stop.value.code.startswith(f"chartfusion: {name}: ")
        assert "\n" not in stop.value.code
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "command",
    [
        ["simulate", "--out", "."],
        ["process", "a.log", "--out", "."],
        ["open", "a.log", "--screenshot", "scenes.jsonl"],
        ["evaluate", ".", "--predictions", "scenes.jsonl"],
        ["train", "--part", "fusion", "--out", "."],
    ],
)
def test_nothing_is_overwritten_unasked(command, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_log(tmp_path / "a.log", northbound(2))
    (tmp_path / "scenes.jsonl").write_text("mine")
    with pytest.raises(SystemExit, match="Choose a new"):
        cli(*command)
    assert (tmp_path / "scenes.jsonl").read_text() == "mine"


def test_a_name_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "name,lat,lon\n" + "Plain name,1,2\n" * 5 + "[red]\x1b[2J,1,2\n"
    )
    assert "[red]?[2J" in cli("inspect", tmp_path / "a.csv")


def test_the_demo_runs_without_torch_or_a_network(tmp_path):
    program = (
        "import socket, sys; import atexit; atexit.register(lambda: 'torch' in sys.modules and "
        "print('torch', file=sys.stderr)); socket.socket.connect = None; "
        "from chartfusion_gui.cli.main import main; main()"
    )
    ran = subprocess.run(
        [sys.executable, "-c", program, "demo", "--screenshot", "a.png", "--at", "5"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    assert ran.stderr == b""
    assert cv2.imread(tmp_path / "a.png").shape == (768, 1366, 3)
