"""Named boat profiles: the equipment to connect to, kept in the user's settings folder."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from chartfusion_gui.errors import UserError
from chartfusion_gui.folders import settings_folder, voyages_folder
from chartfusion_gui.outputs import unused
from chartfusion_gui.settings import storage
from chartfusion_gui.settings.boat import Boat, Mount, Setting


class CameraSetup(Setting):
    address: str = Field(repr=False)
    mount: Mount = Mount()


class Profile(storage.Stored):
    """With `record`, every live session is kept as a voyage."""

    format_version: int = 1
    name: str = Field(default="My boat", min_length=1)
    boat: Boat = Boat()
    cameras: tuple[CameraSetup, ...] = ()
    links: tuple[str, ...] = Field(default=(), repr=False)
    charts: tuple[Path, ...] = ()
    record: bool = False

    def with_mount(self, index: int, mount: Mount) -> "Profile":
        cameras = list(self.cameras)
        cameras[index] = cameras[index].model_copy(update={"mount": mount})
        return self.model_copy(update={"cameras": tuple(cameras)})

    def without_camera(self, index: int) -> "Profile":
        """A rig that loses its right eye is one camera again."""
        profile = self
        for number, setup in enumerate(self.cameras):
            right = setup.mount.rig.right_camera if setup.mount.rig else None
            if right == index:
                profile = profile.with_mount(number, setup.mount.model_copy(update={"rig": None}))
            elif right is not None and right > index >= 0:
                profile = profile.with_mount(number, setup.mount.tuned({"right_camera": right - 1}))
        kept = tuple(setup for number, setup in enumerate(profile.cameras) if number != index)
        return profile.model_copy(update={"cameras": kept})

    def overridden(
        self, cameras: Sequence[str], links: Sequence[str], charts: Sequence[Path]
    ) -> "Profile":
        """With whichever of these are given in place of its own. Cameras keep the mounts, in
        order.
        """
        mounts = {i: setup.mount for i, setup in enumerate(self.cameras)}
        setups = [
            CameraSetup(address=address, mount=mounts.get(i, Mount(name=f"Camera {i + 1}")))
            for i, address in enumerate(cameras)
        ]
        given = {
            "cameras": tuple(setups),
            "links": tuple(links),
            "charts": tuple(path.absolute() for path in charts),
        }
        return self.model_copy(update={field: value for field, value in given.items() if value})


def _folder() -> Path:
    return settings_folder() / "profiles"


def new_voyage_folder(time_s: float) -> Path:
    return unused(voyages_folder(), f"{datetime.fromtimestamp(time_s, UTC):%Y-%m-%d %H.%M.%S}")


def _path(name: str) -> Path:
    """Any name makes a file name that every system accepts."""
    readable = "".join(c if c.isascii() and c.isalnum() else "-" for c in name.casefold())[:40]
    return _folder() / f"{readable}-{hashlib.sha256(name.casefold().encode()).hexdigest()[:8]}.json"


def profile_exists(name: str) -> bool:
    return _path(name).exists()


def save_profile(profile: Profile) -> None:
    """Readable by its owner alone, since camera addresses may hold passwords."""
    storage.save(_path(profile.name), profile, private=True)


def saved_profiles() -> tuple[list[Profile], list[str]]:
    """The most recently used first, and what is wrong with any that cannot be read."""
    profiles, problems = [], []
    for path in sorted(_folder().glob("*.json"), key=lambda path: -path.stat().st_mtime_ns):
        try:
            profiles.append(storage.load(path, Profile))
        except UserError as error:
            problems.append(str(error))
    return profiles, problems


def load_profile(name: str) -> Profile:
    if not profile_exists(name):
        known = ", ".join(profile.name for profile in saved_profiles()[0]) or "none"
        raise UserError(f"There is no boat profile named {name!r}. Saved profiles: {known}.")
    return storage.load(_path(name), Profile)


def remember_live(name: str | None) -> None:
    """Note which saved profile is live, or that none is, so that the next start can reconnect."""
    marker = _folder() / "live.txt"
    if name is None:
        marker.unlink(missing_ok=True)
    else:
        _path(name).touch()
        marker.write_text(name, "utf-8")


def profile_left_live() -> Profile | None:
    marker = _folder() / "live.txt"
    name = marker.read_text("utf-8") if marker.exists() else None
    return next((profile for profile in saved_profiles()[0] if profile.name == name), None)
