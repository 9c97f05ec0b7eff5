"""A network's logits as probabilities, in the precision that they come in."""

import numpy as np
from numpy.typing import ArrayLike


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def log_odds(scores: np.ndarray) -> np.ndarray:
    scores = scores.clip(1e-6, 1 - 1e-6)
    return np.log(scores / (1 - scores))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def calibrated(scores: np.ndarray, slope: ArrayLike, offset: ArrayLike) -> np.ndarray:
    """Scores with their log-odds corrected by a line; see `training.calibration.platt`."""
    return sigmoid(np.multiply(slope, log_odds(scores)) + np.asarray(offset))
