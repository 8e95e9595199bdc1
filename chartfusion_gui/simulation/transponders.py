"""The AIS messages that other boats send, one of them perhaps with a false position."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyais import encode_dict

from chartfusion_gui.geometry.geodesy import MPS_PER_KNOT, east_north_m
from chartfusion_gui.simulation.passage import Passage, wander
from chartfusion_gui.simulation.world import Body

_NAMES = ("HERON", "PETREL", "SANDPIPER", "CURLEW", "AVOCET", "GANNET")
# No country has this prefix.
_FIRST_MMSI = 200_000_001
_REPORT_EVERY_S = 3.0
_GPS_M = 2.0


@dataclass(frozen=True)
class Transponder:
    """From `false_from_s` on, its position is `false_m` out."""

    mmsi: int
    name: str
    boat: Body
    false_m: float = 0.0
    false_from_s: float = 0.0

    def false_at_m(self, time_s: float) -> float:
        return self.false_m * (time_s >= self.false_from_s)


def fit_transponders(
    boats: Sequence[Body], seconds: float, false_m: float
) -> dict[int, Transponder]:
    """By boat. Every other boat has one, and the middle one of those tells the false position."""
    fitted = range(0, len(boats), 2)
    return {
        number: Transponder(
            _FIRST_MMSI + i,
            _NAMES[i % len(_NAMES)],
            boats[number],
            false_m * (i == len(fitted) // 2),
            seconds / 4,
        )
        for i, number in enumerate(fitted)
    }


def ais_sentences(
    passage: Passage, transponder: Transponder, seconds: float, rng: np.random.Generator
) -> Iterator[tuple[float, str]]:
    boat, mmsi = transponder.boat, transponder.mmsi
    length_m = boat.size_m
    to_bow_m, half_beam_m = round(length_m * rng.uniform(0.4, 0.8)), max(1, round(0.16 * length_m))
    static = {
        "type": 5,
        "mmsi": mmsi,
        "shipname": transponder.name,
        "to_bow": to_bow_m,
        "to_stern": round(length_m) - to_bow_m,
        "to_port": half_beam_m,
        "to_starboard": half_beam_m,
    }
    times_s = np.arange(rng.uniform(0, 1), seconds + 1, _REPORT_EVERY_S)
    gps_m = _GPS_M * np.column_stack([wander(times_s, (40, 300), rng) for _ in range(2)])
    # Outwards and to one side, so that the picture and the view from above both show it.
    false_deg = passage.attitude_at(0).yaw_deg + 40
    messages: list[tuple[float, dict[str, Any]]] = [(0.0, static)]
    for time_s, error_m in zip(times_s.tolist(), gps_m, strict=True):
        heading_deg = boat.heading_at(time_s)
        position = passage.origin.moved(
            *boat.place_at(time_s)
            + east_north_m(length_m / 2 - to_bow_m, heading_deg)
            + east_north_m(transponder.false_at_m(time_s), false_deg)
            + error_m
        )
        report = {
            "type": 1,
            "mmsi": mmsi,
            "lat": position.lat_deg,
            "lon": position.lon_deg,
            "speed": (boat.speed_mps + rng.normal(0, 0.05)) / MPS_PER_KNOT,
            "course": round(heading_deg + rng.normal(0, 1.5), 1) % 360,
            "heading": round(heading_deg) % 360,
        }
        messages.append((time_s, report))
    for time_s, message in messages:
        for sentence in encode_dict(message, sentence_type="VDM"):
            yield passage.start_s + time_s, sentence
