import json
from functools import partial

import cv2
import numpy as np
import pytest
from helpers import HOME, NOON_S, write_log, write_video
from pyais import encode_dict

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.sensors import writing
from chartfusion_gui.sensors.video_frames import Frame, as_bgra
from chartfusion_gui.settings.boat import Mount, Rig
from chartfusion_gui.stereo.calibration_files import read_calibration
from chartfusion_gui.stereo.chessboard import Board, in_order_of
from chartfusion_gui.stereo.correlation import by_correlation
from chartfusion_gui.stereo.drift import measure_drift
from chartfusion_gui.stereo.guiding import Guide
from chartfusion_gui.stereo.ranging import DriftWatch, Ranger
from chartfusion_gui.stereo.rectifying import Rectifier
from chartfusion_gui.stereo.sift import by_sift
from chartfusion_gui.traffic.track_tables import read_track_table
from chartfusion_gui.traffic.verification import compared
from chartfusion_gui.voyage.opening import open_voyage

BOX = np.array([300, 80, 380, 140])


def read_track(path):
    return read_track_table(path)[0]


def verify(measured, reported, hull_m):
    return compared(measured, reported, hull_m).verdict()


def texture(seed):
    return cv2.normalize(
        cv2.GaussianBlur(np.random.default_rng(seed).random((240, 480)), (0, 0), 1.5),
        None,
        0,
        255,
        cv2.NORM_MINMAX,
    ).astype(np.uint8)


def shifted(picture, disparity_px):
    return cv2.warpAffine(
        picture,
        np.array([[1, 0, -disparity_px], [0, 1, 0.0]]),
        picture.shape[::-1],
        flags=cv2.INTER_CUBIC,
    )


@pytest.mark.parametrize("method", [by_correlation, by_sift])
def test_the_object_is_ranged_and_not_the_background_in_its_box(method):
    mask = np.zeros((240, 480), np.uint8)
    mask[92:140, 305:375] = 1
    left = np.where(mask, texture(1), texture(2))
    darker_right = (
        np.where(shifted(mask, 23), shifted(texture(1), 23.4), shifted(texture(2), 2)) // 2
    )
    assert method(left, darker_right, BOX).value_px == pytest.approx(23.4, abs=0.15)


@pytest.mark.parametrize("method", [by_correlation, by_sift])
@pytest.mark.parametrize(
    "right", [texture(2), texture(1), texture(1) * 0], ids=["unrelated", "at infinity", "blank"]
)
def test_no_range_is_invented(method, right):
    disparity = method(texture(1), right, BOX)
    assert disparity is None or disparity.depth_m(1000, 2) is None


def test_real_objects_are_ranged_to_four_percent(data, cli):
    errors, folder = [], data / "stereo/kitti"
    for pair in json.loads((folder / "truth.json").read_text())["pairs"]:
        objects = [thing for thing in pair["objects"] if thing["reliable"]]
        options = [f"--box={','.join(map(str, thing['box_xyxy']))}" for thing in objects]
        rig = ["--focal-px", pair["focal_px"], "--baseline-m", pair["baseline_m"]]
        found = (
            json.loads(
                cli(
                    "range", folder / pair["left"], folder / pair["right"], *rig, *options, "--json"
                )
            )
            if objects
            else []
        )
        errors += [
            abs(result["depth_m"] / thing["depth_m"] - 1)
            for result, thing in zip(found, objects, strict=True)
        ]
    assert len(errors) == 9
    assert np.median(errors) <= 0.04


def test_row_offsets_of_real_maritime_pairs(data):
    folder = data / "stereo/maritime"
    for pair in json.loads((folder / "pairs.json").read_text())["pairs"]:
        left, right = (
            cv2.imread(folder / pair[side], cv2.IMREAD_GRAYSCALE) for side in ("left", "right")
        )
        assert measure_drift(left, right).median_rows_px == pytest.approx(
            pair["median_row_offset_px"], abs=0.5
        ), pair["left"]


def test_a_real_rig_is_calibrated_and_then_ranges_its_board(data, cli, tmp_path):
    folder, out = data / "stereo/chessboard", tmp_path / "rig.yaml"
    reference = json.loads((folder / "board.json").read_text())["reference"]
    found = json.loads(
        cli("calibrate", folder, "--board", "9x6", "--square-mm", 25, "--out", out, "--json")
    )
    assert (found["fx"], found["baseline_m"]) == pytest.approx(
        (reference["fx_left"], reference["baseline_m"]), rel=0.01
    )
    assert found["rms_px"] < 0.3
    assert json.loads(cli("inspect", out, "--json"))["baseline_m"] == found["baseline_m"]

    rig, board = read_calibration(out), Board(9, 6, 0.025)
    rectifier = Rectifier(rig.raw_pair(), rig.left.size_px)
    left, right = (
        board.find(getattr(rectifier, side)(cv2.imread(folder / f"{side}01.jpg", 0)))
        for side in ("left", "right")
    )
    focal_px = rectifier.focal_px
    assert np.abs(left - right)[..., 1].max() < 1
    depth_m = focal_px * rig.baseline_m / (left - right)[..., :1]
    corners_m = np.dstack([(left - rig.left.matrix[:2, 2]) / focal_px * depth_m, depth_m])
    assert np.linalg.norm(np.diff(corners_m, axis=1), axis=2).mean() == pytest.approx(
        0.025, rel=0.01
    )


@pytest.mark.parametrize(("rows", "quarters"), [(6, 2), (8, 1), (8, 3)])
def test_a_board_found_the_other_way_round_is_turned_back(rows, quarters):
    corners = Board(8, rows, 1).points_m[:, :2].reshape(rows, 8, 2)
    assert np.array_equal(in_order_of(corners, np.rot90(corners - 30, quarters)), corners - 30)


@pytest.mark.parametrize(
    ("name", "fx", "baseline_m"),
    [
        ("kalibr_camchain.yaml", 461.34, 0.110),
        ("mrcal_opencv8_0.cameramodel", 2073.87, None),
        ("mrcal_opencv8_1.cameramodel", 2073.87, None),
        ("opencv_mono.yml", 535.92, None),
        ("opencv_stereo.yaml", 957.8, 0.356),
        ("ros_camera.yaml", 1168.68, None),
    ],
)
def test_other_programs_calibrations_read(name, fx, baseline_m, data, cli):
    found = json.loads(cli("inspect", data / "stereo/calibration" / name, "--json"))
    assert (found["fx"], found["baseline_m"]) == pytest.approx((fx, baseline_m), abs=0.001)


@pytest.mark.parametrize("name", ["opencv_stereo.yaml", "kalibr_camchain.yaml"])
def test_the_overlay_projects_as_the_calibration_does(name, data):
    camera, rays = (
        read_calibration(data / "stereo/calibration" / name).left,
        np.array([[0.55, 0.1, 1], [-0.6, -0.05, 1]]),
    )
    expected = camera.model.projectPoints(
        rays[:, None], np.zeros(3), np.zeros(3), camera.matrix, camera.distortion
    )[0][:, 0]
    assert camera.applied_to(Mount()).lens(*camera.size_px).pixels(rays) == pytest.approx(
        expected + 0.5, abs=1
    )


def test_a_calibration_gives_an_imported_video_its_lens(tmp_path):
    video, lens = write_video(tmp_path / "a.mp4", [0, 0.1]), tmp_path / "lens.yaml"
    text = (
        "image_width: 320\nimage_height: {}\ncamera_matrix: [160, 0, 159.5, 0, 160, 95.5, 0, 0, "
        "1]\ndistortion_coefficients: []"
    )
    lens.write_text(text.format(192))
    assert open_voyage([video, lens]).cameras[0].mount.lens(160, 96).focal_px == pytest.approx(80)
    lens.write_text(text.format(240))
    with pytest.raises(FileError, match="another shape"):
        open_voyage([video, lens])


@pytest.fixture
def dockings(data):
    measured, reported = (
        read_track(data / f"stereo/paper-track/boat_trajectory_from_{side}_perspective.csv")
        for side in ("land", "ship")
    )
    return measured[measured[:, 0] <= 1745836700], reported


def test_the_papers_dockings_are_consistent(dockings):
    assert verify(*dockings, 10).verdict == "consistent"


@pytest.mark.parametrize("angle_deg", range(0, 360, 30))
def test_a_track_shifted_by_40_metres_is_caught(angle_deg, dockings):
    measured, reported = dockings
    shift = (0, 40 * np.cos(np.radians(angle_deg)), 40 * np.sin(np.radians(angle_deg)))
    result = verify(measured, reported + shift, 10)
    assert result.verdict == "inconsistent"
    assert result.first_alarm_time < 1745835437


def test_a_late_or_drifting_track_is_caught(dockings):
    measured, reported = dockings
    drift_m = np.outer((reported[:, 0] - measured[0, 0]).clip(min=0), (0, 0, 0.03))
    assert verify(measured, reported + np.array([60, 0, 0]), 10).verdict == "inconsistent"
    assert verify(measured, reported + drift_m, 10).first_alarm_time > 1745836340


def test_tracks_that_do_not_overlap_decide_nothing(cli, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Rig 1\n\nTime;Sensor X;Sensor Y\n2025-06-14 10:00:00;10,5;0\n2025-06-14 10:00:01;11,5;0\n"
    )
    (tmp_path / "b.csv").write_text("time,x,y\n1700000000500,10,0\n1700000001500,11,0\n")
    assert read_track(tmp_path / "b.csv")[:, 0].tolist() == [1700000000.5, 1700000001.5]
    assert read_track(tmp_path / "a.csv").tolist() == [[1749895200, 10.5, 0], [1749895201, 11.5, 0]]
    found = json.loads(cli("verify", tmp_path / "a.csv", tmp_path / "b.csv", "--json"))
    assert (found["verdict"], found["first_alarm_time"]) == ("undecided", None)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("28/04/2025 10:13:07", "28/04/2025 10:13:09"),
        ("4/28/2025 10:13:07 AM", "4/28/2025 10:13:09 AM"),
        ("45775.425775463", "45775.425798611"),
    ],
)
def test_a_track_reads_as_spreadsheets_write_its_times(first, second, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(f"time,lat,lon\n{first},55.5,12.5\n{first},NaN,NaN\n{second},55°36'N,12.5\n")
    assert read_track(path).tolist() == [[1745835187, 55.5, 12.5], [1745835189, 55.6, 12.5]]
    path.write_text("time,lat,lon\n04/05/2025 10:13:07,55.5,12.5\n")
    with pytest.raises(FileError, match=r"line 2: .* not a sure date"):
        read_track(path)


def test_a_reported_track_may_be_nmea_gpx_ais_or_csv(cli, tmp_path):
    """A boat heads north, 100 m in front of a rig that faces east."""
    places = [HOME.moved(100, 2 * second) for second in range(30)]
    measured = tmp_path / "measured.csv"
    measured.write_text("time,x,y\n" + "".join(f"{NOON_S + s},100,{-2 * s}\n" for s in range(30)))
    stamped = [(f"2025-06-14T12:00:{second:02}.000Z", at) for second, at in enumerate(places)]

    def ais(mmsi, at):
        return encode_dict(
            {"type": 1, "mmsi": mmsi, "lat": at.lat_deg, "lon": at.lon_deg}, sentence_type="VDM"
        )[0]

    points = [
        f'<trkpt lat="{p.lat_deg}" lon="{p.lon_deg}"><time>{t}</time></trkpt>' for t, p in stamped
    ]
    files = {
        "a.nmea": [writing.rmc(NOON_S + second, at) for second, at in enumerate(places)],
        "a.gpx": ["<gpx><trk><trkseg>", *points, "</trkseg></trk></gpx>"],
        "a.csv": ["MMSI,BaseDateTime,LAT,LON"]
        + [f"{n},{t},{p.lat_deg + n - 7},{p.lon_deg}" for t, p in stamped for n in (7, 8)],
        "ais.log": [f"{t} {ais(n, p.moved(90 * (n - 7), 0))}" for t, p in stamped for n in (7, 8)],
    }

    def check(name, *options):
        reported = write_log(tmp_path / name, files[name])
        return json.loads(cli("verify", measured, reported, "--json", *options))

    site = "--site", f"{HOME.lat_deg},{HOME.lon_deg},90"
    for name in files:
        found = check(name, *site, "--mmsi", 7)
        assert (found["verdict"], found["median_distance_m"]) == (
            "consistent",
            pytest.approx(0, abs=0.2),
        )
    assert (
        check("ais.log", *site, "--mmsi", 8, "--plot", tmp_path / "a.png")["verdict"]
        == "inconsistent"
    )
    # The crosses of rows that lie outside their bounds are amber.
    assert (
        np.abs(cv2.imread(tmp_path / "a.png") - np.array([56, 185, 255])).max(axis=2) < 9
    ).sum() > 500
    for options, advice in (site, "--mmsi: 7, 8"), (("--mmsi", 7), "--site"):
        with pytest.raises(SystemExit, match=advice):
            check("ais.log", *options)


def test_drift_is_found_from_clouds_or_from_land_but_a_near_shore_is_left_alone():
    clouds = cv2.GaussianBlur(np.random.default_rng(3).normal(200, 90, (240, 480)), (0, 0), 4)
    land = np.minimum(texture(4), 150)
    left, true_right = (
        np.vstack([clouds, shifted(land, disparity_px)]).astype(np.uint8) for disparity_px in (0, 3)
    )

    def drift(columns_px, **hints):
        turn = cv2.getRotationMatrix2D((240, 240), 0.2, 1) + np.array(
            [[0, 0, -columns_px], [0, 0, -2]]
        )
        right = cv2.warpAffine(true_right, turn, (480, 480), borderMode=cv2.BORDER_REPLICATE)
        found = measure_drift(left, right, **hints)
        assert (found.rows_px, found.slope) == pytest.approx((2, np.radians(0.2)), rel=0.15)
        assert measure_drift(left, found.rows_undone(right)).slope == pytest.approx(0, abs=4e-4)
        return found.columns_px

    assert drift(1.5, sky_rows=230) == pytest.approx(1.5, abs=0.2)
    assert drift(1.5) is None
    assert drift(1.5, farthest_px=3) == pytest.approx(1.5, abs=0.2)
    assert drift(-8) == pytest.approx(-5, abs=0.2)


@pytest.mark.parametrize("skew_s", [-0.9, 0.0, 0.6])
def test_a_moving_boat_is_ranged_through_the_time_between_the_cameras(skew_s):
    def frame(time_s, disparity_px=0):
        moved_px = disparity_px - 30 * time_s
        mask = np.zeros((240, 480), np.uint8)
        mask[100:140, 302:378] = 1
        grey = np.where(shifted(mask, moved_px), shifted(texture(1), moved_px), texture(2))
        return Frame(time_s, (480, 240), lambda: as_bgra(grey))

    now, view = frame(0), View(Lens(480, 240, 1154), Attitude(), 4)
    now.right = frame(skew_s, 23.4)
    ranger = Ranger(Rig(baseline_m=2), now, view, view, (frame(-2), view), DriftWatch())
    followed = ranger.follow(BOX)
    assert (followed.speed_px[0], followed.disparity.value_px) == pytest.approx((30, 23.4), abs=0.3)
    first = Ranger(Rig(baseline_m=2), now, view, view, None, DriftWatch()).follow(BOX)
    assert (first.disparity is None) == bool(skew_s)


def test_the_guide_collects_still_new_views_until_it_can_calibrate(data):
    guide, folder = Guide(Board(9, 6, 0.025), 2), data / "stereo/chessboard"
    for number, path in enumerate(sorted(folder.glob("left*"))):
        both = np.hstack(
            [cv2.imread(path), cv2.imread(folder / path.name.replace("left", "right"))]
        )
        frame = Frame(number, (1280, 480), partial(as_bgra, both)).split()
        moving, held, kept = (guide.look(frame) for _ in range(3))
        if number == 0:
            assert [len(seen.views[0]) for seen in (moving, held, kept)] == [0, 1, 1]
            assert (moving.advice, kept.calibration) == ("Hold it still.", None)
    assert kept.calibration.baseline_m == pytest.approx(0.0832, rel=0.01)
    assert 0.4 < kept.coverage < 0.8
