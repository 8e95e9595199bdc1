"""Builds the desktop bundle for this system, in dist/. `bootstrap.py bundle` runs it."""

import platform
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
ICON_PX = 512


def draw_icon(path: Path) -> None:
    image = QImage(ICON_PX, ICON_PX, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icon.svg")).render(painter)
    path.parent.mkdir(exist_ok=True)
    image.save(str(path))


def main() -> None:
    draw_icon(icon := BUILD / "chartfusion.png")
    places = ["--workpath", str(BUILD), "--distpath", str(DIST)]
    spec = str(PACKAGING / "chartfusion.spec")
    PyInstaller.__main__.run([spec, "--noconfirm", "--log-level", "WARN", *places])
    beside = [ROOT / "LICENSE", ROOT / "docs" / "licences.md"]
    if sys.platform == "linux":
        beside += [icon, PACKAGING / "chartfusion.desktop", PACKAGING / "add-to-menu.sh"]
    for path in beside:
        shutil.copy(path, DIST / "ChartFusion")
    if sys.platform == "darwin":
        print(f"Built {DIST / 'ChartFusion.app'}")
        return
    name = f"ChartFusion-{version('chartfusion-gui')}-{platform.system()}-{platform.machine()}"
    kind = "gztar" if sys.platform == "linux" else "zip"
    print(f"Built {shutil.make_archive(str(DIST / name), kind, DIST, 'ChartFusion')}")


if __name__ == "__main__":
    main()
