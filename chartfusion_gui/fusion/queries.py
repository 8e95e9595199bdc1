"""Chart marks as questions to put to a picture: where each should be, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import elevation_deg
from chartfusion_gui.scene.features import (
    SEEN_COLOURS,
    Mark,
    swing_m,
    typical_aspect,
    typical_height_m,
)

_LOOKS_LIKE = {"orange": "red", "amber": "yellow"}


@dataclass(frozen=True)
class Doubt:
    """Standard deviations of the errors that every mark in one picture shares."""

    heading_deg: float
    tilt_deg: float
    position_m: float
    focal_share: float
    height_share: float


@dataclass(frozen=True)
class Queries:
    view: View
    doubt: Doubt
    marks: Sequence[Mark]
    range_m: Array
    bearing_deg: Array

    def __len__(self) -> int:
        return len(self.marks)

    @cached_property
    def off_axis_deg(self) -> Array:
        return wrap_deg(self.bearing_deg - self.view.attitude.yaw_deg)

    @cached_property
    def _safe_range_m(self) -> Array:
        return np.maximum(self.range_m, 3.0)

    @cached_property
    def foot_deg(self) -> Array:
        """The elevation of the waterline."""
        return elevation_deg(self._safe_range_m, -self.view.height_m)

    @cached_property
    def height_deg(self) -> Array:
        height_m = np.array([typical_height_m(mark) for mark in self.marks])
        return np.asarray(
            elevation_deg(self._safe_range_m, height_m - self.view.height_m) - self.foot_deg
        )

    @cached_property
    def aspect(self) -> Array:
        return np.array([typical_aspect(mark) for mark in self.marks])

    @cached_property
    def colours(self) -> Array:
        return colours_of(self.marks)

    @cached_property
    def place_share(self) -> Array:
        """The error in each mark's place relative to us, as a share of its range."""
        return np.asarray(
            np.hypot([swing_m(mark) for mark in self.marks], self.doubt.position_m)
            / self._safe_range_m
        )

    @cached_property
    def own_bearing_sigma_deg(self) -> Array:
        """Without the heading's error, which moves all marks alike."""
        focal_rad = (
            self.doubt.focal_share * np.sin(np.radians(2 * self.off_axis_deg.clip(-45, 45))) / 2
        )
        return np.asarray(np.degrees(np.hypot(np.arctan(self.place_share), focal_rad)) + 0.05)

    @cached_property
    def bearing_sigma_deg(self) -> Array:
        return np.asarray(np.hypot(self.own_bearing_sigma_deg, self.doubt.heading_deg))

    @cached_property
    def own_foot_sigma_deg(self) -> Array:
        """Without the errors of roll and pitch."""
        share = np.hypot(self.place_share, self.doubt.height_share)
        return np.asarray(np.abs(self.foot_deg) * share + 0.1 * self.height_deg + 0.06)

    @cached_property
    def foot_sigma_deg(self) -> Array:
        return np.asarray(np.hypot(self.own_foot_sigma_deg, self.doubt.tilt_deg))

    @cached_property
    def height_px(self) -> Array:
        """As at the middle of the picture, wherever the mark lies."""
        return np.asarray(self.height_deg * np.radians(self.view.lens.focal_px))

    @cached_property
    def xyxy(self) -> Array:
        """The box that chart and sensors alone predict. NaN behind the camera."""
        return box_at(self.view, self.bearing_deg, self.foot_deg, self.height_deg, self.aspect)

    @cached_property
    def in_picture(self) -> Array:
        return self.view.lens.holds(boxes.centres(self.xyxy))


def colours_of(marks: Sequence[Mark]) -> Array:
    """Which of SEEN_COLOURS each mark carries. A row of zeros where the chart does not say."""
    carried = [{_LOOKS_LIKE.get(name, name) for name in mark.colours} for mark in marks]
    rows = [[name in names for name in SEEN_COLOURS] for names in carried]
    return np.array(rows, dtype=float).reshape(-1, len(SEEN_COLOURS))


def colour_odds(charted: Array, seen: Array) -> Array:
    """The log likelihood ratio of each thing's colours being each mark's, shape (things, marks)."""
    agreeing = (seen[:, None] * charted).max(axis=2)
    clashing = (seen[:, None] * (1 - charted)).max(axis=2)
    return np.asarray(
        np.log((agreeing + 0.15) / (clashing + 0.15)).clip(max=0.7) * charted.any(axis=1)
    )


def box_at(
    view: View, bearing_deg: Array, foot_deg: Array, height_deg: Array, aspect: Array
) -> Array:
    """The boxes of upright things. `angles_of` undoes it."""
    ends = view.pixels(np.tile(bearing_deg, 2), np.concatenate([foot_deg, foot_deg + height_deg]))
    foot_px, top_px = np.split(ends, 2)
    height_px = np.hypot(*(top_px - foot_px).T)
    return boxes.from_centres(
        (foot_px + top_px) / 2, np.column_stack([height_px * aspect, height_px])
    )


def angles_of(view: View, xyxy: Array) -> tuple[Array, Array, Array, Array]:
    """The bearing, the waterline's elevation, the angular height and the aspect of boxes."""
    centre, size = boxes.centres(xyxy), boxes.sizes(xyxy).clip(min=0.5)
    bearing_deg, middle_deg = view.angles_deg(centre)
    nudged_px = view.pixels(bearing_deg, middle_deg + 0.1)
    height_deg = 0.1 * size[:, 1] / np.hypot(*(nudged_px - centre).T)
    return bearing_deg, middle_deg - height_deg / 2, height_deg, size[:, 0] / size[:, 1]
