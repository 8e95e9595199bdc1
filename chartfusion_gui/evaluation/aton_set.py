"""Runs a method over an ATON-format set, one frame at a time."""

import time
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from chartfusion_gui.datasets.aton import AtonSample, size_of, to_fractions
from chartfusion_gui.evaluation.detection import mean_average_precision
from chartfusion_gui.evaluation.verdicts import Outcome, ScoredFrame, Verdict, tally_of
from chartfusion_gui.fusion.baselines import by_projection
from chartfusion_gui.fusion.image_matcher import ImageMatcher
from chartfusion_gui.fusion.matchers import CLAIMED_FROM, Matches, Shot
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import AID, Detections
from chartfusion_gui.vision.images import read_image


def answer(model: FusionModel, queries: Queries, shot: Shot) -> tuple[Detections | None, Matches]:
    """The aids found and the matches, with the detector left out where the method ignores it."""
    if isinstance(model.matcher, ImageMatcher) or model.matcher is by_projection:
        return None, model.matcher(queries, None, shot)  # type: ignore[arg-type]
    found, matches = model.look(shot.bgr, queries, shot.time_s)
    return found.of_kind(AID), matches


def prediction(
    image: str, indices: Sequence[int], visibility: Array, xyxy: Array, size_px: tuple[int, int]
) -> dict[str, object]:
    fractions = to_fractions(np.nan_to_num(xyxy).reshape(-1, 4), *size_px).round(5)
    rows = zip(indices, visibility.tolist(), fractions.tolist(), strict=True)
    return {
        "image": image,
        "queries": [{"index": index, "visibility": seen, "box": box} for index, seen, box in rows],
    }


def shot_of(sample: AtonSample, inspected: bool | None = None) -> Shot:
    """By default a still is inspected, and a frame whose time is known is not."""
    time_s = sample.notes.time_s if sample.notes else None
    if inspected is not None:
        time_s = None if inspected else time_s or 0.0
    return Shot(read_image(sample.image), time_s)


def evaluate_set(
    samples: Iterable[AtonSample], model: FusionModel, inspected: bool | None = None
) -> Outcome:
    outcome, times_ms = Outcome(), []
    for sample in samples:
        shot = shot_of(sample, inspected)
        bgr, name = shot.bgr, sample.image.stem
        started_s = time.perf_counter()
        queries = sample.queries(size_of(bgr))
        aids, matches = answer(model, queries, shot)
        times_ms.append((time.perf_counter() - started_s) * 1000)
        outcome.predictions.append(
            prediction(name, sample.indices, matches.visibility, matches.xyxy, size_of(bgr))
        )
        if sample.labels is not None:
            verdicts = _verdicts(queries, matches, sample.true_xyxy(size_of(bgr)))
            picture = partial(read_image, sample.image)
            outcome.frames.append(ScoredFrame(name, queries.view, verdicts, picture, aids))
    outcome.latency_ms = float(np.median(times_ms))
    if outcome.frames:
        outcome.scores = tally_of(v for frame in outcome.frames for v in frame.verdicts).scores()
        if found := [(f.aids, f.true_xyxy) for f in outcome.frames if f.aids is not None]:
            outcome.scores |= mean_average_precision(found)
    return outcome


def _verdicts(queries: Queries, matches: Matches, true_xyxy: Array) -> list[Verdict]:
    return [
        Verdict(
            mark.name or "",
            float(queries.range_m[row]),
            float(queries.bearing_deg[row]),
            np.nan_to_num(matches.xyxy[row]) if matches.visibility[row] >= CLAIMED_FROM else None,
            true_xyxy[row] if np.isfinite(true_xyxy[row, 0]) else None,
        )
        for row, mark in enumerate(queries.marks)
    ]
