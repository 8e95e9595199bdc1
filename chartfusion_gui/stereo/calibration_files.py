"""Calibration files: OpenCV's, which is also ours, and those of ROS, Kalibr and mrcal."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml

from chartfusion_gui.errors import FileError, UserError, blaming
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.stereo.calibration import Calibration, Intrinsics, camera_matrix
from chartfusion_gui.text_files import read_text

CALIBRATION_SUFFIXES = frozenset({".yaml", ".yml", ".cameramodel"})
FORMAT_VERSION = 1
# No rig on a boat or a quay is wider, so a larger number is in millimetres.
_WIDEST_RIG_M = 25.0
_TERMS = (0, 4, 5, 8, 12, 14)


def write_calibration(calibration: Calibration, path: Path) -> None:
    """As OpenCV's FileStorage writes, so that other programs can read it."""
    storage = cv2.FileStorage(".yaml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    left, right = calibration.left, calibration.right
    entries: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "image_width": left.size_px[0],
        "image_height": left.size_px[1],
        "rms_px": calibration.rms_px,
        "M1": left.matrix,
        "D1": left.distortion,
    }
    if right:
        entries |= {
            "M2": right.matrix,
            "D2": right.distortion,
            "R": calibration.rotation,
            "T": calibration.translation_m,
        }
    for name, value in entries.items():
        storage.write(name, value)
    path.write_text(storage.releaseAndGetString(), "utf-8")


def read_calibrations(paths: Sequence[Path]) -> Calibration:
    """One file, or the left and the right camera's from mrcal or ROS, in either order."""
    first, *others = map(read_calibration, paths)
    if not others:
        return first
    with blaming(paths[-1]):
        if len(others) > 1:
            raise UserError("give one calibration, or one for each camera of a pair.")
        return joined(first, others[0])


def joined(first: Calibration, second: Calibration) -> Calibration:
    """The pair that two cameras make, each of which knows its pose in one frame."""
    for left, right in (first, second), (second, first):
        if left.camera_from_rig is not None and right.camera_from_rig is not None:
            pose = right.camera_from_rig @ np.linalg.inv(left.camera_from_rig)
            if pose[0, 3] < -1e-4:
                return Calibration(left.left, right.left, pose[:3, :3], pose[:3, 3])
    raise UserError("these calibrations do not say how far apart their cameras are.")


def ros_camera(
    size_px: Any, matrix: Any, distortion: Any, model: str, rectification: Any, projection: Any
) -> Calibration:
    """From a CameraInfo. A projection holds the camera's place along the rectified baseline."""
    lens = _intrinsics(size_px, _numbers(matrix).reshape(3, 3), distortion, model or "none")
    turn, (focal_px, _, _, shift) = (
        _numbers(rectification).reshape(3, 3).T,
        _numbers(projection)[:4],
    )
    if not focal_px:
        return Calibration(lens)
    along_m, notes = _in_metres(np.array([shift / focal_px, 0, 0]))
    return Calibration(lens, notes=notes, camera_from_rig=_pose(turn, turn @ along_m))


def _pose(rotation: Array, translation_m: Array) -> Array:
    return np.vstack([np.column_stack([rotation, translation_m]), (0, 0, 0, 1)])


def _in_metres(translation: Array) -> tuple[Array, tuple[str, ...]]:
    if np.linalg.norm(translation) <= _WIDEST_RIG_M:
        return translation, ()
    return translation / 1000, ("The file gives no unit. Its baseline was taken as millimetres.",)


def read_calibration(path: Path) -> Calibration:
    text = read_text(path)
    try:
        with blaming(path):
            if path.suffix.lower() == ".cameramodel":
                return _mrcal(ast.literal_eval(text.strip()))
            # OpenCV's directive and tags are not YAML that other parsers take.
            return _from_yaml(yaml.safe_load(re.sub(r"(?m)^%YAML.*$|!!opencv[\w-]*", "", text)))
    except NotImplementedError as error:
        raise FileError(path, f"its lens model, {error}, cannot be used.") from error
    except (yaml.YAMLError, SyntaxError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise FileError(
            path,
            "not a calibration from OpenCV, ROS, Kalibr or mrcal with a camera matrix and a "
            "picture size.",
        ) from error


def _from_yaml(entries: Mapping[str, Any]) -> Calibration:
    if entries.get("format_version", 0) > FORMAT_VERSION:
        raise UserError("it is from a newer ChartFusion. Upgrade to open it.")
    if "intrinsic_coeffs" in entries:
        return _spinnaker(entries)
    if "projection_matrix" in entries:
        return ros_camera(
            (entries["image_width"], entries["image_height"]),
            entries["camera_matrix"],
            entries["distortion_coefficients"],
            entries.get("distortion_model", "plumb_bob"),
            entries["rectification_matrix"],
            entries["projection_matrix"],
        )
    return _kalibr(entries) if "cam0" in entries else _opencv(entries)


def _numbers(entry: Any) -> Array:
    numbers = np.array(entry["data"] if isinstance(entry, Mapping) else entry, dtype=float).ravel()
    if not np.isfinite(numbers).all():
        raise ValueError
    return numbers


def _intrinsics(
    size_px: Any, matrix: Array, distortion: Any, model: str = "plumb_bob"
) -> Intrinsics:
    if model not in ("plumb_bob", "rational_polynomial", "radtan", "equidistant", "none"):
        raise NotImplementedError(model)
    (width_px, height_px), terms = _numbers(size_px).astype(int).tolist(), _numbers(distortion)
    if min(width_px, height_px, matrix[0, 0], matrix[1, 1]) <= 0 or len(terms) not in _TERMS:
        raise ValueError
    return Intrinsics(
        (width_px, height_px), matrix, terms if len(terms) else np.zeros(5), model == "equidistant"
    )


def _spinnaker(entries: Mapping[str, Any]) -> Calibration:
    """The ROS driver for FLIR's cameras lists every camera's CameraInfo in one file."""
    size_px = entries["image_width"], entries["image_height"]
    names = ("intrinsic", "distortion", "rectification", "projection")
    cameras = [
        ros_camera(size_px, matrix, distortion, entries["distortion_model"], turn, projection)
        for matrix, distortion, turn, projection in zip(
            *(entries[f"{name}_coeffs"] for name in names), strict=True
        )
    ]
    return replace(joined(*cameras[:2]), notes=cameras[1].notes) if cameras[1:] else cameras[0]


def _opencv(entries: Mapping[str, Any]) -> Calibration:
    size_px = entries.get("imageSize") or (entries["image_width"], entries["image_height"])

    def camera(number: int) -> Intrinsics | None:
        names = [
            (f"M{number}", f"D{number}"),
            (f"K{number}", f"D{number}"),
            (f"cameraMatrix{number}", f"distCoeffs{number}"),
        ]
        for matrix, distortion in names + [("camera_matrix", "distortion_coefficients")] * (
            number == 1
        ):
            if matrix in entries:
                model = entries.get("distortion_model", "plumb_bob")
                return _intrinsics(
                    size_px, _numbers(entries[matrix]).reshape(3, 3), entries[distortion], model
                )
        return None

    left, right = camera(1), camera(2)
    if left is None:
        raise KeyError
    if right is None:
        return Calibration(left, rms_px=entries.get("rms_px"))
    translation = _numbers(entries["T"]).reshape(3)
    translation_m, notes = (
        (translation, ()) if "format_version" in entries else _in_metres(translation)
    )
    rotation = _numbers(entries["R"]).reshape(3, 3)
    return Calibration(left, right, rotation, translation_m, entries.get("rms_px"), notes)


def _kalibr(entries: Mapping[str, Any]) -> Calibration:
    def camera(entry: Mapping[str, Any]) -> Intrinsics:
        if entry["camera_model"] != "pinhole":
            raise NotImplementedError(entry["camera_model"])
        return _intrinsics(
            entry["resolution"],
            camera_matrix(*_numbers(entry["intrinsics"])),
            entry["distortion_coeffs"],
            entry["distortion_model"],
        )

    if "cam1" not in entries:
        return Calibration(camera(entries["cam0"]))
    right_from_left = _numbers(entries["cam1"]["T_cn_cnm1"]).reshape(4, 4)
    return Calibration(
        camera(entries["cam0"]),
        camera(entries["cam1"]),
        right_from_left[:3, :3],
        right_from_left[:3, 3],
    )


def _mrcal(entries: Mapping[str, Any]) -> Calibration:
    if not re.fullmatch(r"LENSMODEL_(PINHOLE|OPENCV\d+)", entries["lensmodel"]):
        raise NotImplementedError(entries["lensmodel"])
    numbers = _numbers(entries["intrinsics"])
    pose = _numbers(entries.get("rt_cam_ref") or entries["extrinsics"])
    return Calibration(
        _intrinsics(entries["imagersize"], camera_matrix(*numbers[:4]), numbers[4:]),
        camera_from_rig=_pose(cv2.Rodrigues(pose[:3])[0], pose[3:]),
    )
