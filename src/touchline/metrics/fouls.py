"""The VARS paper's and the challenge's scores for a classification task, from 0 to 100."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from touchline.metrics.bootstrap import Estimate, bootstrap

NO_ANSWER = -1


@dataclass(frozen=True)
class Marks:
    """One task's answers, marked. Each array has a row for every action.

    Attributes:
        truth: Indices into `classes`.
        predicted: The same, or NO_ANSWER.
        right: Whether the answer earns the point. The challenge has cases where this is not
            `truth == predicted`.
        constant_right: Shape (actions, classes): the same for always guessing each class.
        groups: Rows of one group are alike, so the intervals draw them together.
        runner_up: The second likeliest class, where scores are known.
    """

    classes: Sequence[str]
    truth: np.ndarray
    predicted: np.ndarray
    right: np.ndarray
    constant_right: np.ndarray
    groups: Sequence[Hashable]
    runner_up: np.ndarray | None = None


@dataclass(frozen=True)
class Baseline:
    """The scores of always guessing the commonest class, then the next commonest."""

    guess: str
    accuracy: float
    top_2: float
    balanced_accuracy: float


@dataclass(frozen=True)
class TaskScores:
    """`confusion` has a row for each true class and a column for each predicted one.

    Balanced accuracy is the mean recall of the classes that occur. The others are `absent`.
    """

    accuracy: Estimate
    top_2: Estimate | None
    balanced_accuracy: Estimate
    baseline: Baseline
    classes: list[str]
    support: list[int]
    absent: list[str]
    confusion: list[list[int]]


def balanced_accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The mean recall, from 0 to 1, of the class indices that occur in `truth`."""
    return _mean_recall(truth, truth == predicted)


def score_task(marks: Marks) -> TaskScores:
    count = len(marks.classes)
    support = np.bincount(marks.truth, minlength=count)
    answered = marks.predicted != NO_ANSWER
    confusion = np.zeros((count, count), int)
    np.add.at(confusion, (marks.truth[answered], marks.predicted[answered]), 1)
    return TaskScores(
        accuracy=_share(marks.right, marks),
        top_2=None if marks.runner_up is None else _share(_in_top_two(marks), marks),
        balanced_accuracy=mean_balanced_accuracy([marks]),
        baseline=_baseline(marks, support),
        classes=list(marks.classes),
        support=support.tolist(),
        absent=[name for name, seen in zip(marks.classes, support, strict=True) if not seen],
        confusion=confusion.tolist(),
    )


def mean_balanced_accuracy(tasks: Sequence[Marks]) -> Estimate:
    """Over the type and the sanction of the same actions, this is the leaderboard value."""

    def score(rows: np.ndarray) -> float:
        recalls = [_mean_recall(task.truth[rows], task.right[rows]) for task in tasks]
        return 100 * sum(recalls) / len(recalls)

    return bootstrap(score, tasks[0].groups)


def _in_top_two(marks: Marks) -> np.ndarray:
    return marks.right | (marks.truth == marks.predicted) | (marks.truth == marks.runner_up)


def _share(right: np.ndarray, marks: Marks) -> Estimate:
    return bootstrap(lambda rows: 100 * right[rows].mean(), marks.groups)


def _mean_recall(truth: np.ndarray, right: np.ndarray) -> float:
    support, hits = np.bincount(truth), np.bincount(truth, weights=right)
    return float(np.mean(hits[support > 0] / support[support > 0]))


def _baseline(marks: Marks, support: np.ndarray) -> Baseline:
    first, second = np.argsort(-support, kind="stable")[:2]
    right = marks.constant_right[:, first]
    return Baseline(
        guess=marks.classes[first],
        accuracy=100 * float(right.mean()),
        top_2=100 * float((right | np.isin(marks.truth, (first, second))).mean()),
        balanced_accuracy=100 * _mean_recall(marks.truth, right),
    )
