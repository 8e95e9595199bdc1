"""Scores the boats in a simulated voyage's scenes against its truth."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from chartfusion_gui.datasets.truth import TrueFrame, TrueVessel
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.traffic.kalman import sight_axes

_IOU, _MOST_HIDDEN, _NARROWEST_PX = 0.5, 0.5, 12.0
_CHI_SQUARED_95 = 5.991
_ABOUT_100_M = (80.0, 120.0)


@dataclass
class TrafficTally:
    """A boat that is over half hidden, or tiny, is not missed. Nor is a box on it false."""

    _true: int = 0
    _claims: int = 0
    _pairs: Counter[tuple[int, int]] = field(default_factory=Counter)
    _errors: list[tuple[float, float, float, float]] = field(default_factory=list)
    _ais: Counter[str] = field(default_factory=Counter)
    _false_from_s: float | None = None
    _alarm_s: float | None = None

    def add(self, scene: Scene, truth: TrueFrame) -> None:
        shown = [vessel for vessel in scene.vessels if vessel.xyxy]
        xyxy, true_xyxy = (
            np.array([v.xyxy for v in vs]).reshape(-1, 4) for vs in (shown, truth.vessels)
        )
        counts = np.array([v.hidden <= _MOST_HIDDEN for v in truth.vessels], bool)
        counts &= boxes.sizes(true_xyxy)[:, 0] >= _NARROWEST_PX
        overlap = boxes.iou(xyxy, true_xyxy)
        excused = np.asarray((overlap[:, ~counts] >= _IOU).any(axis=1))
        overlap *= counts & (overlap >= _IOU)
        for row, column in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
            if overlap[row, column]:
                excused[row] = False
                self._add_match(shown[row], truth.vessels[column], scene.time_s)
        self._true += int(counts.sum())
        self._claims += int((~excused).sum())
        if self._false_from_s is None and any(vessel.false_m for vessel in truth.vessels):
            self._false_from_s = scene.time_s

    def _add_match(self, vessel: CameraVessel, true: TrueVessel, time_s: float) -> None:
        self._pairs[true.number, vessel.number] += 1
        if at := vessel.measured:
            off_m = east_north_m(at.range_m, at.bearing_deg) - east_north_m(
                true.range_m, true.bearing_deg
            )
            sigmas = sight_axes(at.bearing_deg) @ off_m / (at.sigma_m, at.across_sigma_m)
            share = abs(at.range_m / true.range_m - 1)
            self._errors.append((math.hypot(*off_m), share, float(sigmas @ sigmas), true.range_m))
        joined = vessel.ais.identity.mmsi if vessel.ais else None
        alarm = vessel.ais is not None and vessel.ais.verdict == "inconsistent"
        self._ais.update(
            fitted=true.mmsi is not None,
            right=joined is not None and joined == true.mmsi,
            wrong=joined not in (None, true.mmsi),
            accused=(alarm and not true.false_m) or (vessel.no_ais_received and bool(true.mmsi)),
        )
        if alarm and true.false_m and self._alarm_s is None:
            self._alarm_s = time_s

    def scores(self) -> dict[str, float]:
        """Without those that nothing was in view for."""
        if not self._true:
            return {}
        true_numbers, numbers = ({pair[side] for pair in self._pairs} for side in (0, 1))
        frames = np.array([[self._pairs[a, b] for b in numbers] for a in true_numbers], ndmin=2)
        kept = int(frames[linear_sum_assignment(frames, maximize=True)].sum())
        error_m, share, distance, range_m = np.array(self._errors).reshape(-1, 4).T
        about_100 = share[(_ABOUT_100_M[0] <= range_m) & (range_m <= _ABOUT_100_M[1])]
        ranged, alarmed = len(error_m) > 0, self._alarm_s and self._false_from_s
        scores = {
            "vessel_labels": self._true,
            "idf1": 2 * kept / (self._true + self._claims),
            "ranged_share": len(error_m) / self._true,
            "position_error_m": float(np.median(error_m)) if ranged else None,
            "mean_position_error_m": float(error_m.mean()) if ranged else None,
            "range_error_at_100_m": float(np.median(about_100)) if len(about_100) else None,
            "inside_95_ellipse": float(np.mean(distance <= _CHI_SQUARED_95)) if ranged else None,
            "ais_joined_share": self._ais["right"] / self._ais["fitted"]
            if self._ais["fitted"]
            else None,
            "ais_wrong_joins": self._ais["wrong"],
            "ais_wrongly_doubted": self._ais["accused"],
            "false_position_caught_s": (self._alarm_s or 0) - alarmed if alarmed else None,
        }
        return {name: value for name, value in scores.items() if value is not None}
