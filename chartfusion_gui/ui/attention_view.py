"""A glow over the picture, where the selected mark's query attends."""

from dataclasses import replace

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import faded
from chartfusion_gui.errors import UserError
from chartfusion_gui.fusion.attention import attention
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.ui.background import Background
from chartfusion_gui.ui.display import palette
from chartfusion_gui.ui.watch_page import WatchPage

_POLL_MS = 150
_HEAT_COLUMNS = 240
_BLUR_CELLS = 2.5
# With this few points or fewer, each is given its weight in figures.
_MOST_NUMBERED = 8
_LEAST_NUMBERED = 0.005


def heat_image(points: Array, size_px: tuple[int, int]) -> QImage:
    rows = max(1, round(_HEAT_COLUMNS * size_px[1] / size_px[0]))
    x, y, weight = points.T
    limits = (0, size_px[1]), (0, size_px[0])
    sums = np.histogram2d(y, x, (rows, _HEAT_COLUMNS), limits, weights=weight)[0]
    heat = cv2.GaussianBlur(sums, (0, 0), _BLUR_CELLS)
    level = (255 * np.sqrt(heat / max(heat.max(), 1e-9) * min(weight.sum(), 1))).astype(np.uint8)
    bgra = np.dstack([cv2.applyColorMap(level, cv2.COLORMAP_INFERNO), level // 2 + level // 8])
    return QImage(bgra.data, _HEAT_COLUMNS, rows, QImage.Format.Format_ARGB32).copy()


class AttentionView(QWidget):
    """Lies over a page's picture, and is shown and hidden with T."""

    def __init__(self, page: WatchPage, model: FusionModel) -> None:
        super().__init__()
        self._page, self._model = page, model
        self._asked: tuple[object, object] | None = None
        self._busy = False
        self.points: Array = np.empty((0, 3))
        self.caption = "Looking…"
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        cover = QVBoxLayout(page.picture)
        cover.setContentsMargins(0, 0, 0, 0)
        cover.addWidget(self)
        self.hide()
        page.keys.add(
            "Where the selected mark's query attends",
            {"T": lambda: self.setVisible(not self.isVisible())},
        )
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self._poll)
        timer.start()

    def _poll(self) -> None:
        moment, mark = self._page.picture.moment, self._page.selected
        if self._busy or not self.isVisible() or not moment or (moment.frame, mark) == self._asked:
            return
        frame, situation = moment.frame, self._page.feed.situation
        self._asked, self._busy = (frame, mark), True

        def work() -> tuple[Array, str]:
            if frame is None or not isinstance(mark, Mark):
                raise UserError("Select a mark in the video to see where its query attends.")
            queries, name = (
                situation.outlook(frame.time_s, frame.size_px).queries,
                phrases.short_name(mark),
            )
            if queries is None or mark not in queries.marks:
                raise UserError(f"{name} cannot be in this picture, so it has no query.")
            if self._model.is_ours and moment.scene.view:
                queries = replace(queries, view=moment.scene.view)
            points = attention(self._model, queries, queries.marks.index(mark), frame.pixels())
            caption = f"Where the query of {name} attends"
            if self._model.is_ours:
                caption += f"  ·  not visible {max(1 - points[:, 2].sum(), 0):.0%}"
            return points, caption

        def failed(why: str) -> None:
            self._show(np.empty((0, 3)), why)

        Background(self, "Attention", work, lambda found: self._show(*found), failed)

    def _show(self, points: Array, caption: str) -> None:
        self.points, self.caption, self._busy = points, caption, False
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        moment = self._page.picture.moment
        if moment is None:
            return
        framing, size_px = self._page.picture.framing(), moment.scene.size_px
        area = framing.area
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if len(self.points):
                painter.save()
                painter.setOpacity(palette().picture_share)
                painter.setTransform(framing.transform)
                painter.drawImage(QRectF(0, 0, *size_px), heat_image(self.points, size_px))
                painter.restore()
            painter.setFont(font(14, bold=True))
            notes = [(QPointF(area.center().x(), area.bottom() - 50), f"{self.caption}  (T)")]
            for x, y, weight in self.points.tolist() if len(self.points) <= _MOST_NUMBERED else []:
                if weight >= _LEAST_NUMBERED:
                    at = framing.transform.map(QPointF(x, y))
                    notes.append((at + QPointF(0, 40), f"{weight:.0%}"))
            for at, text in notes:
                tag = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 14, 24)
                tag.moveCenter(at)
                painter.fillRect(tag, faded(palette().background, 0.8))
                painter.setPen(palette().caution)
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
