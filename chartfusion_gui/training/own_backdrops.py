"""An owner's labelled pictures as backdrops. The starting model fills in what they do not label,
water and vessels, so that fine-tuning does not make it forget those.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from chartfusion_gui.datasets.aton import AtonSample, size_of
from chartfusion_gui.datasets.indexed import IndexedImage, LabelledBox
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.progress import with_progress
from chartfusion_gui.training.backdrops import UNCERTAIN, Backdrop, Label
from chartfusion_gui.vision import cuts
from chartfusion_gui.vision.detections import KINDS, SHOWN_FROM
from chartfusion_gui.vision.detector import DETECTOR_FILE, STRIDE_PX, WATER, Detector
from chartfusion_gui.vision.images import read_image
from chartfusion_gui.vision.runtime import open_session

_WATER_WIDTH_PX = 384
_GUESSING_WIDTH_PX = 960
_GUESSED_TRUST = 0.4
_recent_picture = lru_cache(maxsize=400)(read_image)


class _BackdropOnDisk(Backdrop):
    """Thousands of frames do not fit in memory."""

    def __init__(self, file: Path, water: Array, labels: list[Label], trust: Sequence[float]):
        vars(self).update(file=file, water=water, labels=labels, trust=tuple(trust))

    @property
    def bgr(self) -> Array:
        return _recent_picture(vars(self)["file"])


def boxed_image(sample: AtonSample) -> IndexedImage:
    """Never `complete`, since the format leaves aids that are not on the chart unlabelled."""
    size_px = size_of(read_image(sample.image))
    found = [
        LabelledBox(kind="aid", xyxy=boxes.as_box(xyxy), colour=" ".join(mark.colours))
        for mark, xyxy in zip(sample.queries(size_px).marks, sample.true_xyxy(size_px), strict=True)
        if np.isfinite(xyxy[0])
    ]
    uncharted = sample.notes.uncharted_aids if sample.notes else ()
    found += [LabelledBox(kind="aid", xyxy=xyxy) for xyxy in uncharted]
    return IndexedImage(file=sample.image, split="train", boxes=found, complete=False)


def own_backdrops(images: Sequence[IndexedImage], start: Path) -> list[Backdrop]:
    boxed_kinds = {box.kind for image in images for box in image.boxes}
    detector, session = Detector(start), open_session(start / DETECTOR_FILE)
    backdrops: list[Backdrop] = []
    for image in with_progress(images, "Preparing"):
        bgr = read_image(image.file)
        labels = [
            Label(box.kind, np.array(box.xyxy), tuple((box.colour or "").split()))
            for box in image.boxes
            if box.kind in KINDS
        ]
        known = [image.complete and kind in boxed_kinds for kind in KINDS]
        found = detector.candidates(bgr, _GUESSING_WIDTH_PX)
        fresh = boxes.iou(found.xyxy, image.xyxy(KINDS)).max(axis=1, initial=0) < 0.1
        found = found[fresh & (found.scores > 0.6 * SHOWN_FROM[found.kinds])]
        guesses = [
            Label(KINDS[kind] if sure and KINDS[kind] not in boxed_kinds else UNCERTAIN, xyxy)
            for kind, xyxy, sure in zip(
                found.kinds, found.xyxy, found.scores >= SHOWN_FROM[found.kinds], strict=True
            )
            if not known[kind]
        ]

        cut = cuts.overview(bgr, max(1.0, max(bgr.shape[:2]) / _WATER_WIDTH_PX))
        cell_px = cut.shrink * STRIDE_PX
        columns, rows = np.ceil(np.array(size_of(bgr)) / cell_px).astype(int)
        logits = session.run(None, {"bgr": cut.bgr[None]})[0][0, WATER, :rows, :columns]
        water = (expit(logits) * 255).astype(np.uint8)
        # Whatever the starting model thinks of these waters, there is water under an aid.
        for left, _, right, bottom in (image.xyxy(["aid"]) / cell_px).clip(min=0).astype(int):
            water[bottom : bottom + 3, max(left - 1, 0) : right + 2] = 255
        trust = [1.0 if complete else _GUESSED_TRUST for complete in known]
        backdrops.append(_BackdropOnDisk(image.file, water, labels + guesses, trust))
    return backdrops
