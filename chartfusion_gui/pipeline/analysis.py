"""The costly step: what the networks make of one frame."""

import math
from dataclasses import dataclass, field

import numpy as np

from chartfusion_gui.fusion.matchers import CLAIMED_FROM
from chartfusion_gui.fusion.model import FusionModel
from chartfusion_gui.fusion.tracking import HISTORY_S, Sightings, sightings_of
from chartfusion_gui.geometry.camera import View
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.traffic.numbering import VesselNumbers
from chartfusion_gui.vision.detections import AID, VESSEL
from chartfusion_gui.vision.sight import blindness

ANALYSES_A_SECOND = 15
# All that the tracker looks back on, and a few to spare.
ANALYSES_KEPT = round(HISTORY_S * ANALYSES_A_SECOND) + 3
_WIDEST_WITHOUT_POSE_PX = 960


def starts_slot(time_s: float, previous_s: float | None, origin_s: float) -> bool:
    """Whether a frame is one of those analysed. It depends on the video alone, not on the
    playing.
    """

    def slot(moment_s: float) -> int:
        # The eighth keeps frames at 15, 30 and 60 a second clear of the boundaries.
        return math.floor((moment_s - origin_s) * ANALYSES_A_SECOND + 0.125)

    return previous_s is None or slot(time_s) != slot(previous_s)


@dataclass(frozen=True)
class Analysis:
    """Boxes are in the frame's pixels. `aids` are the confident ones that no mark claimed."""

    time_s: float
    view: View | None
    sightings: Sightings
    aids: Array
    vessels: Array
    vessel_numbers: list[int]
    blindness: str | None = None


@dataclass
class Analyst:
    model: FusionModel
    _numbers: VesselNumbers = field(default_factory=VesselNumbers)

    def analyse(self, frame: Frame, situation: Situation) -> Analysis:
        outlook = situation.outlook(frame.time_s, frame.size_px)
        if cause := blindness(frame.pixels()):
            nothing = np.empty((0, 4))
            return Analysis(frame.time_s, outlook.view, {}, nothing, nothing, [], cause)
        sightings: Sightings = {}
        claimed = np.empty(0, dtype=int)
        if outlook.queries is None:
            found = self.model.detector.everywhere(frame.pixels(), _WIDEST_WITHOUT_POSE_PX)
        else:
            found, matches = self.model.look(frame.pixels(), outlook.queries, frame.time_s)
            sightings, claimed = (
                sightings_of(outlook.queries, matches),
                matches.detection[matches.visibility >= CLAIMED_FROM],
            )
        aids, vessels = found.of_kind(AID), found.of_kind(VESSEL).confident().xyxy
        unclaimed = aids[~np.isin(np.arange(len(aids)), claimed)].confident().xyxy
        return Analysis(
            frame.time_s,
            outlook.view,
            sightings,
            unclaimed,
            vessels,
            self._numbers.assign(frame.time_s, vessels),
        )
