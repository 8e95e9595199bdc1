"""Sea trials: seeded passages, each run with many kinds of error, and scored row by row."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np

from chartfusion_gui.datasets.truth import TrueFrame, read_truth
from chartfusion_gui.evaluation.remembering import RememberingDetector
from chartfusion_gui.evaluation.simulated_voyage import evaluate_voyage, heading_error_deg
from chartfusion_gui.fusion.methods import DEFAULT_METHOD, HUNGARIAN, assembled
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.pipeline import survey_reports
from chartfusion_gui.pipeline.stepping import scenes
from chartfusion_gui.progress import with_progress
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.reports import Discrepancy
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.simulation.harbour import invented_passage
from chartfusion_gui.simulation.instruments import SensorErrors
from chartfusion_gui.simulation.mishaps import ONSET_SHARE, Mishaps, Planted, stage
from chartfusion_gui.simulation.passage import Passage
from chartfusion_gui.simulation.simulator import Plan, simulate
from chartfusion_gui.voyage.manifest import MANIFEST_FILE
from chartfusion_gui.voyage.opening import open_voyage

Layout = Literal["crowded", "even", "sparse", "beacons", "smooth"]
# Seconds, and frames a second. The survey takes two frames a second, so more would change little.
_FILMED: dict[Layout, tuple[float, int]] = {
    "crowded": (90, 2),
    "even": (60, 2),
    "sparse": (90, 2),
    "beacons": (20.5, 2),
    "smooth": (5, 15),
}
_FOUND_WITHIN_M = 40.0
_ALL = Mishaps(heading_bias_deg=8, gps_m=10, swing_m=20, focal_share=0.15)
_USUAL = Mishaps(heading_bias_deg=3)
_DRIFTING = replace(_USUAL, gps_offset_m=100, gps_onset="drift")


@dataclass(frozen=True)
class Trial:
    title: str
    mishaps: Mishaps
    layout: Layout = "crowded"
    method: str = DEFAULT_METHOD


TRIALS = (
    Trial("Good instruments", Mishaps()),
    Trial("Compass 8° out", Mishaps(heading_bias_deg=8)),
    Trial("GPS 10 m out", Mishaps(gps_m=10)),
    Trial("Buoys swing 20 m", Mishaps(swing_m=20)),
    Trial("Focal length 15% out", Mishaps(focal_share=0.15)),
    Trial("All four", _ALL),
    Trial("All four, Hungarian", _ALL, method=HUNGARIAN),
    Trial("All four, projection", _ALL, method="projection"),
    Trial("Compass 3° out", _USUAL),
    Trial("Compass 3° out, Hungarian", _USUAL, method=HUNGARIAN),
    Trial("No IMU", replace(_USUAL, imu=False)),
    Trial("No compass", Mishaps(compass=False)),
    Trial("Neither", Mishaps(imu=False, compass=False)),
    Trial("Mount 3° out, camera 0.3 s late", replace(_USUAL, tilt_deg=3, delay_s=0.3)),
    Trial("Knocked 4°", replace(_USUAL, bump_deg=4)),
    Trial("Old chart", replace(_USUAL, old_chart=True)),
    Trial("GPS 100 m out", replace(_USUAL, gps_offset_m=100)),
    Trial("GPS jumps 100 m", replace(_USUAL, gps_offset_m=100, gps_onset="jump")),
    Trial("GPS drifts 100 m", _DRIFTING),
    Trial("Even channel", _USUAL, "even"),
    Trial(
        "Even channel, GPS one gate out",
        replace(_USUAL, gps_offset_m=200, along_track=True),
        "even",
    ),
    Trial("Two beacons, compass 8° out", Mishaps(heading_bias_deg=8), "beacons"),
    Trial("15 frames a second", _USUAL, "smooth"),
    Trial("Noisy compass: 1.5°, once a second", replace(_USUAL, noise_deg=1.5)),
    Trial("Few marks, compass 3° out", _USUAL, "sparse"),
    Trial("Few marks, all four", _ALL, "sparse"),
    Trial("Few marks, no compass or IMU", Mishaps(imu=False, compass=False), "sparse"),
    Trial("Few marks, GPS 100 m out", replace(_USUAL, gps_offset_m=100), "sparse"),
    Trial("Few marks, GPS drifts 100 m", _DRIFTING, "sparse"),
)


@dataclass
class Run:
    """One voyage of a trial. `reported` says of each planted fault whether it was, and `misread`
    counts those reported as another kind or mark.
    """

    frames: list[tuple[Scene, TrueFrame]]
    reported: list[bool] = field(default_factory=list)
    misread: int = 0
    false_alerts: list[str] = field(default_factory=list)


def run_trials(
    folder: Path, seeds: Sequence[int], model: Path, trials: Sequence[Trial] = TRIALS
) -> list[dict[str, Any]]:
    """A row of figures for each trial. Rendered passages are kept in `folder`, and used again."""
    runs: dict[Trial, list[Run]] = {trial: [] for trial in trials}
    for seed in with_progress(seeds, "Trials"):
        for trial, run in runs_of(folder, seed, model, trials):
            runs[trial].append(run)
    return [row(trial, its_runs) for trial, its_runs in runs.items()]


def runs_of(
    folder: Path, seed: int, model: Path, trials: Sequence[Trial]
) -> Iterator[tuple[Trial, Run]]:
    detector = RememberingDetector(model)
    for trial in trials:
        seconds, frames_a_second = _FILMED[trial.layout]
        rng = np.random.default_rng(seed)
        passage, rendered = _passage(trial.layout, rng), folder / f"{trial.layout}-{seed}"
        if not (rendered / MANIFEST_FILE).exists():
            rendered.mkdir(parents=True, exist_ok=True)
            flawless = SensorErrors(buoy_swing_m=0, focal_share=0)
            simulate(
                passage,
                Plan(seconds, (1920, 1080), frames_a_second, 8, errors=flawless),
                rendered,
                rng,
            )
        method = FusionModel(detector, assembled(trial.method, model).matcher)
        with tempfile.TemporaryDirectory() as scratch:
            planted = stage(passage, rendered, seconds, trial.mishaps, Path(scratch), seed)
            frames = list(
                zip(
                    scenes(open_voyage([Path(scratch)]), method),
                    read_truth(Path(scratch)),
                    strict=True,
                )
            )
        yield (
            trial,
            _judged(frames, trial.mishaps, planted, passage.start_s + ONSET_SHARE * seconds),
        )


def _passage(layout: Layout, rng: np.random.Generator) -> Passage:
    even = layout == "even"
    passage = invented_passage(_FILMED[layout][0], rng, (200, 200) if even else (130, 220), even)
    if layout == "sparse":
        return replace(passage, chart=replace(passage.chart, marks=passage.chart.marks[::5]))
    if layout != "beacons":
        return passage
    beacons = []
    for side, colour in (-1, "red"), (1, "green"):
        bearing_deg = passage.attitude_at(0).yaw_deg + side * rng.uniform(5, 14)
        at = passage.origin.moved(*east_north_m(rng.uniform(350, 600), bearing_deg))
        beacons.append(
            Mark(colour, round(at.lat_deg, 7), round(at.lon_deg, 7), "beacon", (colour,), "tower")
        )
    return replace(passage, chart=replace(passage.chart, marks=beacons))


def _judged(
    frames: list[tuple[Scene, TrueFrame]], mishaps: Mishaps, planted: list[Planted], onset_s: float
) -> Run:
    """A report that a later one absorbed counts as that one. Any other alert must have a fault."""
    run, reports = Run(frames), {r.number: r for scene, _ in frames for r in scene.discrepancies}
    last = frames[-1][0].discrepancies
    for plant in planted:
        there = [r for r in last if r.position.range_m(plant.position) < _FOUND_WITHIN_M]
        run.reported.append(bool(there))
        run.misread += bool(there) and not any(
            r.kind == plant.kind and _tells(r, plant) for r in there
        )
    run.false_alerts = [
        r.text
        for r in reports.values()
        if not any(_tells(r, plant) for plant in planted)
        # This kind says that the mark or the GPS is out.
        and not (r.kind == "unexplained" and mishaps.gps_offset_m)
    ]
    began_s = onset_s if mishaps.gps_onset != "always" or mishaps.bump_deg else -np.inf
    wanted = {
        survey_reports.POSITION_DISAGREES: mishaps.gps_offset_m,
        survey_reports.CAMERA_MOVED: mishaps.bump_deg,
    }
    excused = wanted | {survey_reports.POSITION_IN_DOUBT: mishaps.gps_offset_m}
    raised: set[str] = set()
    standing: set[str] = set()
    for scene, _ in frames:
        causes = {a.cause for a in scene.alerts if a.cause in survey_reports.CAUSES}
        for cause in causes - standing:
            if excused.get(cause) and scene.time_s >= began_s:
                raised.add(cause)
            else:
                run.false_alerts.append(cause)
        standing = causes
    run.reported += [cause in raised for cause, size in wanted.items() if size]
    return run


def _tells(report: Discrepancy, plant: Planted) -> bool:
    if report.mark:
        named = report.mark.name == plant.name
        return named and (
            report.kind == "missing" or report.position.range_m(plant.position) < _FOUND_WITHIN_M
        )
    return plant.kind != "missing" and report.position.range_m(plant.position) < _FOUND_WITHIN_M


def row(trial: Trial, runs: Sequence[Run]) -> dict[str, Any]:
    scores = evaluate_voyage(chain.from_iterable(run.frames for run in runs))
    figures: dict[str, Any] = {"trial": trial.title}
    figures |= {
        name: scores[name]
        for name in ("labels", "f1_loose", "f1", "wrong_name_rate", "jitter_px")
        if name in scores
    }
    figures["worst_f1_loose"] = min(evaluate_voyage(run.frames)["f1_loose"] for run in runs)
    # From 20 s on, or at the end of a shorter voyage.
    late = [
        frame
        for run in runs
        for frame in run.frames
        if frame[0].time_s - run.frames[0][0].time_s >= 20
    ]
    if errors_deg := [error for frame in late if (error := heading_error_deg(*frame)) is not None]:
        figures["heading_error_deg"] = float(np.sqrt(np.mean(np.square(errors_deg))))
    if reported := [told for run in runs for told in run.reported]:
        figures |= {
            "faults": len(reported),
            "reported": sum(reported),
            "misread": sum(run.misread for run in runs),
        }
    return figures | {
        "false_alerts": sum(len(run.false_alerts) for run in runs),
        "minutes": len(runs) * _FILMED[trial.layout][0] / 60,
    }
