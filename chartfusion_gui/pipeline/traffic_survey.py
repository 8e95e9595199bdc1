"""Carries the traffic on by one surveyed frame."""

from dataclasses import replace

import numpy as np

from chartfusion_gui.fusion.survey import Survey
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.pipeline.placing import placed
from chartfusion_gui.pipeline.sighting import lookout_of, view_later, viewpoint
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.sensors.video_frames import Frame
from chartfusion_gui.traffic.lookout import Traffic
from chartfusion_gui.traffic.tracker import SURE_SCORE
from chartfusion_gui.vision.detections import VESSEL, Detections
from chartfusion_gui.vision.detector import Detector
from chartfusion_gui.vision.large_boats import with_large_boats_whole

_ON_AID_IOU, _ON_TRACK_IOU = 0.4, 0.3
_INSPECTED_FROM = 0.8 * SURE_SCORE
_INSPECTIONS, _FIRST_INSPECTIONS = 3, 10
_SLOW_FROM_S = 1.0


def surveyed_traffic(
    before: Traffic | None,
    frames: tuple[Frame | None, Frame],
    found: Detections,
    situation: Situation,
    survey: Survey | None,
    detector: Detector,
) -> Traffic:
    """`frames` are that of `before` and this one. `survey` is as of this one."""
    frame = frames[1]
    outlook, found = situation.outlook(frame.time_s, frame.size_px), found.of_kind(VESSEL)
    eye, view = outlook.eye, outlook.view
    if survey and (pose := situation.pose(frame.time_s, frame.size_px, survey.delay_s)):
        placing = placed(survey, survey.tracks, pose, situation.chart, True)
        eye, view = placing.eye, placing.queries.view if placing.queries is not None else view
        aids = np.reshape([*placing.seen.values()], (-1, 4))
        found = found[boxes.iou(found.xyxy, aids).max(axis=1, initial=0) <= _ON_AID_IOU]
    at = viewpoint(situation, frame.time_s, outlook.own, frame.size_px, (eye, view), survey)
    right_view = at.steady
    if frame.right and frame.right.time_s != frame.time_s:
        right_view = view_later(situation, at.steady, frame.time_s, frame.right.time_s)
    tracking = before.tracking if before else None
    expected = (
        [track.predicted(tracking.at, at).xyxy for track in tracking.tracks] if tracking else []
    )
    hurried = tracking is not None and at.time_s - tracking.at.time_s < _SLOW_FROM_S
    found = _inspected(found, frame, np.reshape(expected, (-1, 4)), detector, hurried)
    found = with_large_boats_whole(found, frame.pixels(), detector)
    reports = situation.instruments.ais.at(frame.time_s)
    return lookout_of(situation, outlook.own).step(before, frames, found, at, right_view, reports)


def _inspected(
    found: Detections, frame: Frame, tracked: Array, detector: Detector, hurried: bool
) -> Detections:
    """What would start a track gets a closer look first, or else waits for one."""
    new = ~(boxes.iou(found.xyxy, tracked) > _ON_TRACK_IOU).any(axis=1)
    rows = np.flatnonzero(new & (found.scores >= _INSPECTED_FROM))
    rows = rows[: _INSPECTIONS if hurried else _FIRST_INSPECTIONS]
    unchecked = replace(
        found, scores=np.where(new, found.scores.clip(max=0.99 * SURE_SCORE), found.scores)
    )
    parts = [unchecked[~np.isin(np.arange(len(found)), rows)]]
    if len(rows):
        parts.append(detector.inspected(frame.pixels(), found[rows]).of_kind(VESSEL))
    joined = Detections.joined(parts)
    return joined[np.argsort(-joined.scores, kind="stable")]
