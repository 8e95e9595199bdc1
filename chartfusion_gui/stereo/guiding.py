"""Collects views of a chessboard from live pictures, and says what to do next."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.errors import UserError
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.stereo import chessboard
from chartfusion_gui.stereo.calibration import Calibration
from chartfusion_gui.stereo.chessboard import Board, in_order_of

GOOD_VIEWS, _MOST_VIEWS = 10, 40
# As shares of the picture's width. Cameras that are not in step must see a board at rest.
_STILL_WITHIN, _NEW_BEYOND = 0.002, 0.04


@dataclass(frozen=True)
class Guidance:
    """`corners` and `views` have an entry for each camera."""

    frame: Frame
    corners: list[Array | None]
    views: list[list[Array]]
    coverage: float
    calibration: Calibration | None
    advice: str


class Guide:
    def __init__(self, board: Board, cameras: int) -> None:
        self._board = board
        self._views: list[list[Array]] = [[] for _ in range(cameras)]
        self._last: Array | None = None
        self._calibration: Calibration | None = None
        self._fault = ""

    def look(self, frame: Frame) -> Guidance:
        eyes = [frame, frame.right][: len(self._views)]
        corners = [self._board.find(eye.grey()) if eye else None for eye in eyes]
        found = [grid for grid in corners if grid is not None]
        last, self._last = self._last, corners[0]

        def apart(other: Array) -> float:
            moved_px = np.linalg.norm(in_order_of(found[0], other) - found[0], axis=2)
            return float(moved_px.mean()) / frame.size_px[0]

        if None in eyes:
            advice = "There is no picture from the right camera."
        elif len(found) < len(eyes):
            advice = "Hold the whole board where " + (
                "both cameras see it." if eyes[1:] else "it is seen."
            )
        elif any(apart(view) < _NEW_BEYOND for view in self._views[0]):
            advice = ""
        elif last is None or apart(last) > _STILL_WITHIN:
            advice = "Hold it still."
        else:
            advice = ""
            self._keep(found, frame.size_px)
        coverage = chessboard.coverage_of(self._views[0], frame.size_px)
        views = [list(views) for views in self._views]
        return Guidance(
            frame, corners, views, coverage, self._calibration, advice or self._next(coverage)
        )

    def _keep(self, found: list[Array], size_px: tuple[int, int]) -> None:
        for views, corners in zip(self._views, found, strict=True):
            views[:] = [*views[1 - _MOST_VIEWS :], corners]
        if len(self._views[0]) >= chessboard.LEAST_VIEWS:
            named = [{str(n): view for n, view in enumerate(views)} for views in self._views]
            try:
                self._calibration = chessboard.solve(self._board, named, size_px, size_px)
                self._fault = ""
            except UserError as error:
                self._calibration, self._fault = None, str(error)

    def _next(self, coverage: float) -> str:
        if self._fault:
            return self._fault[0].upper() + self._fault[1:]
        if len(self._views[0]) < GOOD_VIEWS:
            return "Move the board to a new place, and tilt it another way."
        if coverage < chessboard.GOOD_COVERAGE:
            return "Take the board out to the edges and corners of the picture."
        return "That is enough. More views will do no harm."
