"""A still picture in the chrome. It is dimmed with the video."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from chartfusion_gui.drawing.backdrop import paint_image
from chartfusion_gui.ui.display import palette


class Snapshot(QWidget):
    """It fills its place, and is cropped to do so."""

    def __init__(self, image: QImage) -> None:
        super().__init__()
        self.image = image

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        area, rounded = QRectF(self.rect()), QPainterPath()
        rounded.addRoundedRect(area, 6, 6)
        scale = max(area.width() / self.image.width(), area.height() / self.image.height())
        filled = QRectF(0, 0, scale * self.image.width(), scale * self.image.height())
        filled.moveCenter(area.center())
        with QPainter(self) as painter:
            painter.setClipPath(rounded)
            paint_image(painter, self.image, filled, palette())
