"""The network after the encoder: pooling over time and over views, and a head for each task."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from touchline.training.export import export_network
from touchline.training.fouls.recipe import Shape

POOLINGS = ("mean", "max", "attention")
OVER_TIME = ("mean", "max", "change")
ABSENT = -1e4


class Heads(nn.Module):
    """Takes features (batch, views, steps, width), and `replay` and `present` (batch, views).

    Gives each view's weight and its strangeness, then each task's logits.
    """

    def __init__(self, width: int, classes: Sequence[int], shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.centre, self.spread = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))
        width *= 3 if shape.over_time == "change" else 1
        self.project = nn.Sequential(nn.Dropout(shape.dropout))
        if shape.projection:
            self.project.extend([nn.Linear(width, shape.projection), nn.GELU()])
            width = shape.projection
        # These two start at zero, so that what the data cannot teach has no effect.
        self.replay = nn.Parameter(torch.zeros(width), requires_grad=shape.replay_embedding)
        self.interest = nn.Parameter(torch.zeros(width), requires_grad=shape.pooling == "attention")
        self.tasks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, shape.hidden), nn.GELU(), nn.Linear(shape.hidden, count))
            for count in classes
        )

    def standardise(self, features: Tensor) -> None:
        """Centre and scale inputs as these, (count, width), would need."""
        spread, centre = torch.std_mean(features.float(), 0, correction=0)
        self.centre.copy_(centre)
        self.spread.copy_(spread + 0.1 * spread.mean() + 1e-6)

    def forward(self, features: Tensor, replay: Tensor, present: Tensor) -> tuple[Tensor, ...]:
        standard = (features - self.centre) / self.spread
        strangeness = standard.square().mean(-1).sqrt().mean(-1)
        views = self.project(self._over_time(standard))
        pooled, weights = self._over_views(views + replay[..., None] * self.replay, present)
        return weights, strangeness, *(task(pooled) for task in self.tasks)

    def _over_time(self, features: Tensor) -> Tensor:
        if self.shape.over_time != "change":
            return features.amax(2) if self.shape.over_time == "max" else features.mean(2)
        steps = features.shape[2]
        ramp = (torch.arange(steps, device=features.device) * 2.0 + 1 - steps) / steps
        change = (features * ramp[:, None]).mean(2) * 4
        return torch.cat([features.mean(2), features.amax(2), change], -1)

    def _over_views(self, views: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        padding = (1 - present) * ABSENT
        if self.shape.pooling == "max":
            pooled = (views + padding[..., None]).amax(1)
            supplied = (views + padding[..., None] == pooled[:, None]).float().mean(-1)
            return pooled, supplied / supplied.sum(1, keepdim=True)
        weights = (views @ self.interest + padding).softmax(1)
        return (views * weights[..., None]).sum(1), weights


def export_heads(heads: nn.Module, width: int, path: Path) -> None:
    """For one incident with any number of views and steps."""
    example = torch.randn(1, 3, 4, width), torch.tensor([[0.0, 1.0, 1.0]]), torch.ones(1, 3)
    export_network(heads, example, path, [(1, 2), (1,), (1,)])
