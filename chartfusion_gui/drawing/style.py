"""All that a painter needs to know of the user's choices."""

from dataclasses import dataclass, field

from chartfusion_gui.drawing.palette import DAY, PALETTES, Palette
from chartfusion_gui.drawing.units import Units
from chartfusion_gui.settings.preferences import Detail, Preferences


@dataclass(frozen=True)
class Style:
    """Type and symbols are drawn `magnified` times their usual size."""

    palette: Palette = DAY
    units: Units = field(default_factory=Units)
    detail: Detail = "standard"
    levelled: bool = False
    magnified: float = 1.0

    @classmethod
    def of(cls, chosen: Preferences) -> "Style":
        units = Units(chosen.distances, chosen.speeds)
        return cls(PALETTES[chosen.palette], units, chosen.detail, chosen.levelled)
