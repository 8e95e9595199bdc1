"""The voyage report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import cv2
import numpy as np

from chartfusion_gui.drawing import phrases
from chartfusion_gui.drawing.plates import map_plate
from chartfusion_gui.drawing.style import Style
from chartfusion_gui.export.account import PASSED_WITHIN_M, Account, Track
from chartfusion_gui.export.provenance import Provenance
from chartfusion_gui.geometry.geodesy import Position, earth_centred_m
from chartfusion_gui.voyage.voyage import Voyage

_STYLE = """
body { font: 15px/1.5 Inter, system-ui, sans-serif; font-variant-numeric: tabular-nums;
  color: #14222e; background: #fff; max-width: 960px; margin: 32px auto; padding: 0 16px; }
h1 { margin: 4px 0; overflow-wrap: anywhere; } h2 { margin: 32px 0 4px; font-size: 19px; }
p { margin: 4px 0 12px; color: #4a6172; }
.mode { background: #14222e; color: #fff; padding: 3px 10px; border-radius: 4px; font-weight: 600; }
img { max-width: 100%; border-radius: 6px; } td img { width: 200px; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: 6px 14px 6px 0; border-bottom: 1px solid #dfe6eb; }
th { color: #4a6172; font-size: 13px; } td:first-child { white-space: nowrap; }
footer { margin-top: 32px; font-size: 13px; }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# Fixes closer than this in time are mostly jitter, which would add to the distance run.
_RUN_STEP_S = 10.0


def _image(data: bytes, kind: str, text: str) -> str:
    return f'<img alt="{text}" src="data:image/{kind};base64,{b64encode(data).decode()}">'


def _section(
    title: str, note: str, headings: Sequence[str], rows: Iterable[Sequence[str | bytes]]
) -> str:
    """Every cell is text, or else a JPEG."""

    def cell(value: str | bytes) -> str:
        if isinstance(value, bytes):
            return f"<td>{_image(value, 'jpeg', 'As seen') if value else ''}</td>"
        return f"<td>{escape(value)}</td>"

    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>\n" for row in rows)
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    table = f"<table><tr>{head}</tr>\n{body}</table>" if body else "<p><b>None was noted.</b></p>"
    return f"<h2>{title}</h2><p>{escape(note)}</p>{table}"


def _run_m(own: Track | None) -> float:
    run_m = 0.0
    for leg in own.legs if own else []:
        rows = np.unique(leg[:, 0] // _RUN_STEP_S, return_index=True)[1]
        places_m = earth_centred_m(*leg[[*rows, -1], 1:].T)
        run_m += float(np.linalg.norm(np.diff(places_m, axis=0), axis=1).sum())
    return run_m


def _map(voyage: Voyage, account: Account, tracks: Sequence[Track], style: Style) -> str:
    own = [leg for track in tracks if track.source == "GPS" for leg in track.legs]
    if site := voyage.boat.site:
        own = [np.array([[0, site.lat_deg, site.lon_deg]])]
    if not own:
        return "<p>There is no position, so there is no map.</p>"
    named: list[tuple[Position, str]] = [
        (mark.position, phrases.short_name(mark))
        for mark in dict.fromkeys(passing.mark for passing in account.passings)
    ]
    others = [track for track in tracks if track.source != "GPS"]
    ends = {track.name: Position(*track.legs[-1][-1, 1:]) for track in others}
    named += [(end, phrases.shortened(name)) for name, end in ends.items()]
    flagged = [(report.position, report.kind.capitalize()) for report in account.reports.standing]
    legs = [leg for track in others for leg in track.legs]
    png = cv2.imencode(".png", map_plate(voyage.chart, own, legs, flagged, named, style)[..., :3])[
        1
    ]
    return _image(png.tobytes(), "png", "Map of the voyage") + (
        "<p>Own track by the GPS is black, and other vessels are blue. A break in a line is a gap "
        "in the record. Only water shallower than 10 m is tinted.</p>"
    )


def write_report(
    path: Path,
    voyage: Voyage,
    span_s: tuple[float, float],
    account: Account,
    tracks: Sequence[Track],
    style: Style,
    provenance: Provenance,
) -> None:
    units, boat = style.units, voyage.boat

    def when(time_s: float) -> str:
        return phrases.clock(time_s, voyage.dated)

    def ranged(range_m: float, sigma_m: float) -> str:
        return f"{units.distance(range_m)} {units.doubt(sigma_m)}"

    passed = _section(
        "Marks passed",
        f"Within {units.distance(PASSED_WITHIN_M)}. Ranges are to the charted place.",
        ["Time", "Mark", "Kind", "Side", "Nearest", "In the picture"],
        (
            [
                *(when(p.time_s), phrases.name(p.mark), phrases.described(p.mark), p.side),
                *(ranged(p.place.range_m, p.place.sigma_m), "seen" if p.seen else "charted only"),
            ]
            for p in account.passings
        ),
    )
    discrepancies = _section(
        "Chart discrepancies",
        "Where the picture and the chart differed."
        if voyage.cameras
        else "There is no video, so the chart was not checked.",
        ["Time", "What was observed", "Where", "Picture"],
        (
            [
                *(when(r.time_s), units.reworded(r.text, r.moved_m)),
                *(phrases.position(r.position), r.picture_jpeg),
            ]
            for r in account.reports.standing
        ),
    )
    approaches = _section(
        "Close approaches",
        f"Vessels on course to pass within {units.distance(boat.cpa_limit_m)}, "
        f"less than {phrases.duration(boat.tcpa_limit_s)} ahead.",
        ["From", "Vessel", "CPA foreseen", "Nearest", "At", "Source"],
        (
            [
                *(when(e.from_s), e.nearest.name, ranged(e.foreseen.cpa_m, e.foreseen.cpa_sigma_m)),
                ranged(place.range_m, place.sigma_m) if (place := e.nearest.place) else "",
                *(phrases.time_of_day(e.nearest_s), e.nearest.ranged_by),
            ]
            for e in account.encounters
        ),
    )
    alerts = _section(
        "Alerts",
        "Lost sensors and position checks among them.",
        ["From", "For", "Alert"],
        (
            [
                *(when(e.start_s), phrases.duration(e.end_s - e.start_s).replace(" ", "\u00a0")),
                units.reworded(e.alert.text, e.alert.distance_m),
            ]
            for e in account.events.episodes
        ),
    )
    own = next((track for track in tracks if track.source == "GPS"), None)
    summary = f"{when(span_s[0])} to {when(span_s[1])} · {phrases.duration(span_s[1] - span_s[0])}"
    summary += f" · {units.distance(_run_m(own))} run by the GPS" if own else ""
    title = escape(voyage.title)
    path.write_text(
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}: voyage report</title><style>{_STYLE}</style></head><body>\n"
        f'<span class="mode">{voyage.mode.upper()}</span><h1>{title}</h1><p>{summary}</p>\n'
        f"{_map(voyage, account, tracks, style)}\n"
        f"{passed}\n{discrepancies}\n{approaches}\n{alerts}\n"
        f"<footer><p>{escape(provenance.sentence)}</p></footer></body></html>\n",
        "utf-8",
        errors="replace",
    )
