"""Follows a paired box from one frame to the next."""

import cv2
import numpy as np

from chartfusion_gui.fusion.queries import angles_of, box_at
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.labelling.sheet import Sheet, SheetBox
from chartfusion_gui.vision.cuts import warp

_LEAST_LIKENESS = 0.72
_SEARCH_DEG = 0.6
_LEAST_HEIGHT_PX = 5.0
_SURROUND = 0.2
# Patches are compared at about this height, which places a small box to a fraction of a pixel.
_PATCH_PX = 40
# The shore that slides past behind a mark differs more in lightness than in colour.
_WEIGHTS = np.array([0.3, 1, 1], np.float32)


def carried(
    box: SheetBox, source: Sheet, source_bgr: Array, target: Sheet, target_bgr: Array
) -> SheetBox | None:
    """The same mark's box in `target`, or None if it cannot be found for sure. The chart says
    where to look and how much it has grown, and the picture says where it is.
    """
    assert box.mark is not None
    if source.voyage != target.voyage or source.marks[box.mark] not in target.marks:
        return None
    row, xyxy = target.marks.index(source.marks[box.mark]), np.array(box.xyxy)
    before, after = source.queries(), target.queries()
    bearing_deg, foot_deg, height_deg, aspect = angles_of(before.view, xyxy[None])
    expected = box_at(
        after.view,
        after.bearing_deg[row] + wrap_deg(bearing_deg - before.bearing_deg[box.mark]),
        after.foot_deg[row] + foot_deg - before.foot_deg[box.mark],
        height_deg * before.range_m[box.mark] / after.range_m[row],
        aspect,
    )[0]
    if not boxes.sizes(expected)[1] >= _LEAST_HEIGHT_PX:
        return None
    reach_px = np.radians(_SEARCH_DEG) * after.view.lens.focal_px + boxes.sizes(expected)[1] / 2
    found = _best_place(source_bgr, xyxy, target_bgr, expected, reach_px)
    if found is None or not after.view.lens.holds(found.reshape(2, 2)).all():
        return None
    return SheetBox(xyxy=boxes.as_box(found.round(1)), origin="carried", mark=row)


def _best_place(
    source_bgr: Array, xyxy: Array, target_bgr: Array, expected: Array, reach_px: float
) -> Array | None:
    size_px = boxes.sizes(xyxy)
    patch_px = np.ceil((size_px / size_px[1] + 2 * _SURROUND) * _PATCH_PX).astype(int)
    step_px = boxes.sizes(expected)[1] / _PATCH_PX
    reach = round(reach_px / step_px)

    def cut(bgr: Array, around: Array, sides_px: Array) -> Array:
        scale = boxes.sizes(around)[1] / _PATCH_PX
        corner = boxes.centres(around) - sides_px * scale / 2
        pixels = warp(bgr, np.column_stack([np.eye(2) * scale, corner]), *sides_px.tolist())
        pixels = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_BGR2LAB) * _WEIGHTS, (0, 0), 1.0)
        # Without each row's usual colour, the horizon no longer matches itself all the way along.
        return np.asarray(pixels - np.median(pixels, axis=1, keepdims=True), dtype=np.float32)

    wide_px = patch_px + np.array([2 * reach, 0])
    patch = cut(source_bgr, xyxy, wide_px)[:, reach:-reach]
    likeness = cv2.matchTemplate(
        cut(target_bgr, expected, patch_px + 2 * reach), patch, cv2.TM_CCOEFF_NORMED
    )
    _, best, _, place = cv2.minMaxLoc(likeness)
    if best < _LEAST_LIKENESS:
        return None
    return np.asarray(expected + np.tile((np.array(place) - reach) * step_px, 2))
