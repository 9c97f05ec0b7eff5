"""SoccerNet-v2's average-mAP for action spotting, with every rounding of its evaluator."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from touchline.domain.event import Event
from touchline.domain.labels import SOCCERNET_NAMES

# A tolerance is the whole width of the window around a labelled event, in seconds.
LOOSE = tuple(range(5, 65, 5))
TIGHT = tuple(range(1, 6))

_BINS_A_SECOND = 2
_LAST_BIN = 120 * 60 * _BINS_A_SECOND - 1
_HALF_STRIDE = 2 * (_LAST_BIN + 1)  # far enough apart that no tolerance reaches the next half
_THRESHOLDS = np.linspace(0, 1, 200)
_RECALLS = np.arange(11) / 10

Halves = Sequence[Sequence[Event]]


@dataclass(frozen=True)
class LabelScore:
    """One label's average precision, from 0 to 100, and how many labelled events it rests on."""

    loose: float
    tight: float
    events: int


@dataclass(frozen=True)
class SpottingScore:
    """Means over all labels, from 0 to 100. As officially, a label without events scores 0."""

    loose: float
    tight: float
    labels: dict[str, LabelScore]


def score_spotting(
    truth: Halves, predicted: Halves, labels: Iterable[str] = SOCCERNET_NAMES
) -> SpottingScore:
    """Score events by their `label`, `time` and `score`. Each argument has one list a half."""
    scores = {}
    for label in labels:
        spots = Spots(truth, predicted, label)
        loose, tight = spots.average_precision(LOOSE), spots.average_precision(TIGHT)
        scores[label] = LabelScore(loose, tight, spots.events)
    return SpottingScore(
        float(np.mean([score.loose for score in scores.values()])),
        float(np.mean([score.tight for score in scores.values()])),
        scores,
    )


class Spots:
    """One label's labelled and predicted events, in half-second bins, with all halves in a row.

    Attributes:
        events: The number of labelled events.
        scores: The score of each prediction that counts.
        halves: The index of each such prediction's half.
    """

    def __init__(self, truth: Halves, predicted: Halves, label: str) -> None:
        if len(truth) != len(predicted):
            raise ValueError(f"{len(truth)} labelled halves, but {len(predicted)} predicted")
        self._truth = sorted(_binned(truth, label))
        found = {place: score for place, score in _binned(predicted, label).items() if score >= 0}
        self._places = sorted(found)
        self._scores = [found[place] for place in self._places]
        self.events = len(self._truth)
        self.scores = np.array(self._scores)
        self.halves = np.array(self._places, int) // _HALF_STRIDE

    def hits(self, tolerance: float) -> np.ndarray:
        """Which predictions are right: each event in turn claims the best one left in reach."""
        reach = tolerance * _BINS_A_SECOND / 2
        claimed: set[int] = set()
        for place in self._truth:
            near = range(
                bisect_left(self._places, place - reach), bisect_right(self._places, place + reach)
            )
            if free := [index for index in near if index not in claimed]:
                claimed.add(max(free, key=self._scores.__getitem__))
        hits = np.zeros(len(self._places), bool)
        hits[list(claimed)] = True
        return hits

    def average_precision(self, tolerances: Sequence[float]) -> float:
        """From 0 to 100, averaged over two or more tolerances by the trapezoid rule."""
        curve = [self._eleven_point(self.hits(tolerance)) for tolerance in tolerances]
        return 100 * float(np.trapezoid(curve)) / (len(curve) - 1)

    def _eleven_point(self, hits: np.ndarray) -> float:
        right, kept = _at_each_threshold(self.scores[hits]), _at_each_threshold(self.scores)
        precision, recall = right / np.maximum(kept, 1), right / max(self.events, 1)
        return float(np.where(recall >= _RECALLS[:, None], precision, 0).max(axis=1).mean())


def _binned(halves: Halves, label: str) -> dict[int, float]:
    """The score in each occupied bin. The last event given wins a bin, not the best."""
    return {
        index * _HALF_STRIDE + min(int(_BINS_A_SECOND * event.time), _LAST_BIN): (
            1.0 if event.score is None else event.score
        )
        for index, events in enumerate(halves)
        for event in events
        if event.label == label
    }


def _at_each_threshold(scores: np.ndarray) -> np.ndarray:
    return len(scores) - np.searchsorted(np.sort(scores), _THRESHOLDS)
