"""One quick look at a frame of video. It depends on nothing that came before."""

from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.fusion.levelling import tilt_deg
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.features import USUAL_HEIGHT_M
from chartfusion_gui.vision import cuts
from chartfusion_gui.vision.detections import Detections
from chartfusion_gui.vision.detector import Detector, joined, overview_shrink

# From this height in its own pixels, the overview finds an aid. The band takes the smaller ones.
_OVERVIEW_FINDS_PX = 11.0
_MARGIN_PX = 12.0
_AGREES_DEG = 1.0
_UNSENSED_TILT_DEG = 6.0


@dataclass(frozen=True, eq=False)
class Look:
    found: Detections
    waterline_px: Array = field(default_factory=lambda: np.empty((0, 2)))


def look_at(detector: Detector, pixels: Array, view: View, knows_level: bool) -> Look:
    """The band follows the water's edge, and takes in the instruments' horizon if that differs."""
    readings = [detector.overview(pixels)]
    edge_px = readings[0].waterline_px
    level_px = view.horizon_px()
    also_px = np.empty((0, 2))
    if len(edge_px):
        columns = np.array([0.0, pixels.shape[1]])
        line_px = np.column_stack(
            [columns, np.polyval(np.polyfit(edge_px[:, 0], edge_px[:, 1], 1), columns)]
        )
        if knows_level and np.abs(tilt_deg(view, edge_px)).max() > _AGREES_DEG:
            also_px = level_px
    else:
        line_px = level_px
        if not knows_level:
            unsure_px = np.radians(_UNSENSED_TILT_DEG) * view.lens.focal_px
            also_px = (level_px + np.outer([-1, 1], (0, unsure_px))[:, None]).reshape(-1, 2)
    if len(line_px) >= 2:
        tallest_px = _OVERVIEW_FINDS_PX * overview_shrink(pixels)
        reach_px = np.array([-0.8, view.height_m / USUAL_HEIGHT_M]) * tallest_px + (
            -_MARGIN_PX,
            _MARGIN_PX,
        )
        wanted_px = np.concatenate([line_px, also_px]) + np.outer(reach_px, (0, 1))[:, None]
        readings.append(detector.read(cuts.horizon_band(pixels, line_px, wanted_px.reshape(-1, 2))))
    finest_px = readings[-1].waterline_px
    return Look(joined(pixels, readings), finest_px if len(finest_px) else edge_px)
