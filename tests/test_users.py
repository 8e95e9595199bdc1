"""Each of the three users' whole task, by clicks and keys."""

import csv
import shutil
from pathlib import Path

import pyais
import pytest
from driving import (
    answer,
    button,
    click,
    drag,
    drop,
    open_dialog,
    pixels_of,
    press,
    when_asked,
)
from equipment import JpegCamera, Repeater, TcpTalker
from helpers import NOON_S
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QListWidget

from chartfusion_gui import bundled
from chartfusion_gui.export.kinds import FILES
from chartfusion_gui.folders import exports_folder
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.sensors import writing
from chartfusion_gui.settings import profiles
from chartfusion_gui.settings.preferences import load_preferences
from chartfusion_gui.ui.live_page import LivePage
from chartfusion_gui.ui.replay.page import ReplayPage
from chartfusion_gui.ui.sound import Sounder
from chartfusion_gui.voyage.opening import open_voyage


@pytest.fixture
def sounds(monkeypatch):
    heard = []
    monkeypatch.setattr(Sounder, "sound", lambda _: heard.append(True))
    return heard


def settle(page, until):
    until(lambda: page.player.settled and page.picture.moment is page.player.moment())
    page.refresh(everything=True)
    page.picture.repaint()
    return page.picture.moment


def test_the_crew_keeps_a_watch(window, harbour, aboard, until, sounds):
    voyage = open_voyage([harbour])
    frame = next(voyage.cameras[0].footage.frames())
    own = voyage.log.instruments.ship.at(frame.time_s)
    camera, gps = aboard(JpegCamera([frame.pixels()])), aboard(TcpTalker())
    # From astern, to pass about 95 m off in under a minute.
    astern = own.position.moved(100, -300)
    report = {"type": 1, "mmsi": 299000001, "speed": 12, "course": 0}
    report |= {"lat": astern.lat_deg, "lon": astern.lon_deg}
    steady = [
        writing.hdt(own.heading_deg),
        writing.xdr(own.pitch_deg, own.roll_deg),
        *pyais.encode_dict(report, sentence_type="VDM"),
        "",
    ]
    aboard(
        Repeater(
            lambda tick: gps.send(
                "\r\n".join([writing.rmc(NOON_S + tick, own.position, 0), *steady]).encode()
            )
        )
    )
    setup = profiles.CameraSetup(address=camera.address, mount=voyage.cameras[0].mount)
    profiles.save_profile(
        profiles.Profile(
            name="Heron",
            cameras=(setup,),
            links=(gps.address,),
            charts=(harbour / "chart.geojson",),
        )
    )
    window.start.refresh()
    click(window.start.live_button)
    until(lambda: isinstance(window.page, LivePage))
    page = window.page

    # Which buoy is that?
    until(lambda: any(row.state == "seen" for row in page.targets.rows))
    mark = next(row.thing for row in page.targets.rows if row.state == "seen")
    page.picture.repaint()
    click(page.picture, next(b for b, t in page.picture.overlay.hits if t == mark).center())
    assert page.card.title.text() == mark.name
    assert all(words in page.card.text.text() for words in ("°T", " m ±", "range by chart"))
    assert page.targets.selected == mark

    # Which boat matters?
    until(lambda: any(row.state.startswith("AIS") for row in page.targets.rows))
    page.alerts.acknowledge(None)
    sounds.clear()
    click(page.settings_button)
    settings = open_dialog(window)
    settings.choices["distances"].setCurrentText("ft, NM")
    settings.cpa.selectAll()
    QTest.keyClicks(settings.cpa, "500")
    click(button(settings, "Close (Esc)"))
    until(lambda: "299000001 is on course to pass within 500 ft" in page.alerts.text.text())
    assert sounds
    assert profiles.load_profile("Heron").boat.cpa_limit_m == pytest.approx(152.4)
    page.picture.repaint()
    assert any(getattr(thing, "mmsi", 0) == 299000001 for _, thing in page.picture.overlay.hits)
    press(window, "A", "L")
    listing = open_dialog(window).findChild(QListWidget)
    assert listing.item(0).text().endswith("(acknowledged)")
    open_dialog(window).accept()

    # How far is that from here?
    above = page.birds_eye
    press(window, "U", "M")
    view = above.viewport
    assert view.up_deg == pytest.approx(own.heading_deg, abs=0.2)
    drag(above, view.point(own.position), view.point(own.position.moved(150, 0)))
    feet, _, bearing = above.measured().split()
    assert (int(feet), int(bearing[:3])) == pytest.approx((492, 90), rel=0.03)
    press(window, "Esc")
    drag(above, QPointF(100, 100), QPointF(100, 160))
    assert above.viewport.centre.range_m(view.centre) == pytest.approx(60 * view.pixel_m, rel=0.02)
    click(above.follow_button)
    assert above.viewport.centre.range_m(view.centre) < 5

    # Night falls, and the GPS fails.
    press(window, "N", "N", "K", "H", "E")
    until(lambda: list(exports_folder().glob("Live *.png")))
    chosen = load_preferences()
    assert (chosen.palette, chosen.detail, chosen.levelled) == ("night", "most", True)
    gps.unplug()
    until(lambda: "Lost: GPS" in page.alerts.text.text())
    until(lambda: not any(isinstance(row.thing, Mark) for row in page.targets.rows))
    press(window, "Esc")
    assert window.page is None


def test_a_reviewer_finds_a_moment_and_takes_it_away(window, harbour, tmp_path, until):
    folder = Path(shutil.copytree(harbour, tmp_path / "day one"))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    drop(window, folder)
    until(lambda: isinstance(window.page, ReplayPage))
    page = window.page
    start_s = page.player.span_s[0]
    press(window, "Space")
    click(page.timeline, QPointF(page.timeline.x_of(start_s + 4.1), 35))
    clicked = settle(page, until)
    assert clicked.scene.time_s - start_s == pytest.approx(4)
    until(lambda: page.timeline.thumbnails and page.timeline.thumbnails.pictures)

    click(page.transport.step_button)
    assert settle(page, until).scene.time_s - start_s == pytest.approx(4.2)
    press(window, ",")
    assert settle(page, until).scene == clicked.scene
    when_asked(lambda d: (QTest.keyClicks(d.findChild(QLineEdit), "<b>Gate"), answer("Save")))
    press(window, "Shift+B")
    press(window, "Home", ">", ">", ">", ">")
    assert (page.player.position_s, page.player.speed) == (start_s, 16)
    press(window, "PgDown")
    assert settle(page, until).scene == clicked.scene

    press(window, "G", "Down")
    until(lambda: page.plots.curves and page.plots.curves.range_m[-1] > 0)
    assert isinstance(page.selected, Mark)
    row = int((page.plots.curves.times_s < clicked.scene.time_s).sum())
    assert page.plots.curves.range_m[row] == pytest.approx(
        page.targets.rows[0].place.range_m, abs=1
    )

    press(window, "E")
    dialog = open_dialog(window)
    for box in list(dialog.kinds.values())[1:]:
        click(box, QPointF(8, box.height() / 2))
    click(dialog.export_button)
    until(lambda: page.exports.text.text() == "Exported")
    made = page.exports.folder
    assert {path.name for path in made.iterdir()} == {f for files in FILES.values() for f in files}
    with (made / "sightings.csv").open(encoding="utf-8-sig") as file:
        named = {row["name"] for row in csv.DictReader(file)}
    assert named >= {shown.mark.name for shown in clicked.scene.marks if shown.seen}

    click(page.plots, QPointF(page.plots.x_of(start_s + 1), 20))
    assert page.player.position_s - start_s == pytest.approx(1, abs=0.01)
    press(window, "Esc")
    recent = window.start.recent
    assert recent.item(0).text().startswith("day one")
    click(recent.viewport(), QPointF(recent.visualItemRect(recent.item(0)).center()))
    until(lambda: isinstance(window.page, ReplayPage))
    assert [mark.note for mark in window.page.markers.bookmarks] == ["<b>Gate"]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_cancelled_export_leaves_nothing(window, model, until):
    page = window.replay(open_voyage([bundled.DEMO_VOYAGE]), model)
    press(window, "E")
    dialog = open_dialog(window)
    dialog.kinds["mp4"].setChecked(True)
    click(dialog.export_button)
    until(lambda: list(page.exports.folder.rglob("clip.mp4")))
    answer("Keep exporting")
    press(window, "Esc")
    assert page.exports.is_running
    click(page.exports.cancel_button)
    until(lambda: page.exports.text.text() == "Not exported")
    assert not list(exports_folder().iterdir())


def test_a_presenter_tells_the_story(window, until, sounds):
    click(window.start.present_button)
    until(lambda: window.page and window.page.presenting.bar)
    page, bar = window.page, window.page.presenting.bar
    start_s = page.player.span_s[0]
    assert window.isFullScreen()
    assert bar.title.text() == "Entering the channel"
    until(lambda: any(row.state == "seen" for row in page.targets.rows))
    press(window, "Space")
    until(lambda: not page.player.surveys_ahead)

    def at(seconds):
        page.seek(start_s + seconds)
        return settle(page, until).scene

    press(window, "Right")
    assert (bar.title.text(), bar.compare_button.isChecked()) == ("The compass goes wrong", True)
    scene = at(25)
    assert scene.alignment.heading_deg == pytest.approx(-6, abs=0.7)
    plotted = {shown.mark: shown.xyxy for shown in page.picture.wipe.by_compass.marks}
    slips_px = [m.xyxy[0] - plotted[m.mark][0] for m in scene.marks if m.seen and plotted[m.mark]]
    assert min(slips_px) > 60
    area = page.picture.picture_area()
    held, wanted = (
        QPointF(area.left() + s * area.width(), 300) for s in (page.picture.wipe.share, 0.25)
    )
    drag(page.picture, held, wanted)
    assert page.picture.wipe.share == pytest.approx(0.25, abs=0.01)

    for number, seconds, said in [
        (2, 42, "Cable seems off station"),
        (3, 64, "HERON is on course to pass within 50 m"),
        (4, 86, "Position disagrees"),
    ]:
        click(bar.buttons[number])
        assert page.player.position_s - start_s == page.player.voyage.chapters[number].at_s
        at(seconds)
        assert said in page.alerts.text.text()
    events = " ".join(marker.text for marker in page.markers.every() if marker.kind == "event")
    assert all(words in events for words in ("off station", "HERON", "Position disagrees"))

    click(bar.buttons[0])
    at(4)
    press(window, "(", "(")
    until(lambda: page.player.position_s - start_s > 10)
    press(window, "Space")
    scene = settle(page, until).scene
    assert "-4° ADDED" in scene.title
    assert scene.alignment.heading_deg == pytest.approx(4, abs=0.7)
    assert sum(shown.seen for shown in scene.marks) >= 6
    press(window, "Esc")
    assert not window.isFullScreen()
    assert page.timeline.isVisible()


def test_nothing_is_bright_at_night(window, model, until):
    def brightest(widget):
        QTest.qWait(30)
        return (pixels_of(widget) @ (0.0722, 0.7152, 0.2126)).max()

    assert brightest(window) > 230
    for _ in range(2):
        click(window.start.palette_button)
    seen = {"start": brightest(window)}
    when_asked(lambda d: (seen.update(files=brightest(d)), d.reject()))
    click(button(window.start, "Open files…"))

    page = window.replay(open_voyage([bundled.DEMO_VOYAGE]), model)
    page.seek(page.player.span_s[0] + 36)
    scene = settle(page, until).scene
    page.select(next(shown.mark for shown in reversed(scene.marks) if shown.seen))
    press(window, "G", "W", "M", "T")
    until(lambda: page.plots.curves and page.has_drawn_everything)
    seen["replay"] = brightest(window)
    for key in "D", "L", "O", "E", "F1", "F12":
        press(window, key)
        seen[key] = brightest(dialog := open_dialog(window))
        dialog.reject()
    when_asked(lambda d: (seen.update(note=brightest(d)), d.reject()))
    press(window, "Shift+B")
    page.transport.speed.showPopup()
    seen["list"] = brightest(page.transport.speed.view().window())
    page.transport.speed.hidePopup()
    press(window, "F5")
    seen["presenting"] = brightest(window)
    press(window, "Esc", "Esc")

    click(window.start.new_button)
    until(lambda: window.page)
    for step in range(window.page.tabs.count()):
        window.page.tabs.setCurrentIndex(step)
        seen[f"set-up {step}"] = brightest(window)
    assert len(seen) == 17
    assert {name: level for name, level in seen.items() if level > 120} == {}


def test_every_control_suits_a_finger_and_the_smallest_screen(window, model, until):
    page = window.replay(open_voyage([bundled.HARBOUR_VOYAGE]), model)
    press(window, "W", "G", "Down")
    settle(page, until)
    assert (window.width(), window.height()) == (1366, 768)
    buttons = [b for b in page.findChildren(type(page.alerts.button)) if b.isVisible()]
    assert len(buttons) > 15
    assert min(min(b.width(), b.height()) for b in buttons) >= 40
