"""Corrects a network's logits so that its probabilities are as often right as they say."""

import numpy as np

from touchline.models.probabilities import sigmoid


def platt(logits: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """A slope and an offset, by Newton's method. With few examples they stay near no change."""
    inputs, unchanged = np.stack([logits, np.ones_like(logits)], 1), np.array([1.0, 0.0])
    line = unchanged.copy()
    for _ in range(60):
        chance = sigmoid(inputs @ line)
        slope = inputs.T @ (chance - right) + line - unchanged
        curve = (inputs.T * chance * (1 - chance)) @ inputs + np.eye(2)
        line -= np.linalg.solve(curve, slope).clip(-0.5, 0.5)
    return round(max(float(line[0]), 0.1), 3), round(float(line[1]), 3)
