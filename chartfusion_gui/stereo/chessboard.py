"""Calibrates one camera or a pair from pictures of a chessboard."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.errors import FileError, UserError, blaming, require_content
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.progress import with_progress
from chartfusion_gui.stereo.calibration import Calibration, Intrinsics
from chartfusion_gui.vision.images import PICTURE_SUFFIXES, read_image

LEAST_VIEWS = 5
GOOD_COVERAGE = 0.5
_WORST_RMS_PX = 2.0
_SEARCH_SIDE_PX = 1280
_REFINE_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-3)


@dataclass(frozen=True)
class Board:
    """Counted in inner corners."""

    columns: int
    rows: int
    square_m: float

    @property
    def points_m(self) -> Array:
        x, y = np.meshgrid(np.arange(self.columns), np.arange(self.rows))
        return (np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]) * self.square_m).astype(
            np.float32
        )

    def find(self, grey: Array) -> Array | None:
        """The corners' pixels, shape (rows, columns, 2)."""
        shrink = max(1.0, max(grey.shape) / _SEARCH_SIDE_PX)
        small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        flags = (
            cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_NORMALIZE_IMAGE | cv2.CALIB_CB_FAST_CHECK
        )
        found, corners = cv2.findChessboardCorners(small, (self.columns, self.rows), flags=flags)
        if not found:
            return None
        grid = (
            ((corners + 0.5) * shrink - 0.5).astype(np.float32).reshape(self.rows, self.columns, 2)
        )
        # A window that reached the next corner would be pulled towards it.
        reach_px = max(
            2,
            round(
                min(np.linalg.norm(np.diff(grid, axis=axis), axis=2).min() for axis in (0, 1)) / 4
            ),
        )
        return cv2.cornerSubPix(
            grey, grid.reshape(-1, 1, 2), (reach_px, reach_px), (-1, -1), _REFINE_STOP
        ).reshape(grid.shape)


def in_order_of(reference: Array, corners: Array) -> Array:
    """The finder may start from any corner of the board, and differently in the two cameras."""
    turns = [np.rot90(corners, quarters) for quarters in range(4)]
    centred = reference - reference.mean(axis=(0, 1))
    return np.ascontiguousarray(
        max(
            (turn for turn in turns if turn.shape == reference.shape),
            key=lambda turn: (turn * centred).sum(),
        )
    )


def calibrate(folder: Path, board: Board) -> tuple[Calibration, dict[str, float]]:
    """Also returns how many views were used, and the share of the picture that they cover."""
    require_content(folder)
    pictures = sorted(path for path in folder.glob("*") if path.suffix.lower() in PICTURE_SUFFIXES)
    sides = [
        {p.stem[len(side) :].lower(): p for p in pictures if p.stem.lower().startswith(side)}
        for side in ("left", "right")
    ]
    cameras = sides if all(sides) else [{path.name: path for path in pictures}]
    found = [_find_boards(folder, paths, board) for paths in cameras]
    with blaming(folder):
        calibration = solve(board, [corners for corners, _ in found], found[0][1], found[-1][1])
    corners = found[0][0]
    coverage = coverage_of(list(corners.values()), found[0][1])
    missed = sum(
        len(paths) - len(boards) for paths, (boards, _) in zip(cameras, found, strict=True)
    )
    notes = [f"No whole board was found in {missed} pictures."] * bool(missed)
    notes += ["The board covers under half of the picture. Add views near its edges."] * bool(
        coverage < GOOD_COVERAGE
    )
    return replace(calibration, notes=tuple(notes)), {
        "views": len(corners),
        "coverage": round(float(coverage), 2),
    }


def solve(
    board: Board,
    cameras: Sequence[Mapping[str, Array]],
    size_px: tuple[int, int],
    right_size_px: tuple[int, int],
) -> Calibration:
    """From one or two cameras' corners. Views of one name were taken together."""
    left, rms_px = _fit_lens(board, list(cameras[0].values()), size_px)
    calibration = Calibration(left, rms_px=rms_px)
    if len(cameras) == 2:
        names = [name for name in cameras[0] if name in cameras[1]]
        if len(names) < LEAST_VIEWS:
            raise UserError(
                f"only {len(names)} left and right pictures with the same number both show the "
                "board."
            )
        right, _ = _fit_lens(board, list(cameras[1].values()), right_size_px)
        rms_px, *_, rotation, translation, _, _ = cv2.stereoCalibrate(
            [board.points_m] * len(names),
            [cameras[0][name].reshape(-1, 2) for name in names],
            [in_order_of(cameras[0][name], cameras[1][name]).reshape(-1, 2) for name in names],
            left.matrix,
            left.distortion,
            right.matrix,
            right.distortion,
            size_px,
            flags=cv2.CALIB_FIX_INTRINSIC,
        )
        calibration = Calibration(left, right, rotation, translation.ravel(), rms_px)
    if rms_px > _WORST_RMS_PX * max(1, size_px[0] / 1920):
        raise UserError(
            f"the corners fit to only {rms_px:.1f} px. Keep the board flat and still, and check "
            "that the pairs match."
        )
    return calibration


def covered_px(views: Sequence[Array]) -> Array:
    """The outline of all the corners."""
    return cv2.convexHull(np.concatenate([grid.reshape(-1, 2) for grid in views]))[:, 0]


def coverage_of(views: Sequence[Array], size_px: tuple[int, int]) -> float:
    return cv2.contourArea(covered_px(views)) / math.prod(size_px) if views else 0.0


def _find_boards(
    folder: Path, paths: dict[str, Path], board: Board
) -> tuple[dict[str, Array], tuple[int, int]]:
    boards, sizes = {}, set()
    for name, path in with_progress(paths.items(), "Finding the board"):
        grey = read_image(path, cv2.IMREAD_GRAYSCALE)
        sizes.add((grey.shape[1], grey.shape[0]))
        if len(sizes) > 1:
            raise FileError(path, "it is not the size of this camera's other pictures.")
        if (corners := board.find(grey)) is not None:
            boards[name] = corners
    if len(boards) < LEAST_VIEWS:
        raise FileError(
            folder,
            (
                f"a {board.columns}x{board.rows} board was found in {len(boards)} pictures, and "
                f"{LEAST_VIEWS} are needed. --board counts inner corners, not squares."
            ),
        )
    return boards, sizes.pop()


def _fit_lens(
    board: Board, views: Sequence[Array], size_px: tuple[int, int]
) -> tuple[Intrinsics, float]:
    rms_px, matrix, distortion, turns, _ = cv2.calibrateCamera(
        [board.points_m] * len(views), [v.reshape(-1, 2) for v in views], size_px, None, None
    )
    facing = np.abs([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if np.ptp(facing, axis=0).max() < 0.1:
        raise UserError(
            "the board faces the same way in every picture, which leaves the focal length "
            "unknown. Tilt it."
        )
    return Intrinsics(size_px, matrix, distortion.ravel()), rms_px
