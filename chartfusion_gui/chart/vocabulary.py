"""One spelling for colours, shapes and lights, whatever the chart's language or code list."""

import re
from collections.abc import Iterable
from functools import lru_cache

from chartfusion_gui.scene.features import Structure


def _numbered(names: str) -> dict[str, str]:
    return {str(code): name for code, name in enumerate(names.split(), start=1)}


def _synonyms(**words: str) -> dict[str, str]:
    return {word: name for name, others in words.items() for word in [name, *others.split()]}


# S-57 attributes COLOUR, BOYSHP, BCNSHP and LITCHR.
_COLOUR_CODES = _numbered(
    "white black red green blue yellow grey brown amber violet orange magenta pink"
)
_BUOY_SHAPE_CODES = _numbered("conical can spherical pillar spar barrel super-buoy ice-buoy")
_BEACON_SHAPE_CODES = _numbered("stake withy tower lattice pile cairn buoyant")
_RHYTHM_CODES = _numbered("F Fl LFl Q VQ UQ Iso Oc IQ IVQ IUQ Mo FFl") | {
    "25": "Q+LFl",
    "26": "VQ+LFl",
    "28": "Al",
}

_COLOURS = (
    _COLOUR_CODES
    | {name: name for name in _COLOUR_CODES.values()}
    | _synonyms(
        red="r rood rot rouge",
        green="g groen grün gruen vert verte",
        yellow="y geel gelb jaune",
        white="w wit weiss blanc blanche",
        black="b zwart schwarz noir noire",
        grey="gray",
        orange="oranje",
    )
)
_SHAPES = {
    name: name for name in [*_BUOY_SHAPE_CODES.values(), *_BEACON_SHAPE_CODES.values()]
} | _synonyms(
    conical="cone nun spits spitztonne conique",
    can="cylinder cylindrical stomp stumpftonne cylindrique",
    spherical="sphere ball bol kugeltonne",
    pillar="pilaar bakentonne",
    spar="spiere spierentonne espar",
    barrel="ton fasstonne",
    stake="pole post perch daybeacon vast",
)
_WORD = re.compile(r"[^\W_]+")


@lru_cache(maxsize=4096)
def colours(text: str) -> tuple[str, ...]:
    """From words or S-57 codes, such as `Rood/wit`, `red;white` or `3,1`."""
    words = _WORD.findall(text.casefold().removesuffix(".0"))
    letters = [
        part for word in words for part in (word if re.fullmatch("[rgywb]{2,3}", word) else [word])
    ]
    return tuple(_COLOURS[word] for word in letters if word in _COLOURS)


@lru_cache(maxsize=4096)
def shape(text: str, structure: Structure | None = None) -> str | None:
    """From a word, or from an S-57 code if the structure is known."""
    codes = {"buoy": _BUOY_SHAPE_CODES, "beacon": _BEACON_SHAPE_CODES, None: {}}[structure]
    text = text.strip().casefold().removesuffix(".0")
    known = (_SHAPES[word] for word in [text, *_WORD.findall(text)] if word in _SHAPES)
    return codes.get(text) or next(known, None)


@lru_cache(maxsize=4096)
def structure(text: str, shape: str | None = None) -> Structure | None:
    """From a class or description, such as `BOYLAT` or `Lighted buoy`, or else from the shape."""
    if re.search("beacon|bcn", text, re.IGNORECASE):
        return "beacon"
    if re.search("buoy|^boy", text, re.IGNORECASE):
        return "buoy"
    if shape is None:
        return None
    return "buoy" if shape in _BUOY_SHAPE_CODES.values() else "beacon"


def light(rhythm: str, group: str, light_colours: Iterable[str], period_s: str) -> str | None:
    """A light's character as charts print it, such as `Fl(2) R 5s`. `rhythm` may be an S-57
    code.
    """
    rhythm = rhythm.strip().removesuffix(".0")
    rhythm = _RHYTHM_CODES.get(rhythm, "") if rhythm.isdigit() else rhythm
    if not rhythm[:1].isalpha():
        return None
    group = re.split(r"\)", group.strip("()#"))[0]
    letters = "".join(
        {"blue": "Bu", "orange": "Or"}.get(name, name[0].upper()) for name in light_colours
    )
    period = period_s.replace(",", ".").removesuffix(".0")
    first, plus, second = rhythm.partition("+")
    parts = [
        first + (f"({group})" if group not in ("", "1") else "") + plus + second,
        letters if letters != "W" else "",
        f"{period}s" if period[:1].isdigit() else "",
    ]
    return " ".join(filter(None, parts))
