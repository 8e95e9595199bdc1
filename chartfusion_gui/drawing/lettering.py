"""The one family of type."""

from functools import cache, lru_cache

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF

from chartfusion_gui import bundled


@cache
def _family() -> str:
    for path in bundled.FONTS.glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    return "Inter"


@cache
def font(size_px: int, bold: bool = False) -> QFont:
    """With figures of fixed width, so that changing numbers hold still."""
    face = QFont(_family())
    face.setPixelSize(size_px)
    face.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    face.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    face.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    face.setFeature(QFont.Tag("tnum"), 1)
    return face


@lru_cache(maxsize=2048)
def width_px(text: str, size_px: int, bold: bool = False) -> float:
    return QFontMetricsF(font(size_px, bold)).horizontalAdvance(text)
