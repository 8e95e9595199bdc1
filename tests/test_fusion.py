from dataclasses import replace

import cv2
import numpy as np
import pytest

from chartfusion_gui.fusion.aiming import Pointing, aimed
from chartfusion_gui.fusion.baselines import BASELINES
from chartfusion_gui.fusion.matchers import CLAIMED_FROM
from chartfusion_gui.fusion.queries import Doubt, Queries
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.geometry.geodesy import horizon_dip_deg
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.vision import cuts
from chartfusion_gui.vision.detections import AID, Detections

VIEW = View(Lens(1280, 720, 1100.0), Attitude(), 3.0)
DOUBT = Doubt(3.0, 0.6, 4.0, 0.03, 0.2)


def ask(*places, colours=None):
    marks = [
        Mark(str(i), 0, 0, "buoy", (colours[i],) if colours else (), "pillar")
        for i in range(len(places))
    ]
    return Queries(VIEW, DOUBT, marks, *np.array(places, dtype=float).T)


def found(queries, turned_deg=0.0):
    """Detections of just these marks, by a camera that points elsewhere than is believed."""
    xyxy = replace(queries, bearing_deg=queries.bearing_deg + turned_deg).xyxy
    return Detections(
        np.full(len(xyxy), AID), np.full(len(xyxy), 0.9), xyxy, queries.colours * 0.85 + 0.05
    )


def test_marks_share_one_heading_error(model):
    queries = ask((400, -15), (400, 0), (420, 5), (380, 18))
    matches = model.matcher(queries, found(queries, turned_deg=4))
    assert matches.detection.tolist() == [0, 1, 2, 3]
    assert (matches.visibility >= CLAIMED_FROM).all()


def test_a_lone_mark_between_two_like_things_is_not_claimed(model):
    assert model.matcher(ask((300, 0)), found(ask((300, -2), (300, 2)))).visibility[0] < 0.7


def test_colour_settles_it(model):
    matches = model.matcher(
        ask((300, 0), colours=["green"]), found(ask((300, -2), (300, 2), colours=["red", "green"]))
    )
    assert matches.detection[0] == 1
    assert matches.visibility[0] > 0.8


def test_the_order_of_queries_does_not_matter(model):
    places = [(150, -10), (400, 0), (420, 3), (800, 20)]
    aids = found(ask(*places[:3]), turned_deg=2)
    forward, backward = model.matcher(ask(*places), aids), model.matcher(ask(*places[::-1]), aids)
    assert forward.visibility == pytest.approx(backward.visibility[::-1], abs=1e-4)


@pytest.mark.parametrize("method", ["fusion", *BASELINES])
def test_a_mark_astern_is_never_matched_to_a_thing_ahead(method, model):
    matches = BASELINES.get(method, model.matcher)(ask((200, 0), (40, 180)), found(ask((200, 0))))
    assert (matches.visibility >= CLAIMED_FROM).tolist() == [True, False]


def test_with_no_imu_and_an_unknown_lens_marks_are_still_matched(model):
    queries = ask(
        (500, -18), (700, -9), (400, 2), (600, 7), (450, 17), (800, 12), colours=["red"] * 6
    )
    queries = replace(queries, doubt=replace(DOUBT, tilt_deg=4, focal_share=0.25))
    really = replace(queries, view=View(Lens(1280, 720, 1450.0), Attitude(2, -3, 4), 3.0))
    assert model.matcher(queries, found(really)[:5]).detection[:5].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("roll_deg", [0, 20, -35])
def test_the_band_is_level_and_maps_back_to_the_frame(roll_deg):
    view = replace(VIEW, attitude=Attitude(0, 4, roll_deg))
    picture, spots_px = (
        np.zeros((720, 1280, 3), np.uint8),
        view.pixels(np.array([-20.0, 20.0]), np.zeros(2)),
    )
    for x, y in spots_px.astype(int):
        picture[y - 1 : y + 2, x - 1 : x + 2] = 255
    band = cuts.horizon_band(picture, view.horizon_px(), np.empty((0, 2)))
    in_band = (
        cv2.connectedComponentsWithStats((band.bgr[..., 0] > 100).astype(np.uint8))[3][1:] + 0.5
    )
    in_band = in_band[np.argsort(in_band[:, 0])]
    assert in_band[:, 1] == pytest.approx(len(band.bgr) / 2, abs=2)
    assert np.c_[in_band, [1, 1]] @ band.frame_from_cut.T == pytest.approx(spots_px, abs=1)


def test_the_horizon_and_two_marks_give_the_whole_mounting():
    true, hull = (
        Mount(yaw_deg=12, pitch_deg=-6, roll_deg=3, field_of_view_deg=58),
        Attitude(100, 2, -14),
    )
    view = View(true.lens(1280, 720), hull.carrying(true.attitude), true.height_m)
    horizon_px = view.pixels(np.array([95.0, 130.0]), np.full(2, -horizon_dip_deg(true.height_m)))
    pointings = [
        Pointing(tuple(view.pixels(np.array([b]), np.array([-0.3]))[0]), b) for b in (98.0, 125.0)
    ]
    fitted = aimed(Mount(), hull, (1280, 720), horizon_px, pointings)
    assert (
        fitted.yaw_deg,
        fitted.pitch_deg,
        fitted.roll_deg,
        fitted.field_of_view_deg,
    ) == pytest.approx((12, -6, 3, 58), abs=0.01)
    assert fitted.lens_known
    assert not aimed(Mount(), hull, (1280, 720), horizon_px, pointings[:1]).lens_known


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (5000, 3), (431, 767)])
def test_a_blank_picture_of_any_size_holds_nothing(shape, model):
    assert len(model.detector.everywhere(np.full((*shape, 3), 128, np.uint8)).confident()) == 0
