"""Distances and speeds in the user's units."""

import math
from dataclasses import dataclass

from chartfusion_gui.geometry.geodesy import METRES_PER_NAUTICAL_MILE, MPS_PER_KNOT
from chartfusion_gui.scene.vessels import Approach
from chartfusion_gui.settings.preferences import DistanceUnits, SpeedUnit

UNKNOWN = "—"

_METRES = {"m": 1, "ft": 0.3048, "yd": 0.9144, "km": 1000, "mi": 1609.344}
_METRES["NM"] = METRES_PER_NAUTICAL_MILE
_MPS = {"kn": MPS_PER_KNOT, "km/h": 1 / 3.6, "mph": 0.44704, "m/s": 1.0}
_SHORT_BELOW = 999.5


@dataclass(frozen=True)
class Units:
    distances: DistanceUnits = "m, NM"
    speeds: SpeedUnit = "kn"

    @property
    def short_unit(self) -> tuple[str, float]:
        """Its name, and its length in metres."""
        name = self.distances.partition(", ")[0]
        return name, _METRES[name]

    @property
    def speed_unit_mps(self) -> float:
        return _MPS[self.speeds]

    def unit_for(self, range_m: float) -> tuple[str, float]:
        short, long = self.distances.split(", ")
        name = short if range_m / _METRES[short] < _SHORT_BELOW else long
        return name, _METRES[name]

    def distance(self, range_m: float) -> str:
        name, unit_m = self.unit_for(range_m)
        decimals = 0 if unit_m <= 1 or range_m >= 100 * unit_m else 2
        return f"{range_m / unit_m:.{decimals}f} {name}"

    def doubt(self, sigma_m: float) -> str:
        """Never zero."""
        return f"±{self.distance(max(sigma_m, self.short_unit[1]))}"

    def speed(self, speed_mps: float | None) -> str:
        if speed_mps is None:
            return UNKNOWN
        return f"{speed_mps / self.speed_unit_mps:.1f} {self.speeds}"

    def cpa(self, near: Approach) -> str:
        return f"CPA {self.distance(near.cpa_m)}"

    def round_below_m(self, range_m: float) -> float:
        """The longest distance up to `range_m` that is a round figure in these units."""
        unit_m = self.unit_for(range_m)[1]
        decade = 10.0 ** math.floor(math.log10(range_m / unit_m))
        steps_m = (step * decade * unit_m for step in (5, 2, 1))
        return next((step_m for step_m in steps_m if step_m <= range_m), decade * unit_m)

    def reworded(self, text: str, distance_m: float | None) -> str:
        """`text` gives `distance_m` in whole metres, after any name."""
        if distance_m is None:
            return text
        before, found, after = text.rpartition(f"{distance_m:.0f} m")
        return before + self.distance(distance_m) + after if found else text
