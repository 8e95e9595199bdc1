"""Drives the real window by clicks and keys."""

import stat
import sys
from contextlib import suppress
from functools import partial

import miniaudio
import numpy as np
import pytest
from driving import LEFT, answer, click, drop, open_dialog, press
from equipment import JpegCamera, Repeater, TcpTalker
from helpers import HOME, NOON_S, eventually, northbound, write_log, write_video
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel, QLineEdit

from chartfusion_gui.cli.rig_options import RigOptions
from chartfusion_gui.datasets.truth import read_truth
from chartfusion_gui.folders import exports_folder, settings_folder
from chartfusion_gui.geometry import boxes
from chartfusion_gui.scene.own_ship import Health
from chartfusion_gui.sensors import writing
from chartfusion_gui.settings import profiles
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.ui.live_page import LivePage
from chartfusion_gui.ui.main_window import MainWindow
from chartfusion_gui.ui.replay.page import ReplayPage
from chartfusion_gui.ui.setup.page import SetupPage
from chartfusion_gui.ui.sound import Sounder
from chartfusion_gui.voyage.opening import open_voyage


def test_one_click_plays_the_demo_with_marks_named(window, qtbot, until):
    qtbot.mouseClick(window.start.demo_button, LEFT)
    until(lambda: window.page and any(row.state == "seen" for row in window.page.targets.rows))
    assert window.page.status.mode.text().startswith("SIMULATION")
    qtbot.keyClick(window, Qt.Key.Key_Escape)
    assert window.currentWidget() is window.start


def test_drop_pause_seek_and_select(window, harbour, qtbot, until):
    drop(window, harbour)
    until(lambda: isinstance(window.page, ReplayPage))
    page = window.page
    qtbot.keyClick(window, Qt.Key.Key_Space)
    assert not page.player.playing
    timeline = page.timeline
    qtbot.mouseClick(timeline, LEFT, pos=timeline.rect().center())
    assert page.player.position_s - page.player.span_s[0] == pytest.approx(3, abs=0.11)
    until(
        lambda: (
            page.player.settled
            and page.picture.moment is page.player.moment()
            and page.picture.overlay.hits
        )
    )
    page.picture.repaint()
    box, thing = page.picture.overlay.hits[0]
    qtbot.mouseClick(page.picture, LEFT, pos=box.center().toPoint())
    assert page.targets.selected == page.picture.selected == thing
    qtbot.keyClick(window, Qt.Key.Key_Down)
    rows = [row.thing for row in page.targets.rows]
    assert page.picture.selected == rows[rows.index(thing) + 1]


def test_a_log_and_a_chart_replay_over_a_drawn_horizon(window, tmp_path, model, until):
    (tmp_path / "a.csv").write_text("name,lat,lon,colour,shape\n<b>Ledge</b>,52.501,5.3,red,can\n")
    page = window.replay(
        open_voyage([write_log(tmp_path / "a.log", northbound(20)), tmp_path / "a.csv"]), model
    )
    page.player.seek(NOON_S + 15)
    until(lambda: page.targets.rows and round(page.targets.rows[0].place.range_m) == 36)
    assert [len(leg) for leg in page.birds_eye.plan.track] == [16]
    centre = QPointF(*boxes.centres(np.array(page.picture.moment.scene.marks[0].xyxy)))
    area = page.picture.picture_area()
    colour = (
        page.picture.grab()
        .toImage()
        .pixelColor((area.topLeft() + centre * area.width() / 1280 + QPointF(6, 0)).toPoint())
    )
    assert colour.red() > 200 > 100 > colour.green()


def test_a_mark_that_was_out_of_range_at_first_appears_from_above(window, tmp_path, model, until):
    (tmp_path / "a.csv").write_text("name,lat,lon,colour,shape\n,52.515,5.3,red,can\n")
    page = window.replay(
        open_voyage([write_log(tmp_path / "a.log", northbound(300)), tmp_path / "a.csv"]), model
    )

    def red_pixels():
        image = page.birds_eye.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        bgra = np.array(image.constBits()).reshape(-1, 4)
        return np.count_nonzero((bgra[:, 2] > 200) & (bgra[:, 1] < 100))

    until(lambda: page.targets.rows)
    assert red_pixels() == 0
    page.player.seek(NOON_S + 290)
    until(lambda: page.targets.rows[0].place.range_m < 300)
    until(lambda: red_pixels() > 20)


def test_a_bad_drop_says_why_in_plain_text(window, tmp_path, until):
    (tmp_path / "<b>a.log").write_text("hello") if sys.platform != "win32" else pytest.skip(
        "not a Windows name"
    )
    drop(window, tmp_path / "<b>a.log")
    until(lambda: "no NMEA sentence" in window.start.message.text())
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText
        for label in window.findChildren(QLabel)
        if label.text()
    )


def test_a_recent_voyage_opens_as_it_was_left(window, tmp_path, model, until):
    video = write_video(
        tmp_path / "a.mp4", np.arange(20) / 10, {"creation_time": "2025-06-14T12:00:05Z"}
    )
    paths = [video, write_log(tmp_path / "a.log", northbound(20))]
    camera = profiles.CameraSetup(address="rtsp://me:s3cret@camera", mount=Mount(height_m=7))
    profiles.save_profile(profiles.Profile(name="Heron", cameras=(camera,)))
    page = window.replay(RigOptions(fov=40).open(paths, "Heron").with_offset(2), model)
    page.set_limits(200, 300)
    press(window, "]", "Esc")
    assert "s3cret" not in (settings_folder() / "recent.json").read_text()

    recent = window.start.recent
    first = QPointF(recent.visualItemRect(recent.item(0)).center())
    for reopen in partial(click, recent.viewport(), first), partial(drop, window, *paths[::-1]):
        reopen()
        until(lambda: window.page)
        voyage = window.page.player.voyage
        mount = voyage.cameras[0].mount
        assert (mount.height_m, mount.field_of_view_deg) == (7, 40)
        assert (voyage.boat.cpa_limit_m, voyage.boat.tcpa_limit_s) == (200, 300)
        assert voyage.span_s[0] - NOON_S == pytest.approx(7.1)
        press(window, "Esc")


def test_nudging_moves_the_log_under_the_same_frame(window, tmp_path, model, qtbot, until):
    video = write_video(
        tmp_path / "a.mp4", np.arange(20) / 10, {"creation_time": "2025-06-14T12:00:05Z"}
    )
    page = window.replay(open_voyage([video, write_log(tmp_path / "a.log", northbound(20))]), model)
    page.player.seek(NOON_S + 6)
    until(lambda: page.player.settled)
    before = page.player.moment()
    for key in "}]":
        qtbot.keyClick(window, key)
    until(lambda: page.player.settled and page.transport.offset.text() == "video +5.1 s")
    after = page.player.moment()
    assert np.array_equal(after.frame.pixels(), before.frame.pixels())
    assert after.scene.own.position.lat_deg == pytest.approx(
        HOME.moved(0, 5 * 11.1).lat_deg, abs=1e-6
    )


def test_setting_up_a_boat_going_live_and_starting_again(window, harbour, aboard, qtbot, until):
    voyage, truth = open_voyage([harbour]), read_truth(harbour)[0]
    own, frame = (
        voyage.log.instruments.ship.at(truth.time),
        next(voyage.cameras[0].footage.frames()),
    )
    camera, gps = aboard(JpegCamera([frame.pixels()])), aboard(TcpTalker())
    lines = (
        f"{writing.hdt(truth.heading_deg + 6)}\r\n{writing.xdr(own.pitch_deg, own.roll_deg)}\r\n"
    )
    aboard(
        Repeater(
            lambda tick: gps.send(
                f"{writing.rmc(NOON_S + tick, own.position, 0)}\r\n{lines}".encode()
            )
        )
    )

    qtbot.mouseClick(window.start.new_button, LEFT)
    until(lambda: isinstance(window.page, SetupPage))
    page = window.page
    qtbot.keyClicks(page.camera.address, camera.address.replace("//", "//me:s3cret@"))
    assert page.camera.address.echoMode() == QLineEdit.EchoMode.Password
    qtbot.keyClick(page.camera.address, Qt.Key.Key_Return)
    until(lambda: page.picture.moment and page.picture.moment.frame and page.camera.chosen.count())
    assert "s3cret" not in page.camera.chosen.item(0).text()

    qtbot.mouseClick(page.next_button, LEFT)
    qtbot.keyClicks(page.sensors.address, "tcp://nowhere\r")
    assert "not a link" in page.sensors.message.text()
    page.sensors.address.clear()
    qtbot.keyClicks(page.sensors.address, gps.address + "\r")
    until(
        lambda: (
            "$HEHDT" in page.sensors.raw.toPlainText()
            and "Position from tcp" in page.sensors.values.text()
        )
    )

    qtbot.mouseClick(page.next_button, LEFT)
    drop(window, harbour / "chart.geojson")
    until(lambda: "on the chart" in page.charts.summary.text())

    qtbot.mouseClick(page.next_button, LEFT)
    for field, value in ("height_m", "3"), ("field_of_view_deg", "60"):
        page.boat.boxes[field].selectAll()
        qtbot.keyClicks(page.boat.boxes[field], value)

    qtbot.mouseClick(page.next_button, LEFT)
    until(lambda: page.align.marks.count() and page.picture.horizon_px is not None)
    start = page.picture.to_screen(*page.picture.horizon_px.mean(axis=0)).toPoint()
    lift_px = round(1108 * np.radians(1) * page.picture.picture_area().width() / 1280)
    qtbot.mousePress(page.picture, LEFT, pos=start)
    qtbot.mouseMove(page.picture, start - QPoint(0, lift_px))
    qtbot.mouseRelease(page.picture, LEFT, pos=start - QPoint(0, lift_px))
    known = max((mark for mark in truth.marks if mark.range_m < 900), key=lambda mark: mark.range_m)
    page.align.marks.setCurrentIndex(
        page.align.marks.findText(known.name + " ", Qt.MatchFlag.MatchStartsWith)
    )
    qtbot.mouseClick(
        page.picture,
        LEFT,
        pos=page.picture.to_screen(*boxes.centres(np.array(known.xyxy))).toPoint(),
    )
    page.name.setText("Heron / 2")
    qtbot.mouseClick(page.save_button, LEFT)

    assert isinstance(window.page, LivePage)
    until(lambda: sum(row.state == "seen" for row in window.page.targets.rows) >= 3)
    saved = profiles.load_profile("heron / 2")
    mount = saved.cameras[0].mount
    assert (mount.yaw_deg, mount.pitch_deg, mount.height_m) == pytest.approx((-6, -1, 3), abs=0.7)
    (path,) = profiles._folder().glob("*.json")
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) == 0o600

    qtbot.keyClick(window, "r")
    answer("Keep recording")
    qtbot.keyClick(window, Qt.Key.Key_Escape)
    assert window.page.session.is_recording
    window.quit()
    assert len(list(profiles.voyages_folder().glob("*/voyage.json"))) == 1
    assert profiles.profile_left_live() == saved


def test_the_window_answers_while_sources_are_pulled_and_alerts_go_on_when_minimised(
    window, aboard, go_live, qtbot, until
):
    camera, gps = aboard(JpegCamera()), aboard(TcpTalker())
    aboard(Repeater(lambda tick: gps.send(f"{writing.rmc(NOON_S + tick, HOME)}\r\n".encode())))
    page = window.live(go_live(gps.address, cameras=[camera.address]), None)
    until(
        lambda: (
            page.status.lamps["GPS"].text() == "GPS ●" and page.picture.moment.camera is Health.OK
        )
    )
    window.showMinimized()
    with qtbot.waitSignal(page.alerts.raised, timeout=30_000):
        camera.unplug()
        gps.unplug()
    window.showNormal()
    until(
        lambda: (
            "lost" in page.status.lamps["CAM"].text()
            and "lost" in page.status.lamps["GPS"].text()
            and "1 more" in page.alerts.text.text()
        )
    )
    for _ in range(2):
        qtbot.mouseClick(page.alerts.button, LEFT)
    assert page.alerts.text.text() == "2 acknowledged"
    camera.plug_in()
    gps.plug_in()
    until(
        lambda: (
            page.status.lamps["GPS"].text() == "GPS ●"
            and page.status.lamps["CAM"].text() == "CAM ●"
        )
    )


def test_diagnostics_show_rates_and_save_a_report_with_no_places(window, harbour, model, until):
    page = window.replay(open_voyage([harbour]), model)
    until(lambda: page.player.settled and page.picture.moment and page.picture.moment.frame)
    press(window, "F12")
    dialog = open_dialog(window)
    assert float(dialog.cells[2][1].text()) > 0
    click(dialog.save_button)
    (report,) = exports_folder().iterdir()
    assert "Naming and tracking" in report.read_text()
    assert str(harbour.parent) not in report.read_text()


def test_an_alert_is_sent_to_the_sound_card(qapp, monkeypatch):
    played, start = [], miniaudio.PlaybackDevice.start

    def listen(device, pulses):
        def relay():
            count = yield b""
            with suppress(StopIteration):
                while True:
                    played.extend(samples := pulses.send(count))
                    count = yield samples

        next(relayed := relay())
        start(device, relayed)

    monkeypatch.setattr(miniaudio.PlaybackDevice, "start", listen)
    silent = partial(miniaudio.PlaybackDevice, backends=[miniaudio.Backend.NULL])
    monkeypatch.setattr(miniaudio, "PlaybackDevice", silent)
    (sounder := Sounder()).sound()
    eventually(lambda: len(played) == 13_230)
    sounder.close()
    assert max(played) > 15_000


def test_settings_that_cannot_be_read_are_said_and_never_replaced(tmp_path, qapp):
    (path := tmp_path / "home" / "preferences.json").parent.mkdir()
    path.write_text('{"format_version": 9}')
    window = MainWindow()
    assert "newer ChartFusion" in window.start.message.text()
    window.start.next_palette()
    assert path.read_text() == '{"format_version": 9}'
    window.deleteLater()
