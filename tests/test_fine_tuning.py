import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from chartfusion_gui import bundled
from chartfusion_gui.bench.canal import render_canal
from chartfusion_gui.evaluation.true_boxes import true_boxes
from chartfusion_gui.fusion.distance_baseline import DISTANCE_FILE
from chartfusion_gui.simulation import world
from chartfusion_gui.simulation.boat_models import boat_mesh
from chartfusion_gui.simulation.instruments import SensorErrors
from chartfusion_gui.simulation.simulator import Plan
from chartfusion_gui.training import crops, distance_task, loop, tuning
from chartfusion_gui.training.geometric_scenes import random_scene
from chartfusion_gui.training.onnx_import import load_exported
from chartfusion_gui.training.vision_network import VisionNetwork
from chartfusion_gui.training.vision_task import export_vision
from chartfusion_gui.vision.runtime import open_session


def test_a_model_is_read_back_exactly_from_its_export():
    network, shipped = VisionNetwork(pretrained=False), bundled.MODELS / "detector.onnx"
    load_exported(network, shipped, export_vision)
    bgr = torch.randint(256, (1, 64, 96, 3), dtype=torch.uint8)
    wanted = open_session(shipped).run(None, {"bgr": bgr.numpy()})[0]
    np.testing.assert_allclose(network(bgr).detach().numpy(), wanted, atol=1e-2)


def label_like_a_person(session, voyage):
    """Draws each mark once where it has no label, pairs it, and carries it along."""
    for at in range(len(session.sheets)):
        session.go_to(at)
        shown = true_boxes(voyage)(session.sheet.time_s)
        for row, mark in enumerate(session.sheet.marks):
            xyxy = shown.get((mark.lat_deg, mark.lon_deg))
            if xyxy and row not in session.sheet.labels:
                session.draw(xyxy)
                session.pair(len(session.sheet.boxes) - 1, row)
                session.carry(len(session.sheet.boxes) - 1)
        session.accept()


def test_labelling_one_voyage_raises_the_score_on_another_in_the_same_waters(
    cli, tmp_path, monkeypatch, window, qtbot
):
    """These waters are marked with light vessels, which the shipped model takes for boats."""
    light_vessel = boat_mesh("yacht", 3.0, np.random.default_rng(0))
    monkeypatch.setattr(world, "aid_mesh", lambda *_: light_vessel)
    monkeypatch.setattr(crops, "_POOL_SIZE", 30)
    monkeypatch.setattr(tuning, "_CANDIDATES_A_STEP", 3)
    errors = SensorErrors(gps_m=1, buoy_swing_m=1)
    first, second = (
        render_canal(
            tmp_path / str(seed), seed, Plan(seconds, (384, 128), rate, 0, True, errors=errors)
        )
        for seed, seconds, rate in [(1, 14, 1), (2, 8, 2)]
    )
    monkeypatch.setattr(
        "chartfusion_gui.ui.launch.show_labelling", lambda s: label_like_a_person(s, first)
    )
    cli("label", first, "--out", tmp_path / "set")
    tuned = tmp_path / "tuned"
    cli("train", tmp_path / "set", "--out", tuned, "--vision-steps", 40, "--fusion-steps", 4)
    scores = json.loads(cli("evaluate", second, "--method", "fusion", "--method", tuned, "--json"))
    assert scores[str(tuned)]["f1_loose"] > scores["fusion"]["f1_loose"] + 0.1
    assert (tuned / "detector.curves.png").stat().st_size

    window.open_paths([tuned])
    window.open_paths([second])
    qtbot.waitUntil(lambda: window.page is not None, timeout=30_000)
    assert "(tuned)" in window.windowTitle()


def test_an_interrupted_run_ends_where_an_unbroken_one_does(tmp_path):
    def train(out, stop_after=None):
        torch.manual_seed(0)
        task = distance_task.distance_task(random_scene, [random_scene(np.random.default_rng(0))])
        pace, steps = task.pace, []

        def counted(step, of):
            if step == stop_after:
                raise KeyboardInterrupt
            steps.append(step)
            return pace(step, of)

        loop.fit(replace(task, pace=counted), 6, 2, out, 0)
        return steps, torch.load(out / "distance.checkpoint.pt")["network"]

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "broken", stop_after=5)
    steps, resumed = train(tmp_path / "broken")
    assert steps == [4, 5, 6]
    torch.testing.assert_close(resumed, train(tmp_path / "whole")[1])


def test_two_processes_under_torchrun_learn_from_both_their_batches(tmp_path):
    arguments = ["train", "--method", "distance", "--steps", "1", "--out", tmp_path / "pair"]
    launcher = [
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    ran = subprocess.run(
        [sys.executable, "-m", *launcher, "-m", "chartfusion_gui", *arguments],
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.count("Use it with") == 1
    assert (tmp_path / "pair" / DISTANCE_FILE).read_bytes() != (
        bundled.MODELS / DISTANCE_FILE
    ).read_bytes()

    # After one step, AdamW's first moment is a tenth of the gradient.
    torch.manual_seed(0)
    task = distance_task.distance_task(random_scene, [])
    losses = [task.batch_losses(loop.step_generator(0, 1, rank))["range"] for rank in (0, 1)]
    (sum(losses) / 2).backward()
    state = torch.load(tmp_path / "pair/distance.checkpoint.pt")["optimiser"]["state"]
    for number, parameter in enumerate(task.network.parameters()):
        torch.testing.assert_close(state[number]["exp_avg"] * 10, parameter.grad)
