"""ONNX Runtime sessions, on an accelerator where one is there and helps."""

import os
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path

import numpy as np
import onnxruntime

from chartfusion_gui.errors import FileError, require_content
from chartfusion_gui.geometry.frames import Array

DEFAULT_THREADS = 2
# Set to anything, it keeps every network on the processor.
NO_ACCELERATOR = "CHARTFUSION_NO_ACCELERATOR"

Inputs = Mapping[str, Array]
_PROCESSOR = "CPUExecutionProvider"
_ACCELERATORS: dict[str, dict[str, str]] = {
    # Our pictures come in many shapes, and an exhaustive search for each would stall.
    "CUDAExecutionProvider": {"cudnn_conv_algo_search": "HEURISTIC"},
    "DmlExecutionProvider": {},
    "MIGraphXExecutionProvider": {},
    "OpenVINOExecutionProvider": {},
    "CoreMLExecutionProvider": {},
}
_AGREES_WITHIN = 0.1


def _session(path: Path, threads: int, provider: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # A plan for each shape of picture takes more memory, and saves no time.
    options.enable_mem_pattern = False
    # Threads that spin while they wait starve the window on two cores.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    first = [(provider, _ACCELERATORS[provider])] if provider in _ACCELERATORS else []
    return onnxruntime.InferenceSession(path, options, providers=[*first, _PROCESSOR])


def open_session(
    path: Path, threads: int = DEFAULT_THREADS, samples: Sequence[Inputs] = ()
) -> onnxruntime.InferenceSession:
    """With `samples`, an accelerator is used if it gives the same answers to them, and sooner."""
    require_content(path)
    try:
        session = _session(path, threads, _PROCESSOR)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise FileError(path, "not an ONNX model that can be run.") from error
    wanted = samples and not os.environ.get(NO_ACCELERATOR)
    offered = onnxruntime.get_available_providers() if wanted else []
    for provider in filter(offered.__contains__, _ACCELERATORS):
        # A missing driver is told by an error, by a warning or in print.
        with suppress(Exception), warnings.catch_warnings(action="ignore"), redirect_stdout(None):
            rival = _session(path, threads, provider)
            if rival.get_providers()[0] == provider and _beats(rival, session, samples):
                return rival
    return session


def _beats(
    rival: onnxruntime.InferenceSession,
    session: onnxruntime.InferenceSession,
    samples: Sequence[Inputs],
) -> bool:
    def took_s(runner: onnxruntime.InferenceSession) -> float:
        began_s = time.perf_counter()
        for inputs in samples:
            runner.run(None, inputs)
        return time.perf_counter() - began_s

    agrees = all(
        np.allclose(rival.run(None, x)[0], session.run(None, x)[0], atol=_AGREES_WITHIN, rtol=0.02)
        for x in samples
    )
    return agrees and took_s(rival) < took_s(session)
