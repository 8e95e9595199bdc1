"""One boat's track: its box and looks in the picture, and its place on the water."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import RangeSource
from chartfusion_gui.traffic.kalman import GATE, Estimate
from chartfusion_gui.traffic.measurements import Measurement, Nearness
from chartfusion_gui.traffic.viewpoint import Viewpoint, turned_boxes

_BOX_SETTLES_S, _SPEED_SETTLES_S, _LOOKS_SETTLE_S = 1.2, 1.0, 6.0
RANGE_LASTS_S = 12.0
# Ranges refused for this long, and at least three, mean that the filter is what is wrong.
_REFUSED_FOR_S = 1.5
_WOBBLE_DEG = 0.15


@dataclass(frozen=True)
class Ranged:
    """`bias` is the error in nearness that all of its ranges share, which no filter removes."""

    estimate: Estimate
    source: RangeSource
    bias: float
    ranged_s: float
    refused: int = 0


@dataclass(frozen=True)
class Track:
    """As of the tracker's last step. It was last found at `seen_s`, and by the detector at
    `detected_s`. `belief` grows with confident detections and shrinks with misses. It is `paced`
    once its motion has been matched in the pixels, and not only guessed from its boxes.
    """

    number: int
    born_s: float
    seen_s: float
    detected_s: float
    xyxy: Array
    speed_px: Array | None
    appearance: Array
    belief: float
    ranged: Ranged | None = None
    paced: bool = False

    @classmethod
    def first(cls, number: int, seen: Measurement, at: Viewpoint, belief: float) -> "Track":
        now_s = at.time_s
        track = cls(number, now_s, now_s, now_s, seen.xyxy, seen.speed_px, seen.appearance, belief)
        return replace(
            track, ranged=track._ranged_by(seen, at, 1.0), paced=seen.speed_px is not None
        )

    def predicted(self, then: Viewpoint, now: Viewpoint) -> "Track":
        seconds, ranged = now.time_s - then.time_s, self.ranged
        xyxy = turned_boxes(self.xyxy[None], then.steady, now.steady)[0]
        if self.speed_px is not None:
            xyxy = xyxy + np.tile(self.speed_px * seconds, 2)
        same_frame = (then.eye is None) == (now.eye is None)
        if ranged and same_frame and now.time_s - ranged.ranged_s <= RANGE_LASTS_S:
            estimate = ranged.estimate.predicted(seconds, now.run_m(then))
            estimate = estimate.turned(now.correction_deg - then.correction_deg)
            return replace(self, xyxy=xyxy, ranged=replace(ranged, estimate=estimate))
        return replace(self, xyxy=xyxy, ranged=None)

    def updated(self, seen: Measurement, at: Viewpoint, step_s: float, covered: bool) -> "Track":
        """Of a track that has been predicted to this moment, `step_s` after the step before.

        A `covered` boat is detected only in part, so its box follows its motion more.
        """
        since_s = at.time_s - self.seen_s
        known_px = np.zeros(2) if self.speed_px is None else self.speed_px
        off_px = boxes.centres(seen.xyxy) - boxes.centres(self.xyxy)
        trust = 0.25 if covered else 1.0
        change_px = np.zeros(2) if seen.speed_px is None else seen.speed_px - known_px
        # A sudden change of speed is believed only if the box has moved as it says.
        borne_out = not covered and abs(off_px[0] - change_px[0] * since_s) < abs(off_px[0]) / 2
        if paced := borne_out or self.moves_as(seen, at, step_s):
            share = 1 - math.exp(-since_s / _SPEED_SETTLES_S) * (self.paced and not borne_out)
            speed_px, moved_px = known_px + share * change_px, change_px * step_s
        elif self.speed_px is None:
            speed_px, moved_px = off_px / (since_s + 0.2) * (1, 0.3), off_px
        else:
            speed_px = known_px + trust * off_px / (since_s + 2.0) * (1, 0.3)
            moved_px = trust * off_px / 2
        expected = self.xyxy + np.tile(moved_px, 2)
        box_share = 1 - math.exp(-since_s / _BOX_SETTLES_S)
        box_share = max(box_share * trust, since_s / (at.time_s - self.born_s + since_s))
        looks_share = (1 - math.exp(-since_s / _LOOKS_SETTLE_S)) * trust**2
        looks = self.appearance + looks_share * (seen.appearance - self.appearance)
        return replace(
            self,
            seen_s=at.time_s,
            detected_s=at.time_s if seen.score else self.detected_s,
            xyxy=expected + box_share * bool(seen.score) * (seen.xyxy - expected),
            speed_px=speed_px,
            paced=paced or self.paced,
            appearance=looks / max(float(np.linalg.norm(looks)), 1e-9),
            ranged=self._ranged_by(replace(seen, whole=seen.whole and not covered), at, since_s),
        )

    def moves_as(self, seen: Measurement, at: Viewpoint, step_s: float) -> bool:
        """Whether the pixels that were matched in a box are this boat's, and not another's."""
        return self.speed_misfit(seen, step_s) < GATE and self.misfit(seen.nearness, at) < 4 * GATE

    def speed_misfit(self, seen: Measurement, step_s: float) -> float:
        """How badly a box's own motion suits this track, as a squared Mahalanobis distance."""
        if seen.speed_px is None:
            return math.inf
        if self.speed_px is None:
            return 1.0
        width_px, speed_px = float(boxes.sizes(self.xyxy)[0]), float(self.speed_px[0])
        sigma_px = 0.02 * width_px + 0.12 * abs(speed_px) + 1 / step_s
        return (float(seen.speed_px[0] - speed_px) / sigma_px / (1 if self.paced else 3)) ** 2

    def misfit(self, nearness: Nearness | None, at: Viewpoint) -> float:
        """How badly a range suits this track, as a squared Mahalanobis distance."""
        if self.ranged is None or nearness is None or nearness.source != self.ranged.source:
            return 1.0
        return self.ranged.estimate.misfit(nearness, at)

    def _ranged_by(self, seen: Measurement, at: Viewpoint, since_s: float) -> Ranged | None:
        ranged, nearness, view = self.ranged, seen.nearness, at.view
        bearing_deg = float(view.angles_deg(boxes.centres(seen.xyxy)[None])[0][0])
        width_px = float(max(boxes.sizes(seen.xyxy)[0], boxes.sizes(self.xyxy)[0]))
        sigma_px = 1 + width_px * (0.03 if seen.whole else 0.2)
        sigma_deg = math.hypot(
            math.degrees(sigma_px / view.lens.focal_px), _WOBBLE_DEG * any(at.velocity_mps)
        )
        if nearness:
            better = ranged and nearness.source == "stereo" != ranged.source
            astray = ranged and ranged.refused >= 3 and at.time_s - ranged.ranged_s > _REFUSED_FOR_S
            if ranged is None or better or (astray and nearness.source == ranged.source):
                estimate = Estimate.first(bearing_deg, sigma_deg, nearness)
                return Ranged(estimate, nearness.source, nearness.bias, at.time_s)
        if ranged is None:
            return None
        estimate = ranged.estimate.with_bearing(bearing_deg, sigma_deg, since_s)
        if nearness and nearness.source != ranged.source:
            # A waterline's bias is not the one that this track allows for.
            rough = replace(nearness, sigma=2 * nearness.whole_sigma)
            estimate = estimate.with_nearness(rough, at, since_s)
        if nearness is None or nearness.source != ranged.source:
            return replace(ranged, estimate=estimate)
        if (misfit := estimate.misfit(nearness, at)) > GATE:
            estimate = estimate.surprised(misfit, since_s)
            return replace(ranged, estimate=estimate, refused=ranged.refused + 1)
        estimate = estimate.with_nearness(nearness, at, since_s)
        return Ranged(estimate, ranged.source, nearness.bias, at.time_s)
