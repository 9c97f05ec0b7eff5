"""Calibration from few examples."""

import numpy as np

from touchline.models.probabilities import sigmoid


def fit_logistic(
    evidence: np.ndarray, hits: np.ndarray, prior: np.ndarray, stiffness: float
) -> np.ndarray:
    """Logistic regression, pulled towards `prior`. The steps are damped so that none overshoots."""
    weights, pull = prior, stiffness * np.eye(len(prior))
    for _ in range(40):
        chances = sigmoid(evidence @ weights)
        slope = evidence.T @ (chances - hits) + stiffness * (weights - prior)
        curvature = (evidence.T * chances * (1 - chances)) @ evidence + pull
        weights = weights - np.linalg.solve(curvature, slope).clip(-1, 1) / 2
    return weights
