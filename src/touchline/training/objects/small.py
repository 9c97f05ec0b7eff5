"""Trains the small detector, and exports it in 8 bits."""

import copy
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import nn
from torch.utils.data import DataLoader

from touchline.domain.boxes import LabelledPicture
from touchline.models import NETWORK_FILE, Network
from touchline.objects.cells import find_centres, in_blocks
from touchline.objects.scaling import Find
from touchline.system.device import on_device
from touchline.training.device import device_of, mixed_precision
from touchline.training.export import export_network
from touchline.training.loop import fit
from touchline.training.objects.centres import CentreNetwork, PackedStem, centre_loss, collate_crops
from touchline.training.objects.crops import Crops
from touchline.training.objects.presets import Preset
from touchline.training.quantize import quantize
from touchline.training.run import Run

SIDE = 160
CHECKED_CROPS, MEASURED_CROPS = 640, 256

Pictures = Sequence[LabelledPicture]


def fit_small(
    network: CentreNetwork, train: Pictures, valid: Pictures, preset: Preset, run: Run
) -> None:
    """Epochs are compared by their loss on fixed crops: AP on a few dozen balls is too noisy."""
    fixed = Crops(valid, SIDE, min(CHECKED_CROPS, preset.crops), fixed=True)
    checks = list(DataLoader(fixed, 32, collate_fn=collate_crops))

    def validate(network: nn.Module) -> float:
        device = device_of(network)
        with mixed_precision(device):
            losses = [centre_loss(network, send_to_device(batch, device)) for batch in checks]
        return -float(torch.stack(losses).mean())

    network.to(memory_format=torch.channels_last)
    crops = Crops(train, SIDE, preset.crops)
    fit(network, crops, centre_loss, validate, preset.schedule, run, collate=collate_crops)


def export_full(network: CentreNetwork, path: Path, example: np.ndarray) -> None:
    """Write the network in full precision. `example` is two pictures, `in_blocks`."""
    packed = copy.deepcopy(network)
    packed.stem = PackedStem(network.stem)
    packed.to(memory_format=torch.contiguous_format)
    export_network(packed, [torch.tensor(example)], path, [(0, 1, 2)])


def export_small(network: CentreNetwork, train: Pictures, preset: Preset, folder: Path) -> Find:
    """Write the network into `folder`, and give back the written one."""
    crops = Crops(train, SIDE, min(MEASURED_CROPS, preset.crops), fixed=True)
    pixels = in_blocks(np.stack([crops[index].pixels for index in range(len(crops))]))
    path = folder / NETWORK_FILE
    export_full(network, path, pixels[:2, :64])
    quantize(path, np.array_split(pixels, -(-len(pixels) // 16)))
    with on_device("cpu"):  # its scores are then those of the 8 bits, as most will run it
        return partial(find_centres, Network(path))
