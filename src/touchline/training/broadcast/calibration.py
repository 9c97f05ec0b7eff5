"""Chooses, on the validation matches, what scores mean and which are worth showing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from touchline.broadcast.director import NEAR_SECONDS, DirectorSettings, as_cards, fold_cards
from touchline.broadcast.reading import UNCALIBRATED, EventNetwork, Reading
from touchline.domain.labels import CARD, SOCCERNET_NAMES
from touchline.formats.soccernet import Half
from touchline.metrics.spotting import Halves, Spots
from touchline.training.broadcast.examples import draw_mistakes
from touchline.training.broadcast.labelled import LabelledEdit
from touchline.training.calibration import fit_by_label


class _Bar(NamedTuple):
    """What a label's events must clear to be shown: each a score, and together a precision."""

    score: float
    precision: float


# What a match report would tell is worth a click at worse odds than a routine stoppage.
_NOTABLE = {"goal", "penalty", CARD, "foul", "offside", "substitution"}
_NOTABLE |= {"shot-on-target", "shot-off-target"}
_NOTABLE_BAR, _ROUTINE_BAR = _Bar(0.35, 0.4), _Bar(0.5, 0.65)
_LEAST_RECALL = 0.1
_THRESHOLDS = np.arange(5, 100, 5) / 100
_READINGS = 3  # of each half
_FEWEST_RIGHT = 4 * _READINGS
_STIFFNESS = 10.0 * _READINGS


def choose_settings(network: EventNetwork, halves: Sequence[Half], seed: int) -> DirectorSettings:
    """Read the halves with a detector's mistakes, and without their start.

    Every labelled half starts with a kick-off, which a user's recording need not.
    """
    random = np.random.default_rng(seed)
    excerpts = [
        LabelledEdit.of(half).excerpt(random.uniform(0.005, 0.03) * half.shots[-1].end, np.inf)
        for half in halves
        for _ in range(_READINGS)
    ]
    readings = [Reading(draw_mistakes(random).spoil(x.edit, random), network) for x in excerpts]
    truth = [excerpt.events() for excerpt in excerpts]
    calibration = calibrate(readings, truth)
    events = [reading.events(calibration) for reading in readings]
    return DirectorSettings(calibration=calibration, thresholds=choose_thresholds(events, truth))


def calibrate(readings: Sequence[Reading], truth: Halves) -> dict[str, tuple[float, float, float]]:
    peaks = [reading.peaks() for reading in readings]
    events = [reading.events(UNCALIBRATED) for reading in readings]
    evidence, hits = {}, {}
    for label in SOCCERNET_NAMES:
        spots = Spots(truth, events, label)
        hit = dict(zip(map(id, spots.predicted), spots.hits(2 * NEAR_SECONDS), strict=True))
        ours = [event for half in events for event in half if event.label == label]
        hits[label] = np.array([hit.get(id(event), False) for event in ours], float)
        evidence[label] = np.concatenate([half[label].evidence for half in peaks])
    fitted = fit_by_label(evidence, hits, UNCALIBRATED["goal"], (_STIFFNESS, _STIFFNESS))
    return {label: tuple(weights.round(4).tolist()) for label, weights in fitted.items()}


def choose_thresholds(events: Halves, truth: Halves) -> dict[str, float]:
    """The lowest score that clears each label's bar, where that still finds a useful share."""
    folded, truth = [fold_cards(half) for half in events], [as_cards(half) for half in truth]
    thresholds = {}
    for label in sorted({event.label for half in truth for event in half}):
        spots = Spots(truth, folded, label)
        kept = spots.scores >= _THRESHOLDS[:, None]
        right = (kept & spots.hits(2 * NEAR_SECONDS)).sum(axis=1)
        enough = right >= max(_FEWEST_RIGHT, _LEAST_RECALL * len(spots.truth))
        bar = _NOTABLE_BAR if label in _NOTABLE else _ROUTINE_BAR
        precise = right >= bar.precision * kept.sum(axis=1)
        if (good := enough & precise & (bar.score <= _THRESHOLDS)).any():
            thresholds[label] = float(_THRESHOLDS[good.argmax()])
    return thresholds
