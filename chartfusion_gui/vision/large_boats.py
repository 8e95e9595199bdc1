"""Better boxes for boats that fill much of the picture, of which the network boxes only a part."""

from dataclasses import replace

import numpy as np

from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision import cuts
from chartfusion_gui.vision.detections import SHOWN_FROM, VESSEL, Detections
from chartfusion_gui.vision.detector import Detector

_LARGE_SHARE, _MOST = 0.22, 2
_SEEN_AT_PX = (150, 110, 75)
# Chosen on the val images.
_PART_IOU, _OUTER_SHARE = 0.4, 0.7
_OUTWARDS = np.array([-1, -1, 1, 1])


def with_large_boats_whole(vessels: Detections, pixels: Array, detector: Detector) -> Detections:
    """Each is looked at again at three sizes, and each side goes out to where most looks end."""
    large = boxes.sizes(vessels.xyxy)[:, 0] > _LARGE_SHARE * pixels.shape[1]
    xyxy = vessels.xyxy.copy()
    for row in np.flatnonzero(large & (vessels.scores > SHOWN_FROM[VESSEL] / 2))[:_MOST]:
        looks = [vessels[row : row + 1]]
        for width_px in _SEEN_AT_PX:
            cut = cuts.overview(pixels, max(1.0, boxes.sizes(xyxy[row])[0] / width_px))
            found = detector.read(cut).found.of_kind(VESSEL)
            looks.append(replace(found, xyxy=boxes.transformed(found.xyxy, cut.frame_from_cut)))
        parts = Detections.joined(looks)
        parts = parts[boxes.iou(parts.xyxy, xyxy[row][None])[:, 0] > _PART_IOU]
        xyxy[row] = _OUTWARDS * np.quantile(
            parts.xyxy * _OUTWARDS,
            _OUTER_SHARE,
            axis=0,
            weights=parts.scores,
            method="inverted_cdf",
        )
    return replace(vessels, xyxy=boxes.clipped(xyxy, *pixels.shape[1::-1]))
