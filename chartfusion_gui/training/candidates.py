"""What the detector proposes in training crops, right and wrong, for the inspector to learn on."""

from dataclasses import dataclass, fields

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.training.backdrops import UNCERTAIN
from chartfusion_gui.training.crops import Crop, CropMaker
from chartfusion_gui.vision.detections import AID, KINDS, VESSEL
from chartfusion_gui.vision.detector import Detector
from chartfusion_gui.vision.patches import patches

CROP_SIZE_PX = (320, 224)
_FOUND_FROM_IOU = 0.3
_NEAR_MISS_FROM_IOU = 0.15
_MISTAKES_A_CROP = 5
_ALWAYS_TEMPTING = 0.36
# Drawn aids are plenty, and each costs as much to look at as a real vessel.
_KEPT_SHARES = {AID: 0.45, VESSEL: 0.75}


@dataclass(frozen=True)
class Candidates:
    """A row each. `found` and `weight` have a column a kind."""

    bgr: Array
    xyxy: Array
    found: Array
    weight: Array

    @classmethod
    def joined(cls, parts: list["Candidates"]) -> "Candidates":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def candidates(
    maker: CropMaker, detector: Detector, count: int, rng: np.random.Generator
) -> Candidates:
    """At least `count` of them."""
    parts: list[Candidates] = []
    while sum(len(part.xyxy) for part in parts) < count:
        parts.append(_in_crop(maker.make(rng), detector, rng))
    return Candidates.joined(parts)


def _in_crop(crop: Crop, detector: Detector, rng: np.random.Generator) -> Candidates:
    whole = np.array([label.xyxy for label in crop.labels]).reshape(-1, 4)
    shown = boxes.clipped(whole, *CROP_SIZE_PX)
    kinds = np.array([-1 if b.kind == UNCERTAIN else KINDS.index(b.kind) for b in crop.labels], int)
    clear = (boxes.areas(shown) > 0.5 * boxes.areas(whole)) & (boxes.sizes(shown).max(axis=1) > 5)
    kinds[~clear & (boxes.sizes(whole).max(axis=1) < 1.5 * CROP_SIZE_PX[0])] = -1
    objects = np.flatnonzero(clear & (kinds >= 0))

    proposed = detector.candidates(crop.bgr)
    # The detector knows these pictures, so its boxes are better here than they will be in use.
    size_px = boxes.sizes(shown[objects])
    blur = rng.choice([0.06, 0.12, 0.22], (len(objects), 1))
    shaken = boxes.from_centres(
        boxes.centres(shown[objects]) + 0.7 * blur * size_px * rng.normal(size=size_px.shape),
        size_px * np.exp(1.3 * blur * rng.normal(size=size_px.shape)),
    )
    xyxy = np.concatenate([proposed.xyxy, shaken])
    overlap = boxes.iou(xyxy, shown)
    best = np.column_stack(
        [(overlap * (clear & (kinds == kind))).max(axis=1, initial=0) for kind in (AID, VESSEL)]
    )
    found = (best >= _FOUND_FROM_IOU) & (best == best.max(axis=1, keepdims=True))
    inside = boxes.intersections(xyxy, shown) > 0.6 * boxes.areas(xyxy)[:, None]
    # A piece of a labelled thing is certainly not another thing, however loosely the rest is boxed.
    explained = (inside & (kinds >= 0)).any(axis=1) | found.any(axis=1)
    weight = np.where(explained[:, None], 1.0, crop.trust) * (found | (best < _NEAR_MISS_FROM_IOU))
    weight[~found.any(axis=1) & ((overlap > 0.1) & (kinds < 0)).any(axis=1)] = 0
    nearest = (overlap * (clear & (kinds >= 0))).argmax(axis=1) if len(shown) else None

    rows = []
    for i in rng.permutation(objects)[:3].tolist():
        hits = np.flatnonzero(found.any(axis=1) & (nearest == i))
        if len(hits) and rng.random() < _KEPT_SHARES[kinds[i]]:
            rows.append(rng.choice(hits))
    scores = np.r_[proposed.scores, np.zeros(len(shaken))]
    own_weight = weight[np.arange(len(xyxy)), np.r_[proposed.kinds, kinds[objects]]]
    tempting = (scores / _ALWAYS_TEMPTING) ** 2.5 * own_weight * ~found.any(axis=1)
    rows += np.flatnonzero(tempting > rng.random(len(xyxy)))[:_MISTAKES_A_CROP].tolist()
    return Candidates(patches(crop.bgr, xyxy[rows]), xyxy[rows], found[rows], weight[rows])
