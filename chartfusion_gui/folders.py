"""Where the user's own files go. CHARTFUSION_HOME moves them all to one folder."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs


def _home(usual: Callable[..., Path]) -> Path:
    return Path(os.environ.get("CHARTFUSION_HOME") or usual("ChartFusion", appauthor=False))


def settings_folder() -> Path:
    return _home(platformdirs.user_config_path)


def models_folder() -> Path:
    return _home(platformdirs.user_data_path) / "models"


def cache_folder() -> Path:
    return _home(platformdirs.user_cache_path) / "cache"


def voyages_folder() -> Path:
    return _home(lambda *_, **__: platformdirs.user_videos_path()) / "ChartFusion voyages"


def exports_folder() -> Path:
    return _home(lambda *_, **__: platformdirs.user_documents_path()) / "ChartFusion exports"
