"""Runs an exported network with ONNX Runtime."""

import functools
import logging
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from touchline.domain.errors import ModelError, TouchlineError
from touchline.system.device import chosen_device

log = logging.getLogger(__name__)

NETWORK_FILE = "network.onnx"  # in the folder of a model that has one network
CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
# By default, cuDNN would time all its algorithms again for each new size of input.
ON_CUDA = [(CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), CPU]
# The two builds install the same files, so an extra cannot add one beside the other.
GPU_STEP = 'pip uninstall -y onnxruntime, then pip install "onnxruntime-gpu[cuda,cudnn]"'
_NO_CUDA = (
    "ONNX Runtime cannot start CUDA; it needs an NVIDIA card, its driver (see nvidia-smi), "
    'and the libraries of pip install "onnxruntime-gpu[cuda,cudnn]"'
)


def runtime() -> ModuleType:
    """Import ONNX Runtime. Its telemetry can only be switched off before the first import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def uses_gpu() -> bool:
    """Whether networks that are loaded now run on a GPU; see `touchline.on_device`.

    Raises:
        TouchlineError: `cuda` was asked for and cannot be had.
    """
    if (device := chosen_device()) == "cpu":
        return False
    obstacle = _obstacle_to_cuda()
    if obstacle and device == "cuda":
        raise TouchlineError(f"--device cuda: {obstacle}")
    return not obstacle


@functools.cache
def _obstacle_to_cuda() -> str | None:
    """The CUDA build lists its provider with or without a card, so only a trial tells."""
    onnxruntime = runtime()
    if CUDA not in onnxruntime.get_available_providers():
        return f"this ONNX Runtime is built for the CPU alone; with an NVIDIA card, run {GPU_STEP}"
    from touchline.models.half import trial_graph

    onnxruntime.set_default_logger_severity(4)
    try:
        with redirect_stdout(sys.stderr):  # it prints its complaints, and results go there
            onnxruntime.preload_dlls()
            if CUDA in _session(trial_graph(), 1, ON_CUDA).get_providers():
                return None
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        log.debug("CUDA does not start: %s", error)
    if chosen_device() == "auto":
        log.warning("Working on the CPU: %s", _NO_CUDA)
    return _NO_CUDA


def _session(graph: Path | bytes, threads: int, providers: list) -> Any:
    onnxruntime = runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # errors are raised, and need not be printed too
    # Spinning threads would take the cores from the video decoder.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)


class Network:
    """An ONNX file as a function of arrays, on the chosen device. A pickled one is loaded anew.

    Args:
        threads: Threads for one call; 0 takes every core.
        small: It stays on the CPU, which is done before a GPU has been sent the input.
    """

    def __init__(self, path: Path, threads: int = 0, small: bool = False) -> None:
        self._path, self._threads, self._small = path, threads, small
        self.on_gpu = uses_gpu() and not small
        try:
            if self.on_gpu:
                from touchline.models.half import for_gpu

                self._session = _session(for_gpu(path), threads, ON_CUDA)
            else:
                self._session = _session(path, threads, [CPU])
        except Exception as error:
            raise ModelError(f"{path}: the network cannot be loaded: {error}") from error
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __reduce__(self) -> tuple:
        return Network, (self._path.absolute(), self._threads, self._small)

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        try:
            outputs = self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))
        except Exception as error:
            raise ModelError(f"{self._path}: the network cannot be run: {error}") from error
        if self.on_gpu and any(np.isnan(output).any() for output in outputs):
            raise ModelError(f"{self._path}: the network overflows on the GPU; pass --device cpu")
        return outputs
