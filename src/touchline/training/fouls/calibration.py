"""Scores and calibrates a network by its answers on incidents that it did not learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from touchline.fouls.settings import Head
from touchline.metrics.bootstrap import Estimate, bootstrap
from touchline.metrics.fouls import balanced_accuracy
from touchline.models.probabilities import softmax
from touchline.training.fouls.examples import Classes, Example, target_rows

TEMPERATURES = np.geomspace(100, 0.25, 121)
# A top probability must be this far along the way from chance to certainty to be an answer.
LEAST_LEAD = 0.1
# A class is told apart if this share of its examples is found, and of its finds would be right
# among classes of one size.
LEAST_RECALL = 0.6
FEWEST_VIEWS_FOR_STRANGENESS = 100


@dataclass(frozen=True)
class Unseen:
    """Each task's logits for `examples`, and the strangeness of each of their views."""

    classes: Classes
    examples: list[Example]
    logits: dict[str, np.ndarray]
    strangeness: np.ndarray

    @classmethod
    def join(cls, parts: Sequence["Unseen"]) -> "Unseen":
        classes = parts[0].classes
        logits = {task: np.concatenate([part.logits[task] for part in parts]) for task in classes}
        examples = [one for part in parts for one in part.examples]
        return cls(classes, examples, logits, np.concatenate([part.strangeness for part in parts]))

    def _answers(self) -> Iterator[tuple[str, np.ndarray, np.ndarray, list[str]]]:
        """Each task's true and predicted classes and groups, where the label leaves no doubt."""
        for task, labels in self.classes.items():
            targets = target_rows(self.examples, task, labels)
            if len(rows := np.flatnonzero(targets.max(1) == 1)):
                groups = [self.examples[row].group for row in rows]
                yield task, targets[rows].argmax(1), self.logits[task][rows].argmax(1), groups

    def mean_score(self) -> float:
        """The mean balanced accuracy of the tasks that have a label here."""
        scores = [balanced_accuracy(truth, guess) for _, truth, guess, _ in self._answers()]
        return float(np.mean(scores or 0))

    def scores(self) -> dict[str, Estimate]:
        return {answers[0]: _estimate(*answers[1:]) for answers in self._answers()}

    def told_apart(self, task: str) -> list[str]:
        """Drop the rarest of the classes that are found badly, until none is left."""
        labels = self.classes[task]
        targets = target_rows(self.examples, task, labels)
        kept = list(range(len(labels)))
        while len(kept) > 1:
            truth = targets[:, kept]
            guesses = np.eye(len(kept))[self.logits[task][:, kept].argmax(1)]
            counts = truth.sum(0).clip(1)
            confusion = truth.T @ guesses / counts[:, None]
            badly = confusion.diagonal() < LEAST_RECALL * confusion.sum(0).clip(1)
            if not badly.any():
                return [labels[index] for index in kept]
            del kept[np.where(badly, counts, np.inf).argmin()]
        return []

    def head(self, task: str, balance: bool) -> Head:
        """With the temperature of least cross-entropy.

        As in Platt's scaling, the targets are softened by one example's worth for each class. So
        a few right answers make no certainty, and a task without labels here gives no answer.
        """
        labels = self.classes[task]
        targets = target_rows(self.examples, task, labels)
        targets *= class_weights(targets) if balance else 1
        targets += 1 / len(targets)
        cooled = (softmax((self.logits[task] / each).astype(float)) for each in TEMPERATURES)
        losses = [-(targets * np.log(shares + 1e-12)).sum() for shares in cooled]
        least = 1 / len(labels) + LEAST_LEAD * (1 - 1 / len(labels))
        return Head(labels=tuple(labels), temperature=TEMPERATURES[np.argmin(losses)], least=least)

    def most_strangeness(self) -> float | None:
        """A little above nearly every unseen view. A few views cannot show where that is."""
        if len(self.strangeness) < FEWEST_VIEWS_FOR_STRANGENESS:
            return None
        middle, high = np.percentile(self.strangeness, [50, 99])
        return float(high + 0.1 * (high - middle))


def _estimate(truth: np.ndarray, guess: np.ndarray, groups: list[str]) -> Estimate:
    return bootstrap(lambda rows: balanced_accuracy(truth[rows], guess[rows]), groups)


def class_weights(targets: np.ndarray) -> np.ndarray:
    """Factors that give every class that occurs in (examples, classes) the same total."""
    totals = targets.sum(0)
    even = totals.sum() / max(1, np.count_nonzero(totals))
    return np.divide(even, totals, np.zeros_like(totals), where=totals > 0)
