"""The event network: dilated convolutions over the timeline, most of them at a coarser step."""

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from touchline.broadcast.links import LAGS
from touchline.broadcast.timeline import CHANNELS, STRIDE
from touchline.training.broadcast.labelled import CAMERAS, IGNORED, LABELS

# What the network gives for each second, and how many logits of it. The first four are exported;
# the camera and the last and the next event's label are only there to learn from.
OUTPUTS = {
    "heat": len(LABELS),
    "replay": 1,
    "linked": len(LABELS),
    "lag": LAGS,
    "camera": len(CAMERAS),
    "last": len(LABELS),
    "next": len(LABELS),
}
EXPORTED = 4
WEIGHTS = {"replay": 0.3, "linked": 0.1, "lag": 0.05, "camera": 0.1, "last": 0.1, "next": 0.1}
# Every label counts the same in the score, so the rarer ones are helped.
_EMPHASIS = dict.fromkeys(LABELS, 1.0) | {
    "penalty": 4.0,
    "goal": 2.0,
    "kick-off": 2.0,
    "substitution": 2.0,
    "offside": 2.0,
    "yellow-card": 2.0,
    "direct-free-kick": 2.0,
    "ball-out-of-play": 0.5,
    "throw-in": 0.7,
}


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        # One-row 2-D convolutions, because only those have a fast channels-last form on CPUs.
        self.change = nn.Sequential(
            nn.Conv2d(width, width, (1, 3), 1, (0, dilation), (1, dilation), bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(inplace=True),
            nn.Dropout2d(dropout),
            nn.Conv2d(width, width, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


class EditNetwork(nn.Module):
    """Takes `(batch, seconds, CHANNELS)`, and gives these logits for each second:

    each label's heat; whether it is a replay; if so, the label of the replayed event and how long
    before the replay that was; and, to learn from only, the camera and the last and next event.
    """

    def __init__(
        self,
        fine: int = 64,
        coarse: int = 96,
        dropout: float = 0.1,
        dilations=(1, 2, 4, 8, 16, 1, 2, 4),
    ) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(CHANNELS, fine, 1), nn.ReLU(inplace=True))
        self.context = nn.Sequential(
            nn.Conv2d(fine, coarse, (1, STRIDE), (1, STRIDE)),
            *(_Block(coarse, dilation, dropout) for dilation in dilations),
            nn.Conv2d(coarse, fine * STRIDE, 1),
        )
        self.detail = nn.Sequential(_Block(fine, 1, dropout), _Block(fine, 3, dropout))
        self.head = nn.Linear(fine, sum(OUTPUTS.values()))
        nn.init.constant_(self.head.bias[: len(LABELS)], -4.5)

    def forward(self, timeline: Tensor) -> tuple[Tensor, ...]:
        features = self.stem(_as_picture(timeline))
        context = _as_rows(self.context(features)).reshape(*timeline.shape[:2], -1)
        features = self.detail(features + _as_picture(context))
        return self.head(_as_rows(features)).float().split(list(OUTPUTS.values()), dim=2)


class Exported(nn.Module):
    """The outputs that are used after training."""

    def __init__(self, network: EditNetwork) -> None:
        super().__init__()
        self.network = network.eval()

    def forward(self, timeline: Tensor) -> tuple[Tensor, ...]:
        return self.network(timeline)[:EXPORTED]


def edit_loss(network: nn.Module, batch: dict[str, Tensor]) -> Tensor:
    """The mean over the seconds that lie inside their recording."""
    inside = batch["timeline"][..., 0]
    outputs = dict(zip(OUTPUTS, network(batch["timeline"]), strict=True))
    heat = binary_cross_entropy_with_logits(outputs["heat"], batch["heat"], reduction="none")
    total = (heat * heat.new_tensor(list(_EMPHASIS.values()))).sum(dim=2)
    for name, weight in WEIGHTS.items():
        total = total + weight * _choice_loss(outputs[name], batch[name])
    return (total * inside).sum() / inside.sum()


def _choice_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    if logits.shape[2] == 1:
        return binary_cross_entropy_with_logits(logits[..., 0], wanted.float(), reduction="none")
    losses = cross_entropy(
        logits.flatten(0, 1), wanted.flatten(), ignore_index=IGNORED, reduction="none"
    )
    return losses.view_as(wanted)


def _as_picture(rows: Tensor) -> Tensor:
    return rows[:, None].permute(0, 3, 1, 2)


def _as_rows(picture: Tensor) -> Tensor:
    return picture.permute(0, 2, 3, 1).squeeze(1)
