"""The view from above: north up, in metres, centred on the camera."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
import shapely
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFontMetricsF,
    QPainter,
    QPainterPath,
    QPolygonF,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsPathItem

from chartfusion_gui.chart.chart import Chart
from chartfusion_gui.drawing import palette, phrases, symbols
from chartfusion_gui.drawing.contacts import contacts
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.geometry import boxes
from chartfusion_gui.geometry.frames import Array
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.pipeline.situation import Situation
from chartfusion_gui.scene.features import Landmark, Mark
from chartfusion_gui.scene.scene import Place, Scene
from chartfusion_gui.scene.vessels import TrackId
from chartfusion_gui.ui.survey_layer import SurveyLayer
from chartfusion_gui.ui.traffic_layer import TrafficLayer, hull_shape

_RANGES_M = (100, 200, 300, 600, 1000, 1852, 3704, 7408)
_CHART_RADIUS_M = 14_000.0
_RECENTRE_M = 2000.0
_TRACK_GAP_S = 30.0
_NAMED = 6


def _offsets_m(places: Sequence[Place]) -> Array:
    return east_north_m(
        np.array([p.range_m for p in places]), np.array([p.bearing_deg for p in places])
    ).reshape(-1, 2)


def _polygon(points_m: Array) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points_m.tolist()])


class BirdsEye(pg.PlotWidget):  # type: ignore[misc]
    picked = Signal(object)

    def __init__(self) -> None:
        self._range = 3
        super().__init__(background=palette.WATER, enableMenu=False)
        self._selected: Thing | None = None
        self._origin: Position | None = None
        self._chart: Chart | None = None
        self._pickable: list[tuple[Thing, Array]] = []
        self.setMinimumSize(260, 220)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        for side in "left", "bottom":
            self.hideAxis(side)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.setAspectLocked()

        self._land, self._rings, self._cone, self._own = (QGraphicsPathItem() for _ in range(4))
        for item, pen, brush in [
            (self._land, palette.LAND.lighter(150), palette.LAND),
            (self._rings, palette.LINE, None),
            (self._cone, None, palette.faded(palette.ACCENT, 0.1)),
            (self._own, palette.BACKGROUND, palette.TEXT),
        ]:
            item.setPen(pg.mkPen(pen))
            item.setBrush(pg.mkBrush(brush))
        self.track = pg.PlotCurveItem(pen=pg.mkPen(palette.faded(palette.TEXT, 0.6), width=1))
        self._charted = pg.ScatterPlotItem(size=13)
        self._reported = pg.ScatterPlotItem(size=13)
        self._halos = pg.ScatterPlotItem(size=22, brush=None)
        self._names = [pg.TextItem(color=palette.TEXT, anchor=(0.5, 0.5)) for _ in range(_NAMED)]
        self._scale = pg.TextItem(color=palette.MUTED)
        self.survey, self.traffic = SurveyLayer(), TrafficLayer()
        layers = [
            self._land,
            self._rings,
            self._cone,
            self.track,
            self._charted,
            self._reported,
            *self.traffic.items,
            self._halos,
            self._own,
            *self.survey.items,
        ]
        for item in [*layers, *self._names]:
            self.addItem(item, ignoreBounds=True)
        self._name_metrics = QFontMetricsF(palette.font(11))
        self._scale.setParentItem(self.getPlotItem())
        for text in [*self._names, self._scale]:
            text.setFont(palette.font(11))
        self.scene().sigMouseClicked.connect(self._pick)
        self.zoom(0)

    def zoom(self, steps_out: int) -> None:
        self._range = min(max(self._range + steps_out, 0), len(_RANGES_M) - 1)
        range_m = _RANGES_M[self._range]
        self.setRange(QRectF(-range_m, -range_m, 2 * range_m, 2 * range_m), padding=0.03)
        rings = QPainterPath()
        for radius_m in range_m / 2, range_m, range_m * 1.5:
            rings.addEllipse(QPointF(), radius_m, radius_m)
        self._rings.setPath(rings)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(-int(np.sign(event.angleDelta().y())))
        self.picked.emit(self._selected)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "_rings" in vars(self):
            self.zoom(0)

    def show_scene(
        self, scene: Scene, situation: Situation, track: Array, selected: Thing | None
    ) -> None:
        """`track` has rows of time, latitude and longitude."""
        self._selected = selected
        position, chart = scene.eye, situation.chart
        for item in self.getPlotItem().items:
            item.setVisible(position is not None)
        dated = (
            f"Chart of {chart.date}"
            if chart.date
            else "Chart undated"
            if chart.sources
            else "No chart"
        )
        rings = f"rings {phrases.distance(_RANGES_M[self._range] / 2)}"
        self._scale.setText(
            f"North up  ·  {rings}\n{dated}" if position else f"No position\n{dated}"
        )
        if position:
            self._draw_surroundings(scene, chart, position, track)
        elif situation.mount.rig:
            self._scale.setText(f"{'North' if scene.view else 'Bow'} up  ·  {rings}\nNo position")
            for item in self._rings, self._own, self._halos, *self.traffic.items, *self._names:
                item.show()
        else:
            return
        self._draw_own_ship(scene, situation)
        self._draw_things(scene, selected)

    def _draw_surroundings(
        self, scene: Scene, chart: Chart, position: Position, track: Array
    ) -> None:
        if (
            self._origin is None
            or chart is not self._chart
            or np.hypot(*self._from_origin_m(position)) > _RECENTRE_M
        ):
            self._draw_chart(chart, position)
        for item in self._land, self._charted:
            item.setPos(*-self._from_origin_m(position))
        # It culls its symbols by a view that it caches, and does not notice being moved.
        self._charted.viewTransformChanged()
        steps_s = np.diff(track[:, 0], append=np.inf)
        joined = steps_s <= (
            max(_TRACK_GAP_S, 3 * np.median(steps_s)) if len(track) > 2 else _TRACK_GAP_S
        )
        self.track.setData(
            *position.east_north_m(track[:, 1], track[:, 2]).reshape(-1, 2).T, connect=joined
        )
        self._draw_cone_and_aids(scene)
        self.survey.show_scene(scene, position)

    def _draw_things(self, scene: Scene, selected: Thing | None) -> None:
        # With no heading, the camera's bearings cannot be laid on a chart.
        relative = scene.eye is not None and scene.view is None
        vessels = [c for c in contacts(scene) if not (relative and isinstance(c.thing, TrackId))]
        self.traffic.show_scene(scene, vessels, _RANGES_M[self._range])
        things: list[tuple[Thing, Place]] = [
            *((m.mark, m.place) for m in scene.marks),
            *((m.landmark, m.place) for m in scene.landmarks),
        ]
        things += [(contact.thing, contact.place) for contact in vessels if contact.place]
        self._pickable = list(
            zip(
                (thing for thing, _ in things),
                _offsets_m([place for _, place in things]),
                strict=True,
            )
        )
        seen = {shown.mark for shown in scene.marks if shown.seen}
        ringed = [
            (thing, at_m) for thing, at_m in self._pickable if thing == selected or thing in seen
        ]
        pens = [
            pg.mkPen(palette.ACCENT if thing == selected else palette.GOOD, width=1.5)
            for thing, _ in ringed
        ]
        self._halos.setData(
            [{"pos": at_m, "pen": pen} for (_, at_m), pen in zip(ringed, pens, strict=True)]
        )
        self._draw_names(selected, {contact.thing: contact.name for contact in vessels})

    def _from_origin_m(self, position: Position) -> Array:
        assert self._origin
        return np.asarray(self._origin.east_north_m(position.lat_deg, position.lon_deg)[0])

    def _draw_chart(self, chart: Chart, origin: Position) -> None:
        self._chart, self._origin = chart, origin
        near, land = chart.around(origin, _CHART_RADIUS_M), QPainterPath()
        for ring in shapely.get_rings(near.land):
            lon_deg, lat_deg = shapely.get_coordinates(ring.simplify(2e-5)).T
            land.addPolygon(_polygon(origin.east_north_m(lat_deg, lon_deg)))
        self._land.setPath(land)
        features: list[Mark | Landmark] = [*near.marks, *near.landmarks]
        self._charted.setData(
            _spots(
                features,
                origin.east_north_m([f.lat_deg for f in features], [f.lon_deg for f in features]),
            )
        )

    def _draw_own_ship(self, scene: Scene, situation: Situation) -> None:
        """To scale, once the hull is larger than its symbol would be."""
        boat, mount, symbol_m = situation.boat, situation.mount, _RANGES_M[self._range] * 0.12
        if boat.site:
            self._own.setPath(hull_shape(np.zeros(2), None, symbol_m / 2))
            return
        if boat.length_m < symbol_m or scene.own.heading_deg is None:
            self._own.setPath(hull_shape(np.zeros(2), scene.own.heading_deg, symbol_m))
            return
        outline = np.array([(0, 0), (0.5, -0.15), (0.5, -1), (-0.5, -1), (-0.5, -0.15), (0, 0)])
        from_camera_m = outline * (boat.beam_m, boat.length_m) - (
            mount.starboard_m,
            -mount.from_bow_m,
        )
        path = QPainterPath()
        path.addPolygon(_polygon(from_camera_m))
        self._own.setPath(QTransform().rotate(-scene.own.heading_deg).map(path))

    def _draw_cone_and_aids(self, scene: Scene) -> None:
        range_m = _RANGES_M[self._range]
        cone = QPainterPath()
        if scene.view:
            arc_deg = (
                scene.view.attitude.yaw_deg
                + np.linspace(-0.5, 0.5, 12) * scene.view.lens.field_of_view_deg
            )
            cone.addPolygon(_polygon(np.vstack([[0, 0], east_north_m(1000.0, arc_deg)])))
        self._cone.setPath(cone)
        aids = [t for t in scene.ais if t.identity.is_aid and t.place.range_m < 2 * range_m]
        self._reported.setData(
            _spots([t.identity for t in aids], _offsets_m([t.place for t in aids]))
        )

    def _draw_names(self, selected: Thing | None, names: Mapping[Thing, str]) -> None:
        """Beside the nearest things that have room to one side, and always beside the selected."""
        pixel_m, unused = self.getViewBox().viewPixelSize()[0], list(self._names)
        places_m = np.array([(0, 0), *(at_m for _, at_m in self._pickable)])
        taken_m = boxes.from_centres(places_m, np.full(2, 16 * pixel_m))
        nearest = sorted(self._pickable, key=lambda pair: (pair[0] != selected, np.hypot(*pair[1])))
        for thing, at_m in nearest[: 3 * _NAMED]:
            name = phrases.shortened(names.get(thing) or phrases.name(thing))
            size_m = np.array([self._name_metrics.horizontalAdvance(name), 12]) * pixel_m
            sides_m = at_m + np.outer((1, -1), (size_m[0] / 2 + 14 * pixel_m, 0))
            sides = boxes.from_centres(sides_m, size_m)
            crowding = boxes.intersections(sides, taken_m).sum(axis=1)
            crowding += np.abs(sides[:, ::2]).max(axis=1) > self.width() / 2 * pixel_m
            side = int(crowding.argmin())
            if unused and (crowding[side] == 0 or thing == selected):
                text = unused.pop()
                text.setText(name)
                text.setPos(*sides_m[side])
                taken_m = np.vstack([taken_m, sides[side]])
        for text in unused:
            text.hide()

    def _pick(self, click: Any) -> None:
        at = self.getViewBox().mapSceneToView(click.scenePos())
        reach_m = 22 * self.getViewBox().viewPixelSize()[0]
        near = [
            (np.hypot(at_m[0] - at.x(), at_m[1] - at.y()), thing) for thing, at_m in self._pickable
        ]
        self.picked.emit(min([(reach_m, None), *near], key=lambda pair: pair[0])[1])


def _spots(things: Sequence[Thing], places_m: Array) -> list[dict[str, Any]]:
    return [
        {
            "pos": at_m,
            "symbol": symbols.outline(symbols.symbol_name(thing)),
            "pen": pen,
            "brush": brush,
        }
        for thing, at_m in zip(things, places_m, strict=True)
        for pen, brush in [symbols.style(thing)]
    ]
