"""Where a network starts: ImageNet's weights, a Kinetics checkpoint, or a trained model."""

import re
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor

from touchline.domain.errors import ModelError
from touchline.models import Model
from touchline.models.hub import HubSource, weights_file
from touchline.training.recognition.network import ClipNetwork
from touchline.training.weights import WEIGHTS_FILE, fill, read_tensors

IMAGENET = HubSource(
    repository="timm/resnet50.a1_in1k", revision="767268603ca0cb0bfe326fa87277f19c419566ef"
)
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Tensors = dict[str, Tensor]

# PyTorchVideo's names, step by step into a backbone's. Its I3D counts a pooling as block 2.
_SLOWFAST = [
    (r"^blocks\.(\d)\.multipathway_blocks\.0\.", r"main.layer\1."),
    (r"^blocks\.(\d)\.multipathway_blocks\.1\.", r"fast.layer\1."),
    (r"^blocks\.(\d)\.multipathway_fusion\.conv_fast_to_slow", r"laterals.\1.0"),
    (r"^blocks\.(\d)\.multipathway_fusion\.norm", r"laterals.\1.1"),
]
_I3D = [(rf"^blocks\.{block}\.", f"main.layer{n}.") for n, block in enumerate((0, 1, 3, 4, 5))]
_WITHIN = [
    (r"layer0\.conv", "conv1"),
    (r"layer0\.norm", "bn1"),
    (r"res_blocks\.", ""),
    (r"branch1_conv", "downsample.0"),
    (r"branch1_norm", "downsample.1"),
    *((rf"branch2\.conv_{letter}", f"conv{n}") for n, letter in enumerate("abc", 1)),
    *((rf"branch2\.norm_{letter}", f"bn{n}") for n, letter in enumerate("abc", 1)),
    (r"^blocks\.6\.proj", "classes"),
]


def inflate_imagenet(network: ClipNetwork) -> None:
    """Make each stream's wide pathway a ResNet-50 that looks at every frame by itself.

    A flat filter goes in the middle frame of a deep one. Its other frames, and its inputs from
    the fast pathway, start at zero. The fast pathway has no counterpart, and stays random.
    """
    path = weights_file(IMAGENET)
    flat = read_tensors(path)
    for stream in network.streams:
        pathway = stream.get_submodule("main")
        own = pathway.state_dict()
        deep = {name: _inflated(flat[name], own[name]) for name in own if name in flat}
        fill(pathway, deep, f"{path}: not the weights of ResNet-50")
    network.mean.copy_(torch.tensor(IMAGENET_MEAN))
    network.deviation.copy_(torch.tensor(IMAGENET_DEVIATION))


def _inflated(flat: Tensor, like: Tensor) -> Tensor:
    if flat.ndim != 4:
        return flat
    deep = torch.zeros(len(flat), max(like.shape[1], flat.shape[1]), like.shape[2], *flat.shape[2:])
    deep[:, : flat.shape[1], like.shape[2] // 2] = flat
    return deep


def read_kinetics(path: Path) -> Tensors:
    """PyTorchVideo's `slowfast_r50` or `i3d_r50`, under a backbone's names and `classes`."""
    tensors = read_tensors(path)
    if not any(name.startswith("blocks.0.") for name in tensors):
        raise ModelError(
            f"{path}: not in PyTorchVideo's layout; its weights start with {next(iter(tensors))}"
        )
    steps = [*(_SLOWFAST if is_slowfast(tensors) else _I3D), *_WITHIN]
    for old, new in steps:
        tensors = {re.sub(old, new, name): tensor for name, tensor in tensors.items()}
    return tensors


def is_slowfast(names: Iterable[str]) -> bool:
    return any(".multipathway_fusion." in name for name in names)


def take_backbone(network: ClipNetwork, tensors: Tensors, refusal: str) -> None:
    """Give every stream the same start. Kinetics' I3D has no non-local blocks; they stay new."""
    for stream in network.streams:
        new = {n: t for n, t in stream.state_dict().items() if n.startswith("attention.")}
        fill(stream, new | tensors, refusal)


def take_model(network: ClipNetwork, model: Model, layers: bool) -> None:
    """Start from a trained model. A mask stream that it lacks starts as its picture stream.

    Args:
        layers: Take its layer for the events too, which must be for the same labels.
    """
    stored = read_tensors(model.file(WEIGHTS_FILE))
    stored = {n.replace("streams.0.", "streams.1."): t for n, t in stored.items()} | stored
    new = ("branch.", "highlight.", *(() if layers else ("classes.",)))
    stored |= {name: own for name, own in network.state_dict().items() if name.startswith(new)}
    fill(network, stored, f"{model.folder}: a network of another shape")
