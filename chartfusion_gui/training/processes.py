"""Where training runs: on a GPU if there is one, and in every process that `torchrun` starts."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.utils._pytree import tree_map_only

Result = TypeVar("Result")

# The others wait while the first process validates.
_PATIENCE = timedelta(hours=3)


def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


@contextmanager
def joined() -> Iterator[None]:
    if not distributed.is_torchelastic_launched():
        yield
        return
    if on_cuda := device().type == "cuda":
        torch.cuda.set_device(device())
    distributed.init_process_group("nccl" if on_cuda else "gloo", timeout=_PATIENCE)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def from_first(work: Callable[[], Result]) -> Result:
    """Done by the first process and sent to the rest, which need not share its disk."""
    results: list[Any] = [work() if rank() == 0 else None]
    if count() > 1:
        distributed.broadcast_object_list(results)
    return results[0]  # type: ignore[no-any-return]


def share_models(folder: Path) -> None:
    """Makes each process's folder hold the first one's networks."""
    if count() > 1:
        files = from_first(lambda: {path.name: path.read_bytes() for path in folder.glob("*.onnx")})
        for name, content in files.items() if rank() else ():
            (folder / name).write_bytes(content)


@contextmanager
def fed_from_the_processor(network: nn.Module) -> Iterator[None]:
    """Moves what goes in and comes out, so that batches and losses never ask where it runs."""
    place = next(network.parameters()).device
    with (
        network.register_forward_pre_hook(
            lambda _, inputs: tree_map_only(Tensor, lambda part: part.to(place), inputs)
        ),
        network.register_forward_hook(
            lambda _, _inputs, output: tree_map_only(Tensor, Tensor.cpu, output)
        ),
    ):
        yield
