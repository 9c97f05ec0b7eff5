"""The Boundary-Matching Network (Lin et al., 2019), with the layers of its authors' release."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from touchline.training.proposals.matching import BoundaryMatching

GROUPS = 4


@dataclass(frozen=True)
class Sizes:
    """The defaults are the authors'.

    Attributes:
        length: Positions in a sequence, and so the sides of the confidence map.
        samples: What the matching layer takes of each proposal.
        noise: In training, how much is added to the standardised features. Half as large a share
            of them is dropped. It keeps a few matches from being learnt by heart.
    """

    length: int = 100
    samples: int = 32
    sequence_width: int = 256
    matched_width: int = 512
    map_width: int = 128
    noise: float = 0.0


class BMN(nn.Module):
    """Takes (batch, length, features), and gives logits.

    They are (batch, 2, length) for a start and an end at each position, and (batch, 3, duration,
    start) for each proposal's IoU, its being right, and its being a playback. That last is no part
    of BMN: over a whole match, it keeps a goal's replays from counting as goals.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, features: int, sizes: Sizes) -> None:
        super().__init__()
        width, narrow = sizes.sequence_width, sizes.map_width
        self.noise = sizes.noise
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.base = nn.Sequential(*_along(features, width), *_along(width, width))
        self.temporal_evaluation = nn.ModuleList(
            nn.Sequential(*_along(width, width), nn.Conv1d(width, 1, 1)) for _ in ("start", "end")
        )
        self.proposal_evaluation = nn.Sequential(
            *_along(width, narrow, groups=1),
            BoundaryMatching(narrow, sizes.matched_width, sizes.length, sizes.samples),
            nn.ReLU(),
            *_across(sizes.matched_width, narrow, 1),
            *_across(narrow, narrow, 3),
            *_across(narrow, narrow, 3),
            nn.Conv2d(narrow, 3, 1),
        )

    def standardise_by(self, features: Tensor) -> None:
        """Take the scales from some (positions, features). Near-constant ones stay small."""
        spread = features.std(0, correction=0)
        self.mean, self.spread = features.mean(0), spread + 0.1 * spread.mean() + 1e-6

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        sequence = ((features - self.mean) / self.spread).mT
        if self.training and self.noise:
            sequence = F.dropout1d(
                sequence + self.noise * torch.randn_like(sequence), self.noise / 2
            )
        sequence = self.base(sequence)
        positions = [head(sequence) for head in self.temporal_evaluation]
        return torch.cat(positions, 1), self.proposal_evaluation(sequence)


def _along(inputs: int, outputs: int, groups: int = GROUPS) -> list[nn.Module]:
    return [nn.Conv1d(inputs, outputs, 3, padding=1, groups=math.gcd(groups, inputs)), nn.ReLU()]


def _across(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2), nn.ReLU()]
