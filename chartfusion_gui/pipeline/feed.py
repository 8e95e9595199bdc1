"""What the window asks of a replay and of a live session alike."""

from dataclasses import dataclass
from typing import Protocol

from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.pipeline.meters import Meters
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.own_ship import Health
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.traffic.lookout import Traffic


@dataclass(frozen=True)
class Moment:
    """A frame with the scene that belongs on it. If the camera is lost, the frame is an old one."""

    scene: Scene
    frame: Frame | None
    camera: Health
    traffic: Traffic | None = None

    @property
    def frozen(self) -> bool:
        return self.frame is not None and self.camera is Health.LOST


class Feed(Protocol):
    model: FusionModel
    meters: Meters

    @property
    def situation(self) -> Situation: ...

    @property
    def camera_names(self) -> list[str]: ...

    def choose_camera(self, index: int) -> None: ...

    def set_limits(self, cpa_m: float, tcpa_s: float) -> None: ...

    def moment(self) -> Moment:
        """Never waits for a worker. Returns the same object while nothing has changed."""

    def close(self) -> None: ...
