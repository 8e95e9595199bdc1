"""Keeps many boats apart from frame to frame, by motion, appearance and range."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.geometry import boxes
from chartfusion_gui.traffic.kalman import GATE
from chartfusion_gui.traffic.measurements import Measurement
from chartfusion_gui.traffic.tracks import Track
from chartfusion_gui.traffic.viewpoint import Viewpoint
from chartfusion_gui.vision.detections import SHOWN_FROM, VESSEL

SURE_SCORE = float(SHOWN_FROM[VESSEL])
SHOWN_BELIEF, _FULL_BELIEF = 1.0, 4.0
_KEPT_FOR_S = 40.0
_WORST_COST, _FOLLOWED_COST = 18.0, 11.0
_LOOKS_SIGMA = 0.035
_INSIDE_SHARE, _SAME_BOAT_IOU = 0.6, 0.7


@dataclass(frozen=True)
class Tracking:
    """The tracks as of `at`, and how many there have ever been."""

    at: Viewpoint
    tracks: tuple[Track, ...] = ()
    count: int = 0

    @property
    def shown(self) -> list[Track]:
        return [track for track in self.tracks if track.belief >= SHOWN_BELIEF]

    def step(self, at: Viewpoint, measurements: Sequence[Measurement]) -> "Tracking":
        step_s, count = at.time_s - self.at.time_s, self.count
        recent = (track for track in self.tracks if at.time_s - track.detected_s <= _KEPT_FOR_S)
        tracks = [track.predicted(self.at, at) for track in recent]
        covered = _covered(tracks)
        pairs = _associate(tracks, covered, measurements, at, step_s)
        kept = []
        for column, track in enumerate(tracks):
            if (row := pairs.get(column)) is not None:
                seen = measurements[row]
                belief = min(track.belief + _evidence(seen.score, step_s), _FULL_BELIEF)
                track = replace(track.updated(seen, at, step_s, covered[column]), belief=belief)
            elif not (covered[column] and track.belief > SHOWN_BELIEF):
                track = replace(track, belief=track.belief - 0.5 * _weight(step_s))
            lens = at.view.lens
            in_view = boxes.areas(boxes.clipped(track.xyxy, lens.width_px, lens.height_px)) > 0
            if track.belief > 0 and in_view:
                kept.append(track)
        kept = [track for track in kept if not _is_double(track, kept, at)]
        for row, seen in sorted(enumerate(measurements), key=lambda pair: -pair[1].score):
            unused = seen.score >= SURE_SCORE and row not in pairs.values()
            if unused and not _repeats(seen, kept, at, step_s):
                count += 1
                kept.append(Track.first(count, seen, at, SHOWN_BELIEF))
        return Tracking(at, tuple(kept), count)


def _weight(step_s: float) -> float:
    """What one frame counts for. Frames close together mostly repeat each other."""
    return min(1.0, 2 * step_s)


def _evidence(score: float, step_s: float) -> float:
    return _weight(step_s) * float(np.interp(score / SURE_SCORE, [0, 0.75, 1.3], [-0.35, 0, 1]))


def _is_double(track: Track, tracks: Sequence[Track], at: Viewpoint) -> bool:
    """Whether an older track has just been found on the same box, moving the same way."""
    return any(
        older.number < track.number
        and older.seen_s == track.seen_s == at.time_s
        and boxes.iou(older.xyxy[None], track.xyxy[None])[0, 0] > _SAME_BOAT_IOU
        and older.speed_px is not None
        and track.speed_px is not None
        and abs(older.speed_px[0] - track.speed_px[0]) < 2 + 0.1 * abs(older.speed_px[0])
        for older in tracks
    )


def _repeats(seen: Measurement, tracks: Sequence[Track], at: Viewpoint, step_s: float) -> bool:
    """A wheelhouse is often detected as a boat of its own, and two boats together as a third."""
    for track in tracks:
        shared = float(boxes.intersections(seen.xyxy[None], track.xyxy[None])[0, 0])
        alike = track.moves_as(seen, at, step_s) if seen.speed_px is not None else None
        if seen.nearness and track.misfit(seen.nearness, at) > 4 * GATE:
            alike = False
        inside = shared > _INSIDE_SHARE * boxes.areas(seen.xyxy) and alike is not False
        around = shared > _INSIDE_SHARE * boxes.areas(track.xyxy) and alike
        if track.seen_s == at.time_s and (inside or around):
            return True
    return False


def _covered(tracks: Sequence[Track]) -> list[bool]:
    """Whether each boat's box meets that of another which is well believed and may be nearer."""
    xyxy = np.array([track.xyxy for track in tracks]).reshape(-1, 4)
    believed = np.array([track.belief > 1.5 * SHOWN_BELIEF for track in tracks], bool)
    shares = boxes.intersections(xyxy, xyxy) / boxes.areas(xyxy)[:, None]
    np.fill_diagonal(shares, 0)
    nearer = xyxy[:, 3] > xyxy[:, 3:] - 2
    covered: list[bool] = ((shares > np.where(nearer, 0.1, 0.2)) & believed).any(axis=1).tolist()
    return covered


def _associate(
    tracks: Sequence[Track],
    covered: Sequence[bool],
    measurements: Sequence[Measurement],
    at: Viewpoint,
    step_s: float,
) -> dict[int, int]:
    """The measurement of each track that has one. A faint detection, a track that has been lost
    and one that is barely believed each cost more, so they get what the others leave.
    """
    costs = np.array(
        [
            [_cost(track, hidden, seen, at, step_s) for seen in measurements]
            for track, hidden in zip(tracks, covered, strict=True)
        ]
    ).reshape(len(tracks), len(measurements))
    columns, rows = linear_sum_assignment(costs.clip(max=_WORST_COST))
    return {
        column: row
        for column, row in zip(columns.tolist(), rows.tolist(), strict=True)
        if costs[column, row] < _WORST_COST
    }


def _cost(track: Track, covered: bool, seen: Measurement, at: Viewpoint, step_s: float) -> float:
    """About a squared Mahalanobis distance."""
    if seen.follows is not None:
        return _FOLLOWED_COST if seen.follows == track.number else _WORST_COST
    since_s, lens = at.time_s - track.seen_s, at.view.lens
    expected = boxes.clipped(track.xyxy, lens.width_px, lens.height_px)
    size_px = np.maximum(boxes.sizes(expected), boxes.sizes(seen.xyxy)) + 6
    left_px, _, right_px, foot_px = (seen.xyxy - expected).tolist()
    speed_px = 0.0 if track.speed_px is None else float(track.speed_px[0])
    speed_misfit, guessed_s, moved_px = track.speed_misfit(seen, step_s), since_s, 0.0
    if seen.speed_px is not None and speed_misfit < GATE:
        # The box was found in the frame before, so only the time until then is guessed.
        guessed_s, moved_px = since_s - step_s, (seen.speed_px[0] - speed_px) * step_s
    offsets_px = [(left_px + right_px) / 2, *[left_px, right_px] * (covered or not seen.whole)]
    across_px = min(abs(offset_px - moved_px) for offset_px in offsets_px)
    wander_px = (
        0.5 * size_px[0]
        if track.speed_px is None
        else 0.01 * size_px[0] + 0.1 * abs(speed_px) * (1 if track.paced else 3)
    )
    sigma_px = math.hypot(0.15 * size_px[0], wander_px * guessed_s)
    if across_px > 4 * sigma_px:
        return _WORST_COST
    foot_sigma_px = min(size_px[1], 0.5 * size_px[0]) * (0.12 + 0.01 * since_s) + 1
    growth = np.log((boxes.sizes(seen.xyxy) + 4) / (boxes.sizes(expected) + 4))
    looks = 1 - float(track.appearance @ seen.appearance)
    return float(
        (across_px / sigma_px) ** 2
        + (foot_px / foot_sigma_px) ** 2
        + np.minimum((growth / 0.35) ** 2, 4).sum()
        + (1.5 if seen.speed_px is None else min(1.5 * math.log1p(speed_misfit / 2), 6.0))
        + min(looks / _LOOKS_SIGMA * (0.5 if covered else 1.0), 6.0)
        + min(1.5 * math.log1p(track.misfit(seen.nearness, at) / 2), 6.0)
        + 3 * max(0.0, 1 - seen.score / SURE_SCORE)
        + 1.5 * (1 - track.belief / _FULL_BELIEF)
        + math.log1p(since_s - step_s) / 2
    )
