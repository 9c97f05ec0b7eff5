"""The event network, and what it learns: convolutions over the timeline, around an LSTM."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from touchline.broadcast.links import LAGS
from touchline.broadcast.timeline import CHANNELS, STRIDE
from touchline.training.broadcast.labelled import CAMERAS, IGNORED, LABELS

# The logits of each second. The first four are exported; the others are only there to learn from.
OUTPUTS = {
    "heat": len(LABELS),
    "replay": 1,
    "linked": len(LABELS),
    "lag": LAGS,
    "camera": len(CAMERAS),
    "live": 1,
    "last": len(LABELS),
    "next": len(LABELS),
}
_EXPORTED = 4
_WEIGHTS = {
    "replay": 0.8,
    "linked": 0.1,
    "lag": 0.05,
    "camera": 0.1,
    "live": 0.3,
    "last": 0.1,
    "next": 0.1,
}
# Every label counts the same in the score, so the rarer ones weigh more in the loss.
_EMPHASIS = (
    dict.fromkeys(LABELS, 1.0)
    | dict.fromkeys(("penalty", "red-card", "second-yellow-card"), 4.0)
    | dict.fromkeys(("goal", "kick-off", "substitution", "offside"), 2.0)
    | dict.fromkeys(("yellow-card", "direct-free-kick"), 2.0)
    | dict.fromkeys(("ball-out-of-play", "throw-in"), 0.6)
)
_FINE, _COARSE, _DROPOUT = 48, 64, 0.12


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        # One-row 2-D convolutions, because only those have a fast channels-last form on CPUs.
        self.change = nn.Sequential(
            nn.Conv2d(width, width, (1, 3), 1, (0, dilation), (1, dilation), bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(inplace=True),
            nn.Dropout2d(_DROPOUT),
            nn.Conv2d(width, width, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


class _Memory(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(width, width)

    def forward(self, features: Tensor) -> Tensor:
        remembered, _ = self.lstm(self.norm(_as_rows(features)))
        return features + _as_picture(self.mix(remembered))


class EditNetwork(nn.Module):
    """Takes `(batch, seconds, CHANNELS)`, and gives the `OUTPUTS` for each second.

    Most of the work is done at a coarser step of `STRIDE` seconds.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(CHANNELS, _FINE, 1), nn.ReLU(inplace=True))
        self.context = nn.Sequential(
            nn.Conv2d(_FINE, _COARSE, (1, STRIDE), (1, STRIDE)),
            *(_Block(_COARSE, dilation) for dilation in (1, 2, 4)),
            _Memory(_COARSE),
            *(_Block(_COARSE, dilation) for dilation in (1, 2)),
            nn.Conv2d(_COARSE, _FINE * STRIDE, 1),
        )
        self.detail = nn.Sequential(_Block(_FINE, 1), _Block(_FINE, 3))
        self.head = nn.Linear(_FINE, sum(OUTPUTS.values()))
        nn.init.constant_(self.head.bias[: len(LABELS)], -4.5)

    def forward(self, timeline: Tensor) -> tuple[Tensor, ...]:
        features = self.stem(_as_picture(timeline))
        context = _as_rows(self.context(features)).reshape(*timeline.shape[:2], -1)
        features = self.detail(features + _as_picture(context))
        return self.head(_as_rows(features)).float().split(list(OUTPUTS.values()), dim=2)


class Committee(nn.Module):
    """The mean of trained networks' exported logits. It is steadier than one on rare labels."""

    def __init__(self, networks: Sequence[nn.Module]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, timeline: Tensor) -> tuple[Tensor, ...]:
        outputs = [network(timeline)[:_EXPORTED] for network in self.networks]
        return tuple(torch.stack(parts).mean(dim=0) for parts in zip(*outputs, strict=True))


def edit_loss(network: nn.Module, batch: dict[str, Tensor]) -> Tensor:
    """The mean over the seconds that lie inside their recording."""
    inside = batch["timeline"][..., 0]
    outputs = dict(zip(OUTPUTS, network(batch["timeline"]), strict=True))
    heat = binary_cross_entropy_with_logits(outputs["heat"], batch["heat"], reduction="none")
    total = (heat * heat.new_tensor(list(_EMPHASIS.values()))).sum(dim=2)
    for name, weight in _WEIGHTS.items():
        total = total + weight * _choice_loss(outputs[name], batch[name])
    return (total * inside).sum() / inside.sum().clamp(min=1)


def _choice_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    if logits.shape[2] == 1:
        return binary_cross_entropy_with_logits(logits[..., 0], wanted.float(), reduction="none")
    return cross_entropy(logits.mT.contiguous(), wanted, ignore_index=IGNORED, reduction="none")


def _as_picture(rows: Tensor) -> Tensor:
    return rows[:, None].permute(0, 3, 1, 2)


def _as_rows(picture: Tensor) -> Tensor:
    return picture.permute(0, 2, 3, 1).squeeze(1)
