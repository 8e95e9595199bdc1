"""A disparity, and the depth that it means."""

from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.geometry.frames import Array

# Rectification is never better than this, however well the pictures match.
RIG_SIGMA_PX = 0.25


@dataclass(frozen=True)
class Disparity:
    """`sigma_px` is the matching's error alone.

    Between frames taken at different times, the true value is larger by `per_receding_px` times
    the share by which the depth grows each second.
    """

    value_px: float
    sigma_px: float
    per_receding_px: float = 0.0

    def less(self, drift_px: float) -> "Disparity":
        return replace(self, value_px=self.value_px - drift_px)

    def depth_m(self, focal_px: float, baseline_m: float) -> tuple[float, float] | None:
        """With its standard deviation. None when the thing cannot be told from infinitely far."""
        sigma_px = float(np.hypot(self.sigma_px, RIG_SIGMA_PX))
        if self.value_px < 3 * sigma_px:
            return None
        depth_m = focal_px * baseline_m / self.value_px
        return depth_m, depth_m * sigma_px / self.value_px


@dataclass(frozen=True)
class Search:
    """Where to look in the other picture: from `least_px` to `most_px` further left, and
    `rows_px` up or down. The thing's size may differ by `growth_share`.
    """

    least_px: float
    most_px: float
    rows_px: float = 0.0
    growth_share: float = 0.0

    @classmethod
    def synchronised(cls, picture: Array, xyxy: Array, least_px: float) -> "Search":
        """Nothing worth ranging is narrower than an eighth of the baseline."""
        return cls(least_px, min(0.6 * picture.shape[1], 8 * float(xyxy[2] - xyxy[0])))
