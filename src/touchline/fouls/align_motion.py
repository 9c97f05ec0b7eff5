"""Dense motion between thumbnails: Lucas-Kanade on a pyramid, for all frames at once."""

from functools import cache
from typing import NamedTuple

import numpy as np

LEVELS = 3
WINDOW = 2.0
# Added to the squared gradients, so that flat grass keeps the coarser level's motion.
DAMPING = 4.0


class Motion(NamedTuple):
    """From each picture to the next, in pixels. Arrays are (pictures - 1, height, width).

    Attributes:
        unexplained: The change in brightness that is left after following the motion.
    """

    right: np.ndarray
    down: np.ndarray
    unexplained: np.ndarray


def measure_motion(grey: np.ndarray, levels: int = LEVELS) -> Motion:
    """`grey` is (pictures, height, width) floats, with sides that halve `levels - 1` times."""
    before, after = grey[:-1], grey[1:]
    right = down = np.zeros_like(before)
    if levels > 1:
        coarse = measure_motion(blur(grey, 1.0)[:, ::2, ::2], levels - 1)
        right, down = (2 * part.repeat(2, 1).repeat(2, 2) for part in coarse[:2])
    dy, dx = np.gradient(before, axis=(1, 2))
    xx, yy = blur(dx * dx, WINDOW) + DAMPING, blur(dy * dy, WINDOW) + DAMPING
    xy = blur(dx * dy, WINDOW)
    determinant = xx * yy - xy * xy
    for _ in range(2):
        error = before - _warp(after, right, down)
        along_x, along_y = blur(dx * error, WINDOW), blur(dy * error, WINDOW)
        right = blur(right + (yy * along_x - xy * along_y) / determinant, 1.0)
        down = blur(down + (xx * along_y - xy * along_x) / determinant, 1.0)
    return Motion(right, down, before - _warp(after, right, down))


def blur(pictures: np.ndarray, sigma: float) -> np.ndarray:
    height, width = pictures.shape[-2:]
    return _kept_gaussian(height, sigma) @ pictures @ _kept_gaussian(width, sigma).T


def smooth(series: np.ndarray, sigma: float) -> np.ndarray:
    return _gaussian(len(series), sigma) @ series


def _gaussian(size: int, sigma: float) -> np.ndarray:
    """A matrix whose rows are Gaussian windows that sum to one, even at the edges."""
    distance = np.abs(np.arange(size)[:, None] - np.arange(size)) / sigma
    # Cut off, because the far tails would be denormal numbers, which are slow to multiply.
    weights = np.where(distance < 4, np.exp(-0.5 * distance**2), 0)
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)


_kept_gaussian = cache(_gaussian)


def _warp(pictures: np.ndarray, right: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Sample each picture, bilinearly, where the motion leads."""
    count, height, width = pictures.shape
    x = np.clip(np.arange(width, dtype=np.float32) + right, 0, width - 1.001)
    y = np.clip(np.arange(height, dtype=np.float32)[:, None] + down, 0, height - 1.001)
    left, top = np.floor(x), np.floor(y)
    corner = (top * width + left).astype(np.intp) + height * width * np.arange(count)[:, None, None]
    flat, x, y = pictures.ravel(), x - left, y - top
    upper = flat[corner] * (1 - x) + flat[corner + 1] * x
    lower = flat[corner + width] * (1 - x) + flat[corner + width + 1] * x
    return upper * (1 - y) + lower * y
