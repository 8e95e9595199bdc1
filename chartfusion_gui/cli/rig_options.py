"""Options that describe a camera, a stereo rig or a site on shore."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from chartfusion_gui.errors import UserError, blaming

if TYPE_CHECKING:
    from chartfusion_gui.settings.boat import Mount
    from chartfusion_gui.settings.profiles import Profile
    from chartfusion_gui.voyage.voyage import Voyage


class RangeMethod(StrEnum):
    CORRELATION = "correlation"
    SIFT = "sift"


def _option(metavar: str, text: str, low: float | None = None, high: float | None = None) -> Any:
    return typer.Option(metavar=metavar, min=low, max=high, help=text)


Baseline = Annotated[
    float | None, _option("M", "Between the cameras of a rectified stereo pair.", 0.001, 100)
]
FieldOfView = Annotated[float | None, _option("DEG", "The lens, from side to side.", 2, 150)]
Height = Annotated[float | None, _option("M", "The camera's, above the water.", 0.1, 200)]
SiteText = Annotated[
    str | None,
    _option("LAT,LON,HEADING", "Where a camera on shore stands, and which way it faces."),
]
RightDelay = Annotated[
    float | None, _option("S", "How much later the right camera's pictures start.", -3600, 3600)
]
Tolerance = Annotated[float | None, _option("S", "The most time between a pair's frames.", 0, 5)]
Background = Annotated[
    float | None, _option("M", "The range of the farthest land in view, to correct drift by.", 1)
]
VesselPictures = Annotated[
    Path | None, _option("DIR", "Pictures of a vessel to look for. Needs the recognise extra.")
]
Dino = Annotated[Path | None, _option("DIR", "DINOv2's folder, in place of a download.")]
Ranging = Annotated[RangeMethod | None, typer.Option(help="sift is the stereo paper's method.")]


@dataclass(frozen=True)
class RigOptions:
    baseline_m: Baseline = None
    fov: FieldOfView = None
    height_m: Height = None
    site: SiteText = None
    right_delay: RightDelay = None
    tolerance: Tolerance = None
    background_m: Background = None
    ranging: Ranging = None

    def open(self, paths: Sequence[Path], profile_name: str | None) -> "Voyage":
        from chartfusion_gui.settings.library import Opening
        from chartfusion_gui.settings.profiles import Profile, load_profile
        from chartfusion_gui.voyage.file_kinds import Kind, kind_of
        from chartfusion_gui.voyage.opening import open_voyage

        described = self.baseline_m or self.fov or self.height_m or self.site
        if described and any(kind_of(path) is Kind.VOYAGE for path in paths):
            raise UserError("A voyage describes its own cameras. Change them in its voyage.json.")
        profile = self._applied_to(load_profile(profile_name) if profile_name else Profile())
        voyage = open_voyage(paths, Opening.aboard(profile, self._tuning))
        self._check_tuned(camera.mount for camera in voyage.cameras)
        return voyage

    def for_live(self, profile: "Profile", calibrations: Sequence[Path]) -> "Profile":
        """A rig's right eye is the second camera or, with only one, its right half."""
        from chartfusion_gui.settings.boat import Rig
        from chartfusion_gui.stereo.calibration_files import read_calibrations

        if not profile.cameras and (calibrations or self.baseline_m or self.fov or self.height_m):
            raise UserError("Give --camera too.")
        profile = self._applied_to(profile)
        if profile.cameras:
            mount = profile.cameras[0].mount
            if calibrations:
                with blaming(calibrations[0]):
                    mount = read_calibrations(calibrations).applied_to(mount)
                live = Rig.live(1, 1 if profile.cameras[1:] else None)
                mount = mount.tuned(live.model_dump(include={"right_camera", "time_step_s"}))
            profile = profile.with_mount(0, mount.tuned(self._tuning))
        self._check_tuned(setup.mount for setup in profile.cameras)
        return profile

    def _check_tuned(self, mounts: Iterable["Mount"]) -> None:
        if self._tuning and not any(mount.rig for mount in mounts):
            raise UserError(
                "--ranging, --right-delay, --tolerance and --background-m need a stereo pair."
            )

    def _applied_to(self, profile: "Profile") -> "Profile":
        """With the site, and with the first camera as these options describe it."""
        from chartfusion_gui.settings.boat import Mount, Rig
        from chartfusion_gui.settings.profiles import CameraSetup
        from chartfusion_gui.voyage.sites import parse_site

        first, *others = profile.cameras or [CameraSetup(address="", mount=Mount())]
        changes: dict[str, object] = _given(height_m=self.height_m)
        if self.fov:
            changes |= {"field_of_view_deg": self.fov, "lens_known": True}
        if self.baseline_m:
            if not (self.fov or first.mount.lens_known):
                raise UserError("--baseline-m needs --fov too, since every range depends on it.")
            changes["rig"] = Rig.live(self.baseline_m, 1 if others else None)
        first = first.model_copy(update={"mount": first.mount.model_copy(update=changes)})
        boat = profile.boat.model_copy(update=_given(site=self.site and parse_site(self.site)))
        cameras = (first, *others) if changes else profile.cameras
        return profile.model_copy(update={"boat": boat, "cameras": cameras})

    @property
    def _tuning(self) -> dict[str, object]:
        """Changes to a rig, wherever it came from."""
        return _given(
            right_delay_s=self.right_delay,
            tolerance_s=self.tolerance,
            background_m=self.background_m,
            method=self.ranging and self.ranging.value,
        )


NO_RIG = RigOptions()


def with_rig_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows the command's `rig` to typer as an option for each of its fields."""
    options, signature = inspect.signature(RigOptions).parameters, inspect.signature(command)

    def run(**given: Any) -> None:
        command(rig=RigOptions(**{name: given.pop(name) for name in options}), **given)

    parameters = [
        shown
        for name, parameter in signature.parameters.items()
        for shown in (options.values() if name == "rig" else [parameter])
    ]
    run.__name__, run.__doc__ = command.__name__, command.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return run


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
