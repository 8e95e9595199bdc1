import json
import math
import sys
import time
from datetime import UTC, datetime

import numpy as np
import psutil
import pyais
import pytest
from equipment import (
    JpegCamera,
    Repeater,
    RtspCamera,
    SerialTalker,
    SignalKServer,
    TcpTalker,
    UdpTalker,
)
from helpers import HOME, NOON_S, eventually

from chartfusion_gui.errors import UserError
from chartfusion_gui.pipeline.analysis import Analyst
from chartfusion_gui.scene.own_ship import Health
from chartfusion_gui.sensors import link, writing
from chartfusion_gui.sensors.nmea_log import read_log
from chartfusion_gui.sensors.readings import Quantity
from chartfusion_gui.settings import addresses

needs_terminals = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows has no pseudo-terminals"
)
KINDS = ["tcp", "udp", pytest.param("serial", marks=needs_terminals)]


def talker(kind, tmp_path):
    makers = {
        "tcp": TcpTalker,
        "udp": UdpTalker,
        "serial": lambda: SerialTalker(tmp_path),
        "signalk": SignalKServer,
    }
    return makers[kind]()


def delta(values, time_s=NOON_S, context=SignalKServer.SELF, source="gps"):
    update = {
        "$source": source,
        "timestamp": datetime.fromtimestamp(time_s, UTC).isoformat(),
        "values": [{"path": path, "value": value} for path, value in values.items()],
    }
    return json.dumps({"context": context, "updates": [update]})


def at(lat_deg, lon_deg):
    return {"navigation.position": {"latitude": lat_deg, "longitude": lon_deg}}


def send_fix(source, tick, position=HOME):
    if isinstance(source, SignalKServer):
        source.send(delta(at(position.lat_deg, position.lon_deg), NOON_S + tick))
    else:
        source.send(f"{writing.rmc(NOON_S + tick, position)}\r\n".encode())


def wait_until_heard(session, source):
    eventually(
        lambda: (
            source.send(f"{writing.rot(0)}\r\n".encode())
            or time.sleep(0.05)
            or session.raw_sentences
        )
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_real_log_through_a_link_gives_the_replayed_track(kind, data, tmp_path, aboard, go_live):
    path = data / "nmea" / "gpsd-bundg_zeus_9.log"
    replayed, source = read_log([path]).instruments.ship, aboard(talker(kind, tmp_path))
    session = go_live(source.address)
    wait_until_heard(session, source)
    content = path.read_bytes()
    for start in range(0, len(content), 1000):  # Pieces that cut sentences in two.
        source.send(content[start : start + 1000])
        time.sleep(0.003)
    ship = session.situation.instruments.ship
    for quantity in Quantity.POSITION, Quantity.HEADING, Quantity.ROLL:
        wanted = replayed.sources[quantity][0].series.values
        eventually(
            lambda q=quantity, wanted=wanted: (
                ship.sources[q] and ship.sources[q][0].series.values == wanted
            )
        )
    assert len(ship.track()) == 149
    assert np.array_equal(ship.track()[:, 1:], replayed.track()[:, 1:])


def test_a_real_track_through_signal_k_gives_the_replayed_track(data, aboard, go_live):
    track = read_log([data / "nmea" / "gpsd-bundg_zeus_9.log"]).instruments.ship.track()
    server = aboard(SignalKServer())
    ship = go_live(server.address).situation.instruments.ship
    eventually(lambda: server.clients)
    for time_s, lat_deg, lon_deg in track.tolist():
        server.send(delta(at(lat_deg, lon_deg), time_s))
    eventually(lambda: len(ship.track()) == len(track))
    assert ship.track()[:, 1:] == pytest.approx(track[:, 1:], abs=1e-7)
    assert server.paths[0].startswith("/signalk/v1/stream?subscribe=all")


def test_signal_k_gives_attitude_and_ais_and_survives_nonsense(aboard, go_live):
    server = aboard(SignalKServer())
    session = go_live(server.address)
    eventually(lambda: server.clients)
    for nonsense in "[", "[]", '{"updates": 3}', delta({"navigation.position": "here"}):
        server.send(nonsense)
    other, aid = "vessels.urn:mrn:imo:mmsi:299000001", "atons.urn:mrn:imo:mmsi:992990001"
    server.send(delta({"": {"name": "Heron"}, "design.length": {"overall": 24}}, context=other))
    server.send(delta(at(52.51, 5.3), context=other))
    server.send(delta(at(52.52, 5.3) | {"": {"name": "Wreck"}, "virtual": True}, context=aid))
    own = {
        "navigation.headingMagnetic": math.radians(100),
        "navigation.magneticVariation": math.radians(-4),
        "navigation.attitude": {"roll": math.radians(10), "pitch": None},
    }
    server.send(delta(at(52.5, 5.3) | own))
    scene = eventually(
        lambda: (scene := session.moment().scene).own.roll_deg and scene.ais and scene
    )
    assert (scene.own.heading_deg, scene.own.roll_deg, scene.own.pitch_deg) == (96, 10, None)
    heron, wreck = scene.ais
    assert (heron.identity.name, heron.identity.length_m, heron.speed_mps) == ("HERON", 24, None)
    assert heron.place.range_m == pytest.approx(1113, abs=2)
    assert (wreck.identity.name, wreck.identity.is_virtual) == ("WRECK", True)


@needs_terminals
def test_the_baud_rate_is_found(tmp_path, aboard, go_live):
    source = aboard(SerialTalker(tmp_path, baud=9600))
    aboard(Repeater(lambda tick: send_fix(source, tick)))
    session = go_live(source.address)
    eventually(lambda: session.moment().scene.own.gps is Health.OK)


@pytest.mark.parametrize("kind", [*KINDS, "signalk"])
def test_a_pulled_link_is_lost_after_three_seconds_and_comes_back_by_itself(
    kind, tmp_path, aboard, go_live
):
    source = aboard(talker(kind, tmp_path))
    aboard(Repeater(lambda tick: send_fix(source, tick)))
    session = go_live(source.address)
    ship = session.situation.instruments.ship
    eventually(lambda: session.moment().scene.own.gps is Health.OK)
    source.unplug()
    scene = eventually(lambda: (scene := session.moment().scene).own.gps is Health.LOST and scene)
    last_fix_s = ship.span_s()[1]
    assert (ship.at(last_fix_s + 2.99).gps, ship.at(last_fix_s + 3.01).gps) == (
        Health.OK,
        Health.LOST,
    )
    assert scene.own.position is None
    (alert,) = scene.alerts
    assert addresses.shown(source.address) in alert.text
    assert "GPS" in alert.text
    source.plug_in()
    eventually(lambda: (scene := session.moment().scene).own.gps is Health.OK and not scene.alerts)


def test_the_second_receiver_takes_over_only_while_the_first_is_dead(aboard, go_live):
    first, second, far = aboard(TcpTalker()), aboard(TcpTalker()), HOME.moved(150, 0)
    aboard(Repeater(lambda tick: send_fix(first, tick)))
    session = go_live(first.address, second.address)

    def east_m():
        position = session.moment().scene.own.position
        return position and round(HOME.east_north_m(position.lat_deg, position.lon_deg)[0, 0])

    eventually(lambda: east_m() == 0)
    aboard(Repeater(lambda tick: send_fix(second, tick, far)))
    eventually(lambda: len(session.situation.instruments.ship.sources[Quantity.POSITION]) == 2)
    assert {east_m() or time.sleep(0.05) or 0 for _ in range(10)} == {0}
    first.unplug()
    eventually(lambda: east_m() == 150)


def test_a_flood_is_cut_to_the_limit_with_an_alert(aboard, go_live, monkeypatch):
    monkeypatch.setattr(link, "MOST_SENTENCES_A_SECOND", 10)
    source = aboard(TcpTalker())
    session = go_live(source.address)
    eventually(lambda: source.clients)
    source.send(f"{writing.hdt(1)}\r\n".encode() * 1000)
    (alert,) = eventually(lambda: session.moment().scene.alerts)
    assert "more than the limit of 10 sentences" in alert.text
    assert len(session.raw_sentences) < 200


def test_a_quiet_ais_receiver_is_not_a_fault(aboard, go_live):
    source = aboard(TcpTalker())
    session = go_live(source.address)
    eventually(lambda: source.clients)
    source.send(pyais.encode_dict({"type": 1, "mmsi": 299000001}, sentence_type="VDM")[0].encode())
    eventually(lambda: session.raw_sentences)
    session.clock.start_s += 4
    assert session.links[source.address].trouble() is None


def test_nothing_listens_unless_asked(aboard, go_live):
    source, camera = aboard(TcpTalker()), aboard(JpegCamera())
    session = go_live(source.address, cameras=[camera.address])
    eventually(lambda: session.moment().frame)
    listening = {c.laddr.port for c in psutil.Process().net_connections() if not c.raddr}
    assert listening == {source.port, camera.port}


@pytest.mark.parametrize("make", [JpegCamera, RtspCamera])
def test_a_pulled_camera_is_lost_and_comes_back_by_itself(make, aboard, go_live):
    camera = aboard(make())
    session = go_live(cameras=[camera.address])
    assert eventually(lambda: session.moment().frame).size_px == (320, 192)
    camera.unplug()
    moment = eventually(
        lambda: (now := session.moment()).camera is Health.LOST and now.scene.alerts and now
    )
    assert moment.scene.time_s - moment.frame.time_s > 3
    (alert,) = moment.scene.alerts
    assert f"127.0.0.1:{camera.port}" in alert.text
    assert RtspCamera.PASSWORD not in repr(moment.scene) + repr(session.profile)
    camera.plug_in()
    eventually(lambda: (now := session.moment()).camera is Health.OK and not now.scene.alerts)


def test_a_wrong_camera_password_is_named_but_not_shown(aboard, go_live):
    session = go_live(
        cameras=[aboard(RtspCamera()).address.replace(RtspCamera.PASSWORD, "hunter2")]
    )
    (alert,) = eventually(lambda: session.moment().scene.alerts)
    assert "401" in alert.text
    assert "hunter2" not in alert.text


def test_frames_do_not_queue_behind_a_slow_analysis(aboard, go_live, monkeypatch):
    analyse, sizes, analysed_s = Analyst.analyse, [], []

    def slowly(analyst, frame, *known):
        time.sleep(0.7)
        analysed_s.append(frame.time_s)
        return analyse(analyst, frame, *known)

    monkeypatch.setattr(Analyst, "analyse", slowly)
    session = go_live(cameras=[aboard(JpegCamera()).address])
    eventually(lambda: sizes.append(session.moment().frame) or len(analysed_s) >= 3)
    assert min(np.diff(analysed_s)) > 0.4
    assert len(set(sizes)) > 2 * len(analysed_s)


def test_a_failed_session_shows_nothing_stale(aboard, go_live, monkeypatch):
    source = aboard(TcpTalker())
    aboard(Repeater(lambda tick: send_fix(source, tick)))
    session = go_live(source.address)
    eventually(lambda: session.moment().scene.own.position)
    monkeypatch.setattr(session, "_compose", lambda: 1 / 0)
    (alert,) = eventually(lambda: session.moment().scene.alerts)
    assert alert.text.startswith("Watching stopped")
    assert session.moment().scene.own.position is None


def test_a_camera_that_hangs_without_closing_is_reconnected(aboard, go_live):
    camera = aboard(JpegCamera())
    session = go_live(cameras=[camera.address])
    eventually(lambda: session.moment().frame)
    camera.unplugged.set()  # Stops sending, as if its cable were cut, and leaves the socket open.
    eventually(lambda: session.moment().camera is Health.LOST)
    camera.unplugged.clear()
    eventually(lambda: session.moment().camera is Health.OK)


def test_a_sleep_is_shown_as_a_gap_and_links_reconnect(aboard, go_live):
    source = aboard(TcpTalker())
    session = go_live(source.address)
    wait_until_heard(session, source)
    session.clock._started_s -= 600
    alert = eventually(
        lambda: next((a for a in session.moment().scene.alerts if "slept" in a.text), None)
    )
    assert "slept for 60" in alert.text
    eventually(lambda: len(source.clients) == 2)
    session.acknowledge(alert)
    eventually(lambda: alert not in session.moment().scene.alerts)


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://admin:s3cret@camera.local/stream",
        "rtsp://admin:s3@cret@camera.local/stream",
        "rtsp://admin:s3/cret@camera.local/stream",
        "rtsp://admin:s3#cret@camera.local",
        "http://camera.local/video?user=admin&pwd=s3cret",
        "http://camera.local/video?user=admin&pwd=s3@cret",
        "rtsp://camera.local/user=admin_password=s3cret_channel=1",
        "admin:s3cret@camera.local/stream",
    ],
)
def test_no_part_of_a_password_is_shown(address):
    assert not any(part in addresses.shown(address) for part in ("s3", "cret"))


@pytest.mark.parametrize(
    "address", ["tcp://host", "tcp://host:port", "udp://", "ftp://host:21", "host:10110"]
)
def test_an_address_that_can_never_work_is_refused(address, go_live):
    with pytest.raises(UserError, match="tcp://"):
        go_live(address)
