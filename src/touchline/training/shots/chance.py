"""Random draws from torch's generator, which the training loop seeds."""

import math
from collections.abc import Sequence
from typing import TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor

Item = TypeVar("Item")


def uniform(low: float, high: float) -> float:
    return low + (high - low) * torch.rand(()).item()


def log_uniform(low: float, high: float) -> float:
    return math.exp(uniform(math.log(low), math.log(high)))


def chance(probability: float) -> bool:
    return uniform(0, 1) < probability


def pick(items: Sequence[Item]) -> Item:
    return items[int(torch.randint(len(items), ()))]


def wander(length: int, channels: int, period: float) -> Tensor:
    """(length, channels) of smooth noise of about unit size, which turns every `period` steps."""
    knots = torch.randn(1, channels, 1, int(length / period) + 3)
    smooth = F.interpolate(knots, (1, round(knots.shape[3] * period)), mode="bicubic")
    return smooth[0, :, 0, :length].T


def colour_grade(strength: float) -> tuple[Tensor, Tensor]:
    """A 3 x 3 colour matrix and an offset: other grass, light and cameras."""
    saturation = math.exp(strength * uniform(-0.7, 0.5))
    matrix = saturation * torch.eye(3) + (1 - saturation) / 3 + strength * 0.07 * torch.randn(3, 3)
    gain = math.exp(strength * uniform(-0.6, 0.3))
    return gain * matrix, strength * (uniform(-0.08, 0.08) + 0.02 * torch.randn(3))
