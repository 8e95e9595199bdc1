"""Progress of long work: on standard error so that results stay clean, or to the window."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress, track

Item = TypeVar("Item")
Listener = Callable[[str, float], None]
# A thread that sets this is told what is being done and its share, in place of a bar.
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def with_progress(items: Iterable[Item], doing: str, total: float | None = None) -> Iterable[Item]:
    if (listen := listener.get()) and (total := len(items) if isinstance(items, Sized) else total):
        return _told(items, doing, total, listen)
    return track(items, doing, total=total, console=Console(stderr=True))


def _told(items: Iterable[Item], doing: str, total: float, listen: Listener) -> Iterator[Item]:
    for done, item in enumerate(items):
        listen(doing, done / total)
        yield item


def with_shares(shares: Iterable[float], doing: str) -> None:
    """Runs work that yields the share of it that is done."""
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task(doing, total=1)
        for share in shares:
            progress.update(task, completed=share)


def tell(text: str) -> None:
    Console(stderr=True).print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
