"""Lays chart cells of several scales over each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import shapely

from chartfusion_gui.chart.chart import Chart, polygons, shallows_in


@dataclass(frozen=True)
class Cell:
    """`scale` is the denominator, so the smallest is the largest scale."""

    chart: Chart
    scale: int
    coverage: shapely.Geometry


def quilt(cells: Sequence[Cell]) -> list[Chart]:
    """Largest scale first, each without the land, depths and hazards that a larger scale covers."""
    charts: list[Chart] = []
    ordered = sorted(
        cells,
        key=lambda cell: (
            cell.scale,
            -max((s.edition or 0 for s in cell.chart.sources), default=0),
        ),
    )
    coverages = shapely.STRtree([cell.coverage for cell in ordered])
    for rank, cell in enumerate(ordered):
        better = [i for i in coverages.query(cell.coverage) if i < rank]
        covered = shapely.union_all(coverages.geometries[better])
        shapely.prepare(covered)
        charts.append(
            replace(
                cell.chart,
                landmarks=[
                    m
                    for m in cell.chart.landmarks
                    if not shapely.intersects_xy(covered, m.lon_deg, m.lat_deg)
                ],
                land=polygons(shapely.difference(cell.chart.land, covered))
                if better
                else cell.chart.land,
                shallows=[
                    part
                    for shallow in cell.chart.shallows
                    for part in shallows_in(shallow.area - covered, shallow.least_m)
                ]
                if better
                else cell.chart.shallows,
            )
        )
    return charts
