"""Notices when the GPS's course and speed stop matching how things slide past.

The filter trusts them closely, since that is how it learns the heading. If they go wrong, as a
spoofed receiver's do, it must let go of them before it blames the compass.
"""

from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.fusion.belief import SLIP, Belief
from chartfusion_gui.geometry.frames import Array

_FADES = 0.75
_SUDDEN_SIGMAS = 4.5
_FREED_MPS = 2.0
_SLIPPING_MPS = 0.6


@dataclass(frozen=True, eq=False)
class SlipWatch:
    """The recent corrections to the slip, summed, and the spread that chance would give them."""

    pull_mps: Array = field(default_factory=lambda: np.zeros(2))
    spread: Array = field(default_factory=lambda: np.zeros((2, 2)))

    def revised(self, before: Belief, after: Belief) -> "SlipWatch":
        return SlipWatch(
            _FADES * self.pull_mps + after.mean[SLIP] - before.mean[SLIP],
            _FADES**2 * self.spread + before.covariance[SLIP, SLIP] - after.covariance[SLIP, SLIP],
        )

    @property
    def is_sudden(self) -> bool:
        surprise = self.pull_mps @ np.linalg.pinv(self.spread, hermitian=True) @ self.pull_mps
        return bool(surprise > _SUDDEN_SIGMAS**2)


def freed(belief: Belief) -> Belief:
    return belief.loosened(range(SLIP.start, SLIP.stop), _FREED_MPS)


def is_slipping(belief: Belief) -> bool:
    return bool(np.hypot(*belief.mean[SLIP]) > _SLIPPING_MPS)
