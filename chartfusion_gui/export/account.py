"""What a voyage came to: what was seen, what was passed, and what came close."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.contacts import Contact, contacts
from chartfusion_gui.drawing.symbols import Thing
from chartfusion_gui.export.discrepancies import StandingReports
from chartfusion_gui.geometry.frames import Array, wrap_deg
from chartfusion_gui.geometry.geodesy import Position, east_north_m
from chartfusion_gui.pipeline.events import Events
from chartfusion_gui.scene.features import Mark
from chartfusion_gui.scene.scene import Place, Scene
from chartfusion_gui.scene.vessels import Approach, TrackId
from chartfusion_gui.sensors.instruments import Instruments
from chartfusion_gui.sensors.series import legs

PASSED_WITHIN_M = 300.0

_SAME_SIGHTING_S = 10.0
# AIS reports come unevenly, and under way at least this often.
_AIS_GAP_S = 60.0


@dataclass(frozen=True)
class Track:
    """Each leg has rows of time, latitude and longitude. Nothing is known between two legs."""

    name: str
    source: str
    legs: list[Array]


@dataclass(frozen=True)
class Sighting:
    """One unbroken spell of a thing being seen. `place` and `position` are from its nearest."""

    kind: str
    name: str
    first_s: float
    last_s: float
    source: str
    place: Place | None
    position: Position | None


@dataclass(frozen=True)
class Passing:
    """A mark at its nearest. It is `passed` once the range has both fallen and risen."""

    mark: Mark
    time_s: float
    place: Place
    side: str
    seen: bool
    closed: bool = False
    passed: bool = False


@dataclass(frozen=True)
class Encounter:
    """A vessel from when it was first dangerous, as foreseen then and as it came `nearest`."""

    from_s: float
    foreseen: Approach
    nearest_s: float
    nearest: Contact
    last_s: float


@dataclass
class Account:
    """Takes scenes in order of time."""

    sightings: list[Sighting] = field(default_factory=list)
    encounters: list[Encounter] = field(default_factory=list)
    reports: StandingReports = field(default_factory=StandingReports)
    events: Events = field(default_factory=Events)
    _passed: list[Passing] = field(default_factory=list)
    _passing: dict[Mark, Passing] = field(default_factory=dict)
    _sighting_rows: dict[Thing, int] = field(default_factory=dict)
    _encounter_rows: dict[str, int] = field(default_factory=dict)
    _boats: defaultdict[tuple[TrackId, str], list[tuple[float, float, float]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    _boat_names: dict[TrackId, str] = field(default_factory=dict)

    @property
    def passings(self) -> list[Passing]:
        every = [*self._passed, *self._passing.values()]
        return sorted((p for p in every if p.passed), key=lambda passing: passing.time_s)

    def note(self, scene: Scene) -> None:
        self.reports.note(scene)
        self.events.note(scene)
        self._note_marks(scene)
        for vessel in scene.vessels:
            at, place, position = vessel.measured, None, None
            if at and scene.eye and scene.view:
                place = Place(at.range_m, at.bearing_deg, at.sigma_m)
                position = scene.eye.moved(*east_north_m(at.range_m, at.bearing_deg))
            if at and position and vessel.xyxy:
                fix = scene.time_s, position.lat_deg, position.lon_deg
                self._boats[vessel.key, at.source].append(fix)
            if vessel.ais or vessel.key not in self._boat_names:
                self._boat_names[vessel.key] = vessel.name
            if vessel.xyxy:
                source = at.source if at and place else ""
                name, time_s = self._boat_names[vessel.key], scene.time_s
                self._sight(
                    vessel.key, Sighting("vessel", name, time_s, time_s, source, place, position)
                )
        for contact in contacts(scene):
            self._note_encounter(contact, scene.time_s)

    def tracks(self, instruments: Instruments, span_s: tuple[float, float]) -> list[Track]:
        """Own ship's and AIS tracks are the fixes as they were received."""
        found = [Track("Own ship", "GPS", legs(instruments.ship.track(*span_s)))]
        for target in instruments.ais.targets.values():
            fixes = np.reshape([fix[:3] for fix in target.fixes], (-1, 3))
            fixes = fixes[(fixes[:, 0] >= span_s[0]) & (fixes[:, 0] <= span_s[1])]
            if not target.identity.is_aid:
                found.append(Track(target.identity.label, "AIS", legs(fixes, _AIS_GAP_S)))
        for (boat, source), measured in self._boats.items():
            found.append(Track(self._boat_names[boat], source, legs(np.array(measured))))
        return [track for track in found if track.legs]

    def _note_marks(self, scene: Scene) -> None:
        before, self._passing, time_s = self._passing, {}, scene.time_s
        ahead_deg = scene.own.course_deg if scene.own.heading_deg is None else scene.own.heading_deg
        for shown in scene.marks:
            mark, place = shown.mark, shown.place
            if shown.seen:
                name = phrases.name(mark)
                self._sight(
                    mark, Sighting("mark", name, time_s, time_s, "chart", place, mark.position)
                )
            if place.range_m > PASSED_WITHIN_M:
                continue
            last = before.pop(mark, None)
            seen = shown.seen or bool(last and last.seen)
            if last and place.range_m >= last.place.range_m:
                opened = place.range_m > last.place.range_m + 5
                passed = last.passed or (last.closed and opened)
                self._passing[mark] = replace(last, seen=seen, passed=passed)
                continue
            side = ""
            if ahead_deg is not None:
                side = "starboard" if wrap_deg(place.bearing_deg - ahead_deg) > 0 else "port"
            self._passing[mark] = Passing(mark, time_s, place, side, seen, closed=last is not None)
        if scene.eye:
            self._passed += before.values()
        else:
            self._passing = before

    def _sight(self, thing: Thing, now: Sighting) -> None:
        row = self._sighting_rows.get(thing)
        if row is None or now.first_s - self.sightings[row].last_s > _SAME_SIGHTING_S:
            self._sighting_rows[thing] = len(self.sightings)
            self.sightings.append(now)
            return
        last = self.sightings[row]
        nearer = now.place and not (last.place and last.place.range_m <= now.place.range_m)
        self.sightings[row] = replace(
            now if nearer else last, name=now.name, first_s=last.first_s, last_s=now.last_s
        )

    def _note_encounter(self, contact: Contact, time_s: float) -> None:
        near, row = contact.approach, self._encounter_rows.get(contact.name)
        dangerous = near is not None and near.dangerous
        if row is not None and time_s - self.encounters[row].last_s <= _AIS_GAP_S:
            last = self.encounters[row]
            if contact.range_m < last.nearest.range_m:
                self.encounters[row] = replace(
                    last, nearest_s=time_s, nearest=contact, last_s=time_s
                )
            elif dangerous:
                self.encounters[row] = replace(last, last_s=time_s)
        elif near and dangerous:
            self._encounter_rows[contact.name] = len(self.encounters)
            self.encounters.append(Encounter(time_s, near, time_s, contact, time_s))
