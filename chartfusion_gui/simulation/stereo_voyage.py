"""Writes a simulated voyage with a stereo rig, on a quay or on board."""

import math
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.datasets.truth import TRUTH_FILE
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array, Attitude
from chartfusion_gui.progress import with_progress
from chartfusion_gui.settings import storage
from chartfusion_gui.settings.boat import Boat, Mount, Rig, Site
from chartfusion_gui.simulation.instruments import sentences
from chartfusion_gui.simulation.passage import Passage
from chartfusion_gui.simulation.quay import crossing_boats
from chartfusion_gui.simulation.simulator import (
    Plan,
    aid_bodies,
    truth_of,
    world_of,
    write_chart_and_log,
)
from chartfusion_gui.simulation.transponders import ais_sentences, fit_transponders
from chartfusion_gui.simulation.world import Photograph
from chartfusion_gui.voyage import manifest
from chartfusion_gui.voyage.filming import filming

# The stereo paper's rig: 1,154 px at a width of 1,280.
PAPER_BASELINE_M = 1.98
_MOUNT = Mount(
    name="Left",
    field_of_view_deg=math.degrees(2 * math.atan(640 / 1154)),
    height_m=4.0,
    pitch_deg=-1.0,
    aligned=True,
    lens_known=True,
)
# What calibrating and surveying leave, as standard deviations.
_FOCAL_SHARE, _SURVEY_DEG, _RIGHT_CAMERA_DEG = 0.003, 0.2, 0.01
_RIGHT_EXPOSURE = 0.9
_FILES = ("left.mp4", "right.mp4")


@dataclass(frozen=True)
class RigPlan:
    """The right camera fires up to `skew_s` before or after the left, and has turned by
    `drift_deg` about each axis since it was calibrated.
    """

    ashore: bool = True
    skew_s: float = 0.0
    whole_seconds: bool = False
    drift_deg: float = 0.0
    false_position_m: float = 0.0


def simulate_stereo(
    passage: Passage, plan: Plan, rig: RigPlan, out: Path, rng: np.random.Generator
) -> None:
    """`out` must be an existing folder."""
    boats = crossing_boats(passage, plan.seconds, plan.boats, rng)
    transponders = fit_transponders(boats, plan.seconds, rig.false_position_m)
    log = [] if rig.ashore else list(sentences(passage, plan.seconds, plan.errors, rng))
    for transponder in transponders.values():
        log += ais_sentences(passage, transponder, plan.seconds, rng)
    write_chart_and_log(passage, sorted(log, key=itemgetter(0)), out)
    world = world_of(passage, plan, aid_bodies(passage, plan, rng) + boats, rng)
    lens = _MOUNT.lens(*plan.size_px)
    lens = replace(lens, focal_px=lens.focal_px * math.exp(rng.normal(0, _FOCAL_SHARE)))
    askew = Attitude(*rng.normal(0, _SURVEY_DEG * rig.ashore, 3) * (1, 0.5, 0.5))
    left = _MOUNT.attitude.carrying(askew)
    right = left.carrying(Attitude(*rng.normal(rig.drift_deg, _RIGHT_CAMERA_DEG, 3)))
    times_s = _times_s(plan, rig, rng)
    stamps_s = np.floor(times_s) if rig.whole_seconds else times_s

    def photograph(mount: Attitude, aside_m: float, time_s: float) -> Photograph:
        hull = passage.attitude_at(time_s)
        north_m, east_m, down_m = hull.carrying(left).parent_from_body()[:, 1] * aside_m
        view = View(lens, hull.carrying(mount), _MOUNT.height_m - float(down_m))
        return world.photograph(
            view, passage.place_at(time_s) + np.array([east_m, north_m]), time_s
        )

    with (
        filming(out / _FILES[0], plan.size_px, plan.frames_a_second, plan.quality) as film_left,
        filming(out / _FILES[1], plan.size_px, plan.frames_a_second, plan.quality) as film_right,
        (out / TRUTH_FILE).open("w", encoding="utf-8") as truth,
    ):
        for n in with_progress(range(plan.frames), "Rendering"):
            (left_s, right_s), since_s = times_s[:, n].tolist(), stamps_s[:, n] - stamps_s[:, 0]
            photo = photograph(left, 0.0, left_s)
            film_left(since_s[0], photo.bgr)
            if n == 0 or stamps_s[1, n] > stamps_s[1, n - 1]:
                bgr = photograph(right, PAPER_BASELINE_M, right_s).bgr
                film_right(since_s[1], cv2.convertScaleAbs(bgr, alpha=_RIGHT_EXPOSURE))
            heading_deg = passage.attitude_at(left_s).yaw_deg
            shown = truth_of(photo, boats, passage.start_s + stamps_s[0, n], heading_deg)
            for vessel in shown.vessels:
                if fitted := transponders.get(vessel.number):
                    vessel.mmsi, vessel.false_m = fitted.mmsi, fitted.false_at_m(left_s)
            print(shown.model_dump_json(), file=truth)
    storage.save(out / manifest.MANIFEST_FILE, _manifest(passage, rig, stamps_s[:, 0].tolist()))


def _times_s(plan: Plan, rig: RigPlan, rng: np.random.Generator) -> Array:
    """When each camera fires: a row for the left and a row for the right."""
    left_s = np.arange(plan.frames) / plan.frames_a_second + (rig.skew_s and rng.uniform(1, 1.99))
    skew_s = rng.uniform(-1, 1, plan.frames) * min(rig.skew_s, 0.499 / plan.frames_a_second)
    return np.array([left_s, left_s + skew_s]).round(3 if rig.skew_s else 9)


def _manifest(passage: Passage, plan: RigPlan, starts_s: list[float]) -> manifest.Manifest:
    rig = Rig(baseline_m=PAPER_BASELINE_M, right_camera=1, time_step_s=float(plan.whole_seconds))
    mounts = _MOUNT.model_copy(update={"rig": rig}), _MOUNT.model_copy(update={"name": "Right"})
    cameras = tuple(
        manifest.CameraEntry(
            mount=mount, clips=(manifest.ClipEntry(file=file, start_s=passage.start_s + start_s),)
        )
        for mount, file, start_s in zip(mounts, _FILES, starts_s, strict=True)
    )
    site = Site(
        lat_deg=passage.origin.lat_deg,
        lon_deg=passage.origin.lon_deg,
        heading_deg=round(passage.attitude_at(0).yaw_deg, 3),
        heading_sigma_deg=_SURVEY_DEG,
    )
    boat = Boat(site=site if plan.ashore else None)
    return manifest.Manifest(origin="simulated", boat=boat, cameras=cameras)
