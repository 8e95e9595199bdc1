"""The hull, and where each camera sits on it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from chartfusion_gui.geometry.camera import NO_DISTORTION, Distortion, Lens, View
from chartfusion_gui.geometry.frames import Attitude

USUAL_TOLERANCE_S = 1.0


class Setting(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Site(Setting):
    """Where a camera on shore stands, and the true bearing that it faces."""

    lat_deg: float = Field(ge=-90, le=90)
    lon_deg: float = Field(ge=-180, le=180)
    heading_deg: float
    heading_sigma_deg: float = Field(default=1.0, gt=0)


class Boat(Setting):
    """Places on board are metres aft of the bow and to starboard of the centre line.

    A vessel is dangerous if it will pass within `cpa_limit_m` in under `tcpa_limit_s`. With a
    `site` there is no boat: the cameras are on shore.
    """

    length_m: float = Field(default=10.0, gt=0, le=500)
    beam_m: float = Field(default=3.2, gt=0, le=100)
    antenna_from_bow_m: float = 5.0
    antenna_starboard_m: float = 0.0
    flip_roll: bool = False
    flip_pitch: bool = False
    cpa_limit_m: float = Field(default=30.0, ge=0)
    tcpa_limit_s: float = Field(default=120.0, ge=0)
    site: Site | None = None

    def with_limits(self, cpa_m: float, tcpa_s: float) -> "Boat":
        return self.model_copy(update={"cpa_limit_m": cpa_m, "tcpa_limit_s": tcpa_s})


class RawLens(Setting):
    """A lens as calibrated: fx, fy, cx and cy in OpenCV's pixels."""

    size_px: tuple[int, int]
    pinhole_px: tuple[float, float, float, float]
    distortion: tuple[float, ...]
    fisheye: bool = False


class RawPair(Setting):
    """What it takes to rectify a pair. `rotation` is a Rodrigues vector."""

    left: RawLens
    right: RawLens
    rotation: tuple[float, float, float]
    translation_m: tuple[float, float, float]


class Rig(Setting):
    """Makes a camera the left eye of a stereo pair.

    `right_camera` counts among the cameras from zero; without it, each picture holds both eyes
    side by side. Without `raw`, the pictures are already rectified. Frames pair up within
    `tolerance_s`, and their times are cut to whole `time_step_s`. A right frame was taken
    `right_delay_s` later than its time says. `background_m` is the range of the farthest land in
    view, if known.
    """

    baseline_m: float = Field(gt=0, le=100)
    right_camera: int | None = Field(default=None, ge=0)
    raw: RawPair | None = None
    tolerance_s: float = Field(default=USUAL_TOLERANCE_S, ge=0, le=5)
    time_step_s: float = Field(default=0.0, ge=0, le=1)
    right_delay_s: float | None = Field(default=None, ge=-3600, le=3600)
    background_m: float | None = Field(default=None, gt=0)
    method: Literal["correlation", "sift"] = "correlation"

    @classmethod
    def live(cls, baseline_m: float, right_camera: int | None) -> "Rig":
        """Two live cameras are timed by when their pictures arrive, which is good to a frame."""
        step_s = 0.0 if right_camera is None else 0.03
        return cls(baseline_m=baseline_m, right_camera=right_camera, time_step_s=step_s)


class Learnt(Setting):
    """Corrections found under way, for the next watch to start from. See reports.Alignment."""

    heading_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    zoom: float = 0.0
    delay_s: float = 0.0
    rise: float = 0.0


class Mount(Setting):
    """One camera. `aligned` and `lens_known` say that its angles and field of view are measured."""

    name: str = "Camera"
    field_of_view_deg: float = Field(default=75.0, ge=2, le=150)
    distortion: Distortion = NO_DISTORTION
    # The optical centre's offset from the picture's, as shares of its width and height.
    principal_offset: tuple[float, float] = (0.0, 0.0)
    height_m: float = Field(default=2.5, gt=0, le=200)
    from_bow_m: float = 5.0
    starboard_m: float = 0.0
    yaw_deg: float = 0.0
    pitch_deg: float = Field(default=0.0, ge=-80, le=80)
    roll_deg: float = 0.0
    delay_s: float = Field(default=0.0, ge=-10, le=10)
    aligned: bool = False
    lens_known: bool = False
    learnt: Learnt | None = None
    rig: Rig | None = None

    @property
    def attitude(self) -> Attitude:
        return Attitude(self.yaw_deg, self.pitch_deg, self.roll_deg)

    @lru_cache(maxsize=8)  # noqa: B019 (mounts are few, small and immutable)
    def lens(self, width_px: int, height_px: int) -> Lens:
        pinhole = Lens.from_field_of_view(width_px, height_px, self.field_of_view_deg)
        offset_px = self.principal_offset[0] * width_px, self.principal_offset[1] * height_px
        return replace(pinhole, distortion=self.distortion, principal_offset_px=offset_px)

    def tuned(self, changes: Mapping[str, object]) -> "Mount":
        """With these fields of its rig changed, if it has one."""
        return self.model_copy(update={"rig": self.rig and self.rig.model_copy(update=changes)})

    def view(self, hull: Attitude, size_px: tuple[int, int]) -> View:
        return View(self.lens(*size_px), hull.carrying(self.attitude), self.height_m)
