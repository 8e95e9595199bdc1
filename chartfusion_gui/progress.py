"""Progress bars, on standard error so that results stay clean."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def with_progress(items: Iterable[Item], doing: str, total: float | None = None) -> Iterable[Item]:
    return track(items, doing, total=total, console=Console(stderr=True))


def tell(text: str) -> None:
    Console(stderr=True).print(text, markup=False, highlight=False, emoji=False, soft_wrap=True)
