"""Things that a chart holds."""

from dataclasses import dataclass
from typing import Literal

from chartfusion_gui.geometry.geodesy import Position

Structure = Literal["buoy", "beacon"]
LandmarkKind = Literal["wreck", "rock", "obstruction", "light"]
HAZARDS: tuple[LandmarkKind, ...] = ("wreck", "rock", "obstruction")

# The body colours that the network tells apart, in the order of its outputs.
SEEN_COLOURS = ("red", "green", "yellow", "white", "black")


@dataclass(frozen=True, slots=True)
class Mark:
    """A buoy or beacon. A field is None or empty where the chart does not say."""

    name: str | None
    lat_deg: float
    lon_deg: float
    structure: Structure | None = None
    colours: tuple[str, ...] = ()
    shape: str | None = None
    light: str | None = None

    def __reduce__(self) -> tuple[type["Mark"], tuple[object, ...]]:
        """A country's marks load from the cache several times faster so."""
        place, look = (self.lat_deg, self.lon_deg), (self.structure, self.colours, self.shape)
        return Mark, (self.name, *place, *look, self.light)

    @property
    def position(self) -> Position:
        return Position(self.lat_deg, self.lon_deg)


@dataclass(frozen=True, slots=True)
class Landmark:
    """A charted point that is not matched to the picture: a hazard, or a light on its own."""

    kind: LandmarkKind
    name: str | None
    lat_deg: float
    lon_deg: float
    light: str | None = None


USUAL_HEIGHT_M = 3.3
_TYPICAL_HEIGHTS_M = {
    "can": 2.4,
    "conical": 2.6,
    "spherical": 2.0,
    "barrel": 1.6,
    "spar": 3.0,
    "pillar": 4.5,
    "super-buoy": 6.0,
    "stake": 4.5,
    "pile": 4.5,
    "tower": 8.0,
    "lattice": 8.0,
}


def typical_height_m(mark: Mark) -> float:
    """A guess from the shape, good to a factor of two: charts seldom give a buoy's height."""
    return _TYPICAL_HEIGHTS_M.get(
        mark.shape or "", 4.5 if mark.structure == "beacon" else USUAL_HEIGHT_M
    )


_TYPICAL_ASPECTS = {
    "spar": 0.2,
    "stake": 0.3,
    "pile": 0.3,
    "can": 0.6,
    "conical": 0.6,
    "spherical": 0.8,
    "super-buoy": 1.0,
}


def typical_aspect(mark: Mark) -> float:
    """Width over height."""
    return _TYPICAL_ASPECTS.get(mark.shape or "", 0.45)


def swing_m(mark: Mark) -> float:
    """How far from its charted place a mark usually lies, as a standard deviation on each axis."""
    return {"buoy": 8.0, "beacon": 2.0, None: 6.0}[mark.structure]
