"""What it is to answer queries, and how our transformer does it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from chartfusion_gui import bundled
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.fusion.tokens import NOT_VISIBLE, Tokens, tokens
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import Detections
from chartfusion_gui.vision.runtime import open_session

FUSION_FILE = "fusion.onnx"
# A mark is claimed from this visibility, as in the ATON challenge.
CLAIMED_FROM = 0.9
_MOST_DETECTIONS = 48
_KNOWN_FOCAL_SHARE = 0.1
_FOCAL_TRIALS = 9
# No one mark may outvote several.
_LEAST_UNEXPLAINED = 0.02
_UNPAIRED_COST = 8.0


@dataclass(frozen=True)
class Matches:
    """For each query: the probability that it is the thing in `xyxy`, and that detection's row."""

    visibility: Array
    xyxy: Array
    detection: Array

    @classmethod
    def of(cls, queries: Queries, aids: Detections, probability: Array | None = None) -> "Matches":
        """From the probability of each pairing, shape (queries, detections)."""
        if probability is None or not probability.size:
            return cls(np.zeros(len(queries)), queries.xyxy, np.full(len(queries), NOT_VISIBLE))
        # One thing in the picture cannot be two marks.
        probability = probability / probability.sum(axis=0).clip(min=1)
        visibility, best = probability.max(axis=1), probability.argmax(axis=1)
        found = visibility > 0
        return cls(
            visibility,
            np.where(found[:, None], aids.xyxy[best], queries.xyxy),
            np.where(found, best, NOT_VISIBLE),
        )


@dataclass(frozen=True)
class Shot:
    """The picture that queries are put to. A still has no time."""

    bgr: Array
    time_s: float | None = None


class Matcher(Protocol):
    def __call__(self, queries: Queries, aids: Detections, shot: Shot, /) -> Matches:
        """Detections come strongest first. Shots may come in any order."""


class Pairer(ABC):
    """A matcher that needs no pixels, and so can name tracked things."""

    def __call__(self, queries: Queries, aids: Detections, _shot: Shot | None = None) -> Matches:
        return Matches.of(queries, aids, self.pairings(queries, aids))

    def pairings(self, queries: Queries, aids: Detections, ranged: Array | None = None) -> Array:
        """The probability of each pairing, shape (queries, detections). See `tokens`."""
        if not len(queries) or not len(aids):
            return np.zeros((len(queries), len(aids)))
        if queries.doubt.focal_share <= _KNOWN_FOCAL_SHARE:
            return self._pairings(queries, aids, ranged)
        # A wrong focal length moves every mark in step, so each likely one is tried in turn, and
        # counts by how well it explains the picture.
        sigmas = np.linspace(-2, 2, _FOCAL_TRIALS)
        trials = np.array(
            [self._pairings(_zoomed(queries, sigma), aids, ranged) for sigma in sigmas]
        )
        unexplained = (1 - trials.sum(axis=2)).clip(min=_LEAST_UNEXPLAINED)
        weights = softmax(-np.log(unexplained).sum(axis=1) - sigmas**2 / 2)
        return np.asarray(np.tensordot(weights, trials, 1))

    def _pairings(self, queries: Queries, aids: Detections, ranged: Array | None) -> Array:
        most = slice(_MOST_DETECTIONS)
        answers = tokens(queries, aids[most], None if ranged is None else ranged[most])
        paired = answers.detection != NOT_VISIBLE
        probability = np.zeros((len(queries), len(aids)))
        probability[answers.query[paired], answers.detection[paired]] = self._weigh(answers)[paired]
        return probability

    @abstractmethod
    def _weigh(self, answers: Tokens) -> Array:
        """The probability of each answer among its query's."""


class TransformerMatcher(Pairer):
    def __init__(self, model: Path = bundled.MODELS) -> None:
        # Too small to gain from a second thread.
        self._session = open_session(model / FUSION_FILE, threads=1)

    def _weigh(self, answers: Tokens) -> Array:
        inputs = {"features": answers.features[None], "geometry": answers.geometry[None]}
        return np.asarray(np.exp(self._session.run(None, inputs)[0][0]))


class HungarianMatcher(Pairer):
    """The same answers on offer, chosen by least total cost in place of the transformer."""

    def _weigh(self, answers: Tokens) -> Array:
        worth = np.zeros((answers.query.max() + 1, answers.detection.max() + 2))
        worth[answers.query, answers.detection] = (_UNPAIRED_COST - answers.cost).clip(min=0)
        chosen = np.zeros_like(worth)
        chosen[linear_sum_assignment(worth, maximize=True)] = 1
        return np.asarray((chosen * (worth > 0))[answers.query, answers.detection])


def _zoomed(queries: Queries, sigmas: float) -> Queries:
    """With the focal length that many standard deviations longer, and sure to within one
    trial's step.
    """
    view, share = queries.view, queries.doubt.focal_share
    lens = replace(view.lens, focal_px=view.lens.focal_px * np.exp(sigmas * share))
    return replace(
        queries,
        view=replace(view, lens=lens),
        doubt=replace(queries.doubt, focal_share=2 * share / _FOCAL_TRIALS),
    )
