"""What a method answered in each frame, beside what was true."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.evaluation.tally import Tally
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import Detections


@dataclass(frozen=True)
class Verdict:
    """One query: where its mark is charted, and its claimed and true boxes where it has them."""

    name: str
    range_m: float
    bearing_deg: float
    claimed: Array | None
    labelled: Array | None


def tally_of(verdicts: Iterable[Verdict]) -> Tally:
    tally = Tally()
    for verdict in verdicts:
        tally.add(verdict.claimed, verdict.labelled)
    return tally


@dataclass(frozen=True)
class ScoredFrame:
    """`aids` are all that the method's detector found, if the method has any use for one."""

    name: str
    view: View | None
    verdicts: list[Verdict]
    picture: Callable[[], Array]
    aids: Detections | None = None

    @property
    def mistakes(self) -> int:
        """False claims and misses."""
        tally = tally_of(self.verdicts)
        return tally.claims + tally.labels - 2 * tally.right()

    @property
    def true_xyxy(self) -> Array:
        return np.array([v.labelled for v in self.verdicts if v.labelled is not None]).reshape(
            -1, 4
        )


@dataclass
class Outcome:
    """There are no `scores` without labels."""

    scores: dict[str, float] | None = None
    predictions: list[dict[str, object]] = field(default_factory=list)
    frames: list[ScoredFrame] = field(default_factory=list)
    latency_ms: float | None = None
