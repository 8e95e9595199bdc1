"""One frame as it is being labelled."""

from dataclasses import replace

import numpy as np

from chartfusion_gui.datasets.aton import Camera, Origin
from chartfusion_gui.fusion.queries import Queries, angles_of
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.boxes import Box
from chartfusion_gui.geometry.frames import Attitude, wrap_deg
from chartfusion_gui.geometry.geodesy import Position
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Mode
from chartfusion_gui.settings.boat import Setting
from chartfusion_gui.settings.storage import Stored

SAME_THING_IOU = 0.3


class SheetBox(Setting):
    """`mark` indexes the sheet's marks. A `suggested` box is no label until it is accepted."""

    xyxy: Box
    origin: Origin
    mark: int | None = None
    suggested: bool = False

    @property
    def is_label(self) -> bool:
        return self.mark is not None and not self.suggested


class Sheet(Stored):
    """`attitude` is the camera's, by the instruments. In a `checked` frame, a mark without a box
    is not visible, unless it is `unclear`.
    """

    format_version: int = 1
    voyage: str
    mode: Mode
    time_s: float
    size_px: tuple[int, int]
    camera: Camera
    attitude: Attitude
    eye: Position
    marks: tuple[Mark, ...]
    boxes: tuple[SheetBox, ...] = ()
    checked: bool = False
    unclear: tuple[int, ...] = ()

    def queries(self) -> Queries:
        range_m, bearing_deg = self.eye.ranges_and_bearings(
            [mark.lat_deg for mark in self.marks], [mark.lon_deg for mark in self.marks]
        )
        view = self.camera.mount.view(self.attitude, self.size_px)
        return Queries(view, self.camera.doubt, self.marks, range_m, bearing_deg)

    @property
    def labels(self) -> dict[int, SheetBox]:
        return {box.mark: box for box in self.boxes if box.mark is not None and box.is_label}

    def decided(self) -> tuple[Queries, list[int]]:
        """The queries whose answer is known, and the rows of their marks. A mark that nobody has
        looked for must not be taught as invisible, unless it lies well outside the picture.
        """
        queries = self.queries()
        half_view_deg = queries.view.lens.field_of_view_deg / 2
        reach_deg = 2.5 * queries.bearing_sigma_deg
        outside = np.abs(queries.off_axis_deg) > half_view_deg + reach_deg
        # A box that was neither paired nor deleted may be any mark near it.
        open_xyxy = np.array([box.xyxy for box in self.boxes if box.suggested]).reshape(-1, 4)
        gap_deg = wrap_deg(angles_of(queries.view, open_xyxy)[0] - queries.bearing_deg[:, None])
        in_doubt = np.asarray((np.abs(gap_deg) < reach_deg[:, None]).any(axis=1))
        in_doubt[list(self.unclear)] = True
        rows = [
            row
            for row in range(len(queries))
            if row in self.labels or outside[row] or (self.checked and not in_doubt[row])
        ]
        return replace(
            queries,
            marks=[self.marks[row] for row in rows],
            range_m=queries.range_m[rows],
            bearing_deg=queries.bearing_deg[rows],
        ), rows

    def box_over(self, xyxy: Box) -> int | None:
        """The box that is on the same thing, if any is."""
        own = np.array([box.xyxy for box in self.boxes]).reshape(-1, 4)
        overlap = boxes.iou(np.array([xyxy]), own)[0]
        return int(overlap.argmax()) if overlap.max(initial=0) >= SAME_THING_IOU else None

    def with_box(self, box: SheetBox, instead_of: int | None = None) -> "Sheet":
        """With `box` last. It takes its mark from any other box that has it."""
        others = [
            other.model_copy(update={"mark": None})
            if other.mark is not None and other.mark == box.mark
            else other
            for row, other in enumerate(self.boxes)
            if row != instead_of
        ]
        return self.model_copy(update={"boxes": (*others, box)})

    def accepted(self) -> "Sheet":
        """With the suggested pairings made labels. They stay marked as the model's."""
        kept = tuple(
            box if box.mark is None else box.model_copy(update={"suggested": False})
            for box in self.boxes
        )
        return self.model_copy(update={"boxes": kept})
