import json

import cv2
import numpy as np
import pytest
import torch

from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.fusion.tokens import tokens
from chartfusion_gui.geometry import boxes
from chartfusion_gui.training import backdrops, fusion_task, vision_loss
from chartfusion_gui.training.crops import CropMaker
from chartfusion_gui.training.fusion_network import FusionNetwork
from chartfusion_gui.training.geometric_scenes import random_scene
from chartfusion_gui.training.vision_network import VisionNetwork
from chartfusion_gui.training.vision_task import export_vision
from chartfusion_gui.vision.detector import Detector
from chartfusion_gui.vision.runtime import open_session


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_the_vision_network_learns_a_crop_and_its_export_finds_the_aid(tmp_path):
    rng = np.random.default_rng(1)
    pictures = backdrops.simulated_backdrops(1, rng)
    maker = CropMaker(pictures, [])
    crops = (maker.make(rng) for _ in range(200))
    crop = next(
        c
        for c in crops
        if len(c.labels) == 1
        and c.labels[0].kind == "aid"
        and boxes.sizes(boxes.clipped(c.labels[0].xyxy, *c.bgr.shape[1::-1])).min() > 12
    )
    target, network = vision_loss.batch([crop, crop]), VisionNetwork(pretrained=False)
    optimiser = torch.optim.Adam(network.parameters(), 4e-3)
    for _ in range(150):
        optimiser.zero_grad()
        sum(vision_loss.losses(network(target["bgr"]), target).values()).backward()
        optimiser.step()
    export_vision(network, tmp_path / "detector.onnx")
    found = Detector(tmp_path).candidates(crop.bgr)
    assert boxes.iou(found.xyxy, crop.labels[0].xyxy[None]).max() > 0.7


def test_padding_changes_nothing_and_onnx_matches_torch(tmp_path):
    rng, network = np.random.default_rng(0), FusionNetwork().eval()
    scenes = sorted(
        (tokens(s.queries, s.aids) for s in (random_scene(rng) for _ in range(6))),
        key=lambda t: len(t.query),
    )
    short = scenes[2]
    with torch.no_grad():
        together = network(*fusion_task.padded(scenes))[2, : len(short.query)].numpy()
    fusion_task.export_fusion(network, tmp_path / "a.onnx")
    alone = open_session(tmp_path / "a.onnx").run(
        None, {"features": short.features[None], "geometry": short.geometry[None]}
    )[0][0]
    assert len(short.query) < len(scenes[-1].query)
    assert alone == pytest.approx(together, abs=1e-4)
    assert np.bincount(short.query, np.exp(alone)) == pytest.approx(1, abs=1e-4)


def test_train_writes_a_usable_model_and_goes_on_from_its_checkpoint(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(fusion_task, "_VALIDATION_SCENES", 5)
    for steps in 2, 4:
        cli("train", "--part", "fusion", "--fusion-steps", steps, "--out", tmp_path / "model")
    log = (tmp_path / "model/fusion.log.jsonl").read_text().splitlines()
    assert [json.loads(line)["step"] for line in log] == [2, 4]
    scene = random_scene(np.random.default_rng(0))
    assert len(
        load_method(str(tmp_path / "model")).matcher(scene.queries, scene.aids).visibility
    ) == len(scene.queries)


def test_no_held_out_picture_is_trained_on(tmp_path, monkeypatch):
    entries = {"boats": [("a", "train"), ("b", "val"), ("c", "train")], "aids": [("c", "test")]}
    for folder, images in entries.items():
        (tmp_path / folder / "images").mkdir(parents=True)
        rows = [
            {
                "file": f"images/{name}.png",
                "split": split,
                "source_path": name,
                "boxes": [],
                "complete": True,
            }
            for name, split in images
        ]
        (tmp_path / folder / "index.jsonl").write_text("\n".join(map(json.dumps, rows)))
        for name, _ in images:
            cv2.imwrite(
                tmp_path / folder / f"images/{name}.png", np.full((4, 4, 3), ord(name), np.uint8)
            )
    monkeypatch.setattr(backdrops, "water_masks", lambda images, _: [None] * len(images))
    used = backdrops.real_backdrops(backdrops.indexed_images(tmp_path), tmp_path)
    assert [chr(backdrop.bgr[0, 0, 0]) for backdrop in used] == ["a"]
