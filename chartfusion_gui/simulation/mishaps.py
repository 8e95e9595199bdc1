"""Gives one rendered passage many sets of faulty instruments and old charts.

The pictures cost the most and stay the same. Only the log, the chart and the mount differ.
"""

import math
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from chartfusion_gui.datasets.truth import TRUTH_FILE, TrueFrame, read_truth
from chartfusion_gui.geometry.camera import Lens
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import Position, east_north_m, polar
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.reports import DiscrepancyKind
from chartfusion_gui.settings import storage
from chartfusion_gui.simulation.instruments import SensorErrors, sentences
from chartfusion_gui.simulation.passage import Passage, sample_times_s
from chartfusion_gui.simulation.simulator import write_chart_and_log
from chartfusion_gui.voyage import manifest

# A fault that begins under way does so this far through the passage.
ONSET_SHARE = 0.35
_DRIFT_S = 30.0
_PLAIN_PX = 20.0
_PLAIN_S = 12.0
_PLAIN_TO_M = 240.0
_LENS = Lens.from_field_of_view(1920, 1080, 60)
_MOVED_M = (100.0, 200.0)
_CLEAR_OF_OTHERS_M = 70.0


@dataclass(frozen=True)
class Mishaps:
    """Sizes of errors. Their signs and directions are drawn at random.

    `gps_m` is the root mean square of a wandering error, and `swing_m` the radius within which
    each buoy lies. `gps_offset_m` comes on top, along the track if `along_track`. A compass
    with `noise_deg` speaks only once a second, and the IMU has a third of that noise.
    """

    heading_bias_deg: float = 0.0
    gps_m: float = 2.0
    swing_m: float = 6.0
    focal_share: float = 0.0
    noise_deg: float = 0.0
    tilt_deg: float = 0.0
    delay_s: float = 0.0
    imu: bool = True
    compass: bool = True
    gps_offset_m: float = 0.0
    gps_onset: Literal["always", "jump", "drift"] = "always"
    along_track: bool = False
    bump_deg: float = 0.0
    old_chart: bool = False


@dataclass(frozen=True)
class Planted:
    """`position` is where the thing really is or, for a missing mark, where it is charted."""

    kind: DiscrepancyKind
    name: str | None
    position: Position


def stage(
    passage: Passage, rendered: Path, seconds: float, mishaps: Mishaps, out: Path, seed: int
) -> list[Planted]:
    """Make a voyage in `out` from the one in `rendered`, which must be 1080p with no errors."""
    rng = np.random.default_rng([seed, 1])
    truth = read_truth(rendered)
    charted = {mark.name: _swung(mark, mishaps.swing_m, rng) for mark in passage.chart.marks}
    signs = rng.choice([-1, 1], 4).tolist()
    log = _log(passage, seconds, mishaps, signs[0], rng.uniform(0, 360), seed)
    planted = _age_chart(passage, seconds, charted, truth, rng) if mishaps.old_chart else []
    told = replace(passage, chart=replace(passage.chart, marks=list(charted.values())))
    write_chart_and_log(told, ((time_s - mishaps.delay_s, text) for time_s, text in log), out)
    with (out / TRUTH_FILE).open("w", encoding="utf-8") as file:
        for frame in truth:
            for mark in frame.marks:
                mark.as_charted = all(mark.name != plant.name for plant in planted)
                if on_chart := charted.get(mark.name):
                    mark.lat, mark.lon = on_chart.lat_deg, on_chart.lon_deg
            print(frame.model_dump_json(), file=file)

    description = storage.load(rendered / manifest.MANIFEST_FILE, manifest.Manifest)
    camera = description.cameras[0]
    half_view = math.tan(math.radians(camera.mount.field_of_view_deg / 2))
    believed = {
        "field_of_view_deg": 2
        * math.degrees(math.atan(half_view / (1 + signs[1] * mishaps.focal_share))),
        "lens_known": not mishaps.focal_share,
        "pitch_deg": camera.mount.pitch_deg + signs[2] * mishaps.tilt_deg,
        "roll_deg": camera.mount.roll_deg + signs[3] * mishaps.tilt_deg,
        "aligned": not mishaps.tilt_deg,
    }
    cameras = (camera.model_copy(update={"mount": camera.mount.model_copy(update=believed)}),)
    storage.save(out / manifest.MANIFEST_FILE, description.model_copy(update={"cameras": cameras}))
    for clip in camera.clips:
        shutil.copyfile(rendered / clip.file, out / clip.file)
    return planted


def _at(mark: Mark, position: Position) -> Mark:
    return replace(mark, lat_deg=round(position.lat_deg, 7), lon_deg=round(position.lon_deg, 7))


def _swung(mark: Mark, radius_m: float, rng: np.random.Generator) -> Mark:
    swing_m = east_north_m(radius_m * math.sqrt(rng.random()), rng.uniform(0, 360))
    return mark if mark.structure == "beacon" else _at(mark, mark.position.moved(*swing_m))


def _log(
    passage: Passage, seconds: float, mishaps: Mishaps, sign: int, offset_deg: float, seed: int
) -> list[tuple[float, str]]:
    errors = SensorErrors(sign * mishaps.heading_bias_deg, gps_m=mishaps.gps_m / math.sqrt(2))
    onset_s = ONSET_SHARE * seconds
    offset_m = east_north_m(
        mishaps.gps_offset_m, passage.attitude_at(0).yaw_deg if mishaps.along_track else offset_deg
    )
    noise = np.random.default_rng([seed, 3]).normal(size=passage.attitude_deg.shape) / (1, 3, 3)
    passage = replace(passage, attitude_deg=passage.attitude_deg + mishaps.noise_deg * noise)
    # A drift is told in course and speed too, as a spoofed receiver would tell it.
    grown = ((sample_times_s(seconds) - onset_s) / _DRIFT_S).clip(0, 1)[:, None]
    faulty = replace(
        passage,
        place_m=passage.place_m + offset_m * (grown if mishaps.gps_onset == "drift" else 1),
        attitude_deg=passage.attitude_deg + mishaps.bump_deg * np.array([sign, 0.5, 0.3]),
    )
    sudden = mishaps.gps_onset == "jump" or mishaps.bump_deg
    before, after = (
        sentences(told, seconds, errors, np.random.default_rng([seed, 2]))
        for told in (passage if sudden else faulty, faulty)
    )
    fitted = {"XDR": mishaps.imu, "HDT": mishaps.compass}
    lines = (
        a if a[0] < passage.start_s + onset_s else b for a, b in zip(before, after, strict=True)
    )
    return [
        (time_s, text)
        for time_s, text in lines
        if fitted.get(text[3:6], True)
        and not (mishaps.noise_deg and "HDT" in text and round(time_s, 2) % 1)
    ]


def _in_view_s(passage: Passage, seconds: float, truth: list[TrueFrame], place_m: Array) -> float:
    """How long a place is near, well inside the picture, and with no boat in front of it."""
    frames = 0
    for frame in truth:
        range_m, bearing_deg = polar(place_m - passage.place_at(frame.time - passage.start_s))
        off_deg = wrap_deg(float(bearing_deg) - frame.heading_deg)
        column_px = _LENS.principal_px[0] + _LENS.focal_px * math.tan(math.radians(off_deg))
        boats = [boat.xyxy for boat in frame.vessels if boat.range_m < range_m]
        hidden = any(left - 60 < column_px < right + 60 for left, _, right, _ in boats)
        frames += bool(abs(off_deg) < 20 and range_m < _PLAIN_TO_M and not hidden)
    return frames * seconds / len(truth)


def _age_chart(
    passage: Passage,
    seconds: float,
    charted: dict[str | None, Mark],
    truth: list[TrueFrame],
    rng: np.random.Generator,
) -> list[Planted]:
    """Move one buoy on the chart, strike one off, and add one. Each comes into plain view."""
    plain_s: dict[str | None, float] = {}
    for shown in (mark for frame in truth for mark in frame.marks):
        if shown.xyxy[3] - shown.xyxy[1] >= _PLAIN_PX and not shown.hidden:
            plain_s[shown.name] = plain_s.get(shown.name, 0) + seconds / len(truth)
    afloat = {mark.name: mark for mark in passage.chart.marks if mark.structure == "buoy"}
    names = [name for name in afloat if plain_s.get(name, 0) >= _PLAIN_S]
    chosen = [afloat[names[i]] for i in rng.permutation(len(names))[:2]]

    def place_m(mark: Mark) -> Array:
        return np.asarray(passage.origin.east_north_m(mark.lat_deg, mark.lon_deg)[0])

    def empty_place_m(wanted: Array | None = None) -> Array | None:
        """In plain view, clear of every mark and, if given, a move away from `wanted`."""
        taken_m = np.array([place_m(mark) for mark in [*afloat.values(), *charted.values()]])
        for _ in range(500):
            passed_s = rng.uniform(0.3, 1) * seconds
            bearing_deg = passage.attitude_at(passed_s).yaw_deg + rng.uniform(-25, 25)
            tried_m = passage.place_at(passed_s) + east_north_m(rng.uniform(100, 150), bearing_deg)
            moved = (
                wanted is None or _MOVED_M[0] < float(np.hypot(*(tried_m - wanted))) < _MOVED_M[1]
            )
            clear = np.hypot(*(taken_m - tried_m).T).min() > _CLEAR_OF_OTHERS_M
            if moved and clear and _in_view_s(passage, seconds, truth, tried_m) >= _PLAIN_S:
                return np.asarray(tried_m)
        return None

    planted = []
    for mark in chosen[:1]:
        if (old_m := empty_place_m(place_m(mark))) is not None:
            charted[mark.name] = _at(mark, passage.origin.moved(*old_m))
            planted.append(Planted("off station", mark.name, mark.position))
    for mark in chosen[1:]:
        del charted[mark.name]
        planted.append(Planted("uncharted", mark.name, mark.position))
    if (gone_m := empty_place_m()) is not None:
        # Of a colour that the others lack, or it would pair with the uncharted one as a move.
        gone = _at(
            Mark("Withdrawn", 0, 0, "buoy", ("yellow",), "pillar"), passage.origin.moved(*gone_m)
        )
        charted[gone.name] = gone
        planted.append(Planted("missing", gone.name, gone.position))
    return planted
