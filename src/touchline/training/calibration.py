"""Corrects a network's logits so that its probabilities are as often right as they say."""

from collections.abc import Mapping, Sequence

import numpy as np

from touchline.models.probabilities import sigmoid


def platt(logits: np.ndarray, right: np.ndarray) -> tuple[float, float]:
    """A slope and an offset. With few examples they stay near no change."""
    evidence = np.stack([logits, np.ones_like(logits)], 1)
    slope, offset = _fit_logistic(evidence, right, np.array([1.0, 0.0]), 1.0).tolist()
    return round(max(slope, 0.1), 3), round(offset, 3)


def fit_by_label(
    evidence: Mapping[str, np.ndarray],
    right: Mapping[str, np.ndarray],
    prior: Sequence[float],
    stiffness: tuple[float, float],
) -> dict[str, np.ndarray]:
    """The weights that turn each label's rows of evidence into log-odds.

    A rare label's stay near those that fit all labels together.

    Args:
        stiffness: How strongly the shared weights are pulled to `prior`, and a label's to those.
    """
    rows, marks = (np.concatenate(list(part.values())) for part in (evidence, right))
    shared = _fit_logistic(rows, marks, np.array(prior), stiffness[0])
    return {
        label: _fit_logistic(evidence[label], right[label], shared, stiffness[1])
        for label in evidence
    }


def _fit_logistic(
    evidence: np.ndarray, right: np.ndarray, prior: np.ndarray, stiffness: float
) -> np.ndarray:
    """Logistic regression, pulled towards `prior`. The steps are damped so that none overshoots."""
    weights, pull = prior, stiffness * np.eye(len(prior))
    for _ in range(40):
        chances = sigmoid(evidence @ weights)
        slope = evidence.T @ (chances - right) + stiffness * (weights - prior)
        curvature = (evidence.T * chances * (1 - chances)) @ evidence + pull
        weights = weights - np.linalg.solve(curvature, slope).clip(-1, 1) / 2
    return weights
