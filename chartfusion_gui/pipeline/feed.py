"""What the window asks of a replay and of a live session alike."""

from dataclasses import dataclass
from typing import Protocol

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


class Feed(Protocol):
    situation: Situation

    @property
    def camera_names(self) -> list[str]: ...

    def choose_camera(self, index: int) -> None: ...

    def moment(self) -> Moment:
        """Never waits for a worker. Returns the same object while nothing has changed."""

    def close(self) -> None: ...
