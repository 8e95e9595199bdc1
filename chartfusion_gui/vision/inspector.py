"""A second, slower look at single candidates, by a network that knows real pictures well."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from chartfusion_gui import bundled
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import FAINTEST_SCORE, KINDS, Detections
from chartfusion_gui.vision.merging import distinct
from chartfusion_gui.vision.patches import framing, patches
from chartfusion_gui.vision.runtime import DEFAULT_THREADS, open_session

EMBEDDER_FILE = "embedder.onnx"
INSPECTOR_FILE = "inspector.onnx"
# For each kind: the weights of the detector's log odds and of the inspector's, and a constant.
# Chosen on the val images.
_BLEND = np.array([[0.7, 0.55, -0.4], [1.0, 0.25, -0.3]])
# How much of the detector's score holds if the candidate is of the other kind.
_OTHER_KIND_SHARE = 0.5


def blended(kind: int | Array, scores: Array, verdict_odds: Array) -> Array:
    """One score from the two networks' opinions."""
    first, second, constant = _BLEND[kind].T
    return np.asarray(
        expit(first * logit(scores.clip(0.02, 0.98)) + second * verdict_odds + constant)
    )


class Embedder:
    def __init__(self, model: Path = bundled.MODELS, threads: int = DEFAULT_THREADS) -> None:
        self._session = open_session(model / EMBEDDER_FILE, threads)

    def __call__(self, bgr: Array) -> Array:
        # One at a time, since the patches of a batch would share one scale of quantisation.
        return np.concatenate([self._session.run(None, {"bgr": patch[None]})[0] for patch in bgr])


class Inspector:
    def __init__(self, model: Path = bundled.MODELS, threads: int = DEFAULT_THREADS) -> None:
        self._embed = Embedder(model, threads)
        self._session = open_session(model / INSPECTOR_FILE, threads=1)

    def __call__(self, pixels: Array, xyxy: Array) -> Array:
        """The log odds that each box holds each kind, shape (boxes, kinds)."""
        if not len(xyxy):
            return np.empty((0, len(KINDS)))
        return self.odds(patches(pixels, xyxy), framing(xyxy))

    def odds(self, bgr: Array, framing: Array) -> Array:
        return np.asarray(
            self._session.run(None, {"tokens": self._embed(bgr), "framing": framing})[0]
        )


def reviewed(found: Detections, odds: Array) -> Detections:
    """Each candidate as whichever kinds it may be, one detection an object, strongest first."""
    rows, kinds = (axis.ravel() for axis in np.indices((len(found), len(KINDS))))
    first = found.scores[rows] * np.where(found.kinds[rows] == kinds, 1, _OTHER_KIND_SHARE)
    judged = replace(found[rows], kinds=kinds, scores=blended(kinds, first, odds[rows, kinds]))
    order = np.argsort(-judged.scores, kind="stable")
    return distinct(judged[order[judged.scores[order] >= FAINTEST_SCORE]])
