"""What BMN should say of a window, and how far it is from that."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from touchline.events.boundaries import proposal_bounds
from touchline.metrics.overlap import shared_seconds, span_iou
from touchline.training.proposals.matching import inside

BOUNDARY_REACH = 1.5  # positions, to each side of a start or an end
RIGHT_OVERLAP = 0.9
OVERLAP_BANDS = (0.3, 0.7)
REGRESSION_WEIGHT = 5.0  # the authors' 10, on half the squared error


class Example(NamedTuple):
    """(length, features); (3, length) for starts, ends and playbacks; (duration, start) IoUs."""

    features: Tensor
    positions: Tensor
    overlaps: Tensor


def assign_labels(events: np.ndarray, playbacks: np.ndarray, length: int) -> tuple[Tensor, Tensor]:
    """The targets of an `Example`, from (n, 2) bounds that count positions from the window's start.

    An event that the window cuts keeps its whole length, so the part that is seen is not taken
    for all of it.
    """
    cells = np.arange(length)[:, None] + np.array([0, 1])
    boundaries = (abs(cells - events[:, None]) < BOUNDARY_REACH).any(0).T
    replayed = (shared_seconds(cells, playbacks[:, None]) > 0.5).any(0)
    overlaps = span_iou(proposal_bounds(length, length), events[:, None, None]).max(0, initial=0)
    return torch.tensor(np.vstack([boundaries, replayed])), torch.tensor(overlaps).float()


def bmn_loss(network: nn.Module, batch: Example) -> Tensor:
    positions, confidence = (logits.float() for logits in network(batch.features))
    valid = inside(positions.shape[2]).to(positions.device)
    overlaps, (regressed, classified) = batch.overlaps[:, valid], confidence[:, :, valid].unbind(1)
    temporal = map(_balanced_entropy, positions.unbind(1), batch.positions.unbind(1))
    bands = sum((overlaps > edge).long() for edge in OVERLAP_BANDS)
    regression = _balanced_mean((regressed.sigmoid() - overlaps) ** 2, torch.as_tensor(bands))
    classification = _balanced_entropy(classified, overlaps > RIGHT_OVERLAP)
    return sum(temporal, REGRESSION_WEIGHT * regression + classification)


def _balanced_entropy(logits: Tensor, truth: Tensor) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits, truth.float(), reduction="none")
    return _balanced_mean(losses, truth.long())


def _balanced_mean(losses: Tensor, kinds: Tensor) -> Tensor:
    """Every kind that occurs weighs the same, as if equally many were drawn of each."""
    counts = kinds.flatten().bincount()
    return (losses / counts[kinds]).sum() / counts.count_nonzero()
