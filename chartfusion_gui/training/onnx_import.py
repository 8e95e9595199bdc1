"""Reads an exported network's weights back into torch, so that any model can be fine-tuned."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

from chartfusion_gui.errors import FileError
from chartfusion_gui.geometry.frames import Array


def load_exported(
    network: nn.Module, path: Path, export: Callable[[nn.Module, Path], None]
) -> None:
    """The exporter renames weights, transposes some and folds batch norms into convolutions.

    So the network is exported with random weights and with batch norms that change nothing. Each
    weight is then known in that file by its values, and lies at the same place in `path`. The batch
    norms must stay in evaluation mode afterwards.
    """
    for parameter in network.parameters():
        nn.init.normal_(parameter)
    for norm in network.modules():
        if isinstance(norm, nn.BatchNorm1d | nn.BatchNorm2d):
            norm.reset_running_stats()
            nn.init.ones_(norm.weight)
            assert norm.running_var is not None
            norm.running_var -= norm.eps
    with tempfile.TemporaryDirectory() as scratch:
        export(network, Path(scratch, path.name))
        marked = _weights(Path(scratch, path.name))
    trained = _weights(path)
    if [weight.shape for weight in marked] != [weight.shape for weight in trained]:
        raise FileError(path, "it is not this version's network, so it cannot be fine-tuned.")
    found = {_fingerprint(mark): weight for mark, weight in zip(marked, trained, strict=True)}
    for parameter in network.parameters():
        values = parameter.detach().numpy()
        if (key := _fingerprint(values)) in found:
            parameter.data.copy_(torch.tensor(found[key]))
        elif (key := _fingerprint(values.T)) in found:
            parameter.data.copy_(torch.tensor(found[key].T))
        elif not (values == 1).all():
            raise FileError(path, "some of its weights cannot be read back to be fine-tuned.")


def _fingerprint(weight: Array) -> tuple[tuple[int, ...], bytes]:
    return weight.shape, np.ravel(weight)[:8].tobytes()


def _weights(path: Path) -> list[Array]:
    """In the order in which the network uses them."""
    graph = onnx.load(path).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = []
    for node in graph.node:
        # Equal weights are stored once, and handed on under their other names.
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
        else:
            weights += [stored[name] for name in node.input if name in stored]
    return weights
