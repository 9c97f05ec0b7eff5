"""Runs an exported network with ONNX Runtime."""

import os
from pathlib import Path
from types import ModuleType

import numpy as np

from touchline.domain.errors import ModelError


def runtime() -> ModuleType:
    """Import ONNX Runtime. Its telemetry can only be switched off before the first import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


class Network:
    """An ONNX file as a function of arrays. It runs on a GPU where ONNX Runtime has one.

    Args:
        threads: Threads for one call; 0 takes every core.
    """

    def __init__(self, path: Path, threads: int = 0) -> None:
        onnxruntime = runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # errors are raised, and need not be printed too
        # Spinning threads would take the cores from the video decoder.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        available = onnxruntime.get_available_providers()
        wanted = ("CUDAExecutionProvider", "CPUExecutionProvider")
        try:
            self._session = onnxruntime.InferenceSession(
                path, options, [name for name in wanted if name in available]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"{path}: the network cannot be loaded: {error}") from error
        self._path = path
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        try:
            return self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))
        except Exception as error:
            raise ModelError(f"{self._path}: the network cannot be run: {error}") from error
