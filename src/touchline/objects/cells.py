"""Reads the small detector's cells as boxes.

A cell holds a heat for each kind, then a box for each kind, then the three roles. A box is the
offset of its centre from the cell's, and the logarithms of its width and height.
"""

from collections.abc import Sequence

import numpy as np

from touchline.domain.boxes import NONE, Boxes, Kind, Role, corners_of
from touchline.models import Network

STRIDE = 4
BOX_UNIT = 24
OFFSET_UNIT = 6
BLOCK = 32

_AROUND = np.mgrid[-1:2, -1:2].reshape(2, 1, 9)


def find_centres(network: Network, pictures: Sequence[np.ndarray], lowest: float) -> list[Boxes]:
    height, width, _ = pictures[0].shape
    shape = len(pictures), height + -height % BLOCK, width + -width % BLOCK, 3
    padded = np.zeros(shape, np.uint8)
    np.stack(pictures, out=padded[:, :height, :width])
    (batch,) = network(in_blocks(padded))
    rows, columns = -(-height // STRIDE), -(-width // STRIDE)
    return [read_cells(cells[:rows, :columns], lowest) for cells in batch]


def in_blocks(pictures: np.ndarray) -> np.ndarray:
    """From (n, height, width, 3) to (n, height / 2, width / 2, 12), as the network takes them."""
    count, height, width, _ = pictures.shape
    pairs = pictures.reshape(count, height // 2, 2, width * 3).view("V6")
    blocks = np.ascontiguousarray(pairs.swapaxes(2, 3)).view(np.uint8)
    return blocks.reshape(count, height // 2, width // 2, 12)


def read_cells(cells: np.ndarray, lowest: float) -> Boxes:
    """The boxes at the peaks of heat above `lowest`, in cells of shape (rows, columns, 18)."""
    heat = np.ascontiguousarray(cells[..., : len(Kind)])
    hot = np.flatnonzero(heat > np.log(lowest / (1 - lowest)))
    row, column, kind = np.unravel_index(hot, heat.shape)
    rows = (row[:, None] + _AROUND[0]).clip(0, heat.shape[0] - 1)
    columns = (column[:, None] + _AROUND[1]).clip(0, heat.shape[1] - 1)
    around = heat[rows, columns, kind[:, None]]
    peak = around[:, 4] == around.max(1)
    rows, columns, kind = rows[peak], columns[peak], kind[peak]

    # A peak's neighbours see the same object, and their weighted mean is tighter than any one.
    scores = 1 / (1 + np.exp(-around[peak].clip(-30)))
    votes = scores[..., None] ** 2 / (scores**2).sum(1)[:, None, None]
    channels = len(Kind) + 4 * kind[:, None, None] + np.arange(4)
    shapes = cells[rows[..., None], columns[..., None], channels]
    centres = (np.stack([columns, rows], -1) + 0.5) * STRIDE + shapes[..., :2] * OFFSET_UNIT
    corners = corners_of(centres, BOX_UNIT * np.exp(shapes[..., 2:].clip(max=4)))
    roles = (cells[rows, columns, -len(Role) :] * votes).sum(1).argmax(1)
    roles[kind != Kind.PLAYER] = NONE
    return Boxes.of((corners * votes).sum(1), kind, scores[:, 4], roles)
