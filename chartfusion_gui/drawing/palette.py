"""The colours of day, dusk and night."""

from dataclasses import dataclass, replace
from typing import Literal

from PySide6.QtGui import QColor

from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.settings.preferences import PaletteName

Ink = Literal["text", "muted", "accent", "good", "caution", "hazard", "simulation"]
MODE_INKS: dict[Mode, Ink] = {
    Mode.LIVE: "good",
    Mode.REPLAY: "accent",
    Mode.SIMULATION: "simulation",
}
# Each tint of shallow water is for depths below one of these.
DEPTH_BANDS_M = (0.0, 2.0, 5.0, 10.0)

_PAINTS = {
    "red": "#ee4444",
    "green": "#22b866",
    "yellow": "#f5d335",
    "white": "#f2f2f2",
    "black": "#141414",
    "orange": "#f58a2a",
    "amber": "#f5a623",
    "blue": "#3d84f0",
    "brown": "#8a6540",
}


@dataclass(frozen=True, eq=False)
class Palette:
    """Pictures are shown at `picture_share` of their brightness, and marks' own colours at
    `paint_share`. The view from above has its own colours, `on_chart`, where they differ.
    """

    background: QColor
    panel: QColor
    raised: QColor
    line: QColor
    text: QColor
    muted: QColor
    accent: QColor
    good: QColor
    caution: QColor
    hazard: QColor
    simulation: QColor
    water: QColor
    land: QColor
    coast: QColor
    shallows: tuple[QColor, ...]
    picture_share: float = 1.0
    paint_share: float = 1.0
    on_chart: "Palette | None" = None

    def ink(self, name: Ink) -> QColor:
        colour: QColor = getattr(self, name)
        return colour

    def paint(self, name: str) -> QColor:
        return QColor(_PAINTS.get(name, "#9aa7b1")).darker(round(100 / self.paint_share))


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


_DARK = Palette(
    background=QColor("#0a1118"),
    panel=QColor("#121c26"),
    raised=QColor("#1e2c39"),
    line=QColor("#2f4252"),
    text=QColor("#eef3f7"),
    muted=QColor("#97abbb"),
    accent=QColor("#4cc9e8"),
    good=QColor("#5fd394"),
    caution=QColor("#ffb938"),
    hazard=QColor("#f583dd"),
    simulation=QColor("#c3a1ff"),
    water=QColor("#0d1f2e"),
    land=QColor("#3d3f31"),
    coast=QColor("#62654e"),
    shallows=tuple(map(QColor, ("#27392f", "#1b3d5c", "#16324c", "#11283c"))),
)
# Paper-chart colours hold up in sunlight.
_SUNLIT_CHART = replace(
    _DARK,
    background=QColor("#f4f8fa"),
    line=QColor("#8fa7b8"),
    text=QColor("#14222e"),
    muted=QColor("#4a6172"),
    accent=QColor("#0569a8"),
    good=QColor("#12824c"),
    caution=QColor("#c85a00"),
    hazard=QColor("#b81f96"),
    water=QColor("#dfeaf0"),
    land=QColor("#dccf9f"),
    coast=QColor("#857a54"),
    shallows=tuple(map(QColor, ("#a3bf94", "#8cbce0", "#a9cde8", "#c6ddee"))),
)
DAY = replace(_DARK, on_chart=_SUNLIT_CHART)
DUSK = replace(
    _DARK,
    background=QColor("#060a0f"),
    panel=QColor("#0b1219"),
    raised=QColor("#15202a"),
    line=QColor("#243441"),
    text=QColor("#b4c0ca"),
    muted=QColor("#748694"),
    accent=QColor("#3a9cb5"),
    good=QColor("#47a171"),
    caution=QColor("#cf9430"),
    hazard=QColor("#bd64aa"),
    simulation=QColor("#977dc7"),
    picture_share=0.65,
    paint_share=0.8,
)
NIGHT = Palette(
    background=QColor("#000000"),
    panel=QColor("#070403"),
    raised=QColor("#170d08"),
    line=QColor("#2e1a0f"),
    text=QColor("#a8683a"),
    muted=QColor("#7d4c2a"),
    accent=QColor("#34767c"),
    good=QColor("#3f7a42"),
    caution=QColor("#b06a0c"),
    hazard=QColor("#96427e"),
    simulation=QColor("#6f52a0"),
    water=QColor("#020406"),
    land=QColor("#17130a"),
    coast=QColor("#382d16"),
    shallows=tuple(map(QColor, ("#0b130b", "#081522", "#060f19", "#040a10"))),
    picture_share=0.3,
    paint_share=0.5,
)
PALETTES: dict[PaletteName, Palette] = {"day": DAY, "dusk": DUSK, "night": NIGHT}
