"""Who an AIS target says it is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AisIdentity:
    """The antenna lies forward and to starboard of the hull's middle."""

    mmsi: int
    name: str | None = None
    length_m: float | None = None
    beam_m: float | None = None
    is_aid: bool = False
    is_virtual: bool = False
    antenna_forward_m: float = 0.0
    antenna_starboard_m: float = 0.0

    @property
    def label(self) -> str:
        return ("Virtual: " if self.is_virtual else "") + (self.name or f"MMSI {self.mmsi:09}")
