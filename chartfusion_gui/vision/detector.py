"""Finds aids and vessels with the vision network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit, logit

from chartfusion_gui import bundled
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision import cuts
from chartfusion_gui.vision.detections import FAINTEST_SCORE, KINDS, Detections
from chartfusion_gui.vision.horizon import waterline_cells
from chartfusion_gui.vision.inspector import Inspector, reviewed
from chartfusion_gui.vision.merging import merged
from chartfusion_gui.vision.runtime import DEFAULT_THREADS, open_session

DETECTOR_FILE = "detector.onnx"

# The network's output: these channels, for every cell of STRIDE_PX pixels.
STRIDE_PX = 4
HEAT = slice(0, 2)
BOXES = slice(2, 10)  # For each kind: the centre's offset in cells, then log width and height.
COLOURS = slice(10, 15)
WATER = 15
CHANNELS = 16
BOX_UNIT_PX = 16.0

MOST_INSPECTED = 40
_MOST_PEAKS = 80
_USUAL_CUTS_PX = ((224, 384), (96, 1280), (64, 256))
_OVERVIEW_WIDTH_PX = 384
_COARSEST_WIDTH_PX = 160
_LARGEST_PICTURE_PX = 2560
_LOOKS_BELOW_CELLS = np.array([1, 3, 5])


@dataclass(frozen=True)
class Reading:
    """What the network made of a cut. `found` is in the cut's pixels, `waterline_px` in the
    frame's.
    """

    cut: cuts.Cut
    found: Detections
    waterline_px: Array


class Detector:
    """A quick network proposes candidates, and the inspector can take a closer look at them."""

    def __init__(self, model: Path = bundled.MODELS, threads: int = DEFAULT_THREADS) -> None:
        rng = np.random.default_rng(0)
        samples = [
            {"bgr": rng.integers(96, 160, (1, *size, 3), np.uint8)} for size in _USUAL_CUTS_PX
        ]
        self._session = open_session(model / DETECTOR_FILE, threads, samples)
        self.folder, self._threads = model, threads

    @property
    def provider(self) -> str:
        return str(self._session.get_providers()[0]).removesuffix("ExecutionProvider")

    @cached_property
    def inspector(self) -> Inspector:
        return Inspector(self.folder, self._threads)

    def overview(self, bgr: Array) -> Reading:
        return self.read(cuts.overview(bgr, overview_shrink(bgr)))

    def along_horizon(self, bgr: Array, horizon_px: Array, wanted_px: Array) -> Detections:
        """Candidates, at full resolution only in a band, which also takes in `wanted_px`."""
        readings = [self.overview(bgr)]
        if len(horizon_px) >= 2:
            readings.append(self.read(cuts.horizon_band(bgr, horizon_px, wanted_px)))
        return joined(bgr, readings)

    def candidates(self, bgr: Array, largest_px: int = _LARGEST_PICTURE_PX) -> Detections:
        """With no pose to go by: the whole picture, at every scale from `largest_px` wide down."""
        side_px = max(bgr.shape[:2])
        shrinks = [max(1.0, side_px / largest_px)]
        while side_px / shrinks[-1] > _COARSEST_WIDTH_PX:
            shrinks.append(shrinks[-1] * 2)
        return joined(bgr, [self.read(cuts.overview(bgr, shrink)) for shrink in shrinks])

    def inspected(self, bgr: Array, found: Detections) -> Detections:
        """The first candidates, scored again. The rest are dropped."""
        found = found[:MOST_INSPECTED]
        return reviewed(found, self.inspector(bgr, found.xyxy))

    def everywhere(self, bgr: Array, largest_px: int = _LARGEST_PICTURE_PX) -> Detections:
        return self.inspected(bgr, self.candidates(bgr, largest_px))

    def read(self, cut: cuts.Cut) -> Reading:
        maps = self._session.run(None, {"bgr": cut.bgr[None]})[0][0]
        edge_px = waterline_cells(maps[WATER]) * STRIDE_PX
        return Reading(
            cut, _peaks(maps), edge_px @ cut.frame_from_cut[:, :2].T + cut.frame_from_cut[:, 2]
        )


def overview_shrink(bgr: Array) -> float:
    return float(max(2.0, max(bgr.shape[:2]) / _OVERVIEW_WIDTH_PX))


def joined(bgr: Array, readings: Sequence[Reading]) -> Detections:
    return merged(
        [r.cut for r in readings], [r.found for r in readings], bgr.shape[1], bgr.shape[0]
    )


def _peaks(maps: Array) -> Detections:
    heat = maps[HEAT]
    crests = np.stack([cv2.dilate(plane, np.ones((3, 3), np.uint8)) for plane in heat])
    cells = np.flatnonzero((heat >= crests) & (heat > logit(FAINTEST_SCORE)))
    cells = cells[np.argsort(-heat.ravel()[cells])[:_MOST_PEAKS]]
    kinds, rows, columns = np.unravel_index(cells, heat.shape)
    raw = maps[BOXES].reshape(len(KINDS), 4, *heat.shape[1:])[kinds, :, rows, columns]
    centre = (np.column_stack([columns, rows]) + 0.5 + raw[:, :2]) * STRIDE_PX
    xyxy = boxes.from_centres(centre, BOX_UNIT_PX * np.exp(raw[:, 2:].clip(max=4)))
    scores = expit(heat[kinds, rows, columns]) * _afloat(maps[WATER], xyxy)
    return Detections(kinds, scores, xyxy, expit(maps[COLOURS][:, rows, columns].T))


def _afloat(water_logits: Array, xyxy: Array) -> Array:
    """Marks down what has no water under it: birds, chimneys and flowers on the bank."""
    rows, columns = water_logits.shape
    column = (boxes.centres(xyxy)[:, :1] / STRIDE_PX).astype(int).clip(0, columns - 1)
    row = (xyxy[:, 3:] / STRIDE_PX + _LOOKS_BELOW_CELLS).astype(int).clip(0, rows - 1)
    wet = expit(water_logits[row, column].max(axis=1))
    return np.where(row[:, 0] == rows - 1, 1, np.interp(wet, [0, 0.5], [0.5, 1]))
