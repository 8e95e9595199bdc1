"""Carries the boats of one step on to a later frame. It runs for every frame, so it is cheap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.scene.vessels import CameraVessel
from chartfusion_gui.traffic.hulls import Hull
from chartfusion_gui.traffic.tracks import RANGE_LASTS_S, Track
from chartfusion_gui.traffic.viewpoint import Viewpoint, turned_boxes

_BOX_LASTS_S = 1.5
_DETECTION_IOU, _DETECTION_SHARE = 0.5, 0.15


@dataclass(frozen=True)
class Watched:
    """One boat at a step. A `settled` one is shown by its range even while it has no box."""

    vessel: CameraVessel
    track: Track
    hull: Hull | None
    settled: bool


def carried_on(
    boats: Sequence[Watched], then: Viewpoint, at: Viewpoint, detected: Array | None
) -> list[CameraVessel]:
    """Boxes lean towards those just `detected`, which is None if the camera is blind or lost."""
    seconds, lens = at.time_s - then.time_s, at.view.lens
    speeds_px = [np.zeros(2) if b.track.speed_px is None else b.track.speed_px for b in boats]
    xyxy = turned_boxes(np.array([boat.track.xyxy for boat in boats]), then.steady, at.steady)
    xyxy = boxes.clipped(xyxy + seconds * np.tile(speeds_px, 2), lens.width_px, lens.height_px)
    if detected is not None and len(detected) and seconds > 0:
        overlaps = boxes.iou(xyxy, detected)
        shares = _DETECTION_SHARE * (overlaps.max(axis=1, keepdims=True) > _DETECTION_IOU)
        xyxy = xyxy + shares * (detected[overlaps.argmax(axis=1)] - xyxy)
    in_view = (boxes.areas(xyxy) > 0) & (detected is not None and seconds <= _BOX_LASTS_S)
    run_m, vessels = at.run_m(then), []
    for boat, box, visible in zip(boats, xyxy, in_view.tolist(), strict=True):
        vessel = _moved(boat, seconds, run_m, at, then)
        vessel = replace(vessel, xyxy=boxes.as_box(box) if visible and vessel.xyxy else None)
        if not at.trusted:
            join = vessel.ais and replace(vessel.ais, verdict="undecided")
            vessel = replace(vessel, ais=join, no_ais_received=False)
        if vessel.xyxy or (vessel.measured and boat.settled):
            vessels.append(vessel)
    return vessels


def _moved(
    boat: Watched, seconds: float, run_m: Array, at: Viewpoint, then: Viewpoint
) -> CameraVessel:
    vessel, hull, ranged = boat.vessel, boat.hull, boat.track.ranged
    same_frame = (then.eye is None) == (at.eye is None)
    if not (hull and ranged and same_frame) or at.time_s - ranged.ranged_s > RANGE_LASTS_S:
        return replace(vessel, measured=None, approach=None)
    east_m, north_m = (hull.state[:2] + hull.state[2:] * seconds - run_m).tolist()
    bearing_deg = (
        math.degrees(math.atan2(east_m, north_m)) + at.correction_deg - then.correction_deg
    )
    strayed_m = seconds * math.sqrt(hull.covariance[2, 2] + hull.covariance[3, 3])
    measured, near = hull.measured, vessel.approach
    return replace(
        vessel,
        measured=replace(
            measured,
            range_m=math.hypot(east_m, north_m),
            bearing_deg=bearing_deg % 360,
            sigma_m=math.hypot(measured.sigma_m, strayed_m),
            across_sigma_m=math.hypot(measured.across_sigma_m, strayed_m / 2),
        ),
        approach=near and replace(near, tcpa_s=max(near.tcpa_s - seconds, 0)),
    )
