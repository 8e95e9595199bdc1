"""Runs slow work off the window's thread, and hands back its result there."""

from collections.abc import Callable
from threading import Event
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from chartfusion_gui import progress
from chartfusion_gui.workers import Worker

Result = TypeVar("Result")


class Background(QTimer, Generic[Result]):
    """`told` is given the progress that the work reports."""

    def __init__(
        self,
        parent: QObject,
        name: str,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[str], None],
        told: progress.Listener | None = None,
    ) -> None:
        super().__init__(parent, interval=15)
        self._done, self._failed, self._told = done, failed, told
        results: list[Result] = []
        latest: list[tuple[str, float]] = []
        self._results, self._latest = results, latest

        def run(_: Event) -> None:
            progress.listener.set(lambda *step: latest.__setitem__(slice(None), [step]))
            results.append(work())

        self._worker = Worker(name, run)
        self.timeout.connect(self._poll)
        self.start()

    def _poll(self) -> None:
        if self._worker in Worker.running:
            if self._told and self._latest:
                self._told(*self._latest[0])
            return
        self.stop()
        self.deleteLater()
        if self._results:
            self._done(self._results[0])
        else:
            self._failed(self._worker.failure or "")


def is_busy(parent: QObject) -> bool:
    return any(work.isActive() for work in parent.findChildren(Background))
