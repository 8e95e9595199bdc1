import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from helpers import write_video

from chartfusion_gui.datasets import splitting
from chartfusion_gui.datasets.aton import GUESSED_CAMERA, read_aton, to_fractions
from chartfusion_gui.datasets.camera_fit import read_with_camera
from chartfusion_gui.datasets.yolo import read_yolo
from chartfusion_gui.errors import FileError
from chartfusion_gui.evaluation.detection import mean_average_precision
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.vision.detections import Detections
from chartfusion_gui.voyage.opening import open_voyage

MOUNT = Mount(field_of_view_deg=92, height_m=3.4, yaw_deg=1.5, pitch_deg=3)


def write_challenge_set(folder, split, frames, lat_deg=27.0, mount=MOUNT):
    """As the challenge publishes it: no camera, no voyages, and its authors' own paths."""
    rng = np.random.default_rng(0)
    for part in "images", "queries", "labels", "imu":
        (folder / split / part).mkdir(parents=True, exist_ok=True)
    with (folder / "dataset.yaml").open("a") as description:
        print(f"{split}: C:\\Users\\someone\\aton\\{split}", file=description)
    for number in frames:
        stem, (roll, pitch) = f"{number:05}", rng.normal(0, 3, 2)
        cv2.imwrite(folder / split / f"images/{stem}.png", np.zeros((54, 96, 3), np.uint8))
        rows = [f"{i} {rng.uniform(25, 300)} {rng.uniform(-38, 38)} 27 -80\n" for i in range(2)]
        (folder / split / f"queries/{stem}.txt").write_text("".join(rows))
        place = f"{lat_deg + number * 1e-3} -80"
        (folder / split / f"imu/{stem}.txt").write_text(f"{roll} {pitch} 10 {place} 7 8\n")
    camera = GUESSED_CAMERA.model_copy(update={"mount": mount})
    for sample in read_aton(folder, split):
        xyxy = replace(sample, camera=camera).queries((96, 54)).xyxy
        rows = np.column_stack([[0, 1], to_fractions(xyxy, 96, 54)])
        np.savetxt(folder / split / "labels" / f"{sample.image.stem}.txt", rows, "%.6g")
    return folder


def test_a_missing_camera_is_fitted_to_the_train_labels_and_not_to_those_being_scored(tmp_path):
    write_challenge_set(tmp_path, "train", range(20))
    write_challenge_set(tmp_path, "val", range(20, 40), mount=Mount(field_of_view_deg=70))
    # One mark is charted far from where it lies.
    wrong = tmp_path / "train/queries/00003.txt"
    wrong.write_text("0 90 -60 27 -80\n" + wrong.read_text().splitlines()[1])
    fitted = read_with_camera(tmp_path, "val")[0].camera.mount
    for name in "field_of_view_deg", "height_m", "yaw_deg", "pitch_deg", "roll_deg":
        assert getattr(fitted, name) == pytest.approx(getattr(MOUNT, name), abs=0.3)


def test_no_voyage_is_on_both_sides_of_the_split(tmp_path):
    passages = [range(0, 24, 2), range(100, 110), range(200, 204)]
    write_challenge_set(tmp_path, "train", [number for frames in passages for number in frames])
    write_challenge_set(tmp_path, "val", [3, 5])
    train, val = splitting.learning_and_checking(tmp_path)
    assert [int(sample.image.stem) for sample in val] == list(passages[2])
    assert [int(sample.image.stem) for sample in train] == [*passages[0], *passages[1]]

    write_challenge_set(tmp_path, "val", [3, 5], lat_deg=40)
    train, val = splitting.learning_and_checking(tmp_path)
    assert (len(train), [sample.image.parts[-3] for sample in val]) == (26, ["val"] * 2)


def test_a_yolo_set_keeps_its_backgrounds_and_asks_about_a_class_it_cannot_place(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "labels").mkdir()
    for name in "bay_1", "bay_2", "bay_3", "creek_1", "empty", "unlabelled":
        cv2.imwrite(tmp_path / f"images/{name}.JPG", np.zeros((50, 100, 3), np.uint8))
        if name != "unlabelled":
            rows = "" if name == "empty" else "1 .5 .5 .1 .4\r\n\r\n0 .2 .5 .2 .2\r\n"
            (tmp_path / f"labels/{name}.txt").write_text(rows, "utf-8-sig" if rows else "utf-8")
    (tmp_path / "data.yaml").write_text("train: images\nnames: {0: Sailboat, 1: day_beacon}\n")
    images = {image.file.stem: image for image in read_yolo(tmp_path)}
    assert [name for name, image in images.items() if image.split == "val"] == ["creek_1"]
    assert images["empty"].boxes == images["unlabelled"].boxes == []
    assert images["bay_1"].xyxy(["aid"]).tolist() == [[45, 15, 55, 35]]
    assert len(images["bay_1"].xyxy(["vessel"])) == 1

    (tmp_path / "data.yaml").write_text("train: images\nnames: [swimmer, buoy]\n")
    with pytest.raises(FileError, match=r"'swimmer'.*--classes"):
        read_yolo(tmp_path)
    assert [box.kind for box in read_yolo(tmp_path, ["other", "aid"])[0].boxes] == ["aid", "other"]
    (tmp_path / "labels/bay_2.txt").write_text("1 50 25 10 20\n")
    with pytest.raises(FileError, match=r"bay_2\.txt: .* fractions"):
        read_yolo(tmp_path, ["other", "aid"])


def test_mean_average_precision_by_hand():
    wanted = np.array([[0, 0, 10, 10], [20, 0, 30, 10]])
    xyxy = np.array([[0, 0, 10, 10], [50, 0, 60, 10], [20, 0, 30, 7.2]])
    found = Detections(np.zeros(3, int), np.array([0.9, 0.8, 0.7]), xyxy, np.zeros((3, 5)))
    both, first_only = (1 + 2 / 3) / 2, 1 / 2
    assert mean_average_precision([(found, wanted)]) == pytest.approx(
        {"map50": both, "map50_95": (both + first_only) / 2}
    )


@pytest.fixture
def labelled(harbour, tmp_path, cli):
    cli("label", harbour, "--out", tmp_path / "set", "--truth", "--every", 2)
    return tmp_path / "set"


def test_the_report_sets_methods_side_by_side(labelled, cli, tmp_path):
    options = ["--method", "fusion", "--method", "projection", "--json"]
    scores = json.loads(cli("evaluate", labelled, *options, "--report", tmp_path / "report"))
    assert scores["fusion"]["f1"] > 0.5 > scores["projection"]["f1"]
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")]
        for line in (tmp_path / "report/comparison.md").read_text("utf-8").splitlines()
    )
    ours, projected = (dict(zip(header, row, strict=True)) for row in rows)
    assert float(ours["F1"]) == pytest.approx(scores["fusion"]["f1"], abs=1e-3)
    assert float(ours["Detector mAP 0.5"]) == pytest.approx(scores["fusion"]["map50"], abs=1e-3)
    assert (projected["Parameters"], projected["Detector mAP 0.5"]) == ("0.0 M", "")
    pictures = [cv2.imread(path) for path in (tmp_path / "report").glob("*.png")]
    assert [picture.std() > 0 for picture in pictures] == [True] * 5
    with pytest.raises(SystemExit, match="Choose a new name"):
        cli("evaluate", labelled, "--report", tmp_path / "report")


def test_a_submission_answers_the_challenges_script_as_evaluate_does(labelled, cli, tmp_path):
    for notes in (labelled / "train/notes").iterdir():
        notes.unlink()
    (labelled / "dataset.yaml").write_text("val: train\ncamera: {focal_px: 1108, height_m: 3}\n")
    cli("evaluate", labelled, "--predictions", tmp_path / "answers.jsonl")
    cli("submit", labelled, "--out", tmp_path / "entry")
    script = (tmp_path / "entry/submission.py").read_text("utf-8")
    exec(script[script.index("def get_model") :], functions := {})

    batch = []
    for count, image in enumerate(sorted((labelled / "train/images").iterdir())[:2]):
        queries, imu = (
            torch.tensor(np.loadtxt(labelled / "train" / part / f"{image.stem}.txt")).float()
            for part in ("queries", "imu")
        )
        rgb = torch.tensor(cv2.imread(image, cv2.IMREAD_COLOR_RGB)).permute(2, 0, 1)
        rows = queries[: 2 if count else None, :3]
        batch.append((rgb, rows, torch.ones(len(rows), dtype=torch.bool), imu))
    outputs = functions["get_model"]()(**functions["input_collate_fn"](*zip(*batch, strict=True)))
    wanted = json.loads((tmp_path / "answers.jsonl").read_text().splitlines()[0])["queries"]
    assert outputs["pred_boxes"].shape == (2, len(wanted), 4)
    assert outputs["pred_logits"][0].max() > 0.5
    assert outputs["pred_logits"][0] == pytest.approx([q["visibility"] for q in wanted], abs=0.05)
    assert outputs["pred_boxes"][0] == pytest.approx(np.array([q["box"] for q in wanted]), abs=1e-4)


def test_a_method_without_weights_says_how_to_train_it(labelled, cli):
    with pytest.raises(SystemExit, match="chartfusion train SET --method rt-detr"):
        cli("evaluate", labelled, "--method", "rt-detr")


@pytest.mark.parametrize("separator", [",", ";"])
def test_the_authors_log_and_chart_open_with_their_video(separator, tmp_path):
    video = write_video(tmp_path / "clip.mp4", [0, 0.1, 0.2, 0.5, 0.6])
    rows = [f"{n},-0.8,{(350 + 5 * n) % 360},27.0,-80.1,9\n" for n in range(4)] + ["nan,,nan,0,0\n"]
    (log := tmp_path / "furuno_1.txt").write_text("".join(rows).replace(",", separator))
    point = {"type": "Point", "coordinates": [-80.1, 27.002]}
    feature = {"type": "Feature", "geometry": point, "properties": {"id": 4711}}
    chart = tmp_path / "noaa_navigational_aids.geojson"
    chart.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    voyage = open_voyage([video, log, chart])
    fourth = list(voyage.cameras[0].footage.frames())[3]
    outlook = Situation.of(voyage).outlook(fourth.time_s, fourth.size_px)
    own = outlook.own
    assert (own.roll_deg, own.pitch_deg, own.heading_deg) == pytest.approx((-3, 0.8, 5), abs=0.01)
    assert [mark.name for mark in outlook.queries.marks] == ["4711"]
    assert outlook.queries.range_m == pytest.approx([221.6], abs=0.5)
