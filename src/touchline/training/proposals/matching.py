"""BMN's boundary-matching layer, together with the 3-D convolution that follows it.

The authors multiply the features by a dense mask, to get 32 samples of every proposal, and then
convolve the samples. Both steps are linear, so they can change places: convolve the 100
positions, and then add up the few that each proposal samples. The values are the same, for a
fiftieth of the multiplications.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

CONTEXT = 0.5  # samples reach this share of a proposal's length beyond each end
POINTS_PER_SAMPLE = 3


class BoundaryMatching(nn.Module):
    """(batch, channels, length) to (batch, width, duration, start)."""

    def __init__(self, channels: int, width: int, length: int, samples: int) -> None:
        super().__init__()
        self.convolution = nn.Conv3d(channels, width, (samples, 1, 1))
        mask = sampling_mask(length, samples)
        self.mask, self.transposed = _SparseMatrix(mask), _SparseMatrix(mask.t().coalesce())

    def forward(self, sequence: Tensor) -> Tensor:
        weight, length = self.convolution.weight.flatten(2), sequence.shape[2]
        shares = sequence.mT @ weight.permute(1, 2, 0).flatten(1)
        shares = shares.unflatten(2, (-1, len(weight))).flatten(1, 2).float()
        if torch.compiler.is_exporting():  # ONNX has no sparse product
            matched = self.mask.dense() @ shares
        else:
            matched = _SparseProduct.apply(shares, self.mask, self.transposed)
        matched += self.convolution.bias
        return matched.view(len(sequence), length, length, -1).permute(0, 3, 1, 2)


class _SparseMatrix(nn.Module):
    """Multiplies each of a batch of matrices. As bags of embeddings, it beats `torch.sparse`."""

    places: Tensor
    columns: Tensor
    values: Tensor
    firsts: Tensor

    def __init__(self, matrix: Tensor) -> None:
        super().__init__()
        self.shape = matrix.shape
        rows, columns = matrix.indices().int()
        firsts = torch.searchsorted(rows, torch.arange(len(matrix)), out_int32=True)
        places = rows * self.shape[1] + columns
        parts = {"places": places, "columns": columns, "values": matrix.values(), "firsts": firsts}
        for name, part in parts.items():
            self.register_buffer(name, part.clone(), persistent=False)

    def forward(self, batch: Tensor) -> Tensor:
        """(batch, columns, width) to (batch x rows, width), in one call that copies no result."""
        items = torch.arange(len(batch), dtype=torch.int32, device=batch.device)[:, None]
        return F.embedding_bag(
            (self.columns + items * batch.shape[1]).flatten(),
            batch.flatten(0, 1),
            (self.firsts + items * len(self.columns)).flatten(),
            mode="sum",
            per_sample_weights=self.values.repeat(len(batch)),
        )

    def dense(self) -> Tensor:
        zeros = self.values.new_zeros(self.shape.numel())
        return zeros.scatter(0, self.places.long(), self.values).view(self.shape)


class _SparseProduct(torch.autograd.Function):
    """The gradient is a product with the transpose, which is far quicker than the bags' own."""

    @staticmethod
    def forward(context: Any, batch: Tensor, matrix: nn.Module, transposed: nn.Module) -> Tensor:
        context.transposed, context.shape = transposed, batch.shape
        return matrix(batch.detach())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        batch = gradients[0].contiguous().unflatten(0, (context.shape[0], -1))
        return context.transposed(batch).view(context.shape), None, None


def sampling_mask(length: int, samples: int) -> Tensor:
    """The sparse weights of (duration, start) on (position, sample), as a matrix.

    Each sample is the mean of three interpolated points. Proposals that overrun have no weights.
    """
    durations, starts = torch.nonzero(inside(length)).T[:, :, None]
    context = CONTEXT * (durations + 1)
    shares = torch.linspace(0, 1, samples * POINTS_PER_SAMPLE, dtype=torch.float64)
    points = starts - context + shares * (durations + 2 * context)
    # The authors round towards zero, which gives the first position all of a point just before it.
    points = torch.where(points > -1 + 1e-9, points.clamp(min=0), -2)
    positions = torch.stack([points.floor(), points.floor() + 1])
    weights = (1 - (points - positions).abs()) / POINTS_PER_SAMPLE
    used = (positions >= 0) & (positions < length) & (weights > 1e-9)
    rows = (durations * length + starts).expand_as(positions)
    columns = positions.long() * samples + torch.arange(len(shares)) // POINTS_PER_SAMPLE
    places, shape = torch.stack([rows[used], columns[used]]), (length**2, length * samples)
    mask = torch.sparse_coo_tensor(places, weights[used].float(), shape, check_invariants=True)
    return mask.coalesce()


def inside(length: int) -> Tensor:
    """(duration, start): whether the proposal ends within the sequence."""
    return torch.arange(length)[:, None] + torch.arange(length) < length
