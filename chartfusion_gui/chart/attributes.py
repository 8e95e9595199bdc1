"""Makes a mark from named attributes, as table columns and GeoJSON properties give them."""

import unicodedata
from collections.abc import Mapping

from chartfusion_gui.chart import vocabulary
from chartfusion_gui.scene.features import Mark

_NO_VALUE = frozenset({"", "#", "-", "n/a", "#n/a", "null", "niet toegewezen"})
_NAMES = (
    "name",
    "markname",
    "buoyname",
    "aidname",
    "objnam",
    "benaming",
    "naam",
    "nom",
    "mark",
    "buoy",
    "label",
    "title",
    "waypoint",
    "id",
)
_COLOURS = (
    "colour",
    "color",
    "colours",
    "colors",
    "objkleurc",
    "objkleur",
    "kleur",
    "farbe",
    "couleur",
)
_SHAPES = ("shape", "boyshp", "bcnshp", "objvorm", "vorm", "form", "forme")
_CLASSES = ("structure", "type", "class", "category", "kind", "description")


def has_value(text: str) -> bool:
    return text.strip().casefold() not in _NO_VALUE


def mark_from(attributes: Mapping[str, str], lat_deg: float, lon_deg: float) -> Mark:
    """`attributes` are keyed by `tables.key`."""

    def first(*keys: str) -> str:
        for key in keys:
            if key in attributes and has_value(attributes[key]):
                return attributes[key].strip()
        return ""

    structure = vocabulary.structure(
        "buoy" if first("boyshp") else "beacon" if first("bcnshp") else first(*_CLASSES)
    )
    shape = vocabulary.shape(first(*_SHAPES), structure)
    dutch_light = first("signkarc") and vocabulary.light(
        first("signkarc"),
        first("signgrc"),
        vocabulary.colours(first("lichtklc")),
        first("signperio"),
    )
    return Mark(
        name=unicodedata.normalize("NFC", " ".join(first(*_NAMES).split())) or None,
        lat_deg=lat_deg,
        lon_deg=lon_deg,
        structure=structure or vocabulary.structure("", shape),
        colours=vocabulary.colours(first(*_COLOURS)),
        shape=shape,
        light=first("light", "characteristic") or dutch_light or None,
    )
