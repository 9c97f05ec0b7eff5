"""Scores what a director reads in some shots against SoccerNet's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from touchline.broadcast.director import NEAR_SECONDS, Director, as_cards
from touchline.domain.shot import Shot
from touchline.formats.soccernet import Half
from touchline.metrics.replays import ReplayScore, score_replays
from touchline.metrics.spotting import Halves, Spots, SpottingScore, score_spotting
from touchline.system.progress import track


@dataclass(frozen=True)
class ShownScore:
    """How one label's shown events fare, from 0 to 100. A right one is within 10 s of the truth.

    Attributes:
        mean_score: What the model promised. Where it is calibrated, this equals `precision`.
    """

    shown: int
    precision: float
    recall: float
    mean_score: float


@dataclass(frozen=True)
class BroadcastScore:
    spotting: SpottingScore
    replays: ReplayScore
    shown: dict[str, ShownScore]


def score_shots(
    director: Director, shots: Sequence[Sequence[Shot]], halves: Sequence[Half]
) -> BroadcastScore:
    """Read each list of shots, and score the result against its half.

    Shots are on their half's clock. Where they cover only a part of it, only that part is scored.
    """
    events, replays, true_events, true_replays = [], [], [], []
    for found, half in track(list(zip(shots, halves, strict=True)), "Reading the director"):
        start, end = (found[0].start, found[-1].end) if found else (0, 0)
        read = director.read(found)
        events.append(read[0])
        replays.append(read[1])
        true_events.append([event for event in half.events if start <= event.time <= end])
        true_replays.append([replay for replay in half.replays if start <= replay.middle <= end])
    ends = [found[-1].end if found else 0 for found in shots]
    return BroadcastScore(
        score_spotting(true_events, events),
        score_replays(true_replays, replays, list(map(director.shown_replays, replays)), ends),
        score_shown(true_events, list(map(director.shown, events)), director.settings.thresholds),
    )


def score_shown(truth: Halves, shown: Halves, labels: Mapping[str, float]) -> dict[str, ShownScore]:
    truth, scores = [as_cards(half) for half in truth], {}
    for label in labels:
        spots = Spots(truth, shown, label)
        right, count = int(spots.hits(2 * NEAR_SECONDS).sum()), len(spots.predicted)
        shares = np.array([right, right, spots.scores.sum()]) / np.maximum(
            [count, len(spots.truth), count], 1
        )
        scores[label] = ShownScore(count, *(100 * shares).tolist())
    return scores
