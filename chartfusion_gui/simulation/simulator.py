"""Writes a simulated voyage: what its camera and instruments logged and, apart from that, the
truth.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from chartfusion_gui.chart.geojson import write_geojson
from chartfusion_gui.datasets.truth import TRUTH_FILE, TrueFrame, TrueMark, TrueObject, TrueVessel
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.progress import with_progress
from chartfusion_gui.settings import storage
from chartfusion_gui.settings.boat import Boat, Mount
from chartfusion_gui.simulation.boat_models import BOAT_LENGTHS_M
from chartfusion_gui.simulation.instruments import SensorErrors, sentences
from chartfusion_gui.simulation.passage import Passage, wander
from chartfusion_gui.simulation.weather import Weather
from chartfusion_gui.simulation.world import Body, Photograph, World
from chartfusion_gui.voyage import manifest
from chartfusion_gui.voyage.filming import filming

_VIDEO_FILE = "camera.mp4"
_MOUNT = Mount(
    name="Bow", field_of_view_deg=60, height_m=3.0, pitch_deg=-1.0, aligned=True, lens_known=True
)


@dataclass(frozen=True)
class Plan:
    """`quality` is H.264's constant rate factor: lower is better and larger."""

    seconds: float
    size_px: tuple[int, int] = (1280, 720)
    frames_a_second: float = 15
    boats: int = 5
    fair_weather: bool = False
    quality: int = 21
    errors: SensorErrors = field(default_factory=SensorErrors)
    compact: bool = False

    @property
    def frames(self) -> int:
        return max(1, round(self.seconds * self.frames_a_second))


def simulate(passage: Passage, plan: Plan, out: Path, rng: np.random.Generator) -> None:
    """`out` must be an existing folder."""
    write_chart_and_log(passage, sentences(passage, plan.seconds, plan.errors, rng), out)
    aids = aid_bodies(passage, plan, rng)
    boats = [_other_boat(passage, plan.seconds, rng) for _ in range(plan.boats)]
    film_voyage(passage, plan, aids, boats, out, rng)
    describe_voyage(passage, out, Boat())


def film_voyage(
    passage: Passage,
    plan: Plan,
    aids: list[Body],
    boats: list[Body],
    out: Path,
    rng: np.random.Generator,
) -> None:
    world = world_of(passage, plan, aids + boats, rng)
    lens = _MOUNT.lens(*plan.size_px)
    lens = replace(lens, focal_px=lens.focal_px * math.exp(rng.normal(0, plan.errors.focal_share)))
    with (
        filming(
            out / _VIDEO_FILE, plan.size_px, plan.frames_a_second, plan.quality, plan.compact
        ) as film,
        (out / TRUTH_FILE).open("w", encoding="utf-8") as truth,
    ):
        for number in with_progress(range(plan.frames), "Rendering"):
            elapsed_s = number / plan.frames_a_second
            hull = passage.attitude_at(elapsed_s)
            view = View(lens, hull.carrying(_MOUNT.attitude), _MOUNT.height_m)
            photo = world.photograph(view, passage.place_at(elapsed_s), elapsed_s)
            film(elapsed_s, photo.bgr)
            shown = truth_of(photo, boats, passage.start_s + elapsed_s, hull.yaw_deg)
            print(shown.model_dump_json(), file=truth)


def describe_voyage(
    passage: Passage, out: Path, boat: Boat, chapters: tuple[manifest.Chapter, ...] = ()
) -> None:
    clip = manifest.ClipEntry(file=_VIDEO_FILE, start_s=passage.start_s)
    camera = manifest.CameraEntry(mount=_MOUNT, clips=(clip,))
    storage.save(
        out / manifest.MANIFEST_FILE,
        manifest.Manifest(origin="simulated", boat=boat, cameras=(camera,), chapters=chapters),
    )


def write_chart_and_log(passage: Passage, log: Iterable[tuple[float, str]], out: Path) -> None:
    write_geojson(passage.chart, out / manifest.CHART_FILE)
    with (out / manifest.LOG_FILE).open("w", encoding="ascii") as file:
        file.writelines(manifest.log_line(time_s, "", text) for time_s, text in log)


def aid_bodies(passage: Passage, plan: Plan, rng: np.random.Generator) -> list[Body]:
    bodies = []
    for mark in passage.chart.marks:
        swing_m = rng.normal(0, plan.errors.buoy_swing_m, 2) * (mark.structure != "beacon")
        bodies.append(
            Body.aid(
                mark, passage.origin.east_north_m(mark.lat_deg, mark.lon_deg)[0] + swing_m, rng
            )
        )
    return bodies


def world_of(passage: Passage, plan: Plan, bodies: list[Body], rng: np.random.Generator) -> World:
    weather = (
        Weather.fair(passage.attitude_at(0).yaw_deg) if plan.fair_weather else Weather.random(rng)
    )
    return World(weather, passage.shores_m() or [_far_shore_m(passage, rng)], bodies, rng)


def _other_boat(passage: Passage, seconds: float, rng: np.random.Generator) -> Body:
    """A boat that is ahead at some moment, and never collides."""
    kind = str(rng.choice(list(BOAT_LENGTHS_M), p=[0.45, 0.4, 0.15]))
    clearance_m = 25 + 1.5 * BOAT_LENGTHS_M[kind][1]
    moments_s = np.arange(0, seconds + 1)
    own_m = np.array([passage.place_at(moment_s) for moment_s in moments_s])
    while True:
        met_s, heading_deg, speed_mps = (
            rng.uniform(0, seconds),
            rng.uniform(0, 360),
            rng.uniform(1, 4),
        )
        bearing_deg = passage.attitude_at(met_s).yaw_deg + rng.uniform(-26, 26)
        met_m = passage.place_at(met_s) + east_north_m(
            clearance_m * rng.uniform(1.5, 3) + rng.uniform(0, 350), bearing_deg
        )
        path_m = met_m + east_north_m(speed_mps * (moments_s - met_s), heading_deg)
        if np.hypot(*(path_m - own_m).T).min() > clearance_m:
            return Body.boat(kind, path_m[0], heading_deg, speed_mps, rng)


def _far_shore_m(passage: Passage, rng: np.random.Generator) -> Array:
    """Scenery for a chart without land, well clear of the passage."""
    bearing_deg = np.linspace(0, 360, 120)
    range_m = np.hypot(*passage.place_m.T).max() + 3500 * np.exp(
        0.2 * wander(bearing_deg, (25, 120), rng)
    )
    return east_north_m(range_m, bearing_deg + passage.attitude_at(0).yaw_deg + 180)


def truth_of(photo: Photograph, boats: list[Body], time_s: float, heading_deg: float) -> TrueFrame:
    frame = TrueFrame(
        time=round(time_s, 3), heading_deg=round(heading_deg % 360, 3), marks=[], vessels=[]
    )
    for seen in photo.appearances:
        shown = TrueObject(
            xyxy=boxes.as_box(seen.xyxy.round(1)),
            range_m=round(seen.range_m, 1),
            hidden=round(seen.hidden, 2),
        )
        if mark := seen.body.mark:
            frame.marks.append(
                TrueMark(name=mark.name, lat=mark.lat_deg, lon=mark.lon_deg, **dict(shown))
            )
        else:
            number = next(n for n, boat in enumerate(boats) if boat is seen.body)
            bearing_deg = round(seen.bearing_deg % 360, 3)
            frame.vessels.append(TrueVessel(number=number, bearing_deg=bearing_deg, **dict(shown)))
    return frame
