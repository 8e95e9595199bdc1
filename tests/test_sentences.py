import math

import pyais
import pytest
from helpers import HOME, NOON_S, northbound, ship_of, write_log
from hypothesis import given
from hypothesis import strategies as st

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.own_ship import HeadingSource, Health
from chartfusion_gui.sensors import nmea_log, writing
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.nmea_log import read_log
from chartfusion_gui.sensors.readings import Decoder, Quantity
from chartfusion_gui.sensors.sentences import Scanner, with_checksum

SAMPLES = {
    "GPRMC,120000,A,5230.00,N,00518.00,W,10.0,90.0,140625,2.0,W,A": {
        "POSITION": 52.5,
        "COURSE": 90,
        "SPEED": 5.144,
        "VARIATION": -2,
    },
    "GNGGA,120000,5230.00,S,00518.00,E,2,09,1.0,2,M,47,M,,": {"POSITION": -52.5},
    "GPGLL,5230.00,N,00518.00,E,120000,A,A": {"POSITION": 52.5},
    "GPVTG,90.0,T,92.0,M,10.0,N,18.5,K,A": {"COURSE": 90, "SPEED": 5.144},
    "GPZDA,120000,14,06,2025,00,00": {},
    "HEHDT,123.4,T": {"HEADING": 123.4},
    "GPTHS,123.4,A": {"HEADING": 123.4},
    "GPTHS,123.4,V": {},
    "HCHDG,359.0,2.0,E,5.0,W": {"HEADING": 1},
    "HCHDM,94.9,M": {"HEADING": 94.9},
    "TIROT,-30.0,A": {"TURN_RATE": -0.5},
    "TIROT,-30.0,V": {},
    "IIXDR,A,3.0,D,RUDDER,A,-2.0,D,Heel,A,1.0,D,PTCH": {"ROLL": -2, "PITCH": 1},
    "PASHR,120000.000,010.5,T,+00.4,-00.8,0.1,0.1,0.1,0.5,1,1": {
        "HEADING": 10.5,
        "ROLL": 0.4,
        "PITCH": -0.8,
    },
    "PSXN,23,0.5,-1.1,218.8,0.7": {"HEADING": 218.8, "ROLL": 0.5, "PITCH": -1.1},
    "GPRMC,120000,A,0000.00,N,00000.00,E,,,140625,,,A": {},
    "GPRMC,120000,V,5230.00,N,00518.00,E,1,1,140625,,,N": {},
    "GPGLL,5230.00,,00518.00,E,120000,A,A": {},
    "GPGLL,5275.00,N,00518.00,E,120000,A,A": {},
    "HEHDT,nan,T": {},
    "HEHDT,1e2,T": {},
    "HEHDT,511,T": {},
}


def values(body):
    return {
        reading.quantity.name: reading.value
        for reading in Decoder().decode(body.split(",")).readings
    }


def ais(kind="VDM", **content):
    return pyais.encode_dict(content, talker_id="AI", sentence_type=kind)


@pytest.mark.parametrize(("body", "expected"), SAMPLES.items())
def test_each_sentence_gives_its_values(body, expected):
    assert values(body) == pytest.approx(expected, abs=1e-3)


def test_a_seapath_that_says_its_attitude_is_invalid_is_believed():
    decoder = Decoder()
    decoder.decode(["PSXN", "20", "0", "0", "0", "2"])
    assert [r.quantity for r in decoder.decode(["PSXN", "23", "1", "2", "3", "0"]).readings] == [
        Quantity.HEADING
    ]


@given(st.sampled_from(list(SAMPLES)), st.data())
def test_emptying_a_field_never_invents_a_value(body, draw):
    fields = body.split(",")
    fields[draw.draw(st.integers(1, len(fields) - 1))] = ""
    whole, left = values(body), values(",".join(fields))
    if not fields[0].endswith(("HDG", "THS")) and whole:
        assert left.items() <= whole.items()


@given(st.sampled_from([*SAMPLES, ais(type=1, mmsi=299000001)[0][1:-3]]), st.data())
def test_any_field_gives_a_possible_value_or_none(body, draw):
    fields = body.split(",")
    junk = st.text("0123456789.-+eENSWAVnaif_ w`", max_size=30)
    for index in draw.draw(st.lists(st.integers(1, len(fields) - 1), max_size=4)):
        fields[index] = draw.draw(junk)
    instruments = Instruments()
    if message := instruments.decode("", fields):
        instruments.add(NOON_S, "", message)
    own = instruments.ship.at(NOON_S)
    assert own.position is None or (
        abs(own.position.lat_deg) <= 90 and abs(own.position.lon_deg) <= 180
    )
    assert own.heading_deg is None or 0 <= own.heading_deg <= 360
    assert all(
        value is None or math.isfinite(value)
        for value in (own.roll_deg, own.pitch_deg, own.speed_mps)
    )


@given(
    st.lists(
        st.binary(max_size=30).filter(lambda noise: b"#" not in noise), min_size=4, max_size=4
    ),
    st.integers(1, 60),
)
def test_sentences_are_found_whole_through_any_noise_and_any_cuts(noise, piece):
    texts = list(northbound(2))
    content, scanner = (
        b"".join(before + text.encode() for before, text in zip(noise, texts, strict=True)),
        Scanner(),
    )
    assert [
        s.text
        for start in range(0, len(content), piece)
        for s in scanner.feed(content[start : start + piece])
    ] == texts


@given(st.data())
def test_a_cut_or_changed_sentence_is_never_read(draw):
    text = next(northbound(1)).encode()
    at = draw.draw(st.integers(1, len(text) - 4))
    changed = text[:at] + bytes([text[at] ^ draw.draw(st.integers(1, 127))]) + text[at + 1 :]
    assert [
        s.text
        for s in Scanner().feed(text[:at] + b"\r\n" + changed + b"\r\n")
        if s.fields[0] == "GPRMC"
    ] == []


@pytest.mark.parametrize(
    "form",
    [
        "{line}",
        "2025-06-14 14:00:{second:02}.{n}00 {line}",
        "17499024{second:02}{n}00;N;{line}",
        '"12:00:{second:02}","NMEA0183","{line}"',
        "[COM3] <<< {line}\t",
        "\\s:mux,c:17499024{second:02}*00\\{line}",
    ],
)
@pytest.mark.parametrize("joint", ["\r\n", "\r", "\n\n", ""])
def test_logger_prefixes_and_glued_sentences_change_nothing(form, joint, tmp_path):
    lines = [form.format(line=line, second=n // 2, n=n % 2) for n, line in enumerate(northbound(5))]
    (tmp_path / "a.txt").write_text(joint.join(lines), newline="")
    clean = ship_of(tmp_path, northbound(5))
    ship = read_log([tmp_path / "a.txt"]).instruments.ship
    assert ship.track().tolist() == clean.track().tolist()
    assert ship.at(NOON_S + 2).heading_source is HeadingSource.COMPASS


def rmc(clock, day):
    return with_checksum(f"GPRMC,{clock},A,5230.00,N,00518.00,E,0,0,{day},,,A")


@pytest.mark.parametrize(
    "moments",
    [
        [("235959", "311299"), ("000000", "010100"), ("000001", "010100")],
        [("235959", "140625"), ("000000", "140625"), ("000001", "150625")],
        [("235958", "060419"), ("235959", "210899"), ("000000", "220899")],
    ],
    ids=["century", "date turns late", "GPS week rollover"],
)
def test_time_runs_on_through_rollovers(moments, tmp_path):
    times_s = ship_of(tmp_path, [rmc(*moment) for moment in moments]).track()[:, 0]
    assert (times_s - times_s[0]).tolist() == [0, 1, 2]


def test_a_log_that_resumes_next_day_keeps_its_dates_and_ignores_an_unset_plotter_clock(tmp_path):
    lines = [
        with_checksum("IIZDA,000003,01,01,2000,,"),
        rmc("120000", "140625"),
        rmc("120001", "150625"),
    ]
    assert ship_of(tmp_path, lines).track()[:, 0].tolist() == [NOON_S, NOON_S + 86_401]


def test_a_position_between_fixes_stays_near_the_antimeridian(tmp_path):
    ship = ship_of(
        tmp_path,
        [
            writing.rmc(NOON_S + i, Position(-17, lon))
            for i, lon in enumerate([179.9999, -179.9999])
        ],
    )
    assert ship.at(NOON_S + 0.75).position.lon_deg == pytest.approx(-179.99995, abs=1e-6)


def test_a_dropout_is_not_bridged(tmp_path):
    ship = ship_of(tmp_path, [*northbound(10), *northbound(10, NOON_S + 60, HOME.moved(0, 300))])
    assert HOME.ranges_and_bearings(ship.at(NOON_S + 11).position.lat_deg, HOME.lon_deg)[
        0
    ] == pytest.approx(55, abs=0.1)
    lost = ship.at(NOON_S + 13)
    assert (lost.gps, lost.compass, lost.imu) == (Health.LOST, Health.LOST, Health.ABSENT)
    assert (lost.position, lost.heading_deg, lost.speed_mps) == (None, None, None)


def test_a_slow_source_is_lost_after_three_of_its_intervals(tmp_path):
    ship = ship_of(tmp_path, [writing.rmc(NOON_S + 10 * i, HOME) for i in range(5)])
    assert [ship.at(NOON_S + after_s).gps for after_s in (5, 69, 71)] == [
        Health.OK,
        Health.OK,
        Health.LOST,
    ]


@pytest.mark.parametrize(
    ("speed_mps", "heading"), [(3.0, (80, HeadingSource.COURSE)), (0.2, (None, None))]
)
def test_course_stands_in_for_heading_only_under_way(speed_mps, heading, tmp_path):
    own = ship_of(tmp_path, [writing.rmc(NOON_S, HOME, speed_mps, 80)]).at(NOON_S)
    assert (own.heading_deg, own.heading_source) == heading


def test_magnetic_is_never_given_as_true(tmp_path):
    own = ship_of(tmp_path, [writing.hdg(90, None)]).at(0)
    assert (own.heading_deg, own.magnetic_deg) == (None, 90)


def test_a_pilot_plug_alone_gives_own_ship_which_is_never_a_target(tmp_path):
    own = {
        "type": 1,
        "mmsi": 299000001,
        "lat": 52.5,
        "lon": 5.3,
        "speed": 10,
        "course": 80,
        "heading": 77,
    }
    other = own | {"mmsi": 299000002, "lat": 52.51}
    lines = [
        line
        for second in range(5)
        for line in ais(**own) + ais("VDO", **own, second=second) + ais(**other)
    ]
    instruments = read_log([write_log(tmp_path / "plug.log", lines)]).instruments
    start_s, end_s = instruments.ship.span_s()
    state = instruments.ship.at(end_s)
    assert end_s - start_s == pytest.approx(4)
    assert (state.position.lon_deg, state.course_deg, state.heading_deg) == pytest.approx(
        (5.3, 80, 77)
    )
    assert [identity.mmsi for identity, *_ in instruments.ais.at(end_s)] == [299000002]


def test_ais_targets_carry_names_and_sizes_and_expire(tmp_path):
    lines = ais(
        type=5, mmsi=299000002, shipname="HERON", to_bow=20, to_stern=4, to_port=3, to_starboard=3
    )
    lines += ais(type=1, mmsi=299000002, lat=52.51, lon=5.3)
    log = read_log([write_log(tmp_path / "a.log", [*northbound(1), *lines])]).instruments.ais
    ((identity, *_),) = log.at(NOON_S + 300)
    assert (identity.name, identity.length_m, identity.beam_m) == ("HERON", 24, 6)
    assert log.at(NOON_S + 500) == []


def test_forgetting_keeps_the_present(tmp_path):
    instruments = read_log([write_log(tmp_path / "a.log", northbound(100))]).instruments
    before = instruments.ship.at(NOON_S + 95)
    instruments.forget_before(NOON_S + 90)
    assert instruments.ship.at(NOON_S + 95) == before
    assert len(instruments.ship.track()) < 20


def test_limits_are_enforced(tmp_path, monkeypatch):
    log = read_log(
        [write_log(tmp_path / "a.log", [with_checksum("HEHDT,1." + "0" * 5000), *northbound(1)])]
    )
    assert "skipped 1 lines" in log.problems[0]
    monkeypatch.setattr(nmea_log, "LOG_LIMIT_MB", 0)
    with pytest.raises(FileError, match="over the limit"):
        read_log([tmp_path / "a.log"])
