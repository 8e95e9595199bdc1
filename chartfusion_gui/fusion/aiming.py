"""Finds how a camera is mounted from what the user points out in one picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from chartfusion_gui.geometry.frames import Array, Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import horizon_dip_deg
from chartfusion_gui.settings.boat import Mount

# Closer together than this, two marks say too little about the field of view.
_LEAST_SPAN = 0.2


@dataclass(frozen=True)
class Pointing:
    """A pixel, and the true bearing of the mark that lies there."""

    pixel: tuple[float, float]
    bearing_deg: float


def aimed(
    mount: Mount,
    hull: Attitude,
    size_px: tuple[int, int],
    horizon_px: Array,
    pointings: Sequence[Pointing],
) -> Mount:
    """The horizon gives pitch and roll, one mark gives yaw, and two well apart give the field of
    view.
    """
    marks_px = np.array([pointing.pixel for pointing in pointings]).reshape(-1, 2)
    bearings_deg = np.array([pointing.bearing_deg for pointing in pointings])
    free = ["pitch_deg", "roll_deg"]
    if pointings:
        free.append("yaw_deg")
        if np.ptp(marks_px[:, 0]) > _LEAST_SPAN * size_px[0]:
            free.append("field_of_view_deg")

    def with_values(values: Array) -> Mount:
        return mount.model_copy(update=dict(zip(free, values.tolist(), strict=True)))

    def errors_deg(values: Array) -> Array:
        trial = with_values(values)
        view = trial.view(hull, size_px)
        below_deg = view.angles_deg(horizon_px)[1] + horizon_dip_deg(trial.height_m)
        return np.concatenate([below_deg, wrap_deg(view.angles_deg(marks_px)[0] - bearings_deg)])

    limits = {"pitch_deg": (-80, 80), "field_of_view_deg": (2, 150)}
    bounds = np.array([limits.get(name, (-np.inf, np.inf)) for name in free]).T
    fitted = with_values(
        least_squares(errors_deg, [getattr(mount, name) for name in free], bounds=bounds).x
    )
    measured = {
        "learnt": None,
        "aligned": mount.aligned or bool(pointings),
        "lens_known": mount.lens_known or "field_of_view_deg" in free,
    }
    return fitted.model_copy(update=measured | {"yaw_deg": wrap_deg(fitted.yaw_deg)})
