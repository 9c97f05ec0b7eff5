"""Average precision of labels given to whole segments: SoccerDB's Tables 6, 8 and 9."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from touchline.metrics.average_precision import area, precision_recall, sampled_curve

FEW_EXAMPLES = 10


@dataclass(frozen=True)
class LabelScore:
    """From 0 to 100.

    Attributes:
        average_precision: None where there was no example to find.
        curve: The precision at recalls of 0, 1, ... 100%.
    """

    examples: int
    average_precision: float | None
    curve: tuple[float, ...] = field(default=(), repr=False)

    @property
    def has_few_examples(self) -> bool:
        return self.examples < FEW_EXAMPLES


@dataclass(frozen=True)
class LabelScores:
    """`mean` is over the labels that have examples, and 0 where none has."""

    mean: float
    labels: dict[str, LabelScore]


def score_labels(truth: np.ndarray, scores: np.ndarray, labels: Sequence[str]) -> LabelScores:
    """`truth` and `scores` are (segments, labels). Background counts if it is a column."""
    columns = zip(labels, truth.T, scores.T, strict=True)
    scored = {label: _score_column(right, values) for label, right, values in columns}
    return LabelScores(mean_score(scored.values()), scored)


def mean_average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    return mean_score(map(_score_column, truth.T, scores.T))


def mean_score(scores: Iterable[LabelScore]) -> float:
    values = [each.average_precision for each in scores if each.average_precision is not None]
    return sum(values) / max(len(values), 1)


def label_score(examples: int, rankings: Sequence[tuple[np.ndarray, np.ndarray]]) -> LabelScore:
    """The mean over some rankings of one label, each given as precision and recall."""
    if not examples:
        return LabelScore(0, None)
    curve = 100 * np.mean([sampled_curve(*ranking) for ranking in rankings], 0)
    value = 100 * float(np.mean([area(*ranking) for ranking in rankings]))
    return LabelScore(examples, value, tuple(curve.round(2).tolist()))


def _score_column(truth: np.ndarray, scores: np.ndarray) -> LabelScore:
    return label_score(int(np.count_nonzero(truth)), [precision_recall(truth, scores)])
