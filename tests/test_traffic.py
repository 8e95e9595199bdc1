from dataclasses import replace

import numpy as np
import pytest
from helpers import HOME, NOON_S

from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.geometry.geodesy import east_north_m, elevation_deg
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.sensors.ais import AisFix, AisReport
from chartfusion_gui.settings.boat import Boat, Mount
from chartfusion_gui.stereo.disparity import Disparity
from chartfusion_gui.traffic.closest_approach import Hulls, approaches, own_hull
from chartfusion_gui.traffic.hulls import hull_of
from chartfusion_gui.traffic.joining import Joining
from chartfusion_gui.traffic.measurements import Measurement, by_stereo, by_waterline
from chartfusion_gui.traffic.tracker import Tracking
from chartfusion_gui.traffic.viewpoint import Viewpoint

VIEW = View(Lens(1280, 720, 1154), Attitude(), 4.0)
LOOKS = np.eye(3)


def viewpoint(time_s, own_mps=(0.0, 0.0), heading_deg=0.0):
    eye, view = (
        HOME.moved(*np.multiply(own_mps, time_s)),
        replace(VIEW, attitude=Attitude(heading_deg)),
    )
    return Viewpoint(NOON_S + time_s, view, view, eye, own_mps, 0, 0.2, 0.15, 0.05, 0.01, True)


def sighting(at, place_m, rng, looks=0, noise_px=0.3):
    """Of a boat 10 m long, east and north of the camera."""
    range_m, bearing_deg = np.hypot(*place_m), np.degrees(np.arctan2(*place_m))
    foot_px = at.view.pixels(np.array([bearing_deg]), elevation_deg(np.array([range_m]), -4.0))
    ray = at.view.lens.rays(foot_px)[0]
    depth_m = range_m / np.linalg.norm(ray)
    xyxy = np.tile(foot_px[0], 2) + np.array([-5, -3, 5, 0]) * 1154 / depth_m + rng.normal(0, 1, 4)
    disparity = Disparity(1154 * 1.98 / depth_m + rng.normal(0, noise_px), noise_px)
    nearness = by_stereo(disparity, 0.12, 1154, 1.98, ray)
    return Measurement(xyxy, 0.95, LOOKS[looks], None, nearness)


@pytest.mark.parametrize("rate", [0.5, 5, 30])
def test_boats_that_cross_keep_their_numbers_through_being_hidden(rate):
    rng, tracking, numbers = np.random.default_rng(1), Tracking(viewpoint(0)), {}
    for time_s in np.arange(0, 20, 1 / rate):
        at = viewpoint(time_s)
        places_m = [(-25 + 2.5 * time_s, 100), (25 - 2.5 * time_s, 110)][
            : 1 + (not 7 < time_s < 13)
        ]
        seen = [sighting(at, place_m, rng, looks) for looks, place_m in enumerate(places_m)]
        for track in (tracking := tracking.step(at, seen[::-1])).tracks:
            numbers.setdefault(track.appearance.argmax(), set()).add(track.number)
    assert [len(used) for used in numbers.values()] == [1, 1]
    speeds_mps = sorted(track.ranged.estimate.state[2] for track in tracking.tracks)
    assert speeds_mps == pytest.approx([-2.5, 2.5], abs=0.3)


def test_a_moored_boat_lies_still_while_we_move_and_turn_and_a_wild_range_is_refused():
    rng, tracking = np.random.default_rng(2), Tracking(viewpoint(0))
    for time_s in np.arange(0, 15, 0.5):
        at = viewpoint(time_s, (0.0, 4.0), 8 * np.sin(time_s))
        place_m = np.array([20, 150 - 4 * time_s]) * (0.6 if time_s == 14.5 else 1)
        seen = sighting(at, (20, 150 - 4 * time_s), rng)
        tracking = tracking.step(at, [replace(seen, nearness=sighting(at, place_m, rng).nearness)])
    (track,) = tracking.tracks
    assert track.ranged.estimate.state == pytest.approx((20, 92, 0, 0), abs=1)
    assert (track.ranged.refused, hull_of(track, at).measured.course_deg) == (1, None)


def test_the_filter_livens_up_for_a_turn():
    rng, tracking, place_m = np.random.default_rng(3), Tracking(viewpoint(0)), np.array([-25.0, 60])
    for time_s in np.arange(0, 22, 0.5):
        place_m += east_north_m(1.5, np.interp(time_s, [12, 16], [90, 0]))
        tracking = tracking.step(at := viewpoint(time_s), [sighting(at, place_m, rng)])
    (track,) = tracking.tracks
    assert track.ranged.estimate.state == pytest.approx((*place_m, 0, 3), abs=0.9)


def test_a_waterline_gives_a_range_only_while_the_tilt_is_known():
    at, rng = viewpoint(0), np.random.default_rng(4)
    xyxy = sighting(at, (10, 60), rng).xyxy
    nearness = by_waterline(xyxy, at)
    assert (nearness.source, nearness.usable) == ("single camera", True)
    assert 1 / nearness.per_m == pytest.approx(60.8, rel=0.03)
    assert not by_waterline(xyxy, replace(at, tilt_sigma_deg=4)).usable


def other(place_m, velocity_mps, heading_deg, sigmas=(0, 0, 0, 0)):
    state, covariance = np.array([[*place_m, *velocity_mps]]), np.diag(np.square(sigmas))[None]
    return Hulls(state, covariance, np.array([100.0]), np.array([20.0]), np.array([heading_deg]))


def test_closest_approach_is_hull_to_hull_and_its_scatter_is_as_stated():
    boat, rng = Boat(length_m=10, beam_m=4), np.random.default_rng(5)
    own = own_hull(OwnShip(HOME, 0, 5, 0), boat, Mount())
    (passing,) = approaches(other((40, 1000), (0, -5), 180), own, boat)
    assert (passing.cpa_m, passing.tcpa_s, passing.dangerous) == (pytest.approx(28), 100, True)
    (athwart,) = approaches(other((70, 1000), (0, 0), 90), own, boat)
    assert (athwart.cpa_m, athwart.dangerous) == (pytest.approx(18), False)
    assert approaches(other((40, -100), (0, -5), 180), own, boat) == [None]

    own, sigmas = replace(own, covariance=0 * own.covariance), (3, 20, 0.2, 0.3)
    (stated,) = approaches(other((300, 600), (-2, -3), 200, sigmas), own, boat)
    drawn = rng.normal((300, 600, -2, -3), sigmas, (500, 4))
    found = [approaches(other(row[:2], row[2:], 200), own, boat)[0] for row in drawn]
    scatter = np.std([(near.cpa_m, near.tcpa_s) for near in found], axis=0)
    assert scatter == pytest.approx((stated.cpa_sigma_m, stated.tcpa_sigma_s), rel=0.15)


def watch(false_m, seconds=40, trusted=True):
    """A boat with AIS crosses from the left, and one without from the right."""
    rng, tracking, joining, history = (
        np.random.default_rng(6),
        Tracking(viewpoint(0)),
        Joining(),
        [],
    )
    for time_s in np.arange(0, seconds, 0.5):
        at, told_s = replace(viewpoint(time_s), trusted=trusted), time_s // 3 * 3
        places_m = (-45 + 2 * time_s, 110), (30 - 1.5 * time_s, 70)
        tracking = tracking.step(
            at, [sighting(at, p, rng, looks) for looks, p in enumerate(places_m)]
        )
        told = HOME.moved(*np.add((-45 + 2 * told_s, 110), false_m(told_s)))
        fix = AisFix(NOON_S + told_s, told.lat_deg, told.lon_deg, 90, 2, 90)
        reports = [AisReport(AisIdentity(7, "HERON", 10, 3), fix, False)]
        joining = joining.step(
            at, np.zeros(2), [(t, hull_of(t, at)) for t in tracking.tracks], reports
        )
        history.append(
            {n: join.verdict for n, join in joining.joins.items() if at.time_s >= join.firm_s}
        )
    return history, joining


def test_an_honest_report_is_joined_and_borne_out():
    history, joining = watch(lambda _: (3, -2))
    assert (history[-1], joining.unclaimed) == ({1: "consistent"}, {2})
    assert all(set(joins) <= {1} and "inconsistent" not in joins.values() for joins in history)


@pytest.mark.parametrize("offset_m", [(0, 40), (40, 0), (0, -40)])
@pytest.mark.parametrize("from_s", [0, 15])
def test_a_false_position_is_caught_and_stays_on_its_own_boat(offset_m, from_s):
    history, joining = watch(lambda time_s: np.multiply(offset_m, time_s >= from_s))
    assert history[-1] == {1: "inconsistent"}
    assert joining.joins[1].apart_m == pytest.approx(40, abs=4)
    assert all(set(joins) <= {1} for joins in history)
    assert all("inconsistent" not in joins.values() for joins in history[: 2 * from_s + 10])


def test_nothing_is_doubted_while_our_own_sensors_are():
    history, _ = watch(lambda time_s: (0, 40 * (time_s > 5)), trusted=False)
    assert history[-1] == {1: "undecided"}
