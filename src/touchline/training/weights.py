"""Reads and writes networks' weights. Nothing but tensors is unpickled."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from touchline.domain.errors import ModelError

WEIGHTS_FILE = "weights.safetensors"  # in the folder of a model that can be trained further
_STATE_KEYS = ("state_dict", "model_state", "model")


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The tensors of a safetensors file, a state dict, or a checkpoint that holds one."""
    if not path.is_file():
        raise ModelError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    try:
        safe = path.suffix == ".safetensors"
        stored = load_file(path) if safe else torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise ModelError(
            f"{path}: not a checkpoint, or cut off, or it holds objects other than tensors"
        ) from error
    if isinstance(stored, dict):
        stored = next((stored[key] for key in _STATE_KEYS if key in stored), stored)
    entries = stored.items() if isinstance(stored, dict) else ()
    if not (tensors := {str(key): value for key, value in entries if torch.is_tensor(value)}):
        raise ModelError(f"{path}: holds no network's weights")
    return {key.removeprefix("module."): tensor for key, tensor in tensors.items()}


def write_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    path.write_bytes(save({name: tensor.contiguous() for name, tensor in tensors.items()}))


def load_weights(network: nn.Module, path: Path, name: str) -> None:
    fill(network, read_tensors(path), f"{path}: not the weights of {name}")


def fill(network: nn.Module, tensors: dict[str, Tensor], refusal: str) -> None:
    """Load every weight of `network`, or raise `refusal` with the first that does not fit."""
    wanted = network.state_dict()
    for key, tensor in wanted.items():
        if key not in tensors:
            raise ModelError(f"{refusal}: it lacks {key}")
        if tensors[key].shape != tensor.shape:
            found, needed = tuple(tensors[key].shape), tuple(tensor.shape)
            raise ModelError(f"{refusal}: {key} has the shape {found}, not {needed}")
        if not tensors[key].isfinite().all():
            raise ModelError(f"{refusal}: {key} holds values that are not numbers")
    network.load_state_dict({key: tensors[key] for key in wanted})
