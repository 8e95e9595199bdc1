"""One camera's lens, or a pair's lenses and how they sit. Pixels here are OpenCV's."""

import math
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from chartfusion_gui.errors import UserError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.settings.boat import Mount, RawLens, RawPair, Rig

_WORST_FIT_SHARE = 0.003


def camera_matrix(fx: float, fy: float, cx: float, cy: float) -> Array:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1.0]])


@dataclass(frozen=True)
class Intrinsics:
    size_px: tuple[int, int]
    matrix: Array
    distortion: Array
    fisheye: bool = False

    @property
    def model(self) -> Any:
        return cv2.fisheye if self.fisheye else cv2

    @classmethod
    def of(cls, lens: RawLens) -> "Intrinsics":
        matrix = camera_matrix(*lens.pinhole_px)
        return cls(lens.size_px, matrix, np.array(lens.distortion), lens.fisheye)

    @property
    def stored(self) -> RawLens:
        (fx, _, cx), (_, fy, cy) = self.matrix[:2].tolist()
        return RawLens(
            size_px=self.size_px,
            pinhole_px=(fx, fy, cx, cy),
            distortion=tuple(self.distortion.tolist()),
            fisheye=self.fisheye,
        )

    def resized(self, size_px: tuple[int, int]) -> "Intrinsics":
        scale = size_px[0] / self.size_px[0]
        if abs(size_px[1] / self.size_px[1] / scale - 1) > 0.01:
            raise UserError(
                "it is for pictures of {}x{}, and these have another shape.".format(*self.size_px)
            )
        shift_px = (scale - 1) / 2
        matrix = camera_matrix(scale, scale, shift_px, shift_px) @ self.matrix
        return replace(self, size_px=size_px, matrix=matrix)

    def applied_to(self, mount: Mount) -> Mount:
        """`mount` with this lens, fitted to the five distortion terms that the overlay uses."""
        (fx, _, cx), (_, fy, cy) = self.matrix[:2].tolist()
        width_px, height_px = self.size_px
        terms = np.r_[self.distortion, np.zeros(5)][:5]
        if self.fisheye or self.distortion[5:].any():
            # Out to the picture's side, which is as far as the horizon runs.
            radius = np.tan(np.radians(np.linspace(1, 75, 150)))
            rays = np.column_stack([radius, 0 * radius, 1 + 0 * radius])[:, None]
            columns_px = self.model.projectPoints(
                rays, np.zeros(3), np.zeros(3), self.matrix, self.distortion
            )[0][:, 0, 0]
            inside = np.cumprod(columns_px <= width_px).astype(bool)
            powers, extra = (
                radius[inside, None] ** np.array([3, 5, 7]),
                (columns_px[inside] - cx) / fx - radius[inside],
            )
            k1, k2, k3 = fit = np.linalg.lstsq(powers, extra)[0]
            if np.abs(powers @ fit - extra).max() * fx > _WORST_FIT_SHARE * width_px:
                raise UserError("this lens is too wide for the overlay's distortion model.")
            terms = np.array([k1, k2, 0, 0, k3])
        if abs(fy / fx - 1) > 0.02:
            raise UserError("its pixels are not square, which the overlay does not allow for.")
        lens = {
            "field_of_view_deg": math.degrees(2 * math.atan(width_px / 2 / fx)),
            "distortion": tuple(terms.tolist()),
            "principal_offset": ((cx + 0.5) / width_px - 0.5, (cy + 0.5) / height_px - 0.5),
            "lens_known": True,
        }
        return mount.model_copy(update=lens)


@dataclass(frozen=True)
class Calibration:
    """A point in the left camera's frame is at `rotation @ point + translation_m` in the
    right's. A file for one camera of a pair may give its pose, `camera_from_rig`, as 4x4.
    """

    left: Intrinsics
    right: Intrinsics | None = None
    rotation: Array | None = None
    translation_m: Array | None = None
    rms_px: float | None = None
    notes: tuple[str, ...] = ()
    camera_from_rig: Array | None = None

    @property
    def baseline_m(self) -> float | None:
        return None if self.translation_m is None else float(np.linalg.norm(self.translation_m))

    def summary(self) -> dict[str, Any]:
        return {
            "cameras": 2 if self.right else 1,
            "size": "{}x{}".format(*self.left.size_px),
            "fx": round(float(self.left.matrix[0, 0]), 2),
            "baseline_m": self.baseline_m and round(self.baseline_m, 5),
            "rms_px": self.rms_px and round(self.rms_px, 3),
            "problems": list(self.notes),
        }

    def raw_pair(self) -> RawPair:
        if self.right is None or self.rotation is None or self.translation_m is None:
            raise UserError("it describes one camera, and ranging needs two.")
        if self.translation_m[0] > -0.5 * (self.baseline_m or 0):
            raise UserError("its second camera is not to the right of its first.")
        x, y, z = cv2.Rodrigues(self.rotation)[0].ravel().tolist()
        return RawPair(
            left=self.left.stored,
            right=self.right.stored,
            rotation=(x, y, z),
            translation_m=self.translation_m.tolist(),
        )

    def applied_to(self, mount: Mount) -> Mount:
        """`mount` with the left lens and, if there are two, as the left eye of this rig."""
        mount = self.left.applied_to(mount)
        if self.baseline_m is None:
            return mount
        rig = mount.rig or Rig(baseline_m=self.baseline_m)
        measured = {"baseline_m": self.baseline_m, "raw": self.raw_pair()}
        return mount.model_copy(update={"rig": rig.model_copy(update=measured)})
