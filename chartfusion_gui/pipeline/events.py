"""What happened when, for the timeline and its plots."""

import math
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.pipeline.composing import compose
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.scene import Alert, Place, Scene
from chartfusion_gui.scene.vessels import TrackId
from chartfusion_gui.sensors.readings import Quantity
from chartfusion_gui.sensors.series import LOST_AFTER_S, gaps

_SAME_EPISODE_S = 10.0
_MOST_SAMPLES, _LEAST_STEP_S = 1500, 4.0


@dataclass
class Episode:
    """One cause's alert, as last worded, and how long it stood."""

    alert: Alert
    start_s: float
    end_s: float


@dataclass
class Events:
    """Takes scenes in order of time. `ranges` holds each boat's times and metres, by turns."""

    until_s: float = -math.inf
    episodes: list[Episode] = field(default_factory=list)
    ranges: dict[TrackId, "array[float]"] = field(default_factory=dict)
    _latest: dict[str, Episode] = field(default_factory=dict)

    def note(self, scene: Scene) -> None:
        time_s = scene.time_s
        for alert in scene.alerts:
            episode = self._latest.get(alert.cause)
            if not episode or episode.end_s < min(self.until_s, time_s - _SAME_EPISODE_S):
                episode = self._latest[alert.cause] = Episode(alert, time_s, time_s)
                self.episodes.append(episode)
            episode.alert, episode.end_s = alert, time_s
        told: dict[int | None, Place] = {t.identity.mmsi: t.place for t in scene.ais}
        for vessel in scene.vessels:
            if place := told.get(vessel.placed_by_mmsi, vessel.measured):
                self.ranges.setdefault(vessel.key, array("d")).extend((time_s, place.range_m))
        self.until_s = time_s


def scenes_by_log(situation: Situation, span_s: tuple[float, float]) -> Iterator[Scene]:
    """A sampling that is fine enough to meet most close vessels, and each loss of a sensor."""
    step_s = max((span_s[1] - span_s[0]) / _MOST_SAMPLES, _LEAST_STEP_S)
    has_traffic = bool(situation.instruments.ais.targets)
    times_s = [np.arange(*span_s, step_s * (1 if has_traffic else 10))]
    for quantity in Quantity.POSITION, Quantity.HEADING, Quantity.ROLL:
        for source in situation.instruments.ship.sources[quantity]:
            heard_s = np.r_[source.series.times_s, span_s[1]]
            rows = gaps(heard_s)
            rows = rows[np.argsort(heard_s[rows] - heard_s[rows + 1])[:_MOST_SAMPLES]]
            back_s = heard_s[rows + 1]
            times_s += [heard_s[rows] + LOST_AFTER_S + 0.05, back_s - 0.05, back_s]
    for time_s in np.unique(np.concatenate(times_s).clip(*span_s)).tolist():
        yield compose(situation, time_s)
