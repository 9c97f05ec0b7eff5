"""Precision and recall down a ranking, and the area under them."""

import numpy as np

CURVE_POINTS = 101


def precision_recall(
    truth: np.ndarray, scores: np.ndarray, examples: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Both at each score, from the highest down. Items of equal score count as one step.

    Args:
        examples: How many there were to find, where the ranking does not hold them all.
    """
    _, steps = np.unique(-scores, return_inverse=True)
    right = np.bincount(steps, truth.astype(float)).cumsum()
    examples = int(np.count_nonzero(truth)) if examples is None else examples
    return right / np.bincount(steps).cumsum(), right / max(examples, 1)


def area(precision: np.ndarray, recall: np.ndarray) -> float:
    return float(precision @ np.diff(recall, prepend=0))


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """From 0 to 1, without interpolation, and 0 where nothing is true."""
    return area(*precision_recall(truth, scores))


def envelope(precision: np.ndarray) -> np.ndarray:
    """The interpolated precision: the best at this recall or a higher one."""
    return np.maximum.accumulate(precision[::-1])[::-1]


def sampled_curve(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    """The precision where recall first reaches 0 (is passed), 0.01, ... 1; 0 if it never does."""
    levels = np.linspace(0, 1, CURVE_POINTS).clip(2e-9) - 1e-9
    return np.append(precision, 0.0)[np.searchsorted(recall, levels)]
