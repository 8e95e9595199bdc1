"""On the view from above: the fix from the marks with its ellipse, and the chart reports."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QTransform
from PySide6.QtWidgets import QGraphicsPathItem

from chartfusion_gui.drawing import palette
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.scene import Scene


class SurveyLayer:
    def __init__(self) -> None:
        self.ellipse, self.moves = QGraphicsPathItem(), QGraphicsPathItem()
        self.ellipse.setPen(pg.mkPen(palette.GOOD))
        self.ellipse.setBrush(pg.mkBrush(palette.faded(palette.GOOD, 0.25)))
        self.moves.setPen(pg.mkPen(palette.CAUTION, style=Qt.PenStyle.DashLine))
        self.spots = pg.ScatterPlotItem(
            size=16, pen=pg.mkPen(palette.CAUTION, width=1.5), brush=None
        )
        self.gps = pg.TextItem("GPS", color=palette.CAUTION, anchor=(-0.2, 0.5))
        self.gps.setFont(palette.font(11))
        self.items = [self.ellipse, self.moves, self.spots, self.gps]

    def show_scene(self, scene: Scene, centre: Position) -> None:
        def at(position: Position) -> QPointF:
            return QPointF(*centre.east_north_m(position.lat_deg, position.lon_deg)[0])

        ellipse, moves, spots = QPainterPath(), QPainterPath(), []
        if fix := scene.fix:
            ellipse.addEllipse(QPointF(), fix.ellipse.short_m, fix.ellipse.long_m)
            ellipse = (
                QTransform()
                .rotate(-fix.ellipse.bearing_deg)
                .map(ellipse)
                .translated(at(fix.position))
            )
        self.gps.setVisible(False)
        if fix and fix.disagrees and scene.own.position:
            moves.lineTo(told := at(scene.own.position))
            spots.append({"pos": told, "symbol": "+"})
            self.gps.setPos(told)
            self.gps.setVisible(True)
        for report in scene.discrepancies:
            spots.append(
                {"pos": at(report.position), "symbol": "x" if report.kind == "missing" else "d"}
            )
            if report.mark:
                moves.moveTo(at(report.mark.position))
                moves.lineTo(at(report.position))
        self.ellipse.setPath(ellipse)
        self.moves.setPath(moves)
        self.spots.setData(spots)
