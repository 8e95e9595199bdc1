"""Icons, as SVG outlines on a grid of 24."""

from functools import lru_cache

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgRenderer

_FILLED = {"play", "pause", "back", "forward"}
_PATHS = {
    "home": "M3.5 11.5 12 4l8.5 7.5M6 10v10h4.5v-5.5h3V20H18V10",
    "play": "M8 5.5v13L18.5 12z",
    "pause": "M7 6h3v12H7zM14 6h3v12h-3z",
    "back": "M7 7v10M17 7.5v9L10.5 12z",
    "forward": "M17 7v10M7 7.5v9l6.5-4.5z",
    "bookmark": "M7 4h10v16l-5-4-5 4z",
    "plots": "M4 4v16h16M7.5 15l3.5-5 3 3 5-7",
    "compare": "M12 3v18M9 6H4v12h5M15 6h5v12h-5",
    "export": "M12 15V4M8 7.5 12 3.5l4 4M5 13v7h14v-7",
    "present": "M3 4.5h18M5 4.5v11h14v-11M12 15.5V18l-4 2.5M12 18l4 2.5",
    "analyse": "M10.5 4a6.5 6.5 0 1 0 .01 0M15.5 15.5 20.5 20.5",
    "detail": "M12 4l9 5-9 5-9-5zM3.5 14.5 12 19.5l8.5-5",
    "day": "M12 8a4 4 0 1 0 .01 0M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2"
    "M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
    "dusk": "M7 16a5 5 0 0 1 10 0M3 16h18M7 20h10M12 5v2.5M4.8 8.8l1.6 1.6M19.2 8.8l-1.6 1.6",
    "night": "M19.5 14.5A8 8 0 0 1 9.5 4.5a8 8 0 1 0 10 10z",
    "settings": (
        "M4 7h8M17 7h3M4 17h3M12 17h8M14.5 4.5a2.5 2.5 0 1 0 .01 0M9.5 14.5a2.5 2.5 0 1 0 .01 0"
    ),
    "help": "M12 3a9 9 0 1 0 .01 0M9.3 9.5c.3-3 5.4-3 5.4 0 0 2-2.7 2-2.7 4M12 16.7v.2",
    "bell": "M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10.5 21h3",
    "closer": "M6 12h12M12 6v12",
    "wider": "M6 12h12",
    "north": "M8 19V9l8 10V9M9.5 5.5 12 3l2.5 2.5",
    "head": "M12 3.5l6 16.5-6-4-6 4z",
    "measure": "M3.5 16 16 3.5 20.5 8 8 20.5zM7.5 12l2 2M10.5 9l2 2M13.5 6l2 2",
    "centre": "M12 7a5 5 0 1 0 .01 0M12 3v4M12 17v4M3 12h4M17 12h4",
    "close": "M6.5 6.5l11 11M17.5 6.5l-11 11",
}


@lru_cache(maxsize=128)
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(
        f'<svg viewBox="0 0 24 24"><path d="{_PATHS[name]}" stroke="{colour}" stroke-width="1.7" '
        f'stroke-linecap="round" stroke-linejoin="round" '
        f'fill="{colour if name in _FILLED else "none"}"/></svg>'.encode()
    )


def paint_icon(painter: QPainter, name: str, square: QRectF, colour: QColor) -> None:
    _renderer(name, colour.name()).render(painter, square)
