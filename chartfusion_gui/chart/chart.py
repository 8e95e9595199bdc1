"""A chart in memory, with a spatial index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
import shapely

from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import Position, earth_centred_m, east_north_m, polar
from chartfusion_gui.scene.features import Landmark, Mark

Feature = TypeVar("Feature", Mark, Landmark)
# West, south, east and north, in degrees. It may reach past 180 degrees.
Bounds = tuple[float, float, float, float]

# The paper's selection: generous, so that errors of heading and position drop nothing.
SELECTION_RANGE_M = 1000.0
SELECTION_ALL_ROUND_M = 50.0
SELECTION_MARGIN_DEG = 15.0
SHALLOW_BELOW_M = 10.0
_LIST_COVERS_M = 10_000.0


@dataclass(frozen=True)
class Nearby(Generic[Feature]):
    """Features around a position, nearest first. Bearings are true."""

    features: list[Feature]
    range_m: Array
    bearing_deg: Array

    def where(self, keep: Array) -> "Nearby[Feature]":
        rows = np.flatnonzero(keep)
        return Nearby([self.features[i] for i in rows], self.range_m[rows], self.bearing_deg[rows])

    def seen_from(self, offset_m: Array) -> "Nearby[Feature]":
        """From a little way east and north, in the same order."""
        range_m, bearing_deg = polar(east_north_m(self.range_m, self.bearing_deg) - offset_m)
        return Nearby(self.features, range_m, bearing_deg % 360)

    def selected(
        self, look_deg: float, field_of_view_deg: float, to_m: float = SELECTION_RANGE_M
    ) -> "Nearby[Feature]":
        """Those that might be in the picture."""
        ahead = (
            np.abs(wrap_deg(self.bearing_deg - look_deg))
            <= field_of_view_deg / 2 + SELECTION_MARGIN_DEG
        )
        return self.where(
            (ahead & (self.range_m <= to_m)) | (self.range_m <= SELECTION_ALL_ROUND_M)
        )


class SpatialIndex(Generic[Feature]):
    def __init__(self, features: Sequence[Feature]) -> None:
        # Here, since it takes a quarter of a second that reading a log need not.
        from scipy.spatial import KDTree

        self._features: Sequence[Feature] = features
        self.lat_lon = np.array([(f.lat_deg, f.lon_deg) for f in features]).reshape(-1, 2)
        self._tree = KDTree(earth_centred_m(*self.lat_lon.T))

    def nearest_m(self, position: Position) -> float:
        return float(self._tree.query(earth_centred_m(position.lat_deg, position.lon_deg))[0])

    def around(self, position: Position, radius_m: float) -> Nearby[Feature]:
        # The tree is on a sphere, which differs from the ellipsoid by under one part in a hundred.
        centre = earth_centred_m(position.lat_deg, position.lon_deg)
        rows = np.array(
            self._tree.query_ball_point(centre, radius_m * 1.01, return_sorted=True), dtype=int
        )
        range_m, bearing_deg = position.ranges_and_bearings(*self.lat_lon[rows].T)
        order = np.argsort(range_m, kind="stable")[: np.count_nonzero(range_m <= radius_m)]
        return Nearby([self._features[i] for i in rows[order]], range_m[order], bearing_deg[order])


@dataclass(frozen=True)
class Source:
    """Where part of a chart came from. `date` is ISO 8601."""

    name: str
    date: str | None = None
    edition: int | None = None
    last_update: int | None = None


@dataclass(frozen=True)
class Shallow:
    """Water that may be as little as `least_m` deep. It dries where that is negative."""

    area: shapely.Polygon
    least_m: float


def shallows_in(geometries: object, least_m: float) -> list[Shallow]:
    """Deep water is not kept: nothing drawn may suggest that water is safe."""
    if not least_m < SHALLOW_BELOW_M:
        return []
    return [Shallow(area, least_m) for area in polygons(geometries)]


@dataclass(frozen=True)
class Chart:
    """Areas are in longitude and latitude. `problems` say what is wrong with the files."""

    marks: list[Mark] = field(default_factory=list)
    landmarks: list[Landmark] = field(default_factory=list)
    land: list[shapely.Polygon] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    coverage: list[shapely.Polygon] = field(default_factory=list)
    shallows: list[Shallow] = field(default_factory=list)

    @classmethod
    def joined(cls, charts: Sequence["Chart"]) -> "Chart":
        return cls(
            [mark for chart in charts for mark in chart.marks],
            [landmark for chart in charts for landmark in chart.landmarks],
            [polygon for chart in charts for polygon in chart.land],
            [source for chart in charts for source in chart.sources],
            [problem for chart in charts for problem in chart.problems],
            [polygon for chart in charts for polygon in chart.coverage],
            [shallow for chart in charts for shallow in chart.shallows],
        )

    @property
    def date(self) -> str | None:
        """Of the oldest part that has one."""
        return min((source.date for source in self.sources if source.date), default=None)

    @cached_property
    def mark_index(self) -> SpatialIndex[Mark]:
        return SpatialIndex(self.marks)

    @cached_property
    def landmark_index(self) -> SpatialIndex[Landmark]:
        return SpatialIndex(self.landmarks)

    @cached_property
    def _land_index(self) -> shapely.STRtree:
        return shapely.STRtree(self.land)

    @cached_property
    def _shallow_index(self) -> shapely.STRtree:
        return shapely.STRtree([shallow.area for shallow in self.shallows])

    def indexed(self) -> "Chart":
        """With its indexes built now, so that the window's first frame need not wait for them."""
        _ = self.mark_index, self.landmark_index
        return self

    def covers(self, position: Position) -> bool:
        """S-57 cells state their coverage. A list of marks covers the water near its marks."""
        if shapely.intersects_xy(self.coverage, position.lon_deg, position.lat_deg).any():
            return True
        has_list = any(source.edition is None for source in self.sources)
        return has_list and self.mark_index.nearest_m(position) <= _LIST_COVERS_M

    def land_around(self, position: Position, radius_m: float) -> list[shapely.Polygon]:
        """Land cut to a square about `position`."""
        return self.land_within(_square(position, radius_m))

    def land_within(self, bounds: Bounds) -> list[shapely.Polygon]:
        return polygons([piece for _, piece in _cut(self._land_index, bounds)])

    def shallows_within(self, bounds: Bounds) -> list[Shallow]:
        return [
            shallow
            for row, piece in _cut(self._shallow_index, bounds)
            for shallow in shallows_in(piece, self.shallows[row].least_m)
        ]

    def around(self, position: Position, radius_m: float) -> "Chart":
        return Chart(
            self.mark_index.around(position, radius_m).features,
            self.landmark_index.around(position, radius_m).features,
            self.land_around(position, radius_m),
            self.sources,
            shallows=self.shallows_within(_square(position, radius_m)),
        )


def _square(position: Position, radius_m: float) -> Bounds:
    south, north = (position.moved(0, side * radius_m).lat_deg for side in (-1, 1))
    half_deg = wrap_deg(position.moved(radius_m, 0).lon_deg - position.lon_deg)
    return position.lon_deg - half_deg, south, position.lon_deg + half_deg, north


def _cut(index: shapely.STRtree, bounds: Bounds) -> Iterator[tuple[int, shapely.Geometry]]:
    """What lies within the bounds of each area, after the area's row."""
    for turn_deg in -360, 0, 360:
        square = np.add(bounds, (turn_deg, 0, turn_deg, 0))
        rows = index.query(shapely.box(*square))
        pieces = shapely.clip_by_rect(index.geometries[rows], *square)
        yield from zip(rows.tolist(), pieces, strict=True)


def polygons(geometries: object) -> list[shapely.Polygon]:
    """The polygons in any geometries, however they are nested."""
    parts = shapely.get_parts(shapely.get_parts(geometries))
    return [part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty]
