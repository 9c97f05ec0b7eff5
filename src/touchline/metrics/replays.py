"""Scores found replays, and their links to live events, against labelled ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from touchline.domain.event import Replay
from touchline.metrics.average_precision import average_precision

LINK_SECONDS = 5.0

Halves = Sequence[Sequence[Replay]]


@dataclass(frozen=True)
class ReplayScore:
    """All from 0 to 100.

    Attributes:
        average_precision: Over every second; a second outside all found replays scores 0.
        precision: The share of the shown seconds that are replays.
        recall: The share of the replayed seconds that are shown.
        link_precision: The share of links that land within 5 s of an event that the replay shows.
        link_recall: The share of labelled links that were made.
    """

    average_precision: float
    precision: float
    recall: float
    link_precision: float
    link_recall: float


def score_replays(
    truth: Halves, found: Halves, shown: Halves, durations: Sequence[float]
) -> ReplayScore:
    """Each argument has one item a half. `found` has every candidate, `shown` the likely ones."""
    replayed, scores, chosen = (
        np.concatenate([_each_second(*pair) for pair in zip(halves, durations, strict=True)])
        for halves in (truth, found, shown)
    )
    right = int(np.count_nonzero(replayed * chosen))
    return ReplayScore(
        100 * average_precision(replayed > 0, scores),
        100 * right / max(int(np.count_nonzero(chosen)), 1),
        100 * right / max(int(np.count_nonzero(replayed)), 1),
        100 * _share_confirmed(shown, truth),
        100 * _share_confirmed(truth, shown),
    )


def _each_second(replays: Sequence[Replay], duration: float) -> np.ndarray:
    times = np.arange(0.5, duration)
    scores = np.zeros(len(times))
    for replay in replays:
        scores[slice(*np.searchsorted(times, [replay.start, replay.end]))] = replay.score
    return scores


def _share_confirmed(claims: Halves, witnesses: Halves) -> float:
    confirmed = [
        any(
            other.live_time is not None
            and abs(other.live_time - replay.live_time) <= LINK_SECONDS
            and other.overlap(replay) > 0
            for other in others
        )
        for replays, others in zip(claims, witnesses, strict=True)
        for replay in replays
        if replay.live_time is not None
    ]
    return sum(confirmed) / max(len(confirmed), 1)
