"""Scores and calibrates a network by its answers on incidents that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from touchline.fouls.judge import softmax
from touchline.fouls.settings import Head
from touchline.metrics.fouls import balanced_accuracy
from touchline.training.fouls.examples import Classes, Example, target_rows

TEMPERATURES = np.geomspace(100, 0.25, 121)
# A top probability must be this far along the way from chance to certainty to be an answer.
LEAST_LEAD = 0.1
# A class is told apart if this share of its examples is found, and of its finds is right.
LEAST_RECALL = 0.5
FEWEST_VIEWS_FOR_LIKENESS = 100


@dataclass(frozen=True)
class Unseen:
    """Each task's logits for `examples`, and the likeness of each of their views."""

    classes: Classes
    examples: list[Example]
    logits: dict[str, np.ndarray]
    likeness: np.ndarray

    @classmethod
    def join(cls, parts: Sequence["Unseen"]) -> "Unseen":
        classes = parts[0].classes
        logits = {task: np.concatenate([part.logits[task] for part in parts]) for task in classes}
        examples = [one for part in parts for one in part.examples]
        return cls(classes, examples, logits, np.concatenate([part.likeness for part in parts]))

    def answers(self, task: str) -> tuple[np.ndarray, np.ndarray]:
        """The true and the predicted class of the examples whose label leaves no doubt."""
        targets = target_rows(self.examples, task, self.classes[task])
        certain = targets.max(1) == 1
        return targets[certain].argmax(1), self.logits[task][certain].argmax(1)

    def scores(self) -> dict[str, float]:
        """Balanced accuracy, for each task that has a label here."""
        answers = {task: self.answers(task) for task in self.classes}
        return {task: balanced_accuracy(*pair) for task, pair in answers.items() if len(pair[0])}

    def mean_score(self) -> float:
        return float(np.mean([*self.scores().values()] or 0))

    def told_apart(self, task: str) -> list[str]:
        """Drop the class that is found worst, until those that are left are all found well."""
        labels = self.classes[task]
        targets = target_rows(self.examples, task, labels)
        kept = list(range(len(labels)))
        while len(kept) > 1:
            truth = targets[:, kept]
            guesses = np.eye(len(kept))[self.logits[task][:, kept].argmax(1)]
            confusion = truth.T @ guesses
            found = confusion.diagonal() / np.maximum(confusion.sum(0), confusion.sum(1)).clip(1)
            if found.min() >= LEAST_RECALL:
                return [labels[index] for index in kept]
            del kept[found.argmin()]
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
        losses = [
            -(targets * np.log(softmax(self.logits[task] / temperature) + 1e-12)).sum()
            for temperature in TEMPERATURES
        ]
        least = 1 / len(labels) + LEAST_LEAD * (1 - 1 / len(labels))
        return Head(labels=tuple(labels), temperature=TEMPERATURES[np.argmin(losses)], least=least)

    def least_likeness(self) -> float:
        """A little below nearly every unseen view. A few views cannot show where that is."""
        if len(self.likeness) < FEWEST_VIEWS_FOR_LIKENESS:
            return -1.0
        low, middle = np.percentile(self.likeness, [1, 50])
        return float(low - 0.25 * (middle - low))


def class_weights(targets: np.ndarray) -> np.ndarray:
    """Factors that give every class that occurs in (examples, classes) the same total."""
    totals = targets.sum(0)
    even = totals.sum() / max(1, np.count_nonzero(totals))
    return np.divide(even, totals, np.zeros_like(totals), where=totals > 0)
