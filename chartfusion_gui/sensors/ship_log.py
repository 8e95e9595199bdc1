"""Own ship over time, from any number of sources, following one for each quantity."""

import math
import time
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.scene.own_ship import HeadingSource, Health, OwnShip
from chartfusion_gui.sensors.readings import Quantity, Report
from chartfusion_gui.sensors.series import Sample, Series
from chartfusion_gui.sensors.variation import modelled_variation_deg
from chartfusion_gui.settings.boat import Site

UNDER_WAY_MPS = 0.8
# Lower is preferred. Between equals, the source that spoke first is.
_RANKS = {"THS": 1, "PASHR": 2, "PSXN": 3, "HDG": 4, "HDM": 5, "VDO": 6, "XDR": 4}
_MOST_SOURCES = 16
_MOTION_SPAN_S = 2.0


@dataclass(eq=False)
class Source:
    name: str
    rank: int
    series: Series
    last_day_s: float | None = None


class ShipLog:
    """Times are Unix seconds, or seconds from the first midnight if the log is not `dated`."""

    def __init__(self, dated: bool = True) -> None:
        self.dated = dated
        self.site: Site | None = None
        self.sources: dict[Quantity, list[Source]] = {quantity: [] for quantity in Quantity}
        self._by_key: dict[tuple[Quantity, str, str, int], Source] = {}

    def source(self, quantity: Quantity, link: str, talker: str, kind: str) -> Source | None:
        """It is made when first asked for, unless there are too many."""
        rank = _RANKS.get(kind, 0)
        key, others = (quantity, link, talker, rank), self.sources[quantity]
        if key not in self._by_key and len(others) < _MOST_SOURCES:
            source = self._by_key[key] = Source(f"{link} {talker}{kind}".strip(), rank, Series())
            self.sources[quantity] = sorted([*others, source], key=lambda s: s.rank)
        return self._by_key.get(key)

    def add(self, time_s: float, link: str, report: Report) -> None:
        for quantity, value, second in report.readings:
            source = self.source(quantity, link, report.talker, report.kind)
            # A receiver tells one fix in several sentences.
            if source and (report.day_s is None or report.day_s != source.last_day_s):
                source.last_day_s = report.day_s
                source.series.append(time_s, value, second)

    def span_s(self) -> tuple[float, float] | None:
        """From the first fix to the last."""
        times = [
            source.series.times_s
            for source in self.sources[Quantity.POSITION]
            if source.series.times_s
        ]
        return (min(t[0] for t in times), max(t[-1] for t in times)) if times else None

    def followed(self, quantity: Quantity, time_s: float) -> tuple[Source, Sample] | None:
        for source in self.sources[quantity]:
            if sample := source.series.at(time_s):
                return source, sample
        return None

    def track(self, start_s: float = -math.inf, end_s: float = math.inf) -> Array:
        """Rows of time, latitude and longitude: each fix of whichever receiver was followed
        then.
        """
        sources, parts = self.sources[Quantity.POSITION], [np.empty((0, 3))]
        for rank, source in enumerate(sources):
            series = source.series
            rows = slice(bisect_left(series.times_s, start_s), bisect_right(series.times_s, end_s))
            fixes = np.column_stack(
                [series.times_s[rows], series.values[rows], series.seconds[rows]]
            )
            for better in sources[:rank]:
                fixes = fixes[[better.series.at(time_s) is None for time_s in fixes[:, 0].tolist()]]
            parts.append(fixes.reshape(-1, 3))
        joined = np.concatenate(parts)
        return joined[np.argsort(joined[:, 0], kind="stable")]

    def at(self, time_s: float) -> OwnShip:
        if site := self.site:
            return OwnShip(
                Position(site.lat_deg, site.lon_deg),
                speed_mps=0.0,
                heading_deg=site.heading_deg % 360,
                heading_source=HeadingSource.SITE,
                roll_deg=0.0,
                pitch_deg=0.0,
            )
        position, course_deg, speed_mps = self._fix(time_s)
        compass = self.followed(Quantity.HEADING, time_s)
        turn_dps = self._value(Quantity.TURN_RATE, time_s)
        heading_deg = heading_source = magnetic_deg = None
        if compass:
            read_deg = compass[1].value + (turn_dps or 0.0) * compass[1].age_s
            heading_deg, heading_source = self.true_heading(
                read_deg, compass[1].second, position, time_s
            )
            magnetic_deg = read_deg % 360 if heading_deg is None else None
        if heading_deg is None and course_deg is not None and (speed_mps or 0) >= UNDER_WAY_MPS:
            heading_deg, heading_source = course_deg, HeadingSource.COURSE
        roll_deg, pitch_deg = (
            self._value(Quantity.ROLL, time_s),
            self._value(Quantity.PITCH, time_s),
        )
        return OwnShip(
            position,
            course_deg,
            speed_mps,
            heading_deg,
            heading_source,
            magnetic_deg,
            turn_dps,
            roll_deg,
            pitch_deg,
            gps=self._health(Quantity.POSITION, position, time_s),
            compass=self._health(Quantity.HEADING, compass, time_s),
            imu=self._health(Quantity.ROLL, roll_deg, time_s),
        )

    def true_heading(
        self, read_deg: float, variation_deg: float, position: Position | None, time_s: float
    ) -> tuple[float | None, HeadingSource | None]:
        """`variation_deg` is NaN when the heading's own sentence gave none."""
        if not math.isnan(variation_deg):
            return (read_deg + variation_deg) % 360, HeadingSource.COMPASS
        for source in self.sources[Quantity.VARIATION]:
            if (sent_deg := source.series.latest(time_s)) is not None:
                return (read_deg + sent_deg) % 360, HeadingSource.COMPASS
        if position is None:
            return None, None
        return (
            read_deg + modelled_variation_deg(position, time_s if self.dated else time.time())
        ) % 360, HeadingSource.MODEL

    def _value(self, quantity: Quantity, time_s: float) -> float | None:
        found = self.followed(quantity, time_s)
        return found[1].value if found else None

    def _health(self, quantity: Quantity, value: object, time_s: float) -> Health:
        if value is not None:
            return Health.OK
        heard = any(
            s.series.times_s and s.series.times_s[0] <= time_s for s in self.sources[quantity]
        )
        return Health.LOST if heard else Health.ABSENT

    def _fix(self, time_s: float) -> tuple[Position | None, float | None, float | None]:
        course_deg, speed_mps = (
            self._value(Quantity.COURSE, time_s),
            self._value(Quantity.SPEED, time_s),
        )
        found = self.followed(Quantity.POSITION, time_s)
        if found is None:
            return None, None, None
        source, fix = found
        position = Position(fix.value, wrap_deg(fix.second))
        if speed_mps is None and (before := source.series.at(time_s - fix.age_s - _MOTION_SPAN_S)):
            run_m, back_deg = position.ranges_and_bearings(before.value, before.second)
            speed_mps = float(run_m[0]) / (_MOTION_SPAN_S + before.age_s)
            course_deg = float(back_deg[0]) + 180 if speed_mps >= UNDER_WAY_MPS else None
        if fix.age_s and speed_mps and course_deg is not None:
            position = position.moved(*east_north_m(speed_mps * fix.age_s, course_deg))
        return position, None if course_deg is None else course_deg % 360, speed_mps
