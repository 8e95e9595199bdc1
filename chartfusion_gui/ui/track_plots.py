"""The stereo paper's plots of a measured and a reported track: against time, and from above."""

import html
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from chartfusion_gui.drawing.lettering import font
from chartfusion_gui.drawing.palette import DAY, faded
from chartfusion_gui.errors import FileError
from chartfusion_gui.traffic.verification import Comparison
from chartfusion_gui.ui.application import application

RIG_AXES, EARTH_AXES = ("away from the rig", "to its right"), ("north", "east")
_GAP_S = 90.0


class TrackPlots(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    def __init__(self, axes: tuple[str, str]) -> None:
        super().__init__()
        self.setBackground(DAY.background)
        self.resize(1200, 680)
        self._title = self.addLabel("", 0, 0, colspan=2, color=DAY.text, size="13pt")
        self._plots = [self.addPlot(1, 0), self.addPlot(2, 0), self.addPlot(1, 1, rowspan=2)]
        names = [f"metres {axis}" for axis in axes]
        labels = [("seconds", names[0]), ("seconds", names[1]), (names[1], names[0])]
        for plot, (across, up) in zip(self._plots, labels, strict=True):
            plot.setLabels(bottom=across, left=up)
            plot.setMenuEnabled(False)
            plot.showGrid(x=True, y=True, alpha=0.15)
            for side in "left", "bottom":
                plot.getAxis(side).setTextPen(DAY.muted)
                plot.getAxis(side).enableAutoSIPrefix(False)
        self._plots[1].setXLink(self._plots[0])
        self._plots[2].setAspectLocked()
        self._plots[2].addLegend(labelTextColor=DAY.text, brush=faded(DAY.panel, 0.5))

    def show_comparison(self, comparison: Comparison, title: str) -> None:
        """`title` is plain text."""
        self._title.setText(html.escape(title))
        seconds = comparison.time_s - comparison.time_s[:1]
        joined, outside = np.diff(seconds, append=np.inf) < _GAP_S, comparison.excess > 1
        told, measured = (np.c_[seconds, m] for m in (comparison.reported_m, comparison.measured_m))
        for plot, columns in zip(self._plots, ([0, 1], [0, 2], [2, 1]), strict=True):
            plot.clear()
            line = pg.mkPen(DAY.accent, width=2)
            plot.plot(told[:, columns], pen=line, connect=joined, name="reported", antialias=True)
            for rows, symbol, colour, name in (
                (~outside, "o", DAY.text, "measured"),
                (outside, "x", DAY.caution, "measured, outside the bounds"),
            ):
                style = {
                    "symbolBrush": colour,
                    "symbolPen": None,
                    "symbolSize": 5 + 4 * (symbol == "x"),
                }
                plot.plot(
                    *measured[rows][:, columns].T, pen=None, symbol=symbol, name=name, **style
                )
        camera = comparison.camera_m[-1:, ::-1].T
        self._plots[2].plot(*camera, pen=None, symbol="t1", symbolBrush=DAY.good, name="camera")


def save_plots(comparison: Comparison, title: str, axes: tuple[str, str], path: Path) -> None:
    app = application(needs_screen=False)
    app.setFont(font(14))
    plots = TrackPlots(axes)
    plots.show_comparison(comparison, title)
    plots.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plots.show()
    app.processEvents()
    if not plots.grab().save(str(path)):
        raise FileError(path, "the picture could not be written. Use a name that ends in .png.")
