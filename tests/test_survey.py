"""The survey on geometry alone: boxes are worked out from where things are, with no pictures."""

import json
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import pytest
from helpers import HOME, NOON_S, eventually

from chartfusion_gui.caches import Shelf
from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.export.discrepancies import REPORTS_FILE, write_discrepancies
from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.export.scene_file import write_scenes
from chartfusion_gui.fusion.association import associated
from chartfusion_gui.fusion.belief import YAW, Belief
from chartfusion_gui.fusion.looking import Look
from chartfusion_gui.fusion.queries import Doubt, Queries
from chartfusion_gui.fusion.standing import tempered
from chartfusion_gui.fusion.survey import Surveyor
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.geometry.geodesy import horizon_dip_deg
from chartfusion_gui.pipeline.analysis import Analysis, Findings
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.findings_log import FindingsLog
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.sensors import writing
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.sentences import Sentence
from chartfusion_gui.settings.boat import Boat, Learnt, Mount
from chartfusion_gui.settings.learning import remember_alignment
from chartfusion_gui.settings.profiles import CameraSetup, Profile, load_profile, save_profile
from chartfusion_gui.ui.snapshot import Snapshot
from chartfusion_gui.ui.survey_bar import ReportsDialog, SurveyBar
from chartfusion_gui.vision.detections import AID, Detections
from chartfusion_gui.vision.horizon import waterline_cells

SIZE_PX = (1920, 1080)
MOUNT = Mount(field_of_view_deg=60, height_m=3, aligned=True, lens_known=True)
PIXELS = np.full((1080, 1920, 4), 90, np.uint8)


def buoy(name, east_m, north_m, colour="red", structure="buoy"):
    at = HOME.moved(east_m, north_m)
    return Mark(name, at.lat_deg, at.lon_deg, structure, (colour,), "pillar")


CHANNEL = [
    buoy("2", -45, 260),
    buoy("1", 60, 300, "green"),
    buoy("4", -70, 470),
    buoy("3", 40, 540, "green"),
    buoy("Spit", 170, 620, "yellow"),
    buoy("6", -30, 760),
]


@dataclass
class Watch:
    """A boat going north. Errors are functions of the seconds gone by."""

    afloat: list = field(default_factory=lambda: CHANNEL)
    charted: list = field(default_factory=lambda: CHANNEL)
    mount: Mount = MOUNT
    speed_mps: float = 5
    height_m: float = 3
    compass_deg: object = lambda _: 0
    gps_east_m: object = lambda _: 0
    doppler: bool = False
    imu: bool = True
    hidden: object = lambda _mark, _s: False
    edge_deg: range = range(-26, 27, 2)
    seed: int = 0

    def attitude(self, gone_s):
        return Attitude(np.sin(gone_s * 0.7), np.sin(gone_s * 1.7), 3 * np.sin(gone_s * 1.1))

    def situation(self, seconds):
        instruments = Instruments()
        for gone_s in np.arange(-1, seconds + 1, 0.1).round(1):
            hull, east_m = self.attitude(gone_s), self.gps_east_m(gone_s)
            lines = [writing.hdt(hull.yaw_deg + self.compass_deg(gone_s))]
            lines += [writing.xdr(hull.pitch_deg, hull.roll_deg)] * self.imu
            if gone_s % 1 == 0:
                east_mps = (self.gps_east_m(gone_s + 1) - east_m) * self.doppler
                speed_mps = np.hypot(east_mps, self.speed_mps)
                course_deg = np.degrees(np.arctan2(east_mps, self.speed_mps))
                told = HOME.moved(east_m, self.speed_mps * gone_s)
                lines.append(writing.rmc(NOON_S + gone_s, told, speed_mps, course_deg))
            for line in lines:
                message = instruments.decode("", Sentence(line, "").fields)
                instruments.add(NOON_S + gone_s, "", message)
        return Situation(instruments, Chart(self.charted), Boat(), self.mount, Mode.SIMULATION)

    def really(self, gone_s):
        view = View(Lens.from_field_of_view(*SIZE_PX, 60), self.attitude(gone_s), self.height_m)
        places = np.array([(mark.lat_deg, mark.lon_deg) for mark in self.afloat]).T
        ranges = HOME.moved(0, self.speed_mps * gone_s).ranges_and_bearings(*places)
        return Queries(view, Doubt(1, 1, 1, 0, 0), self.afloat, *ranges)

    def run(self, model, seconds):
        """The last survey, and a scene for each half second."""
        situation, rng = self.situation(seconds), np.random.default_rng(self.seed)
        surveyor = Surveyor(lambda _, xyxy: np.full((len(xyxy), 2), 4.0), model.matcher)
        survey, scenes = None, []
        for gone_s in np.arange(0, seconds + 0.1, 0.5):
            truth, time_s = self.really(gone_s), NOON_S + gone_s
            shown = truth.in_picture & [not self.hidden(mark, gone_s) for mark in self.afloat]
            xyxy = truth.xyxy + rng.normal(0, 0.6, truth.xyxy.shape)
            aids = Detections(
                np.full(len(xyxy), AID), np.full(len(xyxy), 0.7), xyxy, truth.colours * 0.9 + 0.02
            )
            dip_deg = np.full(len(self.edge_deg), -horizon_dip_deg(self.height_m))
            look = Look(aids[shown], truth.view.pixels(np.array(self.edge_deg, float), dip_deg))
            pose = situation.pose(time_s, SIZE_PX, survey and survey.delay_s)
            survey = surveyor.step(survey, pose, situation.chart, look, PIXELS)
            analysis, findings = Analysis(time_s, pose.view, look), Findings(time_s, survey)
            scenes.append(compose(situation, time_s, SIZE_PX, analysis, findings))
        return survey, scenes

    def rightly_named(self, scene):
        truth = self.really(scene.time_s - NOON_S)
        true_xyxy = dict(zip((mark.name for mark in self.afloat), truth.xyxy, strict=True))
        seen = {shown.mark.name: np.array([shown.xyxy]) for shown in scene.marks if shown.seen}
        assert all(boxes.iou(xyxy, true_xyxy[name][None]) > 0.3 for name, xyxy in seen.items())
        return set(seen)


def causes(scenes):
    return {alert.cause for scene in scenes for alert in scene.alerts}


ALL = {mark.name for mark in CHANNEL}


def test_a_compass_error_is_found_and_is_no_alert(model):
    watch = Watch(compass_deg=lambda _: 7)
    survey, scenes = watch.run(model, 40)
    assert all(watch.rightly_named(scene) == ALL for scene in scenes[4:20])
    assert [scenes[i].alignment.state for i in (0, -1)] == ["learning", "settled"]
    assert scenes[-1].alignment.heading_deg == pytest.approx(-7, abs=0.3)
    assert survey.learnt.heading_deg == pytest.approx(-7, abs=0.5)
    assert not causes(scenes)


def test_a_guessed_mount_and_a_changed_draught_are_found(model):
    guess = Mount(field_of_view_deg=68, height_m=3, pitch_deg=2, roll_deg=-2, delay_s=0.2)
    found = Watch(mount=guess, height_m=3.8).run(model, 35)[1][-1].alignment
    assert (found.pitch_deg, found.roll_deg) == pytest.approx((-2, 2), abs=0.3)
    assert found.zoom == pytest.approx(
        np.log(np.tan(np.radians(34)) / np.tan(np.radians(30))), abs=0.03
    )
    assert found.delay_s == pytest.approx(-0.2, abs=0.05)
    assert 3 * np.exp(found.rise) == pytest.approx(3.8, abs=0.3)


def test_without_an_imu_the_picture_gives_roll_and_pitch(model):
    watch = Watch(imu=False)
    for scene in watch.run(model, 6)[1][2:]:
        found, true = scene.view.attitude, watch.attitude(scene.time_s - NOON_S)
        assert (found.pitch_deg, found.roll_deg) == pytest.approx(
            (true.pitch_deg, true.roll_deg), abs=0.2
        )


def test_between_looks_labels_follow_the_picture_and_not_a_noisy_compass(model):
    watch = Watch(compass_deg=lambda s: 1.5 * np.sin(977 * s))
    survey, situation = watch.run(model, 12)[0], watch.situation(12)
    analysis = Analysis(NOON_S + 12, None, Look(Detections.none()))

    def errors_px(gone_s):
        scene = compose(situation, NOON_S + gone_s, SIZE_PX, analysis, Findings(0, survey))
        true_xyxy = dict(zip(CHANNEL, watch.really(gone_s).xyxy, strict=True))
        return np.array([shown.xyxy - true_xyxy[shown.mark] for shown in scene.marks])

    assert np.abs(errors_px(12.1) - errors_px(12)).max() < 4


def test_a_gps_error_that_looks_like_a_compass_error_is_never_saved(model):
    far = [buoy("A", -30, 700, structure="beacon"), buoy("B", 30, 720, "green", "beacon")]
    survey, scenes = Watch(far, far, speed_mps=0, gps_east_m=lambda _: 25).run(model, 20)
    assert all(mark.seen for mark in scenes[-1].marks)
    assert (scenes[-1].alignment.state, survey.learnt) == ("learning", None)


@pytest.mark.parametrize(
    ("east_m", "doppler"),
    [
        (lambda _: 100, False),
        (lambda s: 100 * (s > 20), False),
        (lambda s: np.clip(8 * s - 200, 0, 100), True),
    ],
    ids=["always", "jumps", "drifts"],
)
def test_a_wrong_gps_is_told_and_blames_neither_compass_nor_chart(east_m, doppler, model):
    watch = Watch(gps_east_m=east_m, doppler=doppler, speed_mps=3.5)
    scenes = watch.run(model, 42)[1]
    assert causes(scenes) == {"position disagrees"}
    assert "100 m from the GPS position, on 270°" in scenes[-1].alerts[0].text
    assert scenes[-1].eye.range_m(HOME.moved(0, 147)) < 10
    assert abs(scenes[-1].alignment.heading_deg) < 1
    assert {"4", "3", "Spit", "6"} <= watch.rightly_named(scenes[-1])


def test_the_fix_lies_within_its_ellipse_about_as_often_as_it_says(model):
    sigmas = []
    for seed in range(20):
        swings_m = np.random.default_rng(seed).normal(0, 8, (len(CHANNEL), 2))
        places = [
            mark.position.moved(*swing_m) for mark, swing_m in zip(CHANNEL, swings_m, strict=True)
        ]
        afloat = [replace(mark, **vars(at)) for mark, at in zip(CHANNEL, places, strict=True)]
        fix = Watch(afloat, seed=seed).run(model, 4)[1][-1].fix
        (error_m,), (bearing_deg,) = fix.position.ranges_and_bearings(**vars(HOME.moved(0, 20)))
        turn = np.radians(bearing_deg - fix.ellipse.bearing_deg)
        sigmas.append(
            error_m
            * np.hypot(np.cos(turn) / fix.ellipse.long_m, np.sin(turn) / fix.ellipse.short_m)
        )
    assert np.mean(np.array(sigmas) <= 1) >= 0.85
    assert np.median(sigmas) > 0.2


def test_a_knock_is_noticed_and_the_names_stay(model):
    watch = Watch(compass_deg=lambda s: 5 * (s > 12))
    scenes = watch.run(model, 18)[1]
    assert (causes(scenes[:24]), causes(scenes)) == (set(), {"camera moved"})
    assert watch.rightly_named(scenes[26]) == ALL
    assert scenes[-1].alignment.heading_deg == pytest.approx(-5, abs=0.5)


def test_a_hidden_mark_coasts_then_is_charted_then_has_its_name_back_at_once(model):
    watch = Watch(hidden=lambda mark, s: mark.name == "3" and 6 < s < 11)
    scenes = watch.run(model, 11)[1]
    assert ["3" in watch.rightly_named(scenes[i]) for i in (14, 20, 22)] == [True, False, True]


@pytest.fixture(scope="module")
def old_chart(model):
    afloat = [*CHANNEL[1:], buoy("2", 5, 380), buoy("new", -110, 400, "yellow")]
    charted = [*CHANNEL, buoy("<b>Gone", 20, 200, "green")]
    return Watch(afloat, charted).run(model, 32)[1]


def test_an_old_chart_gives_one_report_and_one_alert_for_each_change(old_chart):
    reports = {report.kind: report for report in old_chart[-1].discrepancies}
    assert {kind: report.mark and report.mark.name for kind, report in reports.items()} == {
        "off station": "2",
        "missing": "<b>Gone",
        "uncharted": None,
    }
    assert reports["off station"].position.range_m(HOME.moved(5, 380)) < 15
    assert "130 m from its charted place, on 020°" in reports["off station"].text
    assert len(old_chart[-1].alerts) == 3


def test_reports_are_written_with_their_pictures(old_chart, tmp_path):
    count, reports = write_scenes(old_chart, tmp_path / "scenes.jsonl")
    assert count == len(old_chart)
    write_discrepancies(reports, tmp_path, Provenance(Mode.REPLAY, "a", "b", "undated", 0, True))
    features = json.loads((tmp_path / REPORTS_FILE).read_text())["features"]
    assert sorted(f["properties"]["kind"] for f in features) == [
        "missing",
        "off station",
        "uncharted",
    ]
    assert cv2.imread(str(tmp_path / features[0]["properties"]["picture"])).shape == (200, 320, 3)


def test_the_window_shows_the_reports(old_chart, qtbot):
    qtbot.addWidget(bar := SurveyBar())
    bar.show_scene(old_chart[-1])
    assert (bar.state.text(), bar.reports.text()) == ("Aligned", "Chart reports: 3 (D)")
    bar.reports.click()
    dialog = eventually(lambda: bar.findChild(ReportsDialog))
    labels = dialog.findChildren(type(bar.state))
    assert sum(not picture.image.isNull() for picture in dialog.findChildren(Snapshot)) == 3
    assert any(label.text().startswith("<b>Gone is not seen") for label in labels)
    dialog.accept()


def test_one_mark_alone_cannot_tell_a_moved_buoy_from_a_wrong_gps(model):
    scenes = Watch([buoy("A", -80, 330)], [buoy("A", 40, 330)]).run(model, 40)[1]
    assert [report.kind for report in scenes[-1].discrepancies] == ["unexplained"]
    assert len(causes(scenes)) == 1
    assert not any(mark.seen for mark in scenes[-1].marks)


def test_a_report_that_left_it_open_is_withdrawn_once_the_gps_is_found_wrong(model):
    watch = Watch(gps_east_m=lambda _: -130, speed_mps=3.5)
    watch.hidden = lambda mark, s: mark.name != "2" and s < 42
    scenes = watch.run(model, 55)[1]
    assert [report.kind for report in scenes[82].discrepancies] == ["unexplained"]
    assert (causes(scenes[-1:]), scenes[-1].discrepancies) == ({"position disagrees"}, ())


def test_a_heading_is_doubted_if_few_things_taught_little_of_it():
    start = Belief.starting(Watch().situation(1).pose(NOON_S, SIZE_PX))

    def believed_deg(sigma_deg, witnesses):
        effects = np.eye(len(start.mean))[[YAW]]
        taught = start.updated(effects, np.array([4.0]), np.array([sigma_deg]))
        return tempered(taught, witnesses).mean[YAW]

    assert believed_deg(3, witnesses=2) < 0.5
    assert believed_deg(0.2, witnesses=2) == pytest.approx(4, abs=0.1)
    assert believed_deg(2, witnesses=8) == pytest.approx(3.45, abs=0.1)


def test_in_fog_a_mark_beyond_the_last_one_seen_is_not_missing(model):
    watch = Watch(hidden=lambda mark, s: mark.position.range_m(HOME.moved(0, 5 * s)) > 200)
    assert not causes(watch.run(model, 35)[1])


def test_a_mark_behind_a_sail_is_not_missing(model):
    watch = Watch(hidden=lambda mark, _: mark.name == "2")
    assert causes(watch.run(model, 16)[1]) == {"chart report 1"}
    assert not causes(replace(watch, edge_deg=range(0, 27, 2)).run(model, 16)[1])


def test_what_was_learnt_is_remembered_only_for_the_same_mount(model):
    learnt = Learnt(heading_deg=-7)
    profile = Profile(cameras=(CameraSetup(address="0", mount=MOUNT),))
    save_profile(profile)
    remember_alignment(profile.with_mount(0, Mount(yaw_deg=90)), 0, learnt)
    assert load_profile(profile.name) == profile
    remember_alignment(profile, 0, learnt)
    mount = load_profile(profile.name).cameras[0].mount
    assert (
        Watch([buoy("astern", 0, -99)], [], mount).run(model, 0)[1][0].alignment.heading_deg == -7
    )


def test_a_shared_turn_pairs_things_that_nearest_neighbours_would_not():
    expected, seen = np.array([0.0, 1.0, 2.5]), np.array([0.9, 1.9, 3.4])
    gaps = np.array([seen - expected[:, None], np.zeros((3, 3))])
    covariance = np.array([4 + 0.001 * np.eye(3), 0.01 * np.eye(3)])
    rows, columns, _ = associated(gaps, covariance, np.full((2, 3), 0.001), np.full((3, 3), 3.0))
    assert (sorted(rows), rows.tolist()) == ([0, 1, 2], columns.tolist())


def test_the_waterline_passes_behind_a_near_ship():
    rows, columns = np.mgrid[:54, :96] + 0.5
    water = rows - (20 + 0.1 * columns)
    water[:40, 30:60] = -5
    x, y = waterline_cells(water.astype(np.float32)).T
    assert len(x) >= 15
    assert y == pytest.approx(20 + 0.1 * x, abs=0.1)
    assert not len(waterline_cells(np.ones((54, 96), np.float32)))


def test_a_long_replay_keeps_few_findings_but_can_resume_from_anywhere():
    log = FindingsLog(Shelf("voyage"))
    for time_s in np.arange(0, 1000, 0.5).tolist():
        log.add(Findings(time_s), time_s)
    log.add(Findings(500.0, provisional=True), 500)
    assert len({log.whole_at(time_s) for time_s in range(1000)}) < 50
    log.save()
    again = FindingsLog(Shelf("voyage"))
    assert all(0 <= time_s - again.resume(time_s).time_s <= 3 for time_s in range(1000))
    assert not log.resume(500).provisional


def test_findings_can_be_saved_while_the_window_reads_them(model):
    survey = Watch().run(model, 1)[0]

    class Meanwhile:
        def __reduce__(self):
            return int, (len(read.shown.things),)

    read = replace(survey, shores=Meanwhile())
    Shelf("voyage").put("findings", Findings(0, read))
    assert Shelf("voyage").get("findings").survey.names.given == survey.names.given


def test_a_lone_mark_near_the_course_line_does_not_turn_the_alignment_the_wrong_way(model):
    # With this error it seems to lie to port, yet it draws to starboard.
    tower = [replace(buoy("T", 35, 380, structure="beacon"), shape="tower")]
    watch = Watch(tower, tower, speed_mps=6.5, compass_deg=lambda _: -9)
    survey, scenes = watch.run(model, 22)
    assert watch.rightly_named(scenes[-1]) == {"T"}
    assert survey.tracks.belief.mean[YAW] == pytest.approx(9, abs=2.5)


def test_a_runaway_range_is_drawn_in_without_becoming_surer():
    pose = Watch().situation(1).pose(NOON_S, SIZE_PX)
    belief = Belief.starting(pose).with_things(np.zeros(2), np.array([2000.0, 300.0]), 3.0)
    drawn = belief.no_farther_than(np.full(2, 500.0))
    assert drawn.range_m == pytest.approx([500, 300], rel=0.05)
    assert (drawn.covariance == belief.covariance).all()
