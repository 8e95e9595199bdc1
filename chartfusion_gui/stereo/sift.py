"""The stereo paper's disparity, kept as the baseline. GrabCut stands in for its FastSAM."""

import cv2
import numpy as np

from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.stereo.correlation import whole_pixels
from chartfusion_gui.stereo.disparity import Disparity, Search

_RATIO_TEST = 0.75
_ROW_TEST_PX = 15
_LEAST_MATCHES = 5
_HAMPEL_DEVIATIONS = 3.0
_SEGMENTED_SIDE_PX = 64


def object_mask(around: Array, xyxy: Array) -> Array:
    """The thing in the box: segmented, opened, closed, cut to its largest piece, then grown to
    take in the features on its outline.
    """
    scale = min(1.0, _SEGMENTED_SIDE_PX / max(around.shape))
    small = cv2.resize(around, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    x0, y0, x1, y1 = np.rint(xyxy * scale).astype(int).tolist()
    labels = np.zeros_like(small)
    labels[y0:y1, x0:x1] = cv2.GC_PR_FGD
    if min(np.count_nonzero(labels), np.count_nonzero(labels == 0)) >= 10:
        cv2.setRNGSeed(0)
        bgr, models = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR), np.zeros((2, 1, 65))
        cut = cv2.grabCut(
            bgr, labels.copy(), (0, 0, 0, 0), models[0], models[1], 1, cv2.GC_INIT_WITH_MASK
        )[0]
        kernel = np.ones((3, 3), np.uint8)
        for operation in cv2.MORPH_OPEN, cv2.MORPH_CLOSE:
            cut = cv2.morphologyEx(cut % 2, operation, kernel)
        count, pieces, stats, _ = cv2.connectedComponentsWithStats(cut)
        # Where nothing stands out from its surroundings, the whole box is kept.
        if count > 1:
            largest = pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
            labels = cv2.dilate(largest.astype(np.uint8), kernel, iterations=2)
    return cv2.resize(labels, around.shape[::-1], interpolation=cv2.INTER_NEAREST)


def by_sift(left: Array, right: Array, xyxy: Array, least_px: float = -3.0) -> Disparity | None:
    """SIFT features in the mask, the ratio and row tests, and the mean after a Hampel filter.

    As in the paper, its error is the matches' scatter, and disparities under `least_px` are taken
    for the background.
    """
    if not (corners := whole_pixels(xyxy, left)):
        return None
    x0, y0, x1, y1 = corners
    sift, margin = cv2.SIFT.create(), _ROW_TEST_PX
    top, start = max(0, y0 - margin), max(0, x0 - margin)
    first = max(0, x0 - round(Search.synchronised(left, xyxy, least_px).most_px))
    around = left[top : y1 + margin, start : x1 + margin]
    mask = object_mask(around, np.array(corners) - (start, top, start, top))
    left_points, left_descriptors = sift.detectAndCompute(around, mask)
    right_points, right_descriptors = sift.detectAndCompute(
        right[top : y1 + margin, first : x1 + margin], None
    )
    if not left_points or len(right_points) < 2:
        return None
    shifts = [
        np.subtract(left_points[best.queryIdx].pt, right_points[best.trainIdx].pt)
        for best, second in cv2.BFMatcher().knnMatch(left_descriptors, right_descriptors, k=2)
        if best.distance < _RATIO_TEST * second.distance
    ]
    values_px = np.array([dx + start - first for dx, dy in shifts if abs(dy) < _ROW_TEST_PX])
    values_px = values_px[values_px >= least_px]
    if len(values_px) < _LEAST_MATCHES:
        return None
    deviations_px = np.abs(values_px - np.median(values_px))
    kept_px = values_px[deviations_px <= _HAMPEL_DEVIATIONS * 1.4826 * np.median(deviations_px)]
    return Disparity(float(kept_px.mean()), float(kept_px.std()))
