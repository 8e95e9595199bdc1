"""Mark lists in CSV, as spreadsheets save them and people type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

from chartfusion_gui.chart import attributes, coordinates
from chartfusion_gui.chart.chart import Chart, Source
from chartfusion_gui.chart.coordinates import Axis
from chartfusion_gui.errors import FileError
from chartfusion_gui.progress import with_progress
from chartfusion_gui.tables import key, read_table

_QUICK_ROWS = 20_000
_UNIT = "(?:deg(?:rees)?|dd|dm|ddm|dms|decimal|wgs84|[nsew])*"
# In order of preference, since a list may hold its positions in several forms.
_HEADINGS: dict[Axis, tuple[str, ...]] = {
    "latitude": (
        f"(?:decimal)?lat(?:itude)?{_UNIT}",
        "ywgs84",
        "breedte(?:graad)?|breite(?:ngrad)?",
        "y",
    ),
    "longitude": (
        f"(?:decimal)?(?:long?|lng|longitude){_UNIT}",
        "xwgs84",
        "lengte(?:graad)?|länge(?:ngrad)?",
        "x",
    ),
}


_BOTH = re.compile(r"position|pos|coordinates|coords|lat(?:itude)?(?:and)?long?(?:itude)?")
# Columns that carry on a coordinate: its minutes, seconds and hemisphere, or a merged heading.
_CONTINUES = re.compile(
    r"(?:lat|latitude|long?|longitude)?(?:min(?:utes|s)?|sec(?:onds|s)?|ns|ew|hem(?:isphere)?|dir)?"
)
_HALVES = re.compile(
    r"(\d.*?[NS]|[NS].*?(?=[\s,;/]*[EW])|[+-]?\d+\.\d+°?)[\s,;/]*(?<![\d.])(.+)", re.IGNORECASE
)


@dataclass(frozen=True)
class _Column:
    """`hemisphere` is a letter that the heading gives for the whole column. `half` says which
    part of a cell to take, if it holds both coordinates.
    """

    cells: slice
    hemisphere: str = ""
    half: int | None = None

    def text(self, row: Sequence[str]) -> str:
        text, *beside = row[self.cells]
        for cell in beside:
            # A note under an empty heading is not part of the coordinate.
            whole_so_far = not re.search(r"[.,]", text)
            if re.fullmatch(r"[NSEWnsew]", cell) or (whole_so_far and re.match(r"[\d.]", cell)):
                text += f" {cell}"
        if not re.search(r"\d", text):
            return ""
        if self.half is not None:
            halves = _HALVES.fullmatch(text)
            return halves.groups()[self.half] if halves else f"{text}?"
        return text if re.search("[NSEW]", text, re.IGNORECASE) else text + self.hemisphere


def _find_column(header: Sequence[str], axis: Axis) -> _Column | None:
    keys = [key(heading) for heading in header]
    for pattern in _HEADINGS[axis]:
        for index, heading in enumerate(header):
            if re.fullmatch(pattern, keys[index]):
                following = takewhile(partial(_continues, keys[index]), header[index + 1 :])
                letter = re.search(r"[(\[_\s°]([SW])[)\]]?\s*$", heading.upper())
                return _Column(
                    slice(index, index + 1 + len(list(following))), letter[1] if letter else ""
                )
    both = next((index for index, name in enumerate(keys) if _BOTH.fullmatch(name)), None)
    return (
        None if both is None else _Column(slice(both, both + 1), half=list(_HEADINGS).index(axis))
    )


def _continues(first_key: str, heading: str) -> bool:
    """`Lat (min)` does, but the other coordinate's column and `Lat (decimal)` do not."""
    letters = re.sub(r"[\W_]", "", heading.casefold())
    other_axis = letters.startswith(("lat", "lon")) and letters[:3] != first_key[:3]
    return (
        bool(_CONTINUES.fullmatch(letters))
        and not other_axis
        and letters not in ("lat", "latitude")
    )


def _is_header(row: Sequence[str]) -> bool:
    return len(row) > 1 and all(_find_column(row, axis) for axis in _HEADINGS)


def read_mark_list(path: Path) -> Chart:
    table = read_table(path, _is_header, "a latitude and a longitude column")
    lat, lon = _find_column(table.header, "latitude"), _find_column(table.header, "longitude")
    assert lat
    assert lon
    keys, marks, unplaced = [key(heading) for heading in table.header], [], 0
    for line, row in (
        with_progress(table.rows, "Reading the marks") if table.rows[_QUICK_ROWS:] else table.rows
    ):
        lat_text, lon_text, place = lat.text(row), lon.text(row), (0.0, 0.0)
        if lat_text and lon_text:
            try:
                place = (
                    coordinates.degrees(lat_text, "latitude"),
                    coordinates.degrees(lon_text, "longitude"),
                )
            except ValueError as error:
                raise FileError(path, f"line {line}: {error}") from error
        if any(place):
            marks.append(attributes.mark_from(dict(zip(keys, row, strict=True)), *place))
        else:
            # A row with one cell is a heading or a footer.
            unplaced += sum(map(attributes.has_value, row)) > 1
    problems = (
        [f"{path.name}: {unplaced} rows give no position and are left out."] if unplaced else []
    )
    return Chart(marks, sources=[Source(path.name)], problems=problems)
