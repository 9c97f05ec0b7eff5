"""The colours that a player wears, as six numbers: the shirt's and the shorts' CIELAB, weighted."""

import numpy as np

from touchline.domain.boxes import Boxes

# Light and shade change lightness most, and shorts are small and often hidden.
WEIGHTS = np.array([0.7, 1, 1, 0.35, 0.5, 0.5], np.float32)
SHIRT, SHORTS = (0.25, 0.17, 0.75, 0.45), (0.25, 0.48, 0.75, 0.62)
BESIDE = (-0.6, 0.5, 1.6, 1.15)
LIKE_GROUND = 14.0

_TO_XYZ = np.array([[0.434, 0.376, 0.19], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
_GAMMA = 2.2
_LINEAR = (np.arange(256) / 255) ** _GAMMA + 0.004  # the offset keeps noise in black from counting
_GRID = (np.mgrid[:7, :7].reshape(2, -1).T + 0.5) / 7


def kits_of(pixels: np.ndarray, boxes: Boxes) -> np.ndarray:
    """Of shape (boxes, 6). Pixels count by how little they look like the ground nearby."""
    ground = np.median(_samples(pixels, boxes, BESIDE), 1, keepdims=True)
    colours = []
    for part in (SHIRT, SHORTS):
        samples = _samples(pixels, boxes, part)
        unlike = np.linalg.norm((samples - ground) * WEIGHTS[:3], axis=2, keepdims=True)
        weights = 1.001 - np.exp(-((unlike / LIKE_GROUND) ** 4))
        colours.append((samples * weights).sum(1) / weights.sum(1))
    return (np.hstack(colours) * WEIGHTS).astype(np.float16)


def shirt_rgb(kits: np.ndarray) -> np.ndarray:
    roots = (kits[:, :3] / WEIGHTS[:3]) @ np.linalg.inv(_TO_LAB).T
    linear = roots**3 @ np.linalg.inv(_TO_XYZ).T - _LINEAR[0]
    return (255 * linear.clip(0, 1) ** (1 / _GAMMA)).round().astype(np.uint8)


def _samples(pixels: np.ndarray, boxes: Boxes, part: tuple[float, ...]) -> np.ndarray:
    """A grid of colours from a part of each box, which is given in shares of the box."""
    shares = part[:2] + _GRID * np.subtract(part[2:], part[:2])
    points = (boxes.xyxy[:, None, :2] + shares * boxes.sizes[:, None]).astype(int)
    points = points.clip(0, np.array(pixels.shape[1::-1]) - 1)
    return np.cbrt(_LINEAR[pixels[points[..., 1], points[..., 0]]] @ _TO_XYZ.T) @ _TO_LAB.T
