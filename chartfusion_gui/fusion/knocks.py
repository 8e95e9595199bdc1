"""Tells a knocked camera or compass from a noisy reading: a knock's error stays."""

from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.fusion.belief import AIM_SWAYS, PITCH, ROLL, YAW, Belief
from chartfusion_gui.fusion.levelling import Shores, tilt_deg
from chartfusion_gui.geometry.frames import Array

KNOCK_DEG = 4.0
_STAYS_S = 3.0
_LEAST_DEG = 1.5
_NOISE_SIGMAS = 3.0


@dataclass(frozen=True)
class KnockWatch:
    knocked_s: float = -np.inf
    steady_s: float = np.inf

    def revised(
        self, belief: Belief, waterline_px: Array, shores: Shores | None
    ) -> tuple["KnockWatch", Belief]:
        """After a knock, the belief learns the lasting errors again."""
        pose = belief.pose
        least_deg = np.hypot(_LEAST_DEG, _NOISE_SIGMAS * belief.restless_deg)
        sensed = np.array([pose.has_compass, pose.has_tilt, pose.has_tilt])
        swayed = (sensed & (np.abs(belief.mean[AIM_SWAYS]) > least_deg)).any()
        # A ship or a near shore can lower the water's edge, but only a tilted camera can lift it.
        lifted = (
            pose.has_tilt
            and len(waterline_px)
            and tilt_deg(belief.view, waterline_px, shores)[0] > least_deg[1]
        )
        if not (swayed or lifted) or np.isinf(self.steady_s):
            return replace(self, steady_s=pose.time_s), belief
        if pose.time_s - self.steady_s < _STAYS_S:
            return self, belief
        belief = belief.settled_in() if swayed else belief.loosened([YAW, PITCH, ROLL], KNOCK_DEG)
        return KnockWatch(
            self.knocked_s if belief.is_starting else pose.time_s, pose.time_s
        ), belief
