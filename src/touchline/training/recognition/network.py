"""A backbone, or MRTS's two, with the last layers for events and for replays."""

from typing import Self

import torch
from torch import Tensor, nn

from touchline.events.recognition.clips import ClipSettings
from touchline.training.recognition.backbones import BACKBONES
from touchline.training.recognition.resnet import unit

KINETICS_MEAN, KINETICS_DEVIATION = 0.45, 0.225
DROPOUT = 0.5


class ClipNetwork(nn.Module):
    """Takes clips as bytes, (batch, *settings.shape). Gives their features and their logits.

    The logits are those of `classes` labels, then that of a replay if `settings` has a method.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, settings: ClipSettings, classes: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.full((3,), KINETICS_MEAN))
        self.register_buffer("deviation", torch.full((3,), KINETICS_DEVIATION))
        backbones = [BACKBONES[settings.architecture](settings) for _ in range(1 + settings.masks)]
        self.streams, width = nn.ModuleList(backbones), sum(each.width for each in backbones)
        self.dropout = nn.Dropout(DROPOUT)
        self.classes = _last_layer(width, classes) if classes else None
        self.branch = None
        if settings.method == "mt-hl-branch":
            inner = 4 * settings.width
            self.branch = nn.Sequential(
                unit(width, inner, (3, 3, 3)), unit(inner, inner, (3, 3, 3))
            )
            width = inner
        self.highlight = _last_layer(width, 1) if settings.method else None
        self._frozen: list[nn.Module] = []

    def forward(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        shift, scale = -self.mean / self.deviation, 1 / (255 * self.deviation)
        inputs = [torch.addcmul(shift, clips[..., :3].float(), scale)]
        inputs += [clips[..., 3:].float()] * (len(self.streams) - 1)
        # Channels stay last in memory, where convolutions are fastest.
        pairs = zip(self.streams, inputs, strict=True)
        maps = torch.cat([stream(each.permute(0, 4, 1, 2, 3)) for stream, each in pairs], 1)
        features = maps.mean((2, 3, 4))
        logits = [self.classes(self.dropout(features))] if self.classes else []
        if self.highlight:
            own = self.branch(maps).mean((2, 3, 4)) if self.branch else features
            logits.append(self.highlight(self.dropout(own)))
        return features, torch.cat(logits, 1)

    def freeze_recognition(self, frozen: bool) -> None:
        """Leave only the layers for replays to learn. Frozen batch statistics stay as they are."""
        shared: list[nn.Module] = [self.streams, self.dropout, *filter(None, [self.classes])]
        for part in shared:
            part.requires_grad_(not frozen)
        self._frozen = shared if frozen else []

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._frozen:
            part.eval()
        return self


def _last_layer(inputs: int, outputs: int) -> nn.Linear:
    """It starts by doubting every label."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.constant_(layer.bias, -1.0)
    return layer
