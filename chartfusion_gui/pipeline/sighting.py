"""Where other boats are measured from: by the instruments, as the survey corrects them."""

import math
from dataclasses import replace

from chartfusion_gui.fusion.belief import RISE
from chartfusion_gui.fusion.survey import Survey
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Attitude
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.pipeline.situation import POSITION_SIGMA_M, Situation
from chartfusion_gui.scene.own_ship import HeadingSource, OwnShip
from chartfusion_gui.traffic.closest_approach import own_hull
from chartfusion_gui.traffic.lookout import Lookout
from chartfusion_gui.traffic.viewpoint import Viewpoint

# The best that a horizon or a level gives, and what the tide does to a height on shore.
_LEAST_TILT_DEG, _TIDE_SHARE, _CALIBRATED_SHARE = 0.15, 0.05, 0.01


def lookout_of(situation: Situation, own: OwnShip) -> Lookout:
    boat, mount = situation.boat, situation.mount
    placed = own.position is not None and own.heading_deg is not None
    return Lookout(boat, mount.rig, own_hull(own, boat, mount) if placed else None)


def _sensed_view(situation: Situation, own: OwnShip, size_px: tuple[int, int]) -> View:
    """With no heading, bearings count from the bow."""
    return situation.mount.view(situation.hull_attitude(own, own.heading_deg or 0.0), size_px)


def view_later(situation: Situation, view: View, now_s: float, later_s: float) -> View:
    """`view`, turned by as much as the instruments say that the camera turns meanwhile."""
    size_px = view.lens.width_px, view.lens.height_px
    now, later = (
        _sensed_view(situation, situation.own_ship(s - situation.mount.delay_s), size_px).attitude
        for s in (now_s, later_s)
    )
    turned_deg = view.attitude.angles_deg + (later.angles_deg - now.angles_deg)
    return replace(view, attitude=Attitude(*turned_deg.tolist()))


def viewpoint(
    situation: Situation,
    time_s: float,
    own: OwnShip,
    size_px: tuple[int, int],
    placed: tuple[Position | None, View | None],
    survey: Survey | None,
) -> Viewpoint:
    """`placed` is the camera's position and its view, as the marks correct them."""
    sensed, (eye, view) = _sensed_view(situation, own, size_px), placed
    doubt, site, mount = situation.doubt(own), situation.boat.site, situation.mount
    at = Viewpoint(
        time_s,
        sensed,
        sensed,
        heading_sigma_deg=doubt.heading_deg * (own.heading_deg is not None),
        tilt_sigma_deg=doubt.tilt_deg,
        height_share=doubt.height_share,
        focal_share=doubt.focal_share,
    )
    if eye is None or view is None:
        return at
    east_mps, north_mps = own.assumed_velocity_mps.tolist()
    at = replace(
        at,
        eye=eye,
        velocity_mps=(east_mps, north_mps),
        position_sigma_m=POSITION_SIGMA_M,
        trusted=own.heading_source is not HeadingSource.COURSE,
    )
    if survey and not (site and mount.aligned):
        belief, alignment = survey.tracks.belief, survey.alignment
        lost = alignment is not None and alignment.state == "out of bounds"
        at = replace(
            at,
            view=view,
            # With no IMU, only the horizon says how the picture has rolled.
            steady=sensed if own.roll_deg is not None else replace(view, lens=sensed.lens),
            heading_sigma_deg=alignment.heading_sigma_deg if alignment else at.heading_sigma_deg,
            tilt_sigma_deg=math.hypot(belief.aim_sigmas_deg[1], _LEAST_TILT_DEG),
            height_share=math.sqrt(belief.covariance[RISE, RISE]),
            focal_share=survey.focal_share,
            trusted=at.trusted and survey.standing == "agrees" and not lost,
        )
    if site is None:
        return at
    facing = replace(at.view.attitude, yaw_deg=sensed.attitude.yaw_deg)
    return replace(
        at,
        view=replace(at.view, attitude=facing, lens=sensed.lens),
        position_sigma_m=0.0,
        heading_sigma_deg=site.heading_sigma_deg,
        tilt_sigma_deg=_LEAST_TILT_DEG if mount.aligned else at.tilt_sigma_deg,
        height_share=_TIDE_SHARE if mount.aligned else at.height_share,
        focal_share=_CALIBRATED_SHARE if mount.lens_known else at.focal_share,
    )
