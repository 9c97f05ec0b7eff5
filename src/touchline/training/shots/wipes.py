"""Made-up broadcasters' logos, animated as real ones are: they grow, spin and shine through."""

import math

import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor

from touchline.training.shots.chance import chance, log_uniform, pick, uniform
from touchline.training.shots.filming import ASPECT, GRID, sample

SIDE = 96


def wipe(length: int) -> Tensor:
    """An RGBA clip that covers most of the picture around its middle frame."""
    progress = torch.linspace(-1, 1, length + 2)[1:-1]
    hold = uniform(1, 1.8)
    cover = (hold * (1 - progress.abs())).clamp(max=1)
    away = (1 - cover) * progress.sign() + 0.1 * progress * chance(0.5)
    motion = pick(["grow", "slide", "fade", "burst"])
    size = torch.full([length], uniform(0.9, 1.4))
    shift, opacity = torch.zeros(length, 2), torch.ones(length)
    if motion == "slide":
        shift = away[:, None] * pick([-1, 1]) * torch.tensor(pick([[3.2, 0], [3.2, 1], [0, 2.4]]))
    elif motion == "fade":
        opacity = cover
    elif motion == "grow":
        size = size * (0.1 + cover ** uniform(0.7, 2))
    else:  # flies at the viewer, and is gone
        size = size * (uniform(0.8, 1.6) * progress).exp() * (0.1 + (progress + 1).clamp(max=1))
        opacity = (uniform(1, 5) * (1 - progress)).clamp(max=1)
    angle = progress * (uniform(-2, 2) if chance(0.5) else 0)
    layer = sample(_emblem(), _placed(size * ASPECT, angle, shift))
    layer[:, 3] *= opacity[:, None, None] * (uniform(0.6, 1) if chance(0.4) else 1)
    return layer


def _placed(size: Tensor, angle: Tensor, shift: Tensor) -> Tensor:
    square = GRID * torch.tensor([ASPECT, 1]) - shift[:, None, None]
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 1, 2, 2)
    return square @ turn / size[:, None, None, None]


def _emblem() -> Tensor:
    """(4, SIDE, SIDE): a disc, a panel or bands, with shapes and letters on it."""
    palette = [_colour() for _ in range(pick([2, 3, 5]))]
    image = Image.new("RGB", (SIDE, SIDE), palette[0])
    draw, centred = ImageDraw.Draw(image), chance(0.5)
    for radius in sorted((log_uniform(4, 40) for _ in range(int(uniform(2, 12)))), reverse=True):
        at = (SIDE / 2, SIDE / 2) if centred else (uniform(0, SIDE), uniform(0, SIDE))
        draw.regular_polygon((*at, radius), pick([3, 4, 5, 6, 24]), uniform(0, 90), pick(palette))
    if chance(0.5):
        letters = "".join(pick("ABCEFGHKLMORSTUVW") for _ in range(pick([1, 3, 6])))
        draw.text((SIDE / 2, SIDE / 2), letters, pick(palette), None, "mm", font_size=18)
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, SIDE)] * 2, indexing="ij")
    outline = pick(
        [
            torch.hypot(x, y) < 1,
            torch.ones_like(x, dtype=torch.bool),
            (x + uniform(-0.6, 0.6) * y).abs() < uniform(0.5, 1),
            torch.sin((x + uniform(-1, 1) * y) * uniform(2, 4) * math.pi) < 0.8,
        ]
    )
    shine = 1 + uniform(0, 0.5) * torch.cos(2 * torch.hypot(x - uniform(-1, 1), y))
    colours = torch.from_numpy(np.array(image)).permute(2, 0, 1) / 255
    return torch.cat([(colours * shine).clamp(0, 1), outline[None]])


def _colour() -> tuple[int, ...]:
    grey, vividness = uniform(0, 255), pick([0.1, 0.6, 1, 1])
    return tuple(round(grey + vividness * (uniform(0, 255) - grey)) for _ in range(3))
