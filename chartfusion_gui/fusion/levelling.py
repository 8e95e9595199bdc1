"""Roll and pitch from the far edge of the water."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.fusion.belief import SHORE_LIFT, SHORE_SLOPE, Belief
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, elevation_deg, horizon_dip_deg
from chartfusion_gui.geometry.outlines import Outlines

_NOISE_DEG = 0.1
_MAP_ERROR_DEG = 0.15
# With no land on the chart, the edge may be anything from the horizon to a shore this near.
_NEAR_SHORE_M = 500.0
_GATE_SIGMAS = 4.0
_SHORES_TO_M, _SHORE_RAYS = 1900.0, 180
_SHORE = [SHORE_LIFT, SHORE_SLOPE]


@dataclass(frozen=True, eq=False)
class Shores:
    """The range to charted land on bearings evenly spaced from north; infinite in open water."""

    range_m: Array

    def towards(self, bearing_deg: Array) -> Array:
        rays = np.rint(bearing_deg / 360 * len(self.range_m)).astype(int)
        return np.asarray(np.take(self.range_m, rays, mode="wrap"))


def tilt_deg(view: View, waterline_px: Array, shores: Shores | None = None) -> Array:
    """How far the waterline lies above where it should, ahead and to the right."""
    bearing_deg, seen_deg = view.angles_deg(waterline_px)
    expected_deg = np.full(len(seen_deg), -horizon_dip_deg(view.height_m))
    if shores:
        range_m = shores.towards(bearing_deg)
        ashore = np.isfinite(range_m)
        expected_deg[ashore] = elevation_deg(range_m[ashore], -view.height_m)
    off = np.radians(bearing_deg - view.attitude.yaw_deg)
    effects = np.column_stack([np.cos(off), np.sin(off)])
    return np.asarray(np.linalg.lstsq(effects, seen_deg - expected_deg)[0])


def levelled(belief: Belief, waterline_px: Array, shores: Shores | None) -> Belief:
    """Unchanged if the line is too far from level to be the water's edge."""
    if not len(waterline_px):
        return belief
    view = belief.view
    shore_m = _NEAR_SHORE_M
    if shores:
        shore_m = 3 * float(np.median(shores.towards(view.angles_deg(waterline_px)[0])))
    effects = belief.level_effects(
        _MAP_ERROR_DEG + math.degrees(math.atan2(view.height_m, shore_m))
    )
    gaps = tilt_deg(view, waterline_px, shores)
    gaps -= effects[:, _SHORE] @ belief.mean[_SHORE]
    # A short line says little of its slope.
    sigmas = _NOISE_DEG * np.array([1, 2]) * view.lens.width_px / np.ptp(waterline_px, axis=0).max()
    spread = np.diag(effects @ belief.covariance @ effects.T) + sigmas**2
    if (gaps**2 / spread).max() > _GATE_SIGMAS**2:
        return belief
    return belief.updated(effects, gaps, sigmas)


def shores_around(chart: Chart, eye: Position) -> Shores | None:
    """None if the chart shows no land at all, as a list of marks does not."""
    if not chart.land:
        return None
    coasts = [
        shapely.get_coordinates(ring)
        for ring in shapely.get_rings(chart.land_around(eye, _SHORES_TO_M))
    ]
    outlines = Outlines([eye.east_north_m(xy[:, 1], xy[:, 0]) for xy in coasts])
    return Shores(outlines.hits(np.zeros(2), np.linspace(0, 360, _SHORE_RAYS, endpoint=False))[0])
