import shutil
from dataclasses import replace

import numpy as np
import pyais
import pytest
from helpers import HOME, NOON_S, eventually, northbound, write_log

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
from chartfusion_gui.settings.boat import Boat, Mount
from chartfusion_gui.voyage.opening import open_voyage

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


def test_a_failed_worker_is_an_alert(harbour, model, monkeypatch):
    monkeypatch.setattr(model.detector, "read", lambda *_: 1 / 0)
    player = Player(open_voyage([harbour]), model)
    (alert,) = eventually(lambda: player.moment().scene.alerts)
    player.close()
    assert alert.text.startswith("Matching stopped")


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
