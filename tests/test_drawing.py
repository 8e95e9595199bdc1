import itertools

import numpy as np
import pytest
from helpers import HOME, NOON_S
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.chart.reader import read_charts
from chartfusion_gui.drawing.contacts import contacts
from chartfusion_gui.drawing.framing import Framing
from chartfusion_gui.drawing.palette import DAY, DUSK
from chartfusion_gui.drawing.picture import paint_picture
from chartfusion_gui.drawing.plan.sheet import make_sheet
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.units import Units
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.pipeline.events import Events
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Mode, Place, Scene, SceneAisTarget, SceneLandmark, SceneMark
from chartfusion_gui.scene.vessels import AisJoin, Approach, CameraVessel, Measured
from chartfusion_gui.sensors.video_frames import Frame

SIZE_PX = (1280, 720)
FRAME = Frame(NOON_S, SIZE_PX, lambda: np.full((720, 1280, 4), (90, 90, 90, 255), np.uint8))


def crowded(seed, yaw_deg=0.0, pitch_deg=0.0, roll_deg=0.0):
    """60 marks and 40 vessels in view, a wreck, two reports, and a dangerous boat astern."""
    rng = np.random.default_rng(seed)
    view = View(Lens.from_field_of_view(*SIZE_PX, 60), Attitude(yaw_deg, pitch_deg, roll_deg), 3)
    ranges_m, bearings_deg = np.sort(rng.uniform(60, 900, 103)), rng.uniform(-24, 24, 103)
    things = rng.permutation(103).tolist()
    feet_px = view.water_pixels(ranges_m, bearings_deg)

    def place(i):
        return Place(ranges_m[i], bearings_deg[i] % 360, 9)

    def box(i, wide_m, tall_m):
        (x, y), metre_px = feet_px[i], view.lens.focal_px / ranges_m[i]
        return x - wide_m * metre_px / 2, y - tall_m * metre_px, x + wide_m * metre_px / 2, y

    def at(i):
        return HOME.moved(*east_north_m(ranges_m[i], bearings_deg[i]))

    marks = [
        SceneMark(
            Mark(f"Buoy {i}", at(i).lat_deg, at(i).lon_deg, "buoy", ("red",)),
            place(i),
            i % 3 > 0,
            box(i, 1.5, 3),
            20,
        )
        for i in sorted(things[:60])
    ]
    vessels = [
        CameraVessel(
            i,
            NOON_S,
            box(i, 10, 4),
            Measured("stereo", ranges_m[i], bearings_deg[i] % 360, 5, 2),
            Approach(20, 5, 60, 5, dangerous=i % 9 == 0),
        )
        for i in things[60:100]
    ]
    wreck = SceneLandmark(Landmark("wreck", None, 0, 0), place(things[100]), feet_px[things[100]])
    reports = [Discrepancy(i, "uncharted", None, at(i), 5, NOON_S) for i in things[101:]]
    astern = SceneAisTarget(
        AisIdentity(1, "OVERTAKER"), Place(200, 170, 10), 1, approach=Approach(5, 5, 30, 5, True)
    )
    own = OwnShip(HOME, 0, 4, yaw_deg)
    return Scene(
        NOON_S,
        True,
        Mode.REPLAY,
        own,
        SIZE_PX,
        HOME,
        view,
        tuple(marks),
        (wreck,),
        vessels=tuple(vessels),
        ais=(astern,),
        discrepancies=tuple(reports),
    )


def painted(scene, style, width_px=1024, selected=None):
    image = QImage(width_px, width_px * 9 // 16, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        result = paint_picture(painter, QRectF(image.rect()), scene, FRAME, style, selected)
    return result, image


def labels_of(result):
    return {thing: box for box, thing in result.hits if box in result.lettered}


@pytest.mark.parametrize("detail", ["least", "standard", "most"])
@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(0, 0), (2, 12), (-14, 0), (-9, -8)])
@pytest.mark.parametrize(("width_px", "magnified"), [(720, 1), (1024, 1), (1920, 1.3)])
def test_no_label_overlaps_another_or_its_target_in_a_crowd(
    qapp, detail, pitch_deg, roll_deg, width_px, magnified
):
    for seed in range(3):
        scene = crowded(seed, 0, pitch_deg, roll_deg)
        style, far = Style(detail=detail, levelled=seed == 2, magnified=magnified), scene.marks[-1]
        result, image = painted(scene, style, width_px, far.mark)
        assert not any(a.intersects(b) for a, b in itertools.combinations(result.lettered, 2))
        assert all(QRectF(image.rect()).contains(box) for box in result.lettered)
        labels, framing = labels_of(result), Framing.of(scene, QRectF(image.rect()), style.levelled)
        assert far.mark in labels
        assert len(labels) > (20 if detail != "least" and pitch_deg >= 0 else 3)
        for shown in scene.marks:
            if shown.mark in labels:
                assert not labels[shown.mark].intersects(framing.rects(np.array(shown.xyxy), 0)[0])


def test_labels_keep_their_order_and_move_smoothly_as_the_boat_yaws(qapp):
    steps = [labels_of(painted(crowded(1, yaw), Style())[0]) for yaw in np.arange(-2, 2, 0.05)]
    for before, after in itertools.pairwise(steps):
        assert before.keys() == after.keys()
        assert max((after[t].center() - before[t].center()).manhattanLength() for t in after) < 8


def test_the_least_detail_still_shows_hazards_and_points_to_danger(qapp):
    scene = crowded(0)
    result, image = painted(scene, Style(detail="least"), 1280)
    x, y = map(round, scene.landmarks[0].foot_px)
    around = [image.pixelColor(x + dx, y + dy) for dx in range(-7, 8) for dy in range(-7, 8)]
    assert any(c.red() > 200 and c.blue() > 180 and c.green() < 150 for c in around)
    assert labels_of(result)[scene.ais[0].identity].right() > 1260


def test_a_levelled_picture_has_a_level_horizon():
    scene = crowded(0, 0, 3, 14)
    rows_px = Framing.of(scene, QRectF(0, 0, 1000, 562), True).points(scene.view.horizon_px())[:, 1]
    assert np.ptp(rows_px) < 0.01


@pytest.mark.parametrize(
    ("units", "range_m", "text"),
    [
        (Units(), 999.4, "999 m"),
        (Units(), 1852, "1.00 NM"),
        (Units("m, km"), 1500, "1.50 km"),
        (Units("ft, mi"), 30.48, "100 ft"),
        (Units("ft, mi"), 1609.344, "1.00 mi"),
        (Units("yd, NM"), 91.44, "100 yd"),
    ],
)
def test_distances_come_in_the_users_units(units, range_m, text):
    assert units.distance(range_m) == text


def test_only_the_distance_in_an_alert_is_reworded():
    text = "Buoy 30 m is on course to pass within 30 m."
    assert Units("ft, NM").reworded(text, 30) == "Buoy 30 m is on course to pass within 98 ft."


@given(st.floats(-75, 75), st.floats(-180, 180), st.floats(0, 360), st.floats(0, 360))
def test_the_view_from_above_keeps_ranges_and_bearings(lat_deg, lon_deg, up_deg, bearing_deg):
    centre = Position(lat_deg, lon_deg)
    view, there = (
        Viewport(centre, 2, (400, 300), up_deg),
        centre.moved(*east_north_m(200, bearing_deg)),
    )
    right_px, up_px = east_north_m(100, bearing_deg - up_deg)
    assert (view.point(there) - QPointF(200 + right_px, 150 - up_px)).manhattanLength() < 1
    assert view.position(view.point(there)).range_m(there) < 0.01


def test_a_countrys_marks_become_dots_and_a_hazard_among_them_shows():
    places = np.random.default_rng(0).uniform((51, 3), (54, 7), (100_000, 2)).tolist()
    chart = Chart(
        [Mark(None, *at, colours=("green",)) for at in places], [Landmark("rock", None, 52.5, 5.3)]
    )
    wide, near = (make_sheet(chart, DUSK, Viewport(HOME, m, (340, 300))) for m in (1000, 5))
    assert not wide.features
    middle = len(wide.bgra) // 2
    assert (
        wide.bgra[middle - 2 : middle + 2, middle - 2 : middle + 2, 2] == DUSK.hazard.red()
    ).any()
    assert chart.landmarks[0] in near.features
    assert 1 < len(near.features) < 50


def test_real_depths_are_read_and_deep_water_is_left_untinted(data):
    chart = read_charts([next((data / "charts").rglob("US5*.000"))])
    assert {shallow.least_m < 2 for shallow in chart.shallows} == {True, False}
    assert max(shallow.least_m for shallow in chart.shallows) < 10
    shoal = max((s for s in chart.shallows if 0 <= s.least_m < 2), key=lambda s: s.area.area)
    inside = shoal.area.representative_point()
    sheet = make_sheet(chart, DAY.on_chart, Viewport(Position(inside.y, inside.x), 0.5, (50, 50)))
    middle = len(sheet.bgra) // 2
    assert sheet.bgra[middle, middle, 2] == DAY.on_chart.shallows[1].red()


@pytest.mark.parametrize(
    ("source", "verdict", "range_m"),
    [
        ("single camera", "undecided", 300),
        ("stereo", "consistent", 250),
        ("single camera", "inconsistent", 250),
    ],
)
def test_the_plot_and_the_card_give_a_boat_the_same_range(source, verdict, range_m):
    who = AisIdentity(1, "HERON")
    boat = CameraVessel(
        1, NOON_S, None, Measured(source, 250, 0, 5, 2), None, AisJoin(who, verdict, 50)
    )
    told = SceneAisTarget(who, Place(300, 0, 10), 1)
    scene = Scene(NOON_S, True, Mode.REPLAY, OwnShip(), (1280, 720), vessels=(boat,), ais=(told,))
    events = Events()
    events.note(scene)
    assert events.ranges[boat.key][-1] == contacts(scene)[0].range_m == range_m
