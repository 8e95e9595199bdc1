"""Pictures for files: a moment above its caption, and a map of a whole voyage."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImageWriter, QPainter, QPen

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.framing import fitted
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.picture import Wipe, paint_picture
from chartfusion_gui.drawing.plan.own_ship import paint_track
from chartfusion_gui.drawing.plan.painter import paint_features, paint_names, paint_sheet
from chartfusion_gui.drawing.plan.sheet import make_sheet
from chartfusion_gui.drawing.plan.viewport import Viewport
from chartfusion_gui.drawing.shapes import Space, image_of
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.scene import Scene
from chartfusion_gui.sensors.video_frames import Frame

_WIDTHS_PX = (1280, 1920)
_CAPTION_PX = 52
_MAP_PX, _MAP_DENSITY = (960, 560), 2


def plate_size_px(picture_px: tuple[int, int]) -> tuple[int, int]:
    """Even, as video needs, and wide enough for the caption."""
    width_px = min(max(picture_px[0], _WIDTHS_PX[0]), _WIDTHS_PX[1]) // 2 * 2
    height_px = min(width_px * picture_px[1] / picture_px[0], width_px)
    return width_px, round(height_px / 2) * 2 + _CAPTION_PX


def moment_plate(
    size_px: tuple[int, int],
    scene: Scene,
    frame: Frame | None,
    style: Style,
    origin: str,
    selected: Thing | None = None,
    frozen: bool = False,
    wipe: Wipe | None = None,
) -> Array:
    """BGRA. The caption gives the time, own ship, the newest alert and the `origin`."""
    (width_px, height_px), palette, own = size_px, style.palette, scene.own
    bgra = np.empty((height_px, width_px, 4), np.uint8)
    image = image_of(bgra)
    image.fill(palette.background)
    with QPainter(image) as painter:
        room = QRectF(0, 0, width_px, height_px - _CAPTION_PX)
        area = fitted(scene.size_px, room)
        paint_picture(painter, area, scene, frame, style, selected, frozen, wipe)
        readings = "     ".join(
            [
                phrases.clock(scene.time_s, scene.dated),
                phrases.position(own.position),
                f"HDG {phrases.heading(own)}",
                f"SOG {style.units.speed(own.speed_mps)}",
            ]
        )
        line = QRectF(12, room.bottom() + 5, width_px - 24, 22)
        painter.setFont(font(14, bold=True))
        painter.setPen(palette.text)
        used_px = painter.boundingRect(line, 0, readings).width()
        _write(painter, line, readings)
        painter.setFont(font(12))
        painter.setPen(palette.caution)
        alerts = (style.units.reworded(a.text, a.distance_m) for a in scene.alerts)
        _write(painter, line.adjusted(used_px + 30, 0, 0, 0), "  ".join(alerts))
        painter.setPen(palette.muted)
        _write(painter, line.translated(0, 21), origin)
    return bgra


def save_png(bgra: Array, description: str, path: Path) -> None:
    image = image_of(bgra).copy()
    image.setText("Description", description)
    writer = QImageWriter(str(path), b"png")
    if not writer.write(image):
        raise FileError(path, f"the picture could not be written ({writer.errorString()}).")


def _write(painter: QPainter, line: QRectF, text: str) -> None:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(line.width()))
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, fitting)


def map_plate(
    chart: Chart,
    own: list[Array],
    others: list[Array],
    flagged: Sequence[tuple[Position, str]],
    named: Sequence[tuple[Position, str]],
    style: Style,
) -> Array:
    """BGRA, north up. Tracks are in legs, of which `own` has at least one."""
    palette, (width_px, height_px) = style.palette.on_chart or style.palette, _MAP_PX
    _, lat_deg, lon_deg = np.concatenate(own).T
    view = Viewport.holding(lat_deg, lon_deg, _MAP_PX)
    sheet = make_sheet(chart, palette, view, _MAP_DENSITY)
    bgra = np.empty((height_px * _MAP_DENSITY, width_px * _MAP_DENSITY, 4), np.uint8)
    image = image_of(bgra)
    image.setDevicePixelRatio(_MAP_DENSITY)
    with QPainter(image) as painter:
        paint_sheet(painter, view, sheet)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_track(painter, view, others, QPen(palette.accent, 1.2))
        paint_track(painter, view, own, QPen(palette.text, 2))
        symbols = list(paint_features(painter, view, sheet).values())
        start = view.point(Position(*own[0][0, 1:]))
        painter.setBrush(palette.text)
        painter.drawEllipse(start, 3, 3)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(palette.caution, 2))
        for position, _ in flagged:
            painter.drawEllipse(view.point(position), 9, 9)
        names = [
            (start, "Start", palette.text),
            *((view.point(at), text, palette.caution) for at, text in flagged),
            *((view.point(at), text, palette.text) for at, text in named),
        ]
        paint_names(painter, names, symbols, Space(QRectF(0, 0, width_px, height_px - 40)), 80)
        bar_m = style.units.round_below_m(200 * view.pixel_m)
        bar = QLineF(16, height_px - 14, 16 + bar_m / view.pixel_m, height_px - 14)
        painter.setPen(QPen(palette.text, 2))
        painter.drawLine(bar)
        painter.drawText(16, height_px - 22, f"{style.units.distance(bar_m)}  ·  north up")
    return bgra
