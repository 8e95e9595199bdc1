"""Between surveys: finds the known things again, at a fraction of a whole look's cost.

The network sees only a short strip of far things, and the others are found by their own pixels.
Where the instruments leave the aim unsure, the skyline gives it. Failing that, or unless most
things are found, it gives up for a whole look.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from chartfusion_gui.fusion.looking import Look
from chartfusion_gui.fusion.skyline import Skyline
from chartfusion_gui.fusion.tracking import Tracks
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.stereo.correlation import peak
from chartfusion_gui.vision.cuts import TILE_PX, Cut, warp
from chartfusion_gui.vision.detections import AID, Detections
from chartfusion_gui.vision.detector import Detector, joined

_MOST_PRINTS = 16
_SMALL_PX, _STRIP_PX, _STRIP_MARGIN_PX = 18.0, (384, 64), 24
_LONGEST_SIDE_PX = 24
_MARGIN_PX = 1
_LEAST_SCORE, _LEAST_FOUND_SHARE = 0.65, 0.6
_REACH_SIGMAS, _MOST_REACH_DEG, _SKYLINE_REACH_DEG = 2.5, 0.9, 0.4
_RESTLESS_FROM_DEG = 0.2


@dataclass(frozen=True, eq=False)
class Print:
    """Every `stride`th pixel round thing `row`, whose box has its middle at `middle_px` in them."""

    row: int
    bgr: Array
    stride: int
    middle_px: Array


@dataclass(frozen=True, eq=False)
class Memory:
    """What a glance needs of the surveyed picture."""

    prints: Sequence[Print] = ()
    skyline: Skyline | None = None

    @classmethod
    def of(cls, tracks: Tracks, pixels: Array) -> "Memory":
        belief, prints = tracks.belief, _prints(tracks, pixels)
        sensed = belief.pose.has_compass and belief.pose.has_tilt
        steady = sensed and belief.restless_deg.max() < _RESTLESS_FROM_DEG
        return cls(prints, None if steady or not prints else Skyline.of(belief.view, pixels))


def _cut(pixels: Array, corner: Array, size: Array, stride: int) -> Array | None:
    (left, top), (right, bottom) = corner.tolist(), (corner + size * stride).tolist()
    if min(left, top) < 0 or right > pixels.shape[1] or bottom > pixels.shape[0]:
        return None
    part = pixels[top:bottom, left:right]
    if stride > 1:
        part = cv2.resize(part, size.tolist(), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(part, cv2.COLOR_BGRA2BGR)


def _prints(tracks: Tracks, pixels: Array) -> list[Print]:
    """Of the things that were just sighted in this picture, the tallest first."""
    sighted = np.flatnonzero(np.isfinite(tracks.sighting[:, 0]))
    middles_px, sizes_px = boxes.centres(tracks.xyxy), boxes.sizes(tracks.xyxy)
    prints = []
    for row in sighted[np.argsort(-sizes_px[sighted, 1], kind="stable")].tolist():
        stride = math.ceil(sizes_px[row].max() / _LONGEST_SIDE_PX)
        size = np.ceil(sizes_px[row] / stride).astype(int) + 2 * _MARGIN_PX
        corner = np.rint(middles_px[row] - size * stride / 2).astype(int)
        if (bgr := _cut(pixels, corner, size, stride)) is not None:
            prints.append(Print(row, bgr, stride, middles_px[row] - corner))
    return prints[:_MOST_PRINTS]


def _found_px(mark: Print, pixels: Array, expected_px: Array, reach_px: Array) -> Array | None:
    steps = np.ceil(reach_px / mark.stride).astype(int) + 1
    corner = np.rint(expected_px - mark.middle_px).astype(int) - steps * mark.stride
    area = _cut(pixels, corner, mark.bgr.shape[1::-1] + 2 * steps, mark.stride)
    if area is None:
        return None
    scores = cv2.matchTemplate(area, mark.bgr, cv2.TM_CCOEFF_NORMED)
    column, row = cv2.minMaxLoc(scores)[3]
    (across, score, _), (down, other_score, _) = peak(scores[row]), peak(scores[:, column])
    if min(score, other_score) < _LEAST_SCORE:
        return None
    return np.asarray(corner + np.multiply((across, down), mark.stride) + mark.middle_px)


def _strip(foreseen: Tracks, pixels: Array) -> Cut | None:
    """Takes in as many of the smallest things as it can. Far marks crowd together."""
    xyxy = foreseen.xyxy[foreseen.in_picture]
    middles_px = boxes.centres(xyxy[boxes.sizes(xyxy)[:, 1] < _SMALL_PX])
    if not len(middles_px):
        return None
    beyond_px = middles_px[:, 0] - middles_px[:, :1]
    together = (beyond_px >= 0) & (beyond_px <= _STRIP_PX[0] - 2 * _STRIP_MARGIN_PX)
    chosen_px = middles_px[together[together.sum(axis=1).argmax()]]
    columns = TILE_PX * math.ceil((np.ptp(chosen_px[:, 0]) + 2 * _STRIP_MARGIN_PX) / TILE_PX)
    middle_px = (chosen_px.min(axis=0) + chosen_px.max(axis=0)) / 2
    corner = np.rint(middle_px - (columns / 2, _STRIP_PX[1] / 2))
    frame_from_cut = np.column_stack([np.eye(2), corner])
    bgra = warp(pixels, frame_from_cut, columns, _STRIP_PX[1])
    return Cut(cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR), frame_from_cut, is_band=True)


def _inside(xyxy: Array, strip: Cut | None) -> Array:
    if strip is None:
        return np.zeros(len(xyxy), bool)
    first_px = strip.frame_from_cut[:, 2] + 4
    last_px = first_px + strip.bgr.shape[1::-1] - 8
    return np.asarray(((xyxy[:, :2] > first_px) & (xyxy[:, 2:] < last_px)).all(axis=1))


def _aimed(
    skyline: Skyline | None, before: Tracks, foreseen: Tracks, pixels: Array
) -> tuple[Tracks, Array] | None:
    """With the degrees across and down by which each thing may be out."""
    belief = foreseen.belief
    if skyline and (attitude := skyline.aim(before.belief.view, pixels)):
        return replace(foreseen, belief=belief.aimed(attitude)), np.full(2, _SKYLINE_REACH_DEG)
    # The aim's doubt is mostly shared with the things' own bearings, so only its growth counts.
    grown_deg = np.sqrt((belief.aim_sigmas_deg**2 - before.belief.aim_sigmas_deg**2).clip(min=0.01))
    sensed, reach_deg = belief.pose.has_compass and belief.pose.has_tilt, _REACH_SIGMAS * grown_deg
    return (foreseen, reach_deg[:2]) if sensed and reach_deg.max() <= _MOST_REACH_DEG else None


def glance(
    detector: Detector, memory: Memory, before: Tracks, foreseen: Tracks, pixels: Array
) -> tuple[Look, Tracks] | None:
    """`memory` is of `before`, and `foreseen` is that carried on to this picture. It is given back
    as it was aimed.
    """
    prints, things = memory.prints, before.things
    if not (prints and len(foreseen.things) == len(things)):
        return None
    if not (aimed := _aimed(memory.skyline, before, foreseen, pixels)):
        return None
    foreseen, reach_deg = aimed
    reach_px = np.radians(reach_deg) * foreseen.belief.view.lens.focal_px
    strip, expected_px = _strip(foreseen, pixels), boxes.centres(foreseen.xyxy)
    sought = foreseen.in_picture & ~_inside(foreseen.xyxy, strip)
    wanted = [mark for mark in prints if sought[mark.row]]
    places_px = [_found_px(mark, pixels, expected_px[mark.row], reach_px) for mark in wanted]
    rows = [mark.row for mark, at_px in zip(wanted, places_px, strict=True) if at_px is not None]
    middles_px = np.reshape([at_px for at_px in places_px if at_px is not None], (-1, 2))
    xyxy = boxes.from_centres(middles_px, boxes.sizes(foreseen.xyxy[rows]))
    parts = [Detections(np.full(len(rows), AID), things.detected[rows], xyxy, things.colours[rows])]
    if strip:
        aids = joined(pixels, [detector.read(strip)]).of_kind(AID)
        parts.append(aids[_inside(aids.xyxy, strip)])
    found = Detections.joined(parts)
    expected = sum(bool(foreseen.in_picture[mark.row]) for mark in prints)
    return (Look(found), foreseen) if len(found) >= max(_LEAST_FOUND_SHARE * expected, 1) else None
