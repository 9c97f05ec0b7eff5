"""The light model's network: a committee of small dilated convolutions over time.

Each member reads the match and its mirror image with the same weights, so that a goal at one end
teaches both. The difference of the two readings is kept too, for labels that do mean a side.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 32
DILATIONS = (1, 2, 4, 8, 16, 1)
GROUP_DROPOUT, COLUMN_DROPOUT, CHANNEL_DROPOUT = 0.25, 0.1, 0.15
OFFSET_NOISE, STEP_NOISE = 0.25, 0.25
SIDE_GAIN = 0.5
INSIDE_WEIGHT, RELIANCE_WEIGHT = 0.5, 0.003


class _Dense(nn.Module):
    """A linear layer for each member, on (members, ..., inputs)."""

    def __init__(self, members: int, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, inputs, outputs) * gain / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(members * outputs))  # flat, to escape weight decay

    def forward(self, rows: Tensor) -> Tensor:
        members, _, outputs = self.weight.shape
        flat = torch.baddbmm(self.bias.view(members, 1, outputs), rows.flatten(1, -2), self.weight)
        return flat.unflatten(1, rows.shape[1:-1])


def _dropped(rows: Tensor, share: float) -> Tensor:
    """Drops a column for all steps of a window, which neighbouring steps cannot make up for."""
    kept = torch.rand(*rows.shape[:-2], 1, rows.shape[-1], device=rows.device) >= share
    return rows * (kept / (1 - share)).to(rows.dtype)


class _Block(nn.Module):
    def __init__(self, members: int, dilation: int) -> None:
        super().__init__()
        self.dilation, self.mix = dilation, _Dense(members, 3 * WIDTH, WIDTH, gain=0.5)

    def forward(self, rows: Tensor) -> Tensor:
        active = rows.relu()
        active = _dropped(active, CHANNEL_DROPOUT) if self.training else active
        padded = functional.pad(active, (0, 0, self.dilation, self.dilation))
        gap = 2 * self.dilation
        return rows + self.mix(torch.cat([padded[..., :-gap, :], active, padded[..., gap:, :]], -1))


class LightNetwork(nn.Module):
    """Maps (windows, 2, steps, columns) to logits of shape (members, windows, steps, 2, labels).

    Args:
        groups: How many columns each kind of feature has. Training hides whole kinds at random,
            so that no label comes to depend on one.
    """

    group_of: Tensor
    gain: Tensor

    def __init__(self, groups: Sequence[int], labels: int, members: int) -> None:
        super().__init__()
        self.groups, self.members = len(groups), members
        sizes = torch.tensor(groups)
        self.register_buffer("group_of", torch.repeat_interleave(sizes), False)
        # The few columns of the sound or the shots have as much say as the many of the ball.
        self.register_buffer("gain", (sizes.float().mean() / sizes).sqrt()[self.group_of], False)
        self.entry = nn.Linear(sum(groups), members * WIDTH)
        self.blocks = nn.Sequential(*(_Block(members, dilation) for dilation in DILATIONS))
        self.head = _Dense(members, 2 * WIDTH, 2 * labels, gain=0.1)

    def forward(self, windows: Tensor) -> Tensor:
        rows = self.entry(self.gain * (self._spoilt(windows) if self.training else windows))
        rows = rows.flatten(0, 1).unflatten(2, (self.members, WIDTH)).movedim(2, 0).contiguous()
        plain, mirrored = self.blocks(rows).relu().unflatten(1, (-1, 2)).unbind(2)
        logits = self.head(torch.cat([plain + mirrored, SIDE_GAIN * (plain - mirrored)], -1))
        return logits.float().unflatten(-1, (2, -1)) - 3

    def reliance(self) -> Tensor:
        """A group lasso on the columns. With them all, a dozen examples are learnt by heart."""
        return self.entry.weight.unflatten(0, (self.members, WIDTH)).norm(dim=1).sum(1).mean()

    def _spoilt(self, windows: Tensor) -> Tensor:
        """As another match might give them: shifted, noisy, and with some kinds missing."""
        count, _, steps, columns = windows.shape
        offset = OFFSET_NOISE * torch.randn(count, 2, 1, columns, device=windows.device)
        noise = STEP_NOISE * torch.randn(1, 2, steps, columns, device=windows.device)
        kept = torch.rand(count, 1, 1, self.groups, device=windows.device) >= GROUP_DROPOUT
        spoilt = (windows + offset + noise) * (kept / (1 - GROUP_DROPOUT))[..., self.group_of]
        return _dropped(spoilt, COLUMN_DROPOUT)


class Committee(nn.Module):
    """For export: one recording's (2, steps, columns) to the members' mean (steps, 2, labels)."""

    def __init__(self, network: LightNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, recording: Tensor) -> Tensor:
        return self.network(recording[None]).mean(0)[0]


def light_loss(
    reliance: Callable[[], Tensor], network: nn.Module, batch: dict[str, Tensor]
) -> Tensor:
    """Member n learns nothing from the steps of fold n, on which it is then scored."""
    logits = network(batch["windows"])
    losses = functional.binary_cross_entropy_with_logits(
        logits, batch["targets"].expand_as(logits), reduction="none"
    )
    members = torch.arange(len(logits), device=logits.device).view(-1, 1, 1)
    weights = batch["known"] * (batch["folds"] != members)[..., None]
    wrong = (losses[..., 0, :] + INSIDE_WEIGHT * losses[..., 1, :]) * weights
    return wrong.sum(-1).mean() + RELIANCE_WEIGHT * reliance()
