import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pyais
import pytest
from helpers import HOME, NOON_S, eventually, northbound, write_log

from chartfusion_gui import bundled
from chartfusion_gui.bench.inputs import with_gps_alone
from chartfusion_gui.chart.chart import Chart, Source
from chartfusion_gui.pipeline.analysis import Analyst
from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.sensors import writing
from chartfusion_gui.sensors.nmea_log import read_log
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.settings.boat import Boat, Mount
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.workers import Worker

AHEAD = HOME.moved(0, 400)


def situation(tmp_path, lines, **changes):
    instruments = read_log([write_log(tmp_path / "a.log", lines)]).instruments
    chart = Chart([Mark("A", AHEAD.lat_deg, AHEAD.lon_deg)], sources=[Source("list")])
    return replace(Situation(instruments, chart, Boat(), Mount(), Mode.REPLAY), **changes)


@pytest.fixture(scope="module")
def in_step(harbour, model):
    return list(scenes(open_voyage([harbour]), model))


def test_the_pipeline_does_not_need_the_truth(harbour, in_step, model, tmp_path):
    shutil.copytree(harbour, tmp_path / "v", ignore=shutil.ignore_patterns("truth*"))
    assert next(scenes(open_voyage([tmp_path / "v"]), model)) == in_step[0]


def test_a_moment_is_the_same_however_it_is_reached(harbour, in_step, model):
    player = Player(open_voyage([harbour]), model)
    try:
        for number in 22, 3, 29, 0, 22:
            player.seek(in_step[number].time_s + 0.05)
            eventually(lambda: player.settled)
            assert player.moment().scene == in_step[number]
        player.seek(in_step[5].time_s)
        player.set_speed(8)
        player.play()
        eventually(lambda: player.moment().scene.time_s > in_step[14].time_s)
        player.pause()
        eventually(lambda: player.settled)
        assert player.moment().scene in in_step
        assert any(mark.seen for mark in player.moment().scene.marks)
    finally:
        player.close()


def test_between_surveys_a_moment_is_the_same_by_seeking_stepping_or_from_the_cache(model):
    voyage, looks = open_voyage([bundled.DEMO_VOYAGE]), []
    wanted = list(islice(scenes(voyage, model), 110))
    for visit in "first", "again":
        player = Player(open_voyage([bundled.DEMO_VOYAGE]), model)
        try:
            for number in 105, 40, 90:
                player.seek(wanted[number].time_s)
                for forwards, step in (True, 0), (True, 1), (False, 2), (False, 1), (True, 0):
                    eventually(lambda player=player: player.settled)
                    assert player.moment().scene == wanted[number + step], (visit, number, step)
                    player.step(forwards)
                if number == 105:
                    looks.append(len(player.meters.surveying._runs))
        finally:
            player.close()
    assert looks[1] < looks[0] - 4


def test_between_surveys_marks_are_followed_cheaply_unless_the_camera_jumps(model):
    voyage = open_voyage([bundled.DEMO_VOYAGE])
    ship, analyst = Situation.of(voyage), Analyst(model)
    first, *_, later = islice(voyage.cameras[0].footage.frames(), 7)
    findings = analyst.survey(None, first, analyst.analyse(first, ship), ship)

    def seen(shift_px):
        pixels = np.roll(later.pixels(), shift_px, axis=0)
        analysis = analyst.analyse(
            Frame(later.time_s, later.size_px, lambda: pixels), ship, findings
        )
        scene = compose(ship, later.time_s, later.size_px, analysis, findings)
        return analysis.glanced, np.array([m.xyxy[3] for m in scene.marks if m.seen])

    (glanced, feet_px), (nudged, nudged_px) = seen(0), seen(4)
    assert (glanced, nudged, seen(60)[0]) == (True, True, False)
    assert len(feet_px) >= 4
    assert nudged_px - feet_px == pytest.approx(4, abs=1)


def test_without_a_compass_or_imu_the_skyline_keeps_labels_on_their_marks(model, tmp_path):
    voyage = open_voyage([with_gps_alone(bundled.DEMO_VOYAGE, tmp_path / "voyage")])
    ship, analyst = Situation.of(voyage), Analyst(model)
    first, *_, later = islice(voyage.cameras[0].footage.frames(), 7)
    assert ship.outlook(first.time_s, first.size_px).own.roll_deg is None
    findings = analyst.survey(None, first, analyst.analyse(first, ship), ship)

    def corners_px(shift_px):
        pixels = np.roll(later.pixels(), shift_px, axis=(1, 0))
        frame = Frame(later.time_s, later.size_px, lambda: pixels)
        analysis = analyst.analyse(frame, ship, findings)
        assert analysis.glanced
        scene = compose(ship, later.time_s, later.size_px, analysis, findings)
        return np.array([mark.xyxy[2:] for mark in scene.marks if mark.seen])

    moved_px = corners_px((24, 12)) - corners_px((0, 0))
    assert len(moved_px) >= 3
    assert np.abs(moved_px - (24, 12)).max() < 2


def test_a_failed_worker_is_an_alert_and_restarts(harbour, in_step, model, monkeypatch):
    monkeypatch.setattr(model.detector, "read", lambda *_: {}["rtsp://me:s3cret@camera"])
    player = Player(open_voyage([harbour]), model)
    try:
        alert, *_ = eventually(lambda: player.moment().scene.alerts)
        assert "stopped (KeyError)" in alert.text
        assert "s3cret" not in alert.text + Worker.faults[-1]
        monkeypatch.delattr(model.detector, "read")
        player.seek(in_step[6].time_s)
        eventually(lambda: player.moment().scene.marks == in_step[6].marks)
    finally:
        player.close()


def test_range_is_from_the_camera_not_the_antenna(tmp_path):
    ship = situation(
        tmp_path,
        northbound(3),
        boat=Boat(length_m=200, antenna_from_bow_m=160),
        mount=Mount(from_bow_m=10),
    )
    assert compose(ship, NOON_S).marks[0].place.range_m == pytest.approx(250, abs=0.1)


def test_a_delayed_picture_gets_the_earlier_pose(tmp_path):
    ship = situation(tmp_path, northbound(5), mount=Mount(delay_s=2))
    assert compose(ship, NOON_S + 3).marks[0].place.range_m == pytest.approx(395, abs=0.1)


def test_a_sign_can_be_flipped(tmp_path):
    lines = [line for fix in northbound(3) for line in (fix, writing.xdr(2, 10))]
    attitude = compose(
        situation(tmp_path, lines, boat=Boat(flip_roll=True)), NOON_S + 1
    ).view.attitude
    assert (attitude.pitch_deg, attitude.roll_deg) == pytest.approx((2, -10))


def test_what_depended_on_a_lost_sensor_goes(tmp_path):
    scene = compose(situation(tmp_path, northbound(3)), NOON_S + 10)
    assert (scene.marks, scene.view) == ((), None)
    assert [alert.text for alert in scene.alerts] == ["Lost: GPS, compass. Marks cannot be placed."]


def test_being_outside_the_chart_is_said(tmp_path):
    scene = compose(situation(tmp_path, northbound(3, start=HOME.moved(50_000, 0))), NOON_S + 1)
    assert [alert.cause for alert in scene.alerts] == ["outside chart"]


def test_ais_vessels_are_carried_forward_and_a_virtual_aid_is_never_a_query(tmp_path):
    place = {"lat": AHEAD.lat_deg, "lon": AHEAD.lon_deg}
    reports = [
        {"type": 1, "mmsi": 299000002, "speed": 19.4, "course": 0, **place},
        {"type": 21, "mmsi": 992990001, "name": "WRECK", "virtual_aid": True, **place},
    ]
    lines = [
        pyais.encode_dict(report, talker_id="AI", sentence_type="VDM")[0] for report in reports
    ]
    ship = situation(tmp_path, [*northbound(1), *lines, *list(northbound(30))[2:]], chart=Chart())
    aid, vessel = compose(ship, NOON_S + 20).ais
    assert aid.identity.is_virtual
    assert np.array([aid.place.range_m, vessel.place.range_m]) == pytest.approx(
        [300, 300 + 10 * vessel.age_s], abs=1
    )
    assert len(ship.outlook(NOON_S + 20, (1280, 720)).queries) == 0


@pytest.mark.parametrize(("level", "cause"), [(0, "too dark"), (170, "fog")])
def test_a_blind_camera_says_so_and_its_marks_are_only_charted(level, cause, harbour, model):
    voyage = open_voyage([harbour])
    ship, frame = Situation.of(voyage), next(voyage.cameras[0].footage.frames())

    def scene():
        analyst = Analyst(model)
        analysis = analyst.analyse(frame, ship)
        findings = analyst.survey(None, frame, analysis, ship)
        return compose(ship, frame.time_s, frame.size_px, analysis, findings)

    assert any(mark.seen for mark in scene().marks)
    frame.pixels()[:] = 0.05 * frame.pixels() + level
    assert scene().blind
    assert cause in scene().alerts[0].text
    assert not any(mark.seen for mark in scene().marks)
