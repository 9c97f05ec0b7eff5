"""What BMN should say of a window, and how far it is from that."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from touchline.events.proposals.boundaries import proposal_bounds
from touchline.metrics.overlap import shared_seconds, span_iou
from touchline.training.proposals.matching import inside

BOUNDARY_REACH = 1.5  # positions, to each side of a start or an end
RIGHT_OVERLAP = 0.9
OVERLAP_BANDS = (0.3, 0.7)
REGRESSION_WEIGHT = 5.0  # the authors' 10, on half the squared error


class Example(NamedTuple):
    """One window.

    Attributes:
        features: (length, features).
        boundaries: (2, length): whether an event starts at each position, and whether one ends.
        overlaps: (duration, start): each proposal's best IoU with an event.
        replayed: (duration, start): whether most of it is a playback.
    """

    features: Tensor
    boundaries: Tensor
    overlaps: Tensor
    replayed: Tensor


def labelled(features: np.ndarray, events: np.ndarray, playbacks: np.ndarray) -> Example:
    """Assign the labels, from (n, 2) bounds that count positions from the window's start.

    An event that the window cuts keeps its whole length, so the part that is seen is not taken
    for all of it.
    """
    proposals = proposal_bounds(len(features), len(features))
    boundaries = (abs(proposals[0] - events[:, None]) < BOUNDARY_REACH).any(0).T
    overlaps = span_iou(proposals, events[:, None, None]).max(0, initial=0).astype(np.float32)
    shared = shared_seconds(proposals, playbacks[:, None, None]).sum(0)
    replayed = shared > np.diff(proposals)[..., 0] / 2
    return Example(*map(torch.tensor, (features, boundaries, overlaps, replayed)))


def bmn_loss(network: nn.Module, batch: Example) -> Tensor:
    boundaries, maps = (logits.float() for logits in network(batch.features))
    valid = inside(boundaries.shape[2]).to(boundaries.device)
    regressed, classified, replayed = maps[:, :, valid].unbind(1)
    overlaps = batch.overlaps[:, valid]
    bands = torch.bucketize(overlaps, overlaps.new_tensor(OVERLAP_BANDS))
    parts = [
        *map(_balanced_entropy, boundaries.unbind(1), batch.boundaries.unbind(1)),
        REGRESSION_WEIGHT * _balanced_mean((regressed.sigmoid() - overlaps) ** 2, bands),
        _balanced_entropy(classified, overlaps > RIGHT_OVERLAP),
        _balanced_entropy(replayed[bands > 0], batch.replayed[:, valid][bands > 0]),
    ]
    return torch.stack(parts).sum()


def _balanced_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
    return _balanced_mean(losses, truth.long())


def _balanced_mean(losses: Tensor, kinds: Tensor) -> Tensor:
    """Every kind that occurs weighs the same, as if equally many were drawn of each."""
    counts = kinds.flatten().bincount()
    return (losses / counts[kinds]).sum() / counts.count_nonzero().clamp(min=1)
