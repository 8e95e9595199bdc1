"""Where the files that ship with the product are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds these folders inside the package, a checkout beside it.
_ROOT = _PACKAGE if (_PACKAGE / "models").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
FONTS = _ROOT / "resources" / "fonts"
ICON = _ROOT / "resources" / "icon.svg"
POSTER = _ROOT / "resources" / "poster.jpg"
DEMO_VOYAGE = _ROOT / "resources" / "demo"
HARBOUR_VOYAGE = _ROOT / "resources" / "harbour"
