"""Keeps what was learnt or set under way, for the next watch."""

from contextlib import suppress

from chartfusion_gui.errors import UserError
from chartfusion_gui.settings.boat import Learnt
from chartfusion_gui.settings.profiles import CameraSetup, Profile, load_profile, save_profile


def remember_alignment(live: Profile, camera: int, learnt: Learnt) -> None:
    """Only into a saved profile that still has this camera, mounted the same way."""

    def having(setup: CameraSetup, corrections: Learnt | None) -> CameraSetup:
        return setup.model_copy(
            update={"mount": setup.mount.model_copy(update={"learnt": corrections})}
        )

    # The next watch can learn it again, so a profile that cannot be written must not end this one.
    with suppress(UserError, OSError):
        saved = load_profile(live.name)
        cameras = tuple(
            having(setup, learnt)
            if having(setup, None) == having(live.cameras[camera], None)
            else setup
            for setup in saved.cameras
        )
        if cameras != saved.cameras and (saved.boat, saved.links) == (live.boat, live.links):
            save_profile(saved.model_copy(update={"cameras": cameras}))


def remember_limits(profile_name: str, cpa_m: float, tcpa_s: float) -> None:
    saved = load_profile(profile_name)
    save_profile(saved.model_copy(update={"boat": saved.boat.with_limits(cpa_m, tcpa_s)}))
