"""Finds the camera of an ATON-format set that states none, from its labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares
from scipy.stats import median_abs_deviation

from chartfusion_gui.datasets.aton import (
    GUESSED_CAMERA,
    AtonSample,
    Camera,
    read_aton,
    size_of,
    splits_of,
)
from chartfusion_gui.fusion.queries import angles_of
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.progress import tell
from chartfusion_gui.settings.boat import Mount
from chartfusion_gui.vision.images import read_image

_FEWEST_FRAMES, _MOST_FRAMES = 12, 300
_LIMITS = {
    "field_of_view_deg": (5, 150),
    "height_m": (0.3, 100),
    "yaw_deg": (-180, 180),
    "pitch_deg": (-45, 45),
    "roll_deg": (-45, 45),
}


def fit_camera(samples: Sequence[AtonSample]) -> Camera | None:
    """The mounting that best puts each labelled mark at its box. None if labels are too few."""
    labelled = [sample for sample in samples if sample.labels]
    if len(labelled) < _FEWEST_FRAMES:
        return None
    labelled = labelled[:: len(labelled) // _MOST_FRAMES + 1]
    size_px = size_of(read_image(labelled[0].image))

    def camera_of(values: Array) -> Camera:
        mount = Mount.model_validate(dict(zip(_LIMITS, values.tolist(), strict=True)))
        return Camera(mount=mount, doubt=GUESSED_CAMERA.doubt)

    def gaps_deg(values: Array) -> Array:
        """In bearing and in the waterline's elevation, shape (2, labels)."""
        camera, gaps = camera_of(values), []
        for sample in labelled:
            queries = replace(sample, camera=camera).queries(size_px)
            xyxy = sample.true_xyxy(size_px)
            shown = np.isfinite(xyxy[:, 0])
            bearing_deg, foot_deg, _, _ = angles_of(queries.view, xyxy[shown])
            bearing_gap_deg = wrap_deg(bearing_deg - queries.bearing_deg[shown])
            gaps.append([bearing_gap_deg, foot_deg - queries.foot_deg[shown]])
        return np.concatenate(gaps, axis=1)

    start = [getattr(GUESSED_CAMERA.mount, name) for name in _LIMITS]
    bounds = np.array(list(_LIMITS.values())).T
    # Some marks are charted far from where they lie.
    values = least_squares(
        lambda trial: gaps_deg(trial).ravel(), start, bounds=bounds, loss="soft_l1", ftol=1e-5
    ).x
    heading_deg, tilt_deg = median_abs_deviation(gaps_deg(values), axis=1, scale="normal").tolist()
    doubt = replace(
        GUESSED_CAMERA.doubt,
        heading_deg=max(heading_deg, 1.0),
        tilt_deg=max(tilt_deg, 0.5),
        focal_share=0.04,
        height_share=0.25,
    )
    return Camera(mount=camera_of(values).mount, doubt=doubt)


def read_with_camera(path: Path, split: str | None = None) -> list[AtonSample]:
    """The samples, each with a camera. One is fitted to the train split if the set has it, so
    that the labels being scored give nothing away.
    """
    samples = read_aton(path, split)
    if all(sample.camera for sample in samples):
        return samples
    has_train = "train" in splits_of(path)
    camera = fit_camera(read_aton(path, "train") if has_train else samples)
    if camera:
        source = "the train split" if has_train else "this same split, which flatters its score"
        tell(
            f"The set states no camera. Fitted to the labels of {source}: "
            f"{camera.mount.field_of_view_deg:.1f}° wide, {camera.mount.height_m:.1f} m high, "
            f"pitched {camera.mount.pitch_deg:+.1f}°."
        )
    else:
        tell("The set states no camera, and has too few labels to fit one. Guessing.")
    return [replace(s, camera=s.camera or camera or GUESSED_CAMERA) for s in samples]
