"""Holds out whole voyages. Neighbouring frames are nearly the same picture, so a split that
parted them would reward memory.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from chartfusion_gui.datasets.aton import AtonSample, splits_of
from chartfusion_gui.datasets.camera_fit import read_with_camera
from chartfusion_gui.errors import FileError, UserError, blaming
from chartfusion_gui.geometry.geodesy import Position, earth_centred_m
from chartfusion_gui.progress import tell

Item = TypeVar("Item")

_HELD_OUT_SHARE = 0.2
_SAME_PASSAGE_M = 300.0


def held_out(items: Sequence[Item], voyages: Sequence[str]) -> tuple[list[Item], list[Item]]:
    """Those to learn from, and those to check on: the smallest voyages, up to about a fifth."""
    if len(items) < 2:
        raise UserError("it needs at least two labelled pictures: to learn from, and to check on.")
    sizes, wanted = Counter(voyages), _HELD_OUT_SHARE * len(items)
    if len(sizes) == 1:
        tell(
            "There is one voyage, so its last fifth is held out. A second would be a fairer check."
        )
        first_held = len(items) - max(1, round(wanted))
        return list(items[:first_held]), list(items[first_held:])
    held: list[str] = []
    for voyage in sorted(sizes, key=lambda name: (sizes[name], name))[:-1]:
        if not held or sum(sizes[name] for name in held) + sizes[voyage] / 2 <= wanted:
            held.append(voyage)
    tell(f"Holding out {len(held)} of {len(sizes)} voyages: {', '.join(held[:5])}")
    pairs = list(zip(items, voyages, strict=True))
    return [i for i, v in pairs if v not in held], [i for i, v in pairs if v in held]


def voyages_of(samples: Sequence[AtonSample]) -> list[str]:
    """The challenge's files name no voyage, so frames that chain together in place count as one."""
    positions = [sample.position or Position(0, 0) for sample in samples]
    places_m = earth_centred_m([p.lat_deg for p in positions], [p.lon_deg for p in positions])
    # A boat at rest leaves thousands of frames in one place.
    cells_m, cell_of = np.unique(places_m.round(-2), axis=0, return_inverse=True)
    tree = KDTree(cells_m)
    _, passages = connected_components(tree.sparse_distance_matrix(tree, _SAME_PASSAGE_M))
    return [
        sample.notes.voyage if sample.notes else f"passage {passages[cell] + 1}"
        for sample, cell in zip(samples, cell_of.ravel().tolist(), strict=True)
    ]


def learning_and_checking(path: Path) -> tuple[list[AtonSample], list[AtonSample]]:
    """The set's own val split serves only if it shares no voyage with its train split."""
    train = [sample for sample in read_with_camera(path, "train") if sample.indices]
    if not any(sample.labels for sample in train):
        raise FileError(path, "its train split has no labels to learn from.")
    if "val" in splits_of(path):
        val = read_with_camera(path, "val")
        voyages = voyages_of([*train, *val])
        if set(voyages[: len(train)]).isdisjoint(voyages[len(train) :]):
            return train, val
        tell("The val split shares voyages with the train split, so it is not used.")
    with blaming(path):
        return held_out(train, voyages_of(train))
