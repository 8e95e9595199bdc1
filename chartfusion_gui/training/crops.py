"""Training crops: a piece of a backdrop, with drawn things pasted in and a camera's faults
added.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.simulation import sprites
from chartfusion_gui.training.backdrops import UNCERTAIN, Backdrop, Label
from chartfusion_gui.training.camera_faults import degraded
from chartfusion_gui.training.drawn_objects import (
    DrawnObject,
    draw_aid,
    draw_boat,
    draw_clutter,
    log_uniform,
)
from chartfusion_gui.vision.cuts import warp

CROP_ROWS, CROP_COLUMNS = 192, 256
_POOL_SIZE = 400
_SIMULATED_SHARE = 0.14


@dataclass(frozen=True)
class Crop:
    """Labels may reach outside the picture. `water` is at full size, from 0 to 255."""

    bgr: Array
    water: Array
    labels: list[Label]
    trust: tuple[float, float]


class CropMaker:
    def __init__(
        self,
        real: Sequence[Backdrop],
        simulated: Sequence[Backdrop],
        size_px: tuple[int, int] = (CROP_COLUMNS, CROP_ROWS),
    ) -> None:
        self._columns, self._rows = self._size_px = size_px
        self._real, self._simulated = real, simulated
        self._with_vessels = [
            b for b in real if any(label.kind == "vessel" for label in b.labels)
        ] or real
        # A wide harbour with thirty boats has more to teach than a portrait of one.
        worth = np.array([(1 + len(b.labels)) ** 0.5 * b.bgr.size**0.25 for b in real])
        self._shares = worth / worth.sum()
        # Drawing costs more than pasting, so each drawing serves a few times.
        self._pool: list[DrawnObject] = []

    def make(self, rng: np.random.Generator) -> Crop:
        simulated = bool(self._simulated) and rng.random() < _SIMULATED_SHARE
        backdrops = self._simulated if simulated else self._real
        row = (
            rng.integers(len(backdrops))
            if simulated
            else rng.choice(len(backdrops), p=self._shares)
        )
        crop = self._cut(backdrops[int(row)], simulated, rng)
        self._refresh_pool(rng)
        for foot_px in self._places(
            crop, rng.choice([0, 1] if simulated else [0, 0, 2, 3, 4, 5]), rng
        ):
            self._paste(crop, self._pool[rng.integers(len(self._pool))], foot_px, rng)
        return replace(crop, bgr=degraded(crop.bgr, rng))

    def _refresh_pool(self, rng: np.random.Generator) -> None:
        while len(self._pool) < _POOL_SIZE or rng.random() < 0.3:
            photo, roll = self._vessel_detail(rng), rng.random()
            drawn = (
                draw_aid(rng)
                if roll < 0.84
                else draw_boat(rng)
                if roll < 0.9
                else draw_clutter(photo, rng)
            )
            if rng.random() < 0.55:
                drawn = replace(
                    drawn, sprite=_with_detail(drawn.sprite, photo, rng.uniform(0.1, 0.45))
                )
            self._pool = [*self._pool[1 - _POOL_SIZE :], drawn]

    def _vessel_detail(self, rng: np.random.Generator) -> Array:
        """A patch of a real vessel: rails, stains and shadows that no drawing has."""
        backdrop = self._with_vessels[int(rng.integers(len(self._with_vessels)))]
        points = [boxes.centres(label.xyxy) for label in backdrop.labels] or [
            np.array([32.0, 32.0])
        ]
        x, y = points[rng.integers(len(points))] + rng.normal(0, 12, 2)
        return warp(backdrop.bgr, np.array([[1, 0, x - 32], [0, 1, y - 40]]), 64, 80)

    def _cut(self, backdrop: Backdrop, simulated: bool, rng: np.random.Generator) -> Crop:
        size_px = np.array(backdrop.bgr.shape[1::-1], dtype=float)
        smallest = max(self._rows / size_px[1], 0.2)
        if backdrop.labels and rng.random() < (0.8 if simulated else 0.65):
            xyxy = backdrop.labels[rng.integers(len(backdrop.labels))].xyxy
            (width_px, height_px), focus = boxes.sizes(xyxy), boxes.centres(xyxy)
            largest = min(
                1.5, 0.9 * CROP_COLUMNS / max(width_px, 1), 0.9 * CROP_ROWS / max(height_px, 1)
            )
            least = max(largest / 4.5, min(largest, 11 / max(width_px, height_px, 1)))
            zoom = log_uniform(rng, least, largest)
            slack = (np.array(self._size_px) - boxes.sizes(xyxy) * zoom).clip(min=24) * 0.55
        else:
            zoom, slack = log_uniform(rng, min(smallest, 1.3), 1.3), np.array([40.0, 40.0])
            focus = rng.uniform(0.1, 0.9, 2) * size_px
            column = backdrop.water[:, int(focus[0] / size_px[0] * backdrop.water.shape[1])] > 128
            if column.any() and rng.random() < 0.7:
                focus[1] = column.argmax() / len(column) * size_px[1]
        if simulated and rng.random() < 0.6:
            zoom = 1.0
        focus = focus + rng.uniform(-1, 1, 2) * slack / zoom
        # Keep to the picture where it is large enough, as a band mostly does.
        half = np.minimum(np.array(self._size_px) / 2 / zoom, size_px / 2)
        focus = focus.clip(half * 0.9, size_px - half * 0.9)

        turn, stretch = (
            math.radians(rng.normal(0, rng.choice([1.0, 2.0, 7.0]))),
            math.exp(rng.normal(0, 0.07)),
        )
        rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        linear = rotation * (rng.choice([-1, 1]) * stretch, 1 / stretch) / zoom
        source_from_crop = np.column_stack(
            [linear, focus - linear @ (self._columns / 2, self._rows / 2)]
        )
        over = min(4, math.ceil(0.8 / zoom))
        large = warp(
            backdrop.bgr,
            source_from_crop / (over, over, 1),
            self._columns * over,
            self._rows * over,
        )
        bgr = cv2.resize(large, self._size_px, interpolation=cv2.INTER_AREA)
        mask_scale = np.array(backdrop.water.shape[::-1]) / size_px
        water = warp(
            backdrop.water, source_from_crop * mask_scale[:, None], self._columns, self._rows
        )
        crop_from_source = cv2.invertAffineTransform(source_from_crop)
        moved = boxes.transformed(
            np.array([label.xyxy for label in backdrop.labels]).reshape(-1, 4), crop_from_source
        )
        inside = boxes.areas(boxes.clipped(moved, self._columns, self._rows)) > 0
        labels = [replace(backdrop.labels[i], xyxy=moved[i]) for i in np.flatnonzero(inside)]
        return Crop(bgr, water, labels, backdrop.trust)

    def _places(
        self, crop: Crop, count: int, rng: np.random.Generator
    ) -> list[tuple[float, float]]:
        """Spots on the water, farthest first, and most of them close under its far edge."""
        wet = crop.water > 140
        for label in crop.labels:
            left, top, right, bottom = label.xyxy.clip(min=0).astype(int)
            wet[top:bottom, left:right] = False
        places = []
        for x in rng.uniform(2, self._columns - 2, count):
            rows = np.flatnonzero(wet[8:, int(x)]) + 8
            if len(rows):
                near_edge = min(int(rng.exponential(9)), len(rows) - 1)
                places.append(
                    (
                        x,
                        rows[near_edge if rng.random() < 0.55 else rng.integers(len(rows))]
                        + rng.random(),
                    )
                )
        return sorted(places, key=lambda place: place[1])

    def _paste(
        self, crop: Crop, drawn: DrawnObject, foot_px: tuple[float, float], rng: np.random.Generator
    ) -> None:
        rows, columns = drawn.sprite.bgra.shape[:2]
        side_px = log_uniform(rng, 5.5, 60) if rng.random() < 0.5 else log_uniform(rng, 13, 118)
        scale = min(
            side_px * (1 if drawn.kind == "aid" else 1.5) / max(rows, columns),
            1.12 * foot_px[1] / rows,
        )
        half_px = columns * scale / 2
        planned = np.array(
            [[foot_px[0] - half_px, foot_px[1] - rows * scale, foot_px[0] + half_px, foot_px[1]]]
        )
        others = np.array([label.xyxy for label in crop.labels]).reshape(-1, 4)
        if (boxes.intersections(planned, others) > 0.35 * boxes.areas(others)).any():
            return
        left, top, right, bottom = np.rint(planned[0] + (-2, -1, 2, 1)).clip(min=0).astype(int)
        before = crop.bgr[top:bottom, left:right].copy()
        around_bgr = np.array(cv2.mean(before)[:3])
        daylight = np.clip(np.percentile(crop.bgr[::8, ::8], 85) / 175, 0.35, 1.1)
        backlit = rng.uniform(0.15, 0.6) if rng.random() < 0.17 else 1.0
        cast = ((around_bgr + 40) / (around_bgr.mean() + 40)) ** rng.uniform(0, 0.6)
        blend = sprites.Blend(
            haze=rng.random() ** 2.5 * (0.6 if side_px < 40 else 0.3),
            haze_bgr=tuple(around_bgr * rng.uniform(0.85, 1.3)),
            gain_bgr=tuple(cast * daylight * backlit * rng.uniform(0.8, 1.3)),
            reflection=0.0 if rng.random() < 0.2 else log_uniform(rng, 0.04, 1.2),
            ripple_phase=rng.uniform(0, 7),
        )
        xyxy = sprites.paste(crop.bgr, drawn.sprite, foot_px, scale, blend)
        after = crop.bgr[top:bottom, left:right]
        if rng.random() < 0.4:
            after[:] = cv2.GaussianBlur(after, (3, 3), rng.uniform(0.3, 0.8))
        if drawn.kind != "clutter":
            stands_out = np.count_nonzero(cv2.absdiff(after, before).max(axis=2) > 20) >= max(
                3, rows * scale * 0.4
            )
            crop.labels.append(Label(drawn.kind if stands_out else UNCERTAIN, xyxy, drawn.colours))


def _with_detail(sprite: sprites.Sprite, photo: Array, strength: float) -> sprites.Sprite:
    grey = cv2.resize(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), sprite.bgra.shape[1::-1]).astype(
        np.float32
    )
    detail = ((grey - grey.mean()) / (grey.std() + 8)).clip(-2, 2)[..., None] * strength
    bgra = sprite.bgra.copy()
    bgra[..., :3] = (
        bgra[..., :3] * (1 + detail) + 30 * detail.clip(min=0) * (bgra[..., 3:] > 0)
    ).clip(0, 255)
    return replace(sprite, bgra=bgra)
