"""Joins what several cuts of one picture found into one detection an object."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.cuts import Cut
from chartfusion_gui.vision.detections import Detections

# The sizes, in a cut's own pixels, at which the network judges an object well.
_CLEAR_FROM_PX = 14.0
_CLEAR_TO_PX = 130.0
_SAME_OBJECT_IOU = 0.35
_PART_OF_OBJECT = 0.75


def merged(
    cuts: Sequence[Cut], parts: Sequence[Detections], width_px: int, height_px: int
) -> Detections:
    """`parts` are in their cuts' pixels. The result is in the picture's, strongest first."""
    found = Detections.joined(
        [
            replace(part, xyxy=boxes.transformed(part.xyxy, cut.frame_from_cut))
            for cut, part in zip(cuts, parts, strict=True)
        ]
    )
    shrinks = np.array([cut.shrink for cut in cuts])
    own = np.repeat(np.eye(len(cuts), dtype=bool), [len(part) for part in parts], axis=0)
    held = np.column_stack([cut.holds(found.xyxy) for cut in cuts])
    side_px = boxes.sizes(found.xyxy).max(axis=1)[:, None] / shrinks
    inside = boxes.clipped(found.xyxy, width_px, height_px)
    # A speck is believed only from the finest cut that holds it. Coarser ones make it too large.
    finer = (held & (shrinks < (own @ shrinks)[:, None])).any(axis=1)
    usable = ~(finer & (side_px[own] < _CLEAR_FROM_PX)) & (
        boxes.areas(inside) > 0.4 * boxes.areas(found.xyxy)
    )
    rank = (
        found.scores
        * np.interp(side_px[own], [6, 24, 110, 220], [0.6, 1, 1, 0.6])
        * np.where(held[own], 1, 0.4)
    )
    order = np.flatnonzero(usable)[np.argsort(-rank[usable], kind="stable")]
    found, own = replace(found, xyxy=inside)[order], own[order]
    voters = own | (held & (side_px >= 1.3 * _CLEAR_FROM_PX) & (side_px <= _CLEAR_TO_PX))[order]

    area, shared = boxes.areas(found.xyxy), boxes.intersections(found.xyxy, found.xyxy)
    same_kind = found.kinds[:, None] == found.kinds
    overlapping = shared > _SAME_OBJECT_IOU * (area[:, None] + area - shared)
    same = same_kind & overlapping
    # Every cut that should have seen the object has a say, so what one alone imagines fades.
    votes = np.column_stack(
        [(same[:, cut] * found.scores[cut]).max(axis=1, initial=0) for cut in own.T]
    )
    scores = ((votes * voters).sum(axis=1) / voters.sum(axis=1) + votes.max(axis=1)) / 2
    # A finer cut sees a topmark or a wheelhouse as an object of its own.
    holds = same_kind & ~same & (shared > _PART_OF_OBJECT * area) & (area[:, None] > area)
    free = ~(holds & (scores[:, None] > 0.8 * scores)).any(axis=0)
    rows = _firsts(same, free)
    return replace(found, scores=scores)[rows[np.argsort(-scores[rows], kind="stable")]]


def distinct(found: Detections) -> Detections:
    """From detections that are strongest first, drop each that repeats or is part of an earlier
    one. Repeats have a say in the box.
    """
    same_kind = found.kinds[:, None] == found.kinds
    overlap = boxes.iou(found.xyxy, found.xyxy) * same_kind
    inside = boxes.intersections(found.xyxy, found.xyxy) > _PART_OF_OBJECT * boxes.areas(found.xyxy)
    rows = _firsts((overlap > _SAME_OBJECT_IOU) | (inside & same_kind), np.ones(len(found), bool))
    votes = (overlap[rows] > _SAME_OBJECT_IOU) * found.scores**2
    return replace(found[rows], xyxy=votes @ found.xyxy / votes.sum(axis=1, keepdims=True))


def _firsts(displaces: Array, free: Array) -> Array:
    """The free rows that no earlier kept row displaces."""
    kept, free = [], free.copy()
    for i in range(len(free)):
        if free[i]:
            kept.append(i)
            free &= ~displaces[i]
    return np.array(kept, dtype=int)
