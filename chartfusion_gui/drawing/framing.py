"""Where a picture's pixels fall on the screen."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QTransform

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.scene import Scene

# A levelled picture is enlarged by this, to hide most of what turning it uncovers.
_LEVELLED_ZOOM = 1.08
_LEVELLED_HORIZON_SHARE = 0.45


def fitted(size_px: tuple[int, int], room: QRectF) -> QRectF:
    """As large as will fit, in the middle, on whole pixels."""
    size = QSizeF(*size_px).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio).toSize()
    margin = QPointF((room.width() - size.width()) // 2, (room.height() - size.height()) // 2)
    return QRectF(room.topLeft() + margin, size)


@dataclass(frozen=True)
class Framing:
    """`screen_from_picture` is a 2x3 map."""

    area: QRectF
    screen_from_picture: Array

    @classmethod
    def of(cls, scene: Scene, area: QRectF, levelled: bool = False) -> "Framing":
        scale = area.width() / scene.size_px[0]
        horizon_px = scene.view.horizon_px(3) if levelled and scene.view else np.empty((0, 2))
        if len(horizon_px) < 3:
            return cls(area, np.array([[scale, 0, area.left()], [0, scale, area.top()]]))
        along = horizon_px[2] - horizon_px[0]
        cos, sin = along / np.hypot(*along) * scale * _LEVELLED_ZOOM
        turn = np.array([[cos, sin], [-sin, cos]])
        middle_px = area.center().x(), area.top() + _LEVELLED_HORIZON_SHARE * area.height()
        return cls(area, np.column_stack([turn, middle_px - turn @ horizon_px[1]]))

    @property
    def scale(self) -> float:
        return math.hypot(*self.screen_from_picture[:, 0])

    @property
    def transform(self) -> QTransform:
        return QTransform(*self.screen_from_picture.T.ravel().tolist())

    def shrunk(self, times: float) -> "Framing":
        """For a painter that is scaled up by as much."""
        area = QRectF(self.area.topLeft() / times, self.area.size() / times)
        return Framing(area, self.screen_from_picture / times)

    def points(self, pixels: Array) -> Array:
        return np.asarray(
            pixels @ self.screen_from_picture[:, :2].T + self.screen_from_picture[:, 2]
        )

    def rects(self, xyxy: Array, grow_px: float = 4.0) -> list[QRectF]:
        on_screen = boxes.transformed(xyxy.reshape(-1, 4), self.screen_from_picture)
        return [
            QRectF(x0, y0, x1 - x0, y1 - y0).adjusted(-grow_px, -grow_px, grow_px, grow_px)
            for x0, y0, x1, y1 in on_screen.tolist()
        ]
