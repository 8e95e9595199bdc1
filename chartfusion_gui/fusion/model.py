"""The step from a frame to matched marks."""

from dataclasses import dataclass

import numpy as np

from chartfusion_gui.fusion.matchers import Matcher, Matches, Shot, TransformerMatcher
from chartfusion_gui.fusion.queries import Queries
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.vision.detections import AID, Detections
from chartfusion_gui.vision.detector import Detector

# Taller than this, a mark is large enough for the overview to find.
_BAND_TAKES_TO_PX = 90.0
_TILT_SIGMAS = 2.5


@dataclass(frozen=True)
class FusionModel:
    detector: Detector
    matcher: Matcher

    @property
    def is_ours(self) -> bool:
        """The other methods run as their paper has them, with no help from our alignment."""
        return isinstance(self.matcher, TransformerMatcher)

    def look(
        self, pixels: Array, queries: Queries, time_s: float | None = None
    ) -> tuple[Detections, Matches]:
        """Everything found, and the answer to each query. Matches index the aids among them."""
        found = self.detector.along_horizon(
            pixels, queries.view.horizon_px(), _where_to_look_px(queries)
        )
        return found, self.matcher(queries, found.of_kind(AID), Shot(pixels, time_s))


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
