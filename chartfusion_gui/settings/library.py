"""The voyages that were opened lately, and the user's bookmarks in them.

Both are kept with the settings, so that opening a voyage never changes it.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from chartfusion_gui.folders import settings_folder
from chartfusion_gui.settings import storage
from chartfusion_gui.settings.boat import Boat, Mount, Setting
from chartfusion_gui.settings.profiles import Profile

_MOST_RECENT = 8


class Opening(Setting):
    """What a voyage was opened with, besides its files, and what the user has changed since.

    `boat`, `mount` and `charts` are for loose files, and `tuning` changes a stereo rig. `limits`
    are of CPA and TCPA.
    """

    boat: Boat = Boat()
    mount: Mount = Mount()
    charts: tuple[Path, ...] = ()
    tuning: dict[str, object] = Field(default_factory=dict)
    limits: tuple[float, float] | None = None

    @classmethod
    def aboard(cls, profile: Profile, tuning: dict[str, object]) -> "Opening":
        """Without the profile's addresses, which may hold passwords."""
        mount = profile.cameras[0].mount if profile.cameras else Mount()
        return cls(boat=profile.boat, mount=mount, charts=profile.charts, tuning=tuning)


class RecentVoyage(Setting):
    title: str
    paths: tuple[Path, ...]
    opening: Opening = Opening()
    offset_s: float = 0.0
    start_s: float | None
    duration_s: float


class _Recent(storage.Stored):
    format_version: int = 1
    voyages: tuple[RecentVoyage, ...] = ()


class Bookmark(Setting):
    """`at_s` counts from the voyage's start, so it stays on its frame when the video is nudged."""

    at_s: float
    note: str = ""


class _Bookmarks(storage.Stored):
    format_version: int = 1
    bookmarks: tuple[Bookmark, ...] = ()


def _recent_path() -> Path:
    return settings_folder() / "recent.json"


def recent_voyages() -> tuple[RecentVoyage, ...]:
    """The latest first."""
    return storage.load(_recent_path(), _Recent).voyages if _recent_path().exists() else ()


def recent_voyage(paths: Sequence[Path]) -> RecentVoyage | None:
    wanted = {path.absolute() for path in paths}
    return next((voyage for voyage in recent_voyages() if set(voyage.paths) == wanted), None)


def remember_voyage(voyage: RecentVoyage) -> None:
    others = (other for other in recent_voyages() if set(other.paths) != set(voyage.paths))
    storage.save(_recent_path(), _Recent(voyages=(voyage, *others)[:_MOST_RECENT]))


def _bookmarks_path(identity: str) -> Path:
    return settings_folder() / "bookmarks" / f"{hashlib.sha256(identity.encode()).hexdigest()}.json"


def load_bookmarks(identity: str) -> tuple[Bookmark, ...]:
    path = _bookmarks_path(identity)
    return storage.load(path, _Bookmarks).bookmarks if path.exists() else ()


def save_bookmarks(identity: str, bookmarks: Sequence[Bookmark]) -> None:
    storage.save(_bookmarks_path(identity), _Bookmarks(bookmarks=tuple(bookmarks)))
