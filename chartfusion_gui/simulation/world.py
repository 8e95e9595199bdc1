"""A stretch of water with things afloat on it, and the picture that a camera takes of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array, Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import east_north_m, elevation_deg, polar
from chartfusion_gui.scene.features import Mark, typical_height_m
from chartfusion_gui.simulation import sprites
from chartfusion_gui.simulation.aid_models import FIXED_SHAPES, aid_mesh
from chartfusion_gui.simulation.boat_models import BOAT_LENGTHS_M, boat_mesh
from chartfusion_gui.simulation.mesh import Mesh
from chartfusion_gui.simulation.scenery import Scenery
from chartfusion_gui.simulation.weather import Weather

_DRAWN_TO_M = 3000.0


@dataclass(frozen=True)
class Body:
    """An aid (it has a `mark`) or a boat. Its place, east and north, and its heading are those at
    `placed_s`.
    """

    mesh: Mesh
    size_m: float
    place_m: Array
    heading_deg: float
    speed_mps: float
    rock_deg: float
    seed: int
    mark: Mark | None = None
    placed_s: float = 0.0
    turn_dps: float = 0.0

    @classmethod
    def aid(cls, mark: Mark, place_m: Array, rng: np.random.Generator) -> "Body":
        shape = mark.shape or ("stake" if mark.structure == "beacon" else "pillar")
        height_m = typical_height_m(mark) * math.exp(rng.normal(0, 0.15))
        mesh = aid_mesh(shape, mark.colours or ("yellow",), height_m, rng)
        rock_deg = 0.0 if shape in FIXED_SHAPES else rng.uniform(2, 6)
        return cls(
            mesh,
            height_m,
            place_m,
            rng.uniform(0, 360),
            0.0,
            rock_deg,
            int(rng.integers(2**31)),
            mark,
        )

    @classmethod
    def boat(
        cls,
        kind: str,
        place_m: Array,
        heading_deg: float,
        speed_mps: float,
        rng: np.random.Generator,
    ) -> "Body":
        length_m = rng.uniform(*BOAT_LENGTHS_M[kind])
        mesh = boat_mesh(kind, length_m, rng)
        return cls(
            mesh, length_m, place_m, heading_deg, speed_mps, 18 / length_m, int(rng.integers(2**31))
        )

    def heading_at(self, time_s: float) -> float:
        return self.heading_deg + self.turn_dps * (time_s - self.placed_s)

    def place_at(self, time_s: float) -> Array:
        turned_deg = self.heading_at(time_s) - self.heading_deg
        chord_m = self.speed_mps * (time_s - self.placed_s) * np.sinc(turned_deg / 360)
        return np.asarray(self.place_m + east_north_m(chord_m, self.heading_deg + turned_deg / 2))


@dataclass(frozen=True)
class Appearance:
    """Where a body lies in a picture. `hidden` is the share of its box that is cut off or
    covered.
    """

    body: Body
    xyxy: Array
    range_m: float
    bearing_deg: float
    hidden: float


@dataclass(frozen=True)
class Photograph:
    bgr: Array
    water: Array
    appearances: list[Appearance]


class World:
    def __init__(
        self,
        weather: Weather,
        shores_m: Sequence[Array],
        bodies: Sequence[Body],
        rng: np.random.Generator,
    ) -> None:
        self._weather = weather
        self._scenery = Scenery(weather, shores_m, rng)
        self._bodies = bodies

    def photograph(self, view: View, eye_m: Array, time_s: float) -> Photograph:
        bgr, water = self._scenery.paint(view, eye_m, time_s)
        offsets_m = np.array([body.place_at(time_s) - eye_m for body in self._bodies]).reshape(
            -1, 2
        )
        range_m, bearing_deg = polar(offsets_m)
        dip_deg = elevation_deg(range_m, -view.height_m)
        feet_px = view.pixels(bearing_deg, dip_deg)
        up_px = view.pixels(bearing_deg, elevation_deg(range_m, 1 - view.height_m)) - feet_px
        reach_m = self._scenery.shore_hits(eye_m, bearing_deg)[0].clip(max=_DRAWN_TO_M)

        # Nearly abeam, perspective would blow a body up without bound.
        off_axis_deg = np.abs(wrap_deg(bearing_deg - view.attitude.yaw_deg))
        reach_m[off_axis_deg > min(view.lens.field_of_view_deg / 2 + 15, 72)] = 0

        drawn: list[tuple[int, Array]] = []
        for i in np.argsort(-range_m).tolist():
            body, px_per_m = self._bodies[i], float(np.hypot(*up_px[i]))
            margin_px = body.size_m * px_per_m
            if (
                -margin_px < feet_px[i, 0] < view.lens.width_px + margin_px
                and body.size_m < range_m[i] < reach_m[i]
            ):
                lean_deg = math.degrees(math.atan2(up_px[i, 0], -up_px[i, 1]))
                sprite, scale = self._sprite(
                    body, bearing_deg[i], -dip_deg[i], lean_deg, px_per_m, time_s
                )
                blend = sprites.Blend(
                    haze=float(self._weather.haze(range_m[i])),
                    haze_bgr=tuple(self._weather.horizon_bgr * 0.95),
                    reflection=0.5 - 0.38 * self._weather.roughness,
                    ripple_phase=time_s * 5,
                )
                drawn.append((i, sprites.paste(bgr, sprite, tuple(feet_px[i]), scale, blend)))

        whole = np.array([xyxy for _, xyxy in drawn]).reshape(-1, 4)
        inside = boxes.clipped(whole, view.lens.width_px, view.lens.height_px)
        covered = np.triu(boxes.intersections(inside, inside), k=1).max(axis=1, initial=0)
        hidden = 1 - (boxes.areas(inside) - covered) / boxes.areas(whole)
        appearances = [
            Appearance(
                self._bodies[i],
                inside[n],
                float(range_m[i]),
                float(bearing_deg[i]),
                float(hidden[n]),
            )
            for n, (i, _) in enumerate(drawn)
            if boxes.areas(inside[n]) > 0
        ]
        return Photograph(bgr, water, appearances)

    def _sprite(
        self,
        body: Body,
        bearing_deg: float,
        look_down_deg: float,
        lean_deg: float,
        px_per_m: float,
        time_s: float,
    ) -> tuple[sprites.Sprite, float]:
        rng = np.random.default_rng(body.seed)
        pitch_deg, roll_deg = body.rock_deg * np.sin(
            time_s * rng.uniform(1.3, 2.2, 2) + rng.uniform(0, 7, 2)
        )
        afloat = Attitude(body.heading_at(time_s) - bearing_deg, pitch_deg * 0.4, roll_deg)
        pose = Attitude(roll_deg=-lean_deg).carrying(afloat)
        # Drawn large and then shrunk, so that thin parts fade instead of flickering.
        oversample = max(1.5, 130 / (body.size_m * px_per_m))
        sprite = sprites.render(
            body.mesh, pose, look_down_deg, px_per_m * oversample, self._weather.light(bearing_deg)
        )
        if body.mark:
            number = "".join(filter(str.isdigit, body.mark.name or ""))[-2:]
            sprite = sprites.weathered(sprite, rng.uniform(0.1, 0.7), number, rng)
        return sprite, 1 / oversample
