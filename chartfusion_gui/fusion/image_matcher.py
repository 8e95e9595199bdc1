"""Runs the paper's fusion transformers, which answer queries from the picture itself."""

from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.fusion.matchers import Matches, Shot
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.fusion.tokens import NOT_VISIBLE
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import Detections
from chartfusion_gui.vision.runtime import open_session

RANGE_UNIT_M = 1000.0
# Keeps a crowded chart from slowing the decoder. The nearest marks are the ones asked about.
MOST_QUERIES = 32


def picture_input(bgr: Array, size_px: tuple[int, int]) -> Array:
    """RGB from 0 to 1, channels first."""
    small = cv2.resize(bgr, size_px, interpolation=cv2.INTER_AREA)
    return np.asarray(small[..., 2::-1].transpose(2, 0, 1) / np.float32(255), order="C")


def query_input(queries: Queries) -> tuple[Array, Array]:
    """The rows asked about, and their ranges and bearings as the paper scales them."""
    rows = np.argsort(queries.range_m, kind="stable")[:MOST_QUERIES]
    scaled = np.column_stack([queries.range_m / RANGE_UNIT_M, queries.off_axis_deg / 180])
    return rows, scaled[rows].astype(np.float32)


class ImageMatcher:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path)
        *_, rows, columns = self._session.get_inputs()[0].shape
        self.size_px = columns, rows

    def __call__(self, queries: Queries, _aids: Detections | None, shot: Shot) -> Matches:
        visibility, xyxy = np.zeros(len(queries)), queries.xyxy.copy()
        if len(queries):
            rows, (seen, cxcywh, _) = self._run(queries, shot)
            visibility[rows] = seen
            xyxy[rows] = boxes.from_centres(*np.hsplit(cxcywh * np.tile(_size_px(shot), 2), 2))
        return Matches(visibility, xyxy, np.full(len(queries), NOT_VISIBLE))

    def attention(self, queries: Queries, row: int, shot: Shot) -> Array:
        """Where the last layer looks for one query: rows of x and y in pixels, and a weight."""
        rows, (_, _, points) = self._run(queries, shot)
        return np.asarray(points[rows == row].reshape(-1, 3) * (*_size_px(shot), 1))

    def _run(self, queries: Queries, shot: Shot) -> tuple[Array, list[Array]]:
        rows, asked = query_input(queries)
        inputs = {"rgb": picture_input(shot.bgr, self.size_px)[None], "queries": asked[None]}
        return rows, [output[0] for output in self._session.run(None, inputs)]


def _size_px(shot: Shot) -> tuple[int, int]:
    return shot.bgr.shape[1], shot.bgr.shape[0]
