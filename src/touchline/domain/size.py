"""Sizes of pictures, in pixels."""

import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

Size = tuple[int, int]
"""Width and height."""


def size_of(pixels: "np.ndarray") -> Size:
    return pixels.shape[1], pixels.shape[0]


def scaled(size: Size, scale: float) -> Size:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def scale_to(size: Size, area: int) -> float:
    """What to scale a picture by, so that it has this many pixels."""
    return math.sqrt(area / math.prod(size))


def at_most(size: Size, area: int) -> Size:
    """Reduced to this many pixels, if it has more."""
    return scaled(size, min(1.0, scale_to(size, area)))
