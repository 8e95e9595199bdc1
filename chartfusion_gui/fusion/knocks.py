"""Tells a knocked camera or compass from a noisy reading: a knock's error stays."""

from dataclasses import dataclass, field, replace

import numpy as np

from chartfusion_gui.fusion.belief import AIM_SWAYS, PITCH, ROLL, YAW, Belief
from chartfusion_gui.fusion.levelling import Shores, tilt_deg
from chartfusion_gui.geometry.frames import Array

KNOCK_DEG = 4.0
_STAYS_S = 3.0
_LEAST_DEG = 1.5
_NOISE_SIGMAS = 3.0
_FOLLOWS = 0.02


@dataclass(frozen=True, eq=False)
class KnockWatch:
    """`usual_deg` is how far the yaw, pitch and roll have swayed when nothing was amiss."""

    knocked_s: float = -np.inf
    steady_s: float = np.inf
    usual_deg: Array = field(default_factory=lambda: np.zeros(3))

    def revised(
        self, belief: Belief, waterline_px: Array, shores: Shores | None
    ) -> tuple["KnockWatch", Belief]:
        """After a knock, the belief learns the lasting errors again."""
        pose = belief.pose
        least_deg = np.hypot(
            _LEAST_DEG, _NOISE_SIGMAS * np.maximum(self.usual_deg, belief.restless_deg)
        )
        sensed = np.array([pose.has_compass, pose.has_tilt, pose.has_tilt])
        swayed = (sensed & (np.abs(belief.mean[AIM_SWAYS]) > least_deg)).any()
        # A ship or a near shore can lower the water's edge, but only a tilted camera can lift it.
        lifted = (
            pose.has_tilt
            and len(waterline_px)
            and tilt_deg(belief.view, waterline_px, shores)[0] > least_deg[1]
        )
        if not (swayed or lifted) or np.isinf(self.steady_s):
            variance = self.usual_deg**2 * (1 - _FOLLOWS) + belief.mean[AIM_SWAYS] ** 2 * _FOLLOWS
            return KnockWatch(self.knocked_s, pose.time_s, np.sqrt(variance)), belief
        if pose.time_s - self.steady_s < _STAYS_S:
            return self, belief
        belief = belief.settled_in() if swayed else belief.loosened([YAW, PITCH, ROLL], KNOCK_DEG)
        knocked_s = self.knocked_s if belief.is_starting else pose.time_s
        return replace(self, knocked_s=knocked_s, steady_s=pose.time_s), belief
