"""Own ship's readings, and the range to one target, over a stretch of time. Unknown is NaN."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, polar
from chartfusion_gui.pipeline.events import Events
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.ais import AisIdentity
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.vessels import TrackId
from chartfusion_gui.sensors.ais import AisLog
from chartfusion_gui.sensors.series import LOST_AFTER_S
from chartfusion_gui.traffic.reckoning import reckoned


@dataclass(frozen=True)
class Curves:
    times_s: Array
    speed_mps: Array
    heading_deg: Array
    roll_deg: Array
    pitch_deg: Array
    range_m: Array


def curves(
    situation: Situation,
    times_s: Array,
    target: Mark | Landmark | AisIdentity | TrackId | None,
    events: Events | None,
) -> Curves:
    owns = [situation.own_ship(time_s) for time_s in times_s.tolist()]
    readings = np.array(
        [(o.speed_mps, o.heading_deg, o.roll_deg, o.pitch_deg) for o in owns], float
    )
    range_m = np.full(len(times_s), np.nan)
    if isinstance(target, TrackId):
        if events and target in events.ranges:
            seen_s, seen_m = np.reshape(events.ranges[target][:], (-1, 2)).T
            after = np.searchsorted(seen_s, times_s).clip(1, max(len(seen_s) - 1, 1))
            joined = np.diff(seen_s, append=np.inf)[after - 1] <= LOST_AFTER_S
            range_m[joined] = np.interp(times_s, seen_s, seen_m, np.nan, np.nan)[joined]
    elif target:
        for row, own in enumerate(owns):
            if own.position:
                ais = situation.instruments.ais
                range_m[row] = _range_m(own.position, target, ais, float(times_s[row]))
    speed_mps, heading_deg, roll_deg, pitch_deg = readings.T
    return Curves(times_s, speed_mps, heading_deg, roll_deg, pitch_deg, range_m)


def _range_m(
    own: Position, target: Mark | Landmark | AisIdentity, ais: AisLog, time_s: float
) -> float:
    if not isinstance(target, AisIdentity):
        return own.range_m(Position(target.lat_deg, target.lon_deg))
    heard = ais.targets.get(target.mmsi)
    reports = AisLog({target.mmsi: heard} if heard else {}).at(time_s)
    if not reports or reports[0].overdue:
        return np.nan
    return float(polar(reckoned(reports, time_s, own).state[0, :2])[0])
