from dataclasses import replace

import numpy as np
import pytest

from chartfusion_gui.datasets.aton import GUESSED_CAMERA
from chartfusion_gui.fusion.byte_track import UNTRACKED, ByteTrack
from chartfusion_gui.fusion.matchers import Shot
from chartfusion_gui.fusion.methods import load_method
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.geometry.camera import Lens, View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.vision.detections import AID, Detections

VIEW = View(Lens(1280, 720, 1000), Attitude(358), 3.0)


def ask(range_m, off_axis_deg):
    marks = [Mark(str(i), 0, 0) for i in range(len(range_m))]
    bearing_deg = (358 + np.array(off_axis_deg, float)) % 360
    return Queries(VIEW, GUESSED_CAMERA.doubt, marks, np.array(range_m, float), bearing_deg)


def found(xyxy):
    return Detections(
        np.full(len(xyxy), AID), np.full(len(xyxy), 0.9), xyxy, np.zeros((len(xyxy), 5))
    )


@pytest.fixture
def matcher():
    return load_method("distance").matcher


def test_a_faint_box_keeps_a_moving_track_alive_but_starts_none():
    tracker, numbers = ByteTrack(), []
    for step, strong in enumerate([True] * 5 + [False, None, None, False, True]):
        xyxy = np.array([[0, 0, 10, 20], [200, 0, 210, 20]]) + np.array([4.0, 0, 4, 0]) * step
        if strong is not None:
            numbers.append(tracker.step(step / 5, xyxy, np.array([strong, False])).tolist())
    assert numbers == [[0, UNTRACKED]] * 8


def test_ranges_tell_apart_marks_in_line_and_a_stray_box_takes_no_name(matcher):
    queries = ask([100, 300, 40], [5, 5.5, 180])
    seen = ask([300, 100, 600], [5, 5.5, -20])
    assert np.abs(np.log(matcher.ranges_m(VIEW, seen.xyxy) / seen.range_m)).max() < 0.5
    assert matcher(queries, found(seen.xyxy), Shot(None)).detection.tolist() == [1, 0, -1]


def test_lasting_matches_calibrate_heading_and_focal_length_until_time_jumps(matcher):
    queries = ask([120, 160, 200], [-24, 3, 22])
    true_view = View(Lens(1280, 720, 1080), Attitude(358 + 2), 3.0)
    aids = found(replace(queries, view=true_view).xyxy)
    for step in range(60):
        matcher(queries, aids, Shot(None, step / 10))
        if step == 2:
            assert matcher.memory.calibration.heading_deg == 0
    assert matcher.memory.calibration.heading_deg == pytest.approx(2, abs=0.15)
    assert matcher.memory.calibration.focal_scale == pytest.approx(1.08, abs=0.015)
    matcher(queries, aids, Shot(None, 1.0))
    assert matcher.memory.calibration.focal_scale == 1


def test_the_average_rides_out_one_wild_range(matcher, monkeypatch):
    queries = ask([100, 330], [5, 5])
    aids = found(queries.xyxy[:1])
    estimates_m = iter([100] * 6 + [330, 330])
    monkeypatch.setattr(matcher, "ranges_m", lambda *_: np.array([next(estimates_m)]))
    tracked = [matcher(queries, aids, Shot(None, step / 10)) for step in range(7)][-1]
    assert tracked.visibility.tolist() == [1, 0]
    assert matcher(queries, aids, Shot(None)).visibility.tolist() == [0, 1]
