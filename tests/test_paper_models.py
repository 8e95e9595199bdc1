from functools import partial

import cv2
import numpy as np
import pytest
import torch
from transformers import DetrModel

from chartfusion_gui.datasets.aton import GUESSED_CAMERA, AtonSample, to_fractions
from chartfusion_gui.evaluation.aton_set import evaluate_set
from chartfusion_gui.fusion.image_matcher import MOST_QUERIES, ImageMatcher
from chartfusion_gui.fusion.matchers import Shot
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.training import augmenting, paper_task
from chartfusion_gui.training.detr import PRETRAINED_DETR, DetrFusion
from chartfusion_gui.training.loop import fit
from chartfusion_gui.training.paper_network import Answers, BinnedEmbedding, export_paper_network
from chartfusion_gui.training.rt_detr import RtDetrFusion
from chartfusion_gui.vision.runtime import open_session

SIZE_PX = (64, 32)
FORMS = {
    "detr": partial(DetrFusion, small=True),
    "detr-binned": partial(DetrFusion, small=True, binned=True),
    "rt-detr-4": partial(RtDetrFusion, small=True, points=4),
    "rt-detr-64": partial(RtDetrFusion, small=True, points=64),
}


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(params=FORMS)
def network(request):
    """Shaken, since some heads start at zero and would answer the same whatever they saw."""
    made = FORMS[request.param]().eval().requires_grad_(False)
    for name, parameter in made.named_parameters():
        if not name.startswith("backbone"):
            parameter += 0.05 * torch.randn_like(parameter)
    return made


def inputs(queries):
    return torch.rand(1, 3, *SIZE_PX[::-1]), torch.rand(1, queries, 2) - torch.tensor([0, 0.5])


def test_permuting_the_queries_permutes_the_answers(network):
    rgb, queries = inputs(5)
    order = [3, 0, 4, 1, 2]
    plain, permuted = network(rgb, queries), network(rgb, queries[:, order])
    assert not torch.allclose(permuted.boxes, plain.boxes, atol=1e-4)
    torch.testing.assert_close(permuted.boxes, plain.boxes[:, :, order])
    torch.testing.assert_close(permuted.logits, plain.logits[:, :, order])


def test_padding_changes_nothing(network):
    rgb, queries = inputs(5)
    alone = network(rgb, queries[:, :3])
    padded = network(rgb, queries, torch.tensor([[False] * 3 + [True] * 2]))
    assert not torch.allclose(network(rgb, queries).logits[..., :3], alone.logits, atol=1e-4)
    torch.testing.assert_close(padded.logits[..., :3], alone.logits)
    torch.testing.assert_close(padded.boxes[:, :, :3], alone.boxes)


def test_onnx_matches_torch_for_any_number_of_queries(network, tmp_path):
    export_paper_network(network, tmp_path / "a.onnx", SIZE_PX)
    session = open_session(tmp_path / "a.onnx")
    for count in 1, 7:
        rgb, queries = inputs(count)
        wanted = network(rgb, queries)
        seen, cxcywh, points = session.run(None, {"rgb": rgb.numpy(), "queries": queries.numpy()})
        assert seen == pytest.approx(wanted.logits[-1].sigmoid().numpy(), abs=1e-4)
        assert cxcywh == pytest.approx(wanted.boxes[-1].numpy(), abs=1e-4)
        np.testing.assert_allclose(points, wanted.attention.numpy(), atol=1e-4)
        assert points[..., 2].sum(-1) == pytest.approx(1, abs=1e-4)

    crowd = sample(tmp_path / "a.png", np.linspace(900, 50, MOST_QUERIES + 3), 0)
    matches = ImageMatcher(tmp_path / "a.onnx")(
        crowd.queries(SIZE_PX), None, Shot(np.zeros((32, 64, 3), np.uint8))
    )
    assert (matches.visibility > 0).tolist() == [False] * 3 + [True] * MOST_QUERIES


@pytest.mark.parametrize(("build", "papers"), [(DetrFusion, 41.3e6), (RtDetrFusion, 49.1e6)])
def test_the_full_size_has_the_papers_parameters(build, papers):
    assert sum(p.numel() for p in build().parameters()) == pytest.approx(papers, rel=0.01)


def test_detr_starts_by_seeing_what_the_published_one_sees():
    try:
        published = DetrModel.from_pretrained(PRETRAINED_DETR).eval()
    except OSError:
        pytest.skip(f"{PRETRAINED_DETR} cannot be downloaded")
    ours, encoded = DetrFusion(pretrained=True).eval(), []
    ours.encoder[-1].register_forward_hook(lambda *call: encoded.append(call[-1]))
    rgb = torch.rand(1, 3, 64, 96)
    with torch.no_grad():
        ours(rgb, torch.rand(1, 2, 2))
        wanted = published((rgb - ours.backbone.mean) / ours.backbone.spread)
    torch.testing.assert_close(encoded[0], wanted.encoder_last_hidden_state, atol=1e-3, rtol=0)


def sample(image, range_m, bearing_deg, labels=None):
    range_m, bearing_deg = np.broadcast_arrays(np.array(range_m, float), bearing_deg)
    rows = list(range(len(range_m)))
    return AtonSample(image, rows, range_m, bearing_deg, Attitude(0, 1, 6), labels, GUESSED_CAMERA)


@pytest.mark.parametrize("form", ["detr", "rt-detr-4"])
def test_a_reduced_form_learns_a_small_set(form, tmp_path):
    """Each picture has the same two queries, so only the picture says which marks are there."""
    marks = {0: (6, 6, 24, 26), 1: (40, 6, 58, 26)}
    samples = []
    for shown in [], [0], [1], [0, 1]:
        bgr = np.zeros((32, 64, 3), np.uint8)
        for index in shown:
            bgr[6:26, marks[index][0] : marks[index][2]] = 255
        cv2.imwrite(image := tmp_path / f"{len(samples)}.png", bgr)
        labels = {index: to_fractions(np.array(marks[index]), *SIZE_PX) for index in shown}
        samples.append(sample(image, [200, 200], [-25, 25], labels))

    def scores(folder):
        found = evaluate_set(samples, FusionModel(None, ImageMatcher(folder / "a.onnx"))).scores
        return {"score": found["f1"]}

    network = FORMS[form]()
    # Batch norms that have never measured their inputs let next to nothing through.
    for norm in network.modules():
        if isinstance(norm, torch.nn.BatchNorm2d):
            norm.train().momentum = 1.0
    network(*paper_task.batch_of(samples, SIZE_PX, np.random.default_rng(0))[:3])
    task = paper_task.paper_task("a.onnx", network, samples, SIZE_PX, 2e-3, scores)
    fit(task, 100, 1, tmp_path, 0)
    # Claiming both marks everywhere would score 0.67.
    assert scores(tmp_path)["score"] > 0.85


def test_the_loss_counts_boxes_only_of_visible_marks_and_nothing_of_padding():
    wanted = torch.full((1, 3, 4), torch.nan)
    wanted[0, 0] = torch.tensor([0.5, 0.5, 0.2, 0.2])
    batch = paper_task.Batch(None, None, torch.tensor([[False, False, True]]), wanted)
    found = torch.rand(1, 1, 3, 4)
    found[0, 0, 0] = torch.tensor([0.6, 0.5, 0.2, 0.2])
    losses = paper_task.losses(Answers(torch.tensor([[[0.0, 0.0, 9.0]]]), found, None), batch)
    expected = {"visibility": np.log(2), "l1": 3 * 0.1, "giou": 7 * (1 - 1 / 3)}
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(expected, abs=1e-4)


def test_flips_keep_each_box_on_its_mark_and_each_query_on_its_side(tmp_path):
    queries = sample(None, [40], [20]).queries((960, 540))
    mirrored = augmenting.mirrored_queries(queries)
    assert mirrored.xyxy == pytest.approx(augmenting.flipped_boxes(queries.xyxy, 960))

    bgr = np.zeros((32, 64, 3), np.uint8)
    bgr[2:8, 44:52] = 255
    cv2.imwrite(tmp_path / "a.png", bgr)
    labels = {0: to_fractions(np.array([44, 2, 52, 8]), *SIZE_PX)}
    frames = [sample(tmp_path / "a.png", [200], [20], labels)] * 100
    batch = paper_task.batch_of(frames, SIZE_PX, np.random.default_rng(0))
    cxcywh = batch.boxes[:, 0].numpy() * np.tile(SIZE_PX, 2)
    corners = boxes.from_centres(cxcywh[:, :2], cxcywh[:, 2:]).round().astype(int)
    assert len(np.unique(corners, axis=0)) == 4
    for rgb, (left, top, right, bottom) in zip(batch.rgb, corners, strict=True):
        assert rgb[:, top:bottom, left:right].min() == 1
    range_share, bearing_share = batch.queries[:, 0].T.numpy()
    assert ((bearing_share > 0) == (cxcywh[:, 0] > 32)).all()
    assert 10 < np.abs(range_share * 1000 - 200).max() <= 15


def test_the_bins_and_the_schedule_are_the_papers():
    embed = BinnedEmbedding(8)
    near, same_bin, next_bin, ends = embed(
        torch.tensor([[0.101, 0.001], [0.124, 0.024], [0.126, 0.026], [1.7, 1.0]])
    )
    assert (near == same_bin).all()
    assert (near != next_bin).all()
    assert (ends == torch.cat([embed.of_range.weight[40], embed.of_bearing.weight[80]])).all()
    assert [paper_task.stepped_pace(epoch, 100) for epoch in (1, 65, 66)] == [1, 1, 0.1]
