"""A replay's clock."""

import time
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Playhead:
    """It was at `anchor_s` when it was made."""

    span_s: tuple[float, float]
    anchor_s: float
    speed: float = 1.0
    playing: bool = False
    _made_s: float = field(default_factory=time.monotonic, init=False)

    @property
    def position_s(self) -> float:
        run_s = (time.monotonic() - self._made_s) * self.speed * self.playing
        return min(max(self.anchor_s + run_s, self.span_s[0]), self.span_s[1])

    def at(self, time_s: float) -> "Playhead":
        return replace(self, anchor_s=min(max(time_s, self.span_s[0]), self.span_s[1]))

    def going(self, playing: bool, speed: float) -> "Playhead":
        return replace(self, anchor_s=self.position_s, playing=playing, speed=speed)
