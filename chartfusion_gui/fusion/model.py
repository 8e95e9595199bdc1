"""The step from a frame to matched marks."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.fusion.matchers import Matcher, Matches, Pairer, Shot
from chartfusion_gui.fusion.queries import Queries, angles_of
from chartfusion_gui.fusion.tokens import GATE_SIGMAS, SIZE_SIGMA
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.vision.detections import AID, Detections
from chartfusion_gui.vision.detector import Detector

# Taller than this, a mark is large enough for the overview to find.
_BAND_TAKES_TO_PX = 90.0
_TILT_SIGMAS = 2.5
_INSPECTED_A_QUERY = 3


@dataclass(frozen=True)
class FusionModel:
    detector: Detector
    matcher: Matcher
    name: str = "fusion"

    @property
    def is_ours(self) -> bool:
        """The other methods run as their paper has them, with no help from our alignment."""
        return isinstance(self.matcher, Pairer)

    def look(
        self, pixels: Array, queries: Queries, time_s: float | None = None
    ) -> tuple[Detections, Matches]:
        """Everything found, and the answer to each query. Matches index the aids among them.

        In a still, only what might be a mark is kept, and inspected.
        """
        found = self.detector.along_horizon(
            pixels, queries.view.horizon_px(), _where_to_look_px(queries)
        )
        if time_s is None:
            most = _INSPECTED_A_QUERY * (1 + len(queries))
            found = self.detector.inspected(pixels, found[_within_reach(queries, found)][:most])
        return found, self.matcher(queries, found.of_kind(AID), Shot(pixels, time_s))


def _within_reach(queries: Queries, found: Detections) -> Array:
    bearing_deg, foot_deg, height_deg, _ = angles_of(queries.view, found.xyxy)
    across = (
        wrap_deg(bearing_deg - queries.bearing_deg[:, None]) / queries.bearing_sigma_deg[:, None]
    )
    down = (foot_deg - queries.foot_deg[:, None]) / queries.foot_sigma_deg[:, None]
    larger = np.log(height_deg / queries.height_deg[:, None]) / SIZE_SIGMA
    return np.asarray((across**2 + down**2 + larger**2 < GATE_SIGMAS**2).any(axis=0))


def _where_to_look_px(queries: Queries) -> Array:
    """The highest and lowest pixels at which far marks, and boats on the horizon, might lie."""
    view = queries.view
    far = (queries.height_px < _BAND_TAKES_TO_PX) & queries.in_picture
    margin_deg = _TILT_SIGMAS * queries.doubt.tilt_deg
    bearing_deg = np.r_[queries.bearing_deg[far], view.attitude.yaw_deg]
    low_deg = np.r_[queries.foot_deg[far], 0] - margin_deg
    high_deg = np.r_[(queries.foot_deg + 1.3 * queries.height_deg)[far], 0] + margin_deg
    pixels = view.pixels(np.tile(bearing_deg, 2), np.r_[low_deg, high_deg])
    return np.asarray(pixels[np.isfinite(pixels).all(axis=1)])
