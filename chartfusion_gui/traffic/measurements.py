"""What one frame says of one boat."""

import math
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import horizon_dip_deg
from chartfusion_gui.scene.vessels import RangeSource
from chartfusion_gui.stereo.disparity import Disparity
from chartfusion_gui.traffic.viewpoint import Viewpoint

# A range that errs by more is withheld.
_WORST_SHARE, _WORST_DIP_SHARE = 1 / 3, 0.18
_CALIBRATED_SHARE = 0.005


@dataclass(frozen=True)
class Nearness:
    """One over the range, in which both a disparity's and a waterline's errors are Gaussian.

    `sigma` is new in each frame, and `bias` is shared by all. The true value is larger by
    `per_receding` times the share by which the depth grows each second. A `rough` one can only
    contradict another.
    """

    source: RangeSource
    per_m: float
    sigma: float
    bias: float
    per_receding: float = 0.0
    rough: bool = False

    @property
    def whole_sigma(self) -> float:
        return math.hypot(self.sigma, self.bias)

    def agrees_with(self, other: "Nearness") -> bool:
        return abs(self.per_m - other.per_m) < 3.5 * math.hypot(self.whole_sigma, other.whole_sigma)

    @property
    def usable(self) -> bool:
        return not self.rough and self.whole_sigma < _WORST_SHARE * self.per_m


@dataclass(frozen=True)
class Measurement:
    """`speed_px` is the box's own motion since the frame before, where that was found. Some of a
    boat that is not `whole` is hidden. A box that was not detected, but only followed, names the
    track that it `follows`.
    """

    xyxy: Array
    score: float
    appearance: Array
    speed_px: Array | None = None
    nearness: Nearness | None = None
    whole: bool = True
    follows: int | None = None


def by_stereo(
    disparity: Disparity, rig_sigma_px: float, focal_px: float, baseline_m: float, ray: Array
) -> Nearness:
    """`ray` points at the boat, at unit depth."""
    per_px = 1 / (focal_px * baseline_m * float(np.linalg.norm(ray)))
    return Nearness(
        "stereo",
        disparity.value_px * per_px,
        disparity.sigma_px * per_px,
        math.hypot(rig_sigma_px, _CALIBRATED_SHARE * disparity.value_px) * per_px,
        disparity.per_receding_px * per_px,
    )


def by_waterline(xyxy: Array, at: Viewpoint) -> Nearness | None:
    """From how far below the horizon the foot of the box lies."""
    view = at.view
    foot_px = np.array([[boxes.centres(xyxy)[0], xyxy[3]]])
    dip = math.tan(math.radians(-float(view.angles_deg(foot_px)[1][0])))
    horizon = math.radians(horizon_dip_deg(view.height_m))
    if dip <= horizon or xyxy[3] >= view.lens.height_px - 2:
        return None
    # The earth's curve lowers a point at range r by r / 2R.
    per_m = (dip + math.sqrt(dip**2 - horizon**2)) / (2 * view.height_m)
    edge_px = 0.7 + 0.03 * float(boxes.sizes(xyxy).min())
    edge = edge_px / view.lens.focal_px / view.height_m
    tilt = math.radians(at.tilt_sigma_deg) / view.height_m
    nearness = Nearness(
        "single camera",
        per_m,
        edge,
        math.hypot(
            tilt,
            edge,
            per_m * math.hypot(at.height_share, at.focal_share),
        ),
    )
    # Near the horizon, the boats that seemed rangeable would be those whose boxes sag the most.
    return replace(nearness, rough=math.hypot(tilt, edge) > _WORST_DIP_SHARE * per_m)
