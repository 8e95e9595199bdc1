"""Where the camera is at one moment, and how well that is known."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position


@dataclass(frozen=True)
class Viewpoint:
    """With an `eye`, bearings are true and vessels are tracked over the ground. Without, both are
    relative to own ship. The doubts are standard deviations. Unless `trusted`, our own sensors
    are in doubt, and nothing is said of another's AIS.

    `view` is the best estimate, and `steady` one that turns only when the camera does.
    """

    time_s: float
    view: View
    steady: View
    eye: Position | None = None
    velocity_mps: tuple[float, float] = (0.0, 0.0)
    position_sigma_m: float = 0.0
    heading_sigma_deg: float = 0.0
    tilt_sigma_deg: float = 4.0
    height_share: float = 0.45
    focal_share: float = 0.25
    trusted: bool = False

    def run_m(self, earlier: "Viewpoint") -> Array:
        """How far east and north the camera has moved since. A GPS may jump; a speed does not."""
        mean_mps = np.add(self.velocity_mps, earlier.velocity_mps) / 2
        return np.asarray(mean_mps * (self.time_s - earlier.time_s))

    @property
    def correction_deg(self) -> float:
        return self.view.attitude.yaw_deg - self.steady.attitude.yaw_deg


def turned_boxes(xyxy: Array, then: View | None, now: View | None) -> Array:
    """Boxes carried along with the camera's turning."""
    if then is None or now is None or then == now or not len(xyxy):
        return xyxy
    centre = boxes.centres(xyxy)
    return np.asarray(
        xyxy + np.tile(np.nan_to_num(now.pixels(*then.angles_deg(centre)) - centre), 2)
    )
