"""How the user likes the display. It is the same for every boat and voyage."""

from pathlib import Path
from typing import Literal

from chartfusion_gui.folders import settings_folder
from chartfusion_gui.settings import storage

PaletteName = Literal["day", "dusk", "night"]
Detail = Literal["least", "standard", "most"]
DistanceUnits = Literal["m, NM", "m, km", "ft, NM", "yd, NM", "ft, mi"]
SpeedUnit = Literal["kn", "km/h", "mph", "m/s"]


class Preferences(storage.Stored):
    format_version: int = 1
    palette: PaletteName = "day"
    detail: Detail = "standard"
    distances: DistanceUnits = "m, NM"
    speeds: SpeedUnit = "kn"
    levelled: bool = False
    head_up: bool = False
    sound: bool = True


def _path() -> Path:
    return settings_folder() / "preferences.json"


def load_preferences() -> Preferences:
    return storage.load(_path(), Preferences) if _path().exists() else Preferences()


def save_preferences(preferences: Preferences) -> None:
    storage.save(_path(), preferences)
