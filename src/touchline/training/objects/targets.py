"""What the small detector should say at each cell of a crop."""

from typing import Any, NamedTuple

import numpy as np

from touchline.domain.boxes import NONE, Boxes, Kind
from touchline.objects.cells import STRIDE

NEAR = 0.15  # of a peak's heat; cells above it learn the box
KIND_WEIGHT = {Kind.PLAYER: 1.0, Kind.BALL: 2.0, Kind.GOAL: 1.0}


class Targets(NamedTuple):
    """Arrays, or batched tensors, of shape (rows, columns, kinds) unless said otherwise.

    Attributes:
        weight: 0 where the heat is not known.
        share: A cell's part in its object's box; the parts of an object add up to 1.
        corners: The box in pixels from the cell's centre, in a last axis of 4.
        role: Of shape (rows, columns).
    """

    heat: Any
    weight: Any
    share: Any
    corners: Any
    role: Any


def targets_for(boxes: Boxes, ignored: Boxes, kinds: frozenset[Kind], side: int) -> Targets:
    """Targets for a square crop. A kind that its data set does not label is not background."""
    cells = side // STRIDE
    heat, weight, share = np.zeros((3, cells, cells, len(Kind)), np.float32)
    corners = np.zeros((*heat.shape, 4), np.float32)
    role = np.full((cells, cells), NONE)
    for kind in kinds:
        weight[..., kind] = KIND_WEIGHT[kind]
    for corner, kind in zip(ignored.xyxy / STRIDE, ignored.kind, strict=True):
        left, top, right, bottom = (corner + np.array([0, 0, 1, 1])).clip(0).astype(int)
        weight[top:bottom, left:right, kind] = 0
    middles = (np.arange(cells) + 0.5) * STRIDE
    centres, sizes = boxes.centres, boxes.sizes
    for index, kind in enumerate(boxes.kind):
        bump = _bump(middles, centres[index], sizes[index])
        rows, columns = np.nonzero((bump > NEAR) & (bump > heat[..., kind]))
        heat[..., kind] = np.maximum(heat[..., kind], bump)
        weight[rows, columns, kind] = KIND_WEIGHT[Kind(kind)]
        share[rows, columns, kind] = bump[rows, columns] / bump[bump > NEAR].sum()
        origins = np.stack([middles[columns], middles[rows]] * 2, 1)
        corners[rows, columns, kind] = boxes.xyxy[index] - origins
        if kind == Kind.PLAYER:
            role[rows, columns] = boxes.role[index]
    return Targets(heat, weight, share, corners, role)


def _bump(middles: np.ndarray, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A Gaussian that is 1 at the cell nearest to the centre, and wider for a larger box."""
    spread = (size / 10).clip(0.6 * STRIDE, 1.5 * STRIDE)
    across, down = np.exp(-0.5 * ((middles - centre[:, None]) / spread[:, None]) ** 2)
    return np.outer(down / down.max(), across / across.max())
