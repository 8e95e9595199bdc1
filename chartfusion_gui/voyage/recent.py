"""Voyages that the window opens again as they were left."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from chartfusion_gui import bundled
from chartfusion_gui.errors import UserError
from chartfusion_gui.settings.library import RecentVoyage, recent_voyage, remember_voyage
from chartfusion_gui.voyage.opening import open_voyage
from chartfusion_gui.voyage.voyage import Voyage


def remember(voyage: Voyage) -> None:
    """A list that cannot be read says so on the start page."""
    if not voyage.inputs or bundled.DEMO_VOYAGE.parent.absolute() in voyage.inputs[0].parents:
        return
    start_s, end_s = voyage.span_s
    recent = RecentVoyage(
        title=voyage.title,
        paths=voyage.inputs,
        opening=voyage.opening,
        offset_s=voyage.offset_s,
        start_s=start_s if voyage.dated else None,
        duration_s=end_s - start_s,
    )
    with suppress(UserError, OSError):
        remember_voyage(recent)


def open_as_left(paths: Sequence[Path]) -> Voyage:
    recent = None
    with suppress(UserError, OSError):
        recent = recent_voyage(paths)
    if recent is None:
        return open_voyage(paths)
    return open_voyage(paths, recent.opening).with_offset(recent.offset_s)
