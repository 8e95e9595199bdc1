"""Drawn aids, boats and clutter to paste into training pictures."""

import math
from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array, Attitude
from chartfusion_gui.simulation import sprites
from chartfusion_gui.simulation.aid_models import FIXED_SHAPES, aid_mesh, paint
from chartfusion_gui.simulation.boat_models import BOAT_LENGTHS_M, boat_mesh
from chartfusion_gui.simulation.mesh import Mesh, circle

_SHAPES = {
    "pillar": 40,
    "can": 9,
    "conical": 11,
    "spar": 12,
    "spherical": 3,
    "super-buoy": 4,
    "stake": 11,
    "tower": 10,
}
_LIVERIES = {
    ("red",): 30,
    ("green",): 30,
    ("yellow",): 13,
    ("white",): 2,
    ("black",): 2,
    ("orange",): 2,
    ("black", "yellow"): 3,
    ("yellow", "black"): 3,
    ("black", "yellow", "black"): 2,
    ("yellow", "black", "yellow"): 2,
    ("red", "white"): 3,
    ("red", "white", "red", "white"): 2,
    ("green", "white", "green", "white"): 1,
    ("black", "red", "black"): 2,
    ("red", "green", "red"): 1,
    ("green", "red", "green"): 1,
    ("white", "orange", "white"): 1,
}
_DRAWN_PX = 150.0


@dataclass(frozen=True)
class DrawnObject:
    kind: str
    sprite: sprites.Sprite
    colours: tuple[str, ...] = ()


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def random_livery(rng: np.random.Generator) -> tuple[str, tuple[str, ...]]:
    """A shape and its colours, about as often as each is met on the water."""

    def pick(weights: list[int]) -> int:
        return bisect(list(accumulate(weights)), rng.random() * sum(weights))

    return list(_SHAPES)[pick(list(_SHAPES.values()))], list(_LIVERIES)[
        pick(list(_LIVERIES.values()))
    ]


def draw_aid(rng: np.random.Generator) -> DrawnObject:
    shape, colours = random_livery(rng)
    lean_deg = 1.5 if shape in FIXED_SHAPES else rng.choice([3.0, 3.0, 6.0, 11.0])
    pose = Attitude(0, *rng.normal(0, lean_deg, 2)).carrying(Attitude(rng.uniform(0, 360)))
    mesh = _refitted(aid_mesh(shape, colours, 1.0, rng), shape not in FIXED_SHAPES, rng)
    # Near aids are seen from above, where the float shows as much as the tower.
    look_down_deg = rng.exponential(3.0) if rng.random() < 0.7 else rng.uniform(5, 24)
    sprite = sprites.render(mesh, pose, look_down_deg, _DRAWN_PX, _light(rng))
    number = str(rng.integers(1, 40)) if rng.random() < 0.45 else ""
    return DrawnObject("aid", sprites.weathered(sprite, rng.random(), number, rng), colours)


def _refitted(mesh: Mesh, afloat: bool, rng: np.random.Generator) -> Mesh:
    """Stouter or slimmer, on a wider skirt, and with parts that are rusty, fouled or unpainted."""
    faces, colours = (part.copy() for part in mesh.arrays())
    middle = faces[..., 2].mean(axis=1)
    faces[..., :2] *= math.exp(rng.normal(0.05, 0.18))
    if afloat and rng.random() < 0.3:
        faces[faces[..., 2].max(axis=1) < rng.uniform(0.15, 0.35), :, :2] *= rng.uniform(1.1, 1.6)
    for part, chance, names in (
        (middle < rng.uniform(0.08, 0.3), 0.35, ["black", "brown", "brown", "grey", "white"]),
        (middle > rng.uniform(0.6, 0.9), 0.2, ["black", "grey", "white"]),
        (rng.random(len(middle)) < 0.25, 0.25, ["brown", "white", "black"]),
    ):
        if rng.random() < chance:
            colours[part] += (paint(str(rng.choice(names)), rng) - colours[part]) * rng.uniform(
                0.4, 1
            )
    refitted = Mesh()
    refitted.add(faces, colours)
    return refitted


def draw_boat(rng: np.random.Generator) -> DrawnObject:
    mesh = boat_mesh(str(rng.choice(list(BOAT_LENGTHS_M))), 1.0, rng)
    pose = Attitude(rng.uniform(0, 360), 0, rng.normal(0, 4))
    sprite = sprites.render(mesh, pose, rng.exponential(2.0), _DRAWN_PX * 1.4, _light(rng))
    return DrawnObject("vessel", sprites.weathered(sprite, rng.uniform(0, 0.5), "", rng))


def draw_clutter(photo: Array, rng: np.random.Generator) -> DrawnObject:
    """Neither aid nor boat, yet pasted the same way, so that a seam gives nothing away."""
    mesh = Mesh()
    colour = paint(
        str(rng.choice(["grey", "brown", "white", "black", "red", "green", "yellow"])), rng
    )
    for _ in range(rng.integers(1, 5)):
        outline = circle(7) * rng.uniform(0.15, 0.5, (7, 1))
        tall = rng.uniform(0.1, 0.5)
        mesh.loft(
            outline,
            [(0, 1), (tall * 0.6, rng.uniform(0.6, 1.1)), (tall, 0)],
            colour,
            rng.normal(0, 0.3, 2),
        )
    sprite = sprites.render(mesh, Attitude(), rng.exponential(4.0), _DRAWN_PX * 0.6, _light(rng))
    if rng.random() < 0.6:
        rows, columns = sprite.bgra.shape[:2]
        y, x = (int(rng.integers(max(1, side - 64))) for side in photo.shape[:2])
        patch = cv2.resize(photo[y : y + 64, x : x + 64], (columns, rows))
        sprite.bgra[..., :3] = patch * (sprite.bgra[..., 3:] > 0)
    return DrawnObject("clutter", sprite)


def _light(rng: np.random.Generator) -> sprites.Light:
    around, up = rng.uniform(0, 2 * math.pi), rng.uniform(0.1, 1.1)
    towards_sun = np.array(
        [math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up)]
    )
    sun = rng.uniform(0, 0.9)
    return sprites.Light(towards_sun, sun, rng.uniform(0.55, 0.95) - 0.28 * sun)
