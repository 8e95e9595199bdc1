"""How close other hulls will come to our own, and how soon."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import east_north_m
from chartfusion_gui.scene.own_ship import OwnShip
from chartfusion_gui.scene.vessels import Approach
from chartfusion_gui.settings.boat import Boat, Mount

_OWN_SIGMA_MPS = 0.1
_SLOWEST_MPS = 0.2
# Passing close to something moored is what a harbour is for.
_MOORED_BELOW_MPS, _MOORED_SHARE = 0.5, 0.2


@dataclass(frozen=True)
class Hulls:
    """A row each. A `state` is a hull's middle east and north of the camera, then its velocity
    over the ground. A heading that is not known is NaN.
    """

    state: Array
    covariance: Array
    length_m: Array
    beam_m: Array
    heading_deg: Array

    def reach_m(self, direction: Array) -> Array:
        """How far each extends from its middle. With no heading, as far as it might."""
        ahead = east_north_m(1.0, self.heading_deg)
        along = np.abs((ahead * direction).sum(axis=-1))
        reach_m = along * self.length_m + np.sqrt((1 - along**2).clip(min=0)) * self.beam_m
        return np.where(np.isnan(reach_m), self.length_m, reach_m) / 2


def own_hull(own: OwnShip, boat: Boat, mount: Mount) -> Hulls | None:
    """None on shore, and while our own motion is unknown."""
    if boat.site or own.speed_mps is None:
        return None
    heading_deg = np.array([own.heading_deg], float)
    middle_m = east_north_m(mount.from_bow_m - boat.length_m / 2, heading_deg)
    middle_m -= east_north_m(mount.starboard_m, heading_deg + 90)
    velocity_mps = east_north_m(own.speed_mps, np.array([own.course_deg], float))
    speed_sigma_mps = _OWN_SIGMA_MPS + own.speed_mps * (own.course_deg is None)
    return Hulls(
        np.nan_to_num(np.c_[middle_m, velocity_mps]),
        np.diag([0, 0, speed_sigma_mps**2, speed_sigma_mps**2])[None],
        np.array([boat.length_m]),
        np.array([boat.beam_m]),
        heading_deg,
    )


def approaches(
    others: Hulls, own: Hulls, boat: Boat, margin: Array | float = 1.0
) -> list[Approach | None]:
    """None for one that is not surely closing. The limits of danger are `margin` times wider."""
    relative, covariance = others.state - own.state, others.covariance + own.covariance
    place_m, velocity_mps = relative[:, :2], relative[:, 2:]
    speed_mps = np.hypot(*velocity_mps.T).clip(min=1e-6)
    along = velocity_mps / speed_mps[:, None]
    across = along[:, ::-1] * (1, -1)
    tcpa_s = -(place_m * along).sum(axis=1) / speed_mps
    miss_m = np.abs((place_m * across).sum(axis=1))
    cpa_m = (miss_m - others.reach_m(across) - own.reach_m(across)).clip(min=0)

    def sigma(slope: Array) -> Array:
        return np.asarray(np.sqrt(np.einsum("ni,nij,nj->n", slope, covariance, slope)))

    cpa_sigma_m, along_sigma_m = (
        sigma(np.c_[way, way * tcpa_s[:, None]]) for way in (across, along)
    )
    closing = (tcpa_s > 0) & (
        speed_mps > np.maximum(2 * sigma(np.c_[0 * along, along]), _SLOWEST_MPS)
    )
    moored = np.hypot(*others.state[:, 2:].T) < _MOORED_BELOW_MPS
    limit_m = boat.cpa_limit_m * margin * np.where(moored, _MOORED_SHARE, 1)
    dangerous = (cpa_m < limit_m) & (tcpa_s < boat.tcpa_limit_s * margin)
    rows = np.c_[cpa_m, cpa_sigma_m, tcpa_s, along_sigma_m / speed_mps].tolist()
    return [
        Approach(row[0], row[1], row[2], row[3], danger) if sure else None
        for row, danger, sure in zip(rows, dangerous.tolist(), closing.tolist(), strict=True)
    ]
