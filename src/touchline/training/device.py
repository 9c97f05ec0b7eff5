"""The chosen device, and its precision, for networks that run in torch."""

import os
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from touchline.domain.errors import TouchlineError
from touchline.system.device import chosen_device

MOST_WORKERS = 12


def torch_device(name: str = "auto") -> torch.device:
    """Raises TouchlineError where `cuda` was asked for and cannot be had."""
    name = chosen_device(name)
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise TouchlineError(
            "--device cuda: torch finds no GPU; it needs an NVIDIA card and its driver "
            "(see nvidia-smi)"
            if torch.version.cuda
            else "--device cuda: this torch is built without CUDA; install a CUDA build of torch "
            "and torchvision (pytorch.org/get-started)"
        )
    return torch.device("cpu")


def half_type(device: torch.device) -> torch.dtype | None:
    """The half precision that is faster on this device, if there is one."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None


def mixed_precision(device: torch.device) -> torch.autocast:
    """Inside it, outputs may be in half precision, which NumPy cannot take: call `.float()`."""
    precision = half_type(device)
    return torch.autocast(device.type, precision, enabled=precision is not None)


def loading_workers(asked: int | None, device: str) -> int:
    """Processes that decode examples. Left to us, a GPU gets enough not to wait for them."""
    if asked is not None:
        return asked
    if torch_device(device).type == "cpu":
        return 0
    return min(MOST_WORKERS, (os.cpu_count() or 1) // torch.cuda.device_count())


def device_of(network: nn.Module) -> torch.device:
    return next(network.parameters()).device


def on_arrays(network: nn.Module) -> Callable[[np.ndarray], list[np.ndarray]]:
    """A network of several outputs, called as its exported `Network` is."""

    @torch.no_grad()
    def run(given: np.ndarray) -> list[np.ndarray]:
        outputs = network(torch.from_numpy(given).to(device_of(network)))
        return [output.cpu().numpy() for output in outputs]

    return run
