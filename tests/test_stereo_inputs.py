import json
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
from helpers import HOME, NOON_S, northbound, write_log, write_video
from PIL import ExifTags, Image

from chartfusion_gui.cli.rig_options import RigOptions
from chartfusion_gui.errors import FileError
from chartfusion_gui.stereo.calibration_files import read_calibration, read_calibrations
from chartfusion_gui.voyage.burnt_clocks import in_order
from chartfusion_gui.voyage.filming import filming
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.written_times import time_in_name, time_on_clock

RIG = RigOptions(baseline_m=2, fov=60)
TEN_S = datetime(2025, 4, 28, 10, 13, 7, tzinfo=UTC).timestamp()


def write_pictures(folder, names, picture=None):
    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        cv2.imwrite(
            folder / name, np.full((48, 64), 10 * number, np.uint8) if picture is None else picture
        )
    return folder


def skews_s(voyage, from_s=-np.inf):
    frames = voyage.cameras[0].footage.frames(from_s)
    return [frame.right and round(frame.right.time_s - frame.time_s, 3) for frame in frames]


@pytest.mark.parametrize(
    ("name", "fraction_s", "step_s"),
    [
        ("1745835187", 0, 1),
        ("cam0_1745835187.25", 0.25, 0.01),
        ("1745835187250", 0.25, 0.001),
        ("1745835187250000000", 0.25, 1e-9),
        ("left_20250428_101307_250", 0.25, 0.001),
        ("IMG 2025-04-28 at 10.13.07", 0, 1),
        ("2025-04-28T10-13-07.5Z", 0.5, 0.1),
    ],
)
def test_times_in_names(name, fraction_s, step_s):
    assert time_in_name(name) == pytest.approx((TEN_S + fraction_s, step_s), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "time_s"),
    [
        ("2025-04-28 10:13:07", TEN_S),
        ("2025/04/2810:13:07", TEN_S),
        ("04-28-2025 Mon 10:13:07", TEN_S),
        ("28.04.2025 10:13:07 PM", TEN_S + 12 * 3600),
        ("04/05/2025 10:13:07", TEN_S % 86400),
        ("2025-04-28 10:73:07", None),
        ("Camera 01", None),
    ],
)
def test_times_on_clocks(text, time_s):
    read = time_on_clock(text)
    assert (read and read.time_s) == time_s


def test_misread_clocks_are_caught_by_their_order():
    true_s = TEN_S + np.r_[0:20:2, 300:320:2]
    read_s = true_s.copy()
    read_s[[3, 6, 10, 14, 19]] += 3600, -60, -9000, np.nan, 86400
    mended_s, misread = in_order(read_s)
    # The one beside the gap could lie on either side of it, and the last has no neighbour after it.
    true_s[[10, 19]] = np.nan
    assert (misread, mended_s) == (5, pytest.approx(true_s, abs=1e-3, nan_ok=True))


def test_folders_pair_within_the_tolerance_and_show_their_gaps(cli, tmp_path):
    left_s, right_s = np.arange(0, 40, 2), np.r_[0:10:2, 30:40:2] + 0.4
    for side, times_s in ("left", left_s), ("right", right_s):
        write_pictures(tmp_path / side, [f"{TEN_S + time_s:.3f}.png" for time_s in times_s])
    voyage = RIG.open([tmp_path / "right", tmp_path / "left"], None)
    assert skews_s(voyage) == [0.4] * 5 + [None] * 10 + [0.4] * 5
    assert skews_s(voyage, TEN_S + 36) == [0.4, 0.4]
    assert not any(skews_s(RigOptions(2, 60, tolerance=0.3).open([tmp_path], None)))
    found = json.loads(cli("inspect", tmp_path, "--json"))
    assert (found["frames"], found["pairs"], found["unpaired"]) == (20, 10, 10)
    assert found["gaps"] == [{"from_s": 8, "to_s": 30}]
    assert ["." in row for row in found["timeline"]] == [False, True, True]


def test_thermal_pictures_are_stretched_and_exif_times_are_read(tmp_path):
    warm = np.tile(np.linspace(7900, 8100, 64).astype(np.uint16), (48, 1))
    folder = write_pictures(tmp_path / "thermal", ["1745835187.tif", "1745835188.tif"], warm)
    pixels = next(open_voyage([folder]).cameras[0].footage.frames()).pixels()
    assert (pixels.shape, pixels[0, 0, 0], pixels[0, -1, 0]) == ((48, 64, 4), 0, 255)

    (folder := tmp_path / "photos").mkdir()
    for name, second in ("b", 7), ("a", 9):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif).update(
            {0x9003: f"2025:04:28 10:13:0{second}", 0x9291: "25"}
        )
        Image.new("RGB", (64, 48)).save(folder / f"{name}.jpg", exif=exif)
    assert (open_voyage([folder]).cameras[0].footage.times_s() - TEN_S).tolist() == [0.25, 2.25]


def with_clock(time_s):
    picture = np.full((240, 480, 3), 90, np.uint8)
    text = f"{datetime.fromtimestamp(int(time_s), UTC):%Y-%m-%d %H:%M:%S}"
    cv2.putText(
        picture, text, (8, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 1, cv2.LINE_AA
    )
    return picture


def test_burnt_in_clocks_time_pictures_and_videos(tmp_path):
    pytest.importorskip("rapidocr")
    (folder := tmp_path / "frames").mkdir()
    for number, time_s in enumerate(TEN_S + np.array([0, 2, 3604, 6, 8, 10]), start=8):
        cv2.imwrite(folder / f"frame{number}.png", with_clock(time_s))
    voyage = open_voyage([folder])
    assert (voyage.cameras[0].footage.times_s() - TEN_S).tolist() == [0, 2, 4, 6, 8, 10]
    assert voyage.problems == ["frames: the clock was misread in 1 pictures."]

    with filming(video := tmp_path / "a.mp4", (480, 240), 10, 18) as film:
        for number in range(12):
            film(number / 10, with_clock(NOON_S + 20.61 + number / 10))
    voyage = open_voyage([video, write_log(tmp_path / "a.nmea", northbound(40))])
    assert voyage.cameras[0].footage.start_s - NOON_S == pytest.approx(20.6, abs=0.1)

    with pytest.raises(FileError, match="no times in their names"):
        open_voyage([write_pictures(tmp_path / "plain", ["1.png", "2.png"])])


def test_two_videos_and_one_side_by_side(tmp_path):
    times_s = np.arange(10) / 10
    left, right = (write_video(tmp_path / f"{side}.mp4", times_s) for side in ("left", "right"))
    voyage = RIG.open([right, left], None)
    assert (skews_s(voyage), voyage.cameras[0].footage.clips[0].path) == ([0] * 10, left)
    assert "taken to start together" in voyage.problems[0]
    assert skews_s(RigOptions(2, 60, right_delay=0.03).open([left, right], None)) == [0.03] * 10
    assert "--baseline-m" in open_voyage([left, right]).problems[0]

    with filming(both := tmp_path / "both.mp4", (256, 96), 10, 18) as film:
        film(
            0, np.repeat([40, 200], 128).astype(np.uint8)[None, :, None].repeat(96, 0).repeat(3, 2)
        )
    frame = next(RIG.open([both], None).cameras[0].footage.frames())
    assert (frame.size_px, frame.grey().mean(), frame.right.grey().mean()) == (
        (128, 96),
        pytest.approx(40, abs=3),
        pytest.approx(200, abs=3),
    )


def test_real_bags_read_or_say_why_they_are_of_no_use(data, cli):
    for name, expected in json.loads((data / "bags/expected.json").read_text()).items():
        found, topics = (
            json.loads(cli("inspect", data / "bags" / name, "--json")),
            expected["topics"],
        )
        assert found["topics"] == {topic: held["count"] for topic, held in topics.items()}
        assert found["fixes"] == topics.get("/fix", {"count": 0})["count"]
        if found["fixes"]:
            last = found["last_fix"]["lat"], found["last_fix"]["lon"]
            assert last == pytest.approx(topics["/fix"]["last_lat_lon_alt"][:2], abs=1e-6)
            assert "not mounted level" in found["problems"][0]
        sizes = {t: f"{h['width']}x{h['height']}" for t, h in topics.items() if "/camera/" in t}
        assert {camera["name"]: camera["size"] for camera in found["cameras"]} == sizes
    with pytest.raises(FileError, match=r"no pictures or fixes.*/rosout"):
        open_voyage([data / "bags/ros2_talker_zstd.mcap"])


@pytest.mark.parametrize("version", [1, 2])
def test_a_bag_gives_a_calibrated_pair_and_the_boats_motion(version, tmp_path):
    pytest.importorskip("rosbags")
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC if version == 1 else Stores.ROS2_HUMBLE)
    path = tmp_path / ("rig.bag" if version == 1 else "rig")
    serialise = store.serialize_ros1 if version == 1 else store.serialize_cdr

    def make(kind, *values):
        return store.types[kind.replace("/", "/msg/")](*values)

    def messages(second):
        def header(late_ns=0):
            stamp = make("builtin_interfaces/Time", int(NOON_S) + second, late_ns)
            return make("std_msgs/Header", *[0] * (version == 1), stamp, "")

        for side, late_ns, shift in ("left", 0, 0), ("right", 20_000_000, -50):
            red = np.tile(np.array([200, 0, 0], np.uint8), 64 * 48)
            yield (
                f"/{side}/image_raw",
                make("sensor_msgs/Image", header(late_ns), 48, 64, "rgb8", 0, 192, red),
            )
            pinhole = np.array([[100.0, 0, 32, shift], [0, 100, 24, 0], [0, 0, 1, 0]])
            lens = np.zeros(5), pinhole[:, :3].ravel(), np.eye(3).ravel(), pinhole.ravel()
            region = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
            yield (
                f"/{side}/camera_info",
                make("sensor_msgs/CameraInfo", header(), 48, 64, "plumb_bob", *lens, 0, 0, region),
            )
        at, status = HOME.moved(0, 5 * second), make("sensor_msgs/NavSatStatus", 0, 1)
        yield (
            "/fix",
            make(
                "sensor_msgs/NavSatFix", header(), status, at.lat_deg, at.lon_deg, 0, np.zeros(9), 0
            ),
        )
        # Facing north, then 4° nose down and 10° starboard down.
        turn = make("geometry_msgs/Quaternion", 0.03701, 0.08617, 0.70183, 0.70614)
        rest = [np.zeros(9), make("geometry_msgs/Vector3", 0, 0, 0)] * 2
        yield "/imu", make("sensor_msgs/Imu", header(), turn, *rest, np.zeros(9))

    with rosbag1.Writer(path) if version == 1 else rosbag2.Writer(path, version=9) as bag:
        topics = {t: bag.add_connection(t, m.__msgtype__, typestore=store) for t, m in messages(0)}
        for second in range(6):
            for topic, message in messages(second):
                recorded_ns = (int(NOON_S) + second) * 10**9 + 10**8
                bag.write(topics[topic], recorded_ns, serialise(message, message.__msgtype__))
    voyage = open_voyage([path])
    assert (voyage.problems, skews_s(voyage, NOON_S + 3)) == ([], [0.02] * 3)
    assert voyage.cameras[0].mount.rig.baseline_m == pytest.approx(0.5)
    assert next(voyage.cameras[0].footage.frames()).pixels()[0, 0].tolist() == [0, 0, 200, 255]
    own = voyage.log.instruments.ship.at(NOON_S + 4)
    angles_deg = (own.heading_deg + 180) % 360 - 180, own.pitch_deg, own.roll_deg
    assert angles_deg == pytest.approx((0, -4, 10), abs=0.05)


def test_a_damaged_bag_is_refused(tmp_path):
    (tmp_path / "a.bag").write_bytes(b"#ROSBAG V2.0\n" + bytes(100))
    with pytest.raises(FileError, match="ROS bag"):
        open_voyage([tmp_path / "a.bag"])


def test_pairs_from_mrcal_and_from_the_ferry(data):
    files = sorted((data / "stereo/calibration").glob("*.cameramodel"))
    for paths in files, files[::-1]:
        assert read_calibrations(paths).translation_m[0] == pytest.approx(-2.1333, abs=1e-3)
    ferry = read_calibration(data / "stereo/maritime/ferry/rig_camera_params.yaml")
    assert ferry.baseline_m == pytest.approx(2181479.19 / 1172.8778 / 1000)
    with pytest.raises(FileError, match="how far apart"):
        read_calibrations([data / "stereo/calibration/ros_camera.yaml"] * 2)
