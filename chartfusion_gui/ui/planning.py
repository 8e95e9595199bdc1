"""Gathers what the view from above needs besides the scene: own track and vessels' trails."""

from bisect import bisect_left, bisect_right
from operator import itemgetter

import numpy as np

from chartfusion_gui.drawing.plan.painter import Plan
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.feed import Moment
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.sensors.series import legs

_TRACK_SHOWN_S, _TRAIL_SHOWN_S = 1800.0, 360.0
_MOST_TRACK_POINTS = 400
_MOST_TRAILS, _MOST_TRAIL_POINTS = 30, 30
_TIME = itemgetter(0)


def plan_of(moment: Moment, situation: Situation) -> Plan:
    scene, instruments = moment.scene, situation.instruments
    track = instruments.ship.track(scene.time_s - _TRACK_SHOWN_S, scene.time_s)
    every = len(track) // _MOST_TRACK_POINTS + 1
    thinned = [leg[np.r_[: len(leg) - 1 : every, -1]] for leg in legs(track)]
    trails: dict[Thing, Array] = {
        boat: trail[:, 1:]
        for boat, trail in (moment.traffic.trails if moment.traffic else {}).items()
    }
    for target in scene.ais[:_MOST_TRAILS]:
        if heard := instruments.ais.targets.get(target.identity.mmsi):
            first = bisect_left(heard.fixes, scene.time_s - _TRAIL_SHOWN_S, key=_TIME)
            fixes = heard.fixes[first : bisect_right(heard.fixes, scene.time_s, key=_TIME)]
            trails[target.identity] = np.array([fix[1:3] for fix in fixes[-_MOST_TRAIL_POINTS:]])
    return Plan(scene, situation.boat, situation.mount, thinned, trails)
