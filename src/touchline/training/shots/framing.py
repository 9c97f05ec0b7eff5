"""The network that tells wide views from close ones, and the crops that it learns from.

A crop's class follows from how tall its players are. Both classes are blurred, recoloured and
reshaped alike, so that only the scale of what is shown tells them apart.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import Dataset, default_collate

from touchline.broadcast.framing import FRAMING_SIZE
from touchline.training.device import device_of
from touchline.training.shots.chance import chance, colour_grade, log_uniform, pick, uniform
from touchline.training.shots.stills import Stills

WIDTH, HEIGHT = FRAMING_SIZE
# A player's height, as a share of the picture's.
TALLEST_IN_WIDE, SHORTEST_IN_CLOSE = 0.15, 0.3


class FramingNetwork(nn.Module):
    """(batch, 72, 128, 3) bytes to the logit of each being wide."""

    def __init__(self) -> None:
        super().__init__()
        plan = [(3, 16, 2), (16, 32, 2), (32, 32, 1), (32, 64, 2), (64, 64, 2), (64, 64, 1)]
        self.features = nn.Sequential(
            *(
                nn.Sequential(
                    nn.Conv2d(given, made, 3, stride, 1, bias=False),
                    nn.BatchNorm2d(made),
                    nn.ReLU(),
                )
                for given, made, stride in plan
            )
        )
        self.head = nn.Linear(plan[-1][1], 1)

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.features(pictures.permute(0, 3, 1, 2).float() / 64 - 2)
        return self.head(features.mean((2, 3)))[:, 0]


class Crops(Dataset):
    """`count` fresh crops an epoch, half of them wide."""

    def __init__(self, stills: Stills, count: int) -> None:
        self._stills, self._count = stills, count
        self._wide = list(zip(stills.wide, stills.people, strict=True))
        self._boxed = [(still, people) for still, people in self._wide if len(people)]

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> tuple[Tensor, float]:
        wide = index % 2 == 0
        return _degrade(self._wide_crop() if wide else self._close_crop()), float(wide)

    def _wide_crop(self) -> Tensor:
        still, people = pick(self._wide)
        if not len(people):
            crop = _crop(still, uniform(0.6, 1), uniform(0, 1), uniform(0.4, 0.8))
        else:
            least = min(1.0, float(np.median(people[:, 3])) / TALLEST_IN_WIDE)
            x, y, _, _ = pick(list(people))
            crop = _crop(still, uniform(least, 1), x + uniform(-0.1, 0.1), y - uniform(0, 0.1))
        return _under_sky(crop, pick(self._stills.close)) if chance(0.2) else crop

    def _close_crop(self) -> Tensor:
        if chance(0.15):
            still, people = pick(self._boxed)
            x, y, _, height = pick(list(people))
            return _crop(still, height / uniform(SHORTEST_IN_CLOSE, 0.8), x, y)
        if chance(0.1):  # the stands, which fill the top of a wide frame
            stands = _crop(pick(self._stills.wide), uniform(0.08, 0.2), uniform(0, 1), 0)
            if not _is_grassy(stands):
                return stands
        height = uniform(0.75, 1) if chance(0.7) else uniform(0.25, 0.75)
        return _crop(pick(self._stills.close), height, uniform(0.3, 0.7), uniform(0.1, 0.7))


def _crop(still: Tensor, height: float, x: float, y: float) -> Tensor:
    """A window of this share of the height, around (x, y), in a screen's shape or a phone's."""
    _, rows, columns = still.shape
    tall = max(8, round(rows * min(height, 1)))
    broad = min(columns, round(tall * pick([16 / 9] * 7 + [4 / 3, 1, 9 / 16])))
    top = min(max(round(y * rows - tall / 2), 0), rows - tall)
    left = min(max(round(x * columns - broad / 2), 0), columns - broad)
    return _resized(still[:, top : top + tall, left : left + broad], HEIGHT, WIDTH)


def _resized(picture: Tensor, height: int, width: int) -> Tensor:
    return F.interpolate(picture[None], (height, width), mode="bilinear", antialias=True)[0]


def _is_grassy(picture: Tensor) -> bool:
    red, green, blue = picture.int()
    return bool(((green > red) & (green > blue + 15)).float().mean() > 0.25)


def _under_sky(crop: Tensor, other: Tensor) -> Tensor:
    """A club's low camera has the pitch below, and trees and sky above."""
    rows = int(uniform(0.15, 0.45) * HEIGHT)
    skyline = _resized(other[:, : other.shape[1] // 5], rows, WIDTH) // pick([1, 2, 3])
    sky = (uniform(10, 230) + torch.rand(3, 1, 1) * 25).byte()
    skyline[:, : int(uniform(0, 0.8) * rows)] = sky
    return torch.cat([skyline, _resized(crop, HEIGHT - rows, WIDTH)], 1)


def _degrade(crop: Tensor) -> Tensor:
    if chance(0.6):
        kept = log_uniform(0.3, 1)
        across = kept * (uniform(0.5, 1) if chance(0.3) else 1)  # a pan smears sideways
        crop = _resized(_resized(crop, round(HEIGHT * kept), round(WIDTH * across)), HEIGHT, WIDTH)
    matrix, offset = colour_grade(1.0)
    pixels = crop.permute(1, 2, 0).float() @ matrix + 255 * offset
    if chance(0.25):
        pixels = pixels * _shade()
    if chance(0.4):  # a score or a caption
        top, left = pick([2, 4, HEIGHT - 12]), int(uniform(0, WIDTH - 30))
        patch = pixels[top : top + int(uniform(3, 9)), left : left + int(uniform(15, 60))]
        patch[:] = 255 * (torch.rand(3) + 0.2 * torch.randn(*patch.shape[:2], 1))
    if chance(0.1):
        bar = int(uniform(0.05, 0.3) * WIDTH)
        pixels[:, :bar] = pixels[:, -bar:] = 0
    pixels = pixels.clamp(0, 255).byte()
    return pixels.flip(1) if chance(0.5) else pixels


def _shade() -> Tensor:
    """A stand's shadow across a sunlit picture."""
    rows, columns = torch.arange(HEIGHT)[:, None], torch.arange(WIDTH) - WIDTH / 2
    beyond = (rows - uniform(0.2, 0.8) * HEIGHT + uniform(-1, 1) ** 3 * columns) * pick([-1, 1])
    return torch.where(beyond > 0, uniform(1, 1.5), uniform(0.35, 0.7))[..., None]


def framing_loss(network: nn.Module, batch: tuple[Tensor, Tensor]) -> Tensor:
    pictures, wide = batch
    # Smoothed, as a few of the close-ups' stills are in fact wide.
    return F.binary_cross_entropy_with_logits(network(pictures).float(), wide.float() * 0.96 + 0.02)


class FramingCheck:
    """A fixed draw of crops to score the network on."""

    def __init__(self, crops: Crops) -> None:
        self.pictures, self._wide = default_collate([crops[i] for i in range(len(crops))])

    def __call__(self, network: nn.Module) -> float:
        found = network(self.pictures.to(device_of(network))).cpu() > 0
        return float((found == self._wide.bool()).float().mean())
