"""SoccerNet-v2's average-mAP for action spotting, with every rounding of its evaluator."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from touchline.domain.event import Event
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.metrics.bootstrap import Estimate, bootstrap

# A tolerance is the whole width of the window around a labelled event, in seconds.
LOOSE = tuple(range(5, 65, 5))
TIGHT = tuple(range(1, 6))

_BINS_A_SECOND = 2
_LAST_BIN = 120 * 60 * _BINS_A_SECOND - 1
_HALF_STRIDE = 2 * (_LAST_BIN + 1)  # far enough apart that no tolerance reaches the next half
_THRESHOLDS = np.linspace(0, 1, 200)
_RECALLS = np.arange(11) / 10
_UNSHOWN_SCALE = 17 / 13  # officially, four labels are taken never to go unshown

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

    def loose_over(self, fewest_events: int) -> float:
        """The loose score over only the labels with this many events; steadier on a few halves."""
        scores = [score.loose for score in self.labels.values() if score.events >= fewest_events]
        return sum(scores) / max(len(scores), 1)


def score_spotting(
    truth: Halves, predicted: Halves, labels: Iterable[str] = SOCCERNET_NAMES
) -> SpottingScore:
    """Score events by their `label`, `time` and `score`. Each argument has one list a half."""
    return Spotting(truth, predicted, labels).score()


class Spotting:
    """Predictions set against the truth, to be scored in several ways."""

    def __init__(
        self, truth: Halves, predicted: Halves, labels: Iterable[str] = SOCCERNET_NAMES
    ) -> None:
        self._spots = {label: Spots(truth, predicted, label) for label in labels}

    def score(self) -> SpottingScore:
        scores = {
            label: LabelScore(
                spots.tally(LOOSE).average_precision(),
                spots.tally(TIGHT).average_precision(),
                len(spots.truth),
            )
            for label, spots in self._spots.items()
        }
        return SpottingScore(
            float(np.mean([score.loose for score in scores.values()])),
            float(np.mean([score.tight for score in scores.values()])),
            scores,
        )

    def by_visibility(self, is_visible: Callable[..., bool]) -> dict[str, float]:
        """The official scores over the events that the broadcast showed, and those it did not."""
        scores = {}
        for name, tolerances in (("loose", LOOSE), ("tight", TIGHT)):
            parts = [spots.tally_parts(tolerances, is_visible) for spots in self._spots.values()]
            visible, unshown = np.mean([[t.average_precision() for t in two] for two in parts], 0)
            scores[f"{name}_visible"] = float(visible)
            scores[f"{name}_unshown"] = float(unshown) * _UNSHOWN_SCALE
        return scores

    def loose_interval(self, matches: Sequence[Hashable]) -> Estimate:
        """The loose score with its interval. `matches` names the match of each half."""
        tallies = [spots.tally(LOOSE) for spots in self._spots.values()]
        return bootstrap(
            lambda halves: float(np.mean([tally.average_precision(halves) for tally in tallies])),
            matches,
            rounds=200,
        )


class _Tally(NamedTuple):
    """For each half: hits by tolerance and threshold, predictions by threshold, and events."""

    right: np.ndarray
    kept: np.ndarray
    events: np.ndarray

    def average_precision(self, halves: np.ndarray | None = None) -> float:
        """At 11 recalls, averaged over the tolerances by the trapezoid rule."""
        count = len(self.events)
        times = np.ones(count) if halves is None else np.bincount(halves, minlength=count)
        # Single precision holds these counts exactly, and halves the time of an interval.
        right, kept, events = (
            (times.astype(np.float32) @ part.reshape(count, -1))
            .reshape(part.shape[1:])
            .astype(float)
            for part in self
        )
        precision, recall = right / np.maximum(kept, 1), right / np.maximum(events, 1)
        curve = np.where(recall >= _RECALLS[:, None, None], precision, 0).max(axis=2).mean(axis=0)
        return 100 * float(np.trapezoid(curve)) / (len(curve) - 1)


class Spots:
    """One label's events in half-second bins, with all halves in a row.

    Attributes:
        truth: The labelled event in each occupied bin.
        predicted: The predictions that count, in order.
        scores: Their scores; 1 for a person's event.
    """

    def __init__(self, truth: Halves, predicted: Halves, label: str) -> None:
        if len(truth) != len(predicted):
            raise ValueError(f"{len(truth)} labelled halves, but {len(predicted)} predicted")
        found = {k: event for k, event in _binned(predicted, label).items() if _score(event) >= 0}
        self.truth, self.predicted = _binned(truth, label), list(found.values())
        self.scores = np.array([_score(event) for event in self.predicted])
        self._places, self._halves = np.array(list(found), int), len(truth)
        self._hits: dict[float, np.ndarray] = {}

    def hits(self, tolerance: float) -> np.ndarray:
        """Which predictions are right: each event in turn claims the best one left in reach."""
        if tolerance not in self._hits:
            reach, events = tolerance * _BINS_A_SECOND / 2, np.array(list(self.truth), int)
            firsts = np.searchsorted(self._places, events - reach)
            ends = np.searchsorted(self._places, events + reach, "right")
            # Most events have one prediction in reach, and no rival for it; those need no loop.
            apart = np.concatenate([[True], ends[:-1] <= firsts[1:], [True]])
            plain = (ends - firsts == 1) & apart[:-1] & apart[1:]
            contested, scores = (ends > firsts) & ~plain, self.scores.tolist()
            claimed = set(firsts[plain].tolist())
            for near in map(range, firsts[contested].tolist(), ends[contested].tolist()):
                if free := [index for index in near if index not in claimed]:
                    claimed.add(max(free, key=scores.__getitem__))
            self._hits[tolerance] = (
                np.bincount(np.array(list(claimed), int), minlength=len(scores)) > 0
            )
        return self._hits[tolerance]

    def tally(self, tolerances: Sequence[float]) -> _Tally:
        return self._tally(tolerances, np.ones(len(self.truth), bool), np.isfinite(self.scores))

    def tally_parts(
        self, tolerances: Sequence[float], is_visible: Callable[..., bool]
    ) -> tuple[_Tally, _Tally]:
        """Visible, then unshown. A prediction goes with the nearest event in its half."""
        visible = np.array([is_visible(event) for event in self.truth.values()], bool)
        seen = np.zeros(len(self._places), bool)
        truth, places = np.array(list(self.truth), int), self._places
        for half in np.unique(truth // _HALF_STRIDE):
            ours, theirs = places // _HALF_STRIDE == half, truth // _HALF_STRIDE == half
            borders = (truth[theirs][1:] + truth[theirs][:-1]) // 2
            seen[ours] = visible[theirs][np.searchsorted(borders, places[ours], "right")]
        return self._tally(tolerances, visible, seen), self._tally(tolerances, ~visible, ~seen)

    def _tally(self, tolerances: Sequence[float], events: np.ndarray, found: np.ndarray) -> _Tally:
        shape = (self._halves, len(_THRESHOLDS))
        levels = np.searchsorted(_THRESHOLDS, self.scores, "right") - 1
        cells = np.ravel_multi_index((self._places // _HALF_STRIDE, levels), shape)

        def at_each_threshold(chosen: np.ndarray) -> np.ndarray:
            counts = np.bincount(cells[chosen], minlength=np.prod(shape)).reshape(shape)
            return counts[:, ::-1].cumsum(axis=1, dtype=np.float32)[:, ::-1].copy()

        right = [at_each_threshold(found & self.hits(tolerance)) for tolerance in tolerances]
        halves = np.array(list(self.truth), int)[events] // _HALF_STRIDE
        return _Tally(
            np.stack(right, axis=1), at_each_threshold(found), np.bincount(halves, None, shape[0])
        )


def _score(event: Event) -> float:
    return 1.0 if event.score is None else event.score


def _binned(halves: Halves, label: str) -> dict[int, Event]:
    """The event in each occupied bin, in order. The last one given wins a bin, not the best."""
    bins = {
        index * _HALF_STRIDE + min(int(_BINS_A_SECOND * event.time), _LAST_BIN): event
        for index, events in enumerate(halves)
        for event in events
        if event.label == label
    }
    return dict(sorted(bins.items()))
