"""What is marked on the timeline: events, chapters and the user's bookmarks."""

import math
import time
from dataclasses import dataclass
from threading import Event
from typing import Literal

from chartfusion_gui.pipeline.events import Events, scenes_by_log
from chartfusion_gui.pipeline.player import Player
from chartfusion_gui.settings.library import Bookmark, load_bookmarks, save_bookmarks
from chartfusion_gui.ui.display import display
from chartfusion_gui.workers import Worker

_SAME_BOOKMARK_S = 0.25
# The log is searched for this share of the time, so that playing goes on smoothly.
_BUSY_SHARE = 0.3


@dataclass(frozen=True)
class Marker:
    kind: Literal["event", "chapter", "bookmark"]
    start_s: float
    end_s: float
    text: str


class Markers:
    """Events that the log alone shows are searched for at once. The others come from the survey."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.bookmarks: tuple[Bookmark, ...] = ()
        self._by_log = Events()
        self._searching: Worker | None = None

    def load_bookmarks(self) -> None:
        self.bookmarks = load_bookmarks(self._player.voyage.identity)

    def search_log(self) -> None:
        self.close()
        events = self._by_log = Events()
        found = scenes_by_log(self._player.situation, self._player.span_s)

        def search(stop: Event) -> None:
            began_s = time.perf_counter()
            for scene in found:
                events.note(scene)
                if stop.wait((time.perf_counter() - began_s) * (1 / _BUSY_SHARE - 1)):
                    return
                began_s = time.perf_counter()

        self._searching = Worker("Finding events", search)

    @property
    def is_searching(self) -> bool:
        return self._searching in Worker.running

    def close(self) -> None:
        if self._searching:
            self._searching.join()

    def every(self) -> list[Marker]:
        player, units, start_s = self._player, display().style.units, self._player.span_s[0]
        surveyed = list(player.analysis.log.events.episodes) if player.analysis else []
        episodes = surveyed + [
            episode
            for episode in list(self._by_log.episodes)
            if not any(
                other.alert.cause == episode.alert.cause
                and other.start_s <= episode.end_s + 5
                and episode.start_s <= other.end_s + 5
                for other in surveyed
            )
        ]
        markers = [
            Marker("event", e.start_s, e.end_s, units.reworded(e.alert.text, e.alert.distance_m))
            for e in episodes
        ]
        for chapter in player.voyage.chapters:
            markers.append(Marker("chapter", at_s := start_s + chapter.at_s, at_s, chapter.title))
        for mark in self.bookmarks:
            markers.append(
                Marker("bookmark", at_s := start_s + mark.at_s, at_s, mark.note or "Bookmark")
            )
        return sorted(markers, key=lambda marker: marker.start_s)

    def beside_s(self, forwards: bool) -> float | None:
        """The next one's time, or the last one's. While playing, the one just passed is skipped."""
        now_s, times_s = self._player.position_s, [marker.start_s for marker in self.every()]
        if forwards:
            return min((s for s in times_s if s > now_s + 0.01), default=None)
        return max((s for s in times_s if s < now_s - 0.01 - self._player.playing), default=None)

    def between_bookmarks_s(self) -> tuple[float, float]:
        start_s, end_s = self._player.span_s
        times_s, now_s = [start_s + mark.at_s for mark in self.bookmarks], self._player.position_s
        now_s -= 0.01 * (
            len(times_s) > 1 and math.isclose(now_s, max(times_s), abs_tol=0.005, rel_tol=0)
        )
        return (
            max((s for s in times_s if s <= now_s + 0.005), default=start_s),
            min((s for s in times_s if s > now_s + 0.005), default=end_s),
        )

    def bookmark_at(self, at_s: float) -> Bookmark | None:
        return next((m for m in self.bookmarks if abs(m.at_s - at_s) < _SAME_BOOKMARK_S), None)

    def set_bookmark(self, at_s: float, note: str | None) -> None:
        """With no note at all, it is removed. Bookmarks that cannot be read are never replaced."""
        self.load_bookmarks()
        kept = [mark for mark in self.bookmarks if mark is not self.bookmark_at(at_s)]
        kept += [] if note is None else [Bookmark(at_s=round(at_s, 3), note=note)]
        save_bookmarks(self._player.voyage.identity, sorted(kept, key=lambda mark: mark.at_s))
        self.load_bookmarks()
