"""Lays a phone's or action camera's video files along a log, by the times that they carry."""

import re
from collections.abc import Sequence
from dataclasses import replace

from chartfusion_gui.sensors.gps_clock import DAY_S
from chartfusion_gui.timestamps import parse_time
from chartfusion_gui.voyage.footage import Clip, Footage
from chartfusion_gui.voyage.sides import natural_order

_CHAPTER_GAP_S = 2.0
_NUDGE = "Nudge it with [ and ] while watching, or give --offset."


def stated_start_s(clip: Clip) -> float | None:
    text = clip.metadata.get("com.apple.quicktime.creationdate") or clip.metadata.get(
        "creation_time", ""
    )
    try:
        moment = parse_time(text)
    except ValueError:
        return None
    # Android stamps a file when it finishes it.
    return (
        None
        if moment.year < 1990
        else moment.timestamp() - clip.duration_s * ("com.android.version" in clip.metadata)
    )


def _name_order(clip: Clip) -> list[str]:
    """GoPro puts the chapter before the recording's number: GOPR0042, GP010042; GX010042,
    GX020042.
    """
    name = re.sub(r"^G(?:OPR|[PHX](\d\d))(\d{4})$", r"G\2-\1", clip.path.stem.upper())
    return natural_order(name)


def chained(clips: Sequence[Clip]) -> tuple[Footage, bool]:
    """Chapters end to end and separate takes at their own times, and whether the start is known."""
    dated = all(stated_start_s(clip) for clip in clips)
    stated = [
        ((stated_start_s(clip) or 0.0) * dated, clip) for clip in sorted(clips, key=_name_order)
    ]
    laid: list[Clip] = []
    for start_s, clip in sorted(stated, key=lambda pair: pair[0]):
        follows = bool(laid) and start_s < laid[-1].end_s + _CHAPTER_GAP_S
        laid.append(replace(clip, start_s=laid[-1].end_s if follows else start_s))
    return Footage(laid), dated


def is_dated(footage: Footage) -> bool:
    """A clock with no date counts from the first midnight."""
    return footage.start_s > DAY_S


def against_log(
    footage: Footage, video_timed: bool, fixes_s: tuple[float, float], log_dated: bool
) -> tuple[float, list[str]]:
    """How much later the footage is on the log's time, and anything that the user must check."""

    def overlap_s(shift_s: float) -> float:
        return min(footage.end_s + shift_s, fixes_s[1]) - max(footage.start_s + shift_s, fixes_s[0])

    if video_timed:
        dated = log_dated and is_dated(footage)
        days_s = 0 if dated else round((sum(fixes_s) / 2 - footage.start_s) / DAY_S) * DAY_S
        if overlap_s(days_s) > 0:
            return days_s, []
        # Action cameras keep local time but label it UTC.
        fitting = [hours for hours in range(-14, 13) if overlap_s(days_s + hours * 3600) > 0]
        if fitting:
            hours = min(fitting, key=abs)
            others = (
                f" {len(fitting) - 1} other time zones would fit too." if len(fitting) > 1 else ""
            )
            return days_s + hours * 3600, [
                f"The video's clock was taken as UTC{-hours:+d}.{others} {_NUDGE}"
            ]
    cause = "The video's time is outside the log" if video_timed else "The video carries no time"
    return fixes_s[0] - footage.start_s, [f"{cause}, so it starts with the log. {_NUDGE}"]
