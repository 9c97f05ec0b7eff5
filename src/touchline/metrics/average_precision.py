"""Average precision of a ranking, without interpolation."""

import numpy as np


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """From 0 to 1, and 0 where nothing is true. Items of equal score count as one step."""
    _, steps = np.unique(-scores, return_inverse=True)
    right = np.bincount(steps, truth.astype(float))
    precision = right.cumsum() / np.bincount(steps).cumsum()
    return float(precision @ right / max(right.sum(), 1))
