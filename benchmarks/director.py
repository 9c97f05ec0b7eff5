"""Scores the broadcast model on the annotators' shot lists. Needs TOUCHLINE_TEST_DATA.

Usage: python benchmarks/director.py [--model M] [--split valid]
"""

import argparse
import os
from pathlib import Path

import numpy as np

from touchline import evaluate_spotting, open_model
from touchline.broadcast.director import NEAR_SECONDS, Director
from touchline.broadcast.mistakes import CONDITIONS
from touchline.broadcast.scoring import score_shots, score_shown
from touchline.broadcast.timeline import Edit
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.formats.soccernet import SoccerNet
from touchline.metrics.bootstrap import bootstrap
from touchline.metrics.replays import score_replays
from touchline.metrics.spotting import Spots, Spotting, score_spotting
from touchline.training.broadcast.labelled import LabelledEdit

DATA = Path(os.environ["TOUCHLINE_TEST_DATA"], "soccernet")
BANDS = (0.05, 0.2, 0.4, 0.6, 0.8, 1.0)


def targets(director, halves):
    events, replays = zip(*(director.read(half.shots) for half in halves), strict=True)
    truth, matches = [half.events for half in halves], [half.match for half in halves]
    for name, labels, target in (
        ("Loose average-mAP", SOCCERNET_NAMES, 43),
        ("Goals", ["goal"], 88),
    ):
        score = Spotting(truth, events, labels).loose_interval(matches)
        print(f"{name}: {score:.1f} (target: {target})")

    def replay_ap(chosen):
        true, ends = zip(
            *((halves[i].replays, halves[i].shots[-1].end) for i in chosen), strict=True
        )
        none = [[]] * len(chosen)
        return score_replays(true, [replays[i] for i in chosen], none, ends).average_precision

    print(f"Replay AP: {bootstrap(replay_ap, matches, rounds=100):.1f} (target: 94)")


def under_mistakes(director, halves):
    for name, mistakes in CONDITIONS.items():
        random = np.random.default_rng(0)
        shots = [mistakes.spoil(Edit.of(half.shots), random).shots() for half in halves]
        score = score_shots(director, shots, halves)
        each = ", ".join(f"{k} {score.spotting.labels[k].loose:.1f}" for k in ("goal", "foul"))
        print(
            f"Mistakes {name}: loose {score.spotting.loose:.1f}, {each}, "
            f"replay AP {score.replays.average_precision:.1f}; {promise(score.shown)}"
        )


def promise(shown):
    rows = np.array([(one.shown, one.mean_score, one.precision) for one in shown.values()])
    score, right = np.average(rows[:, 1:], axis=0, weights=rows[:, 0])
    return f"{rows[:, 0].sum():.0f} shown, mean score {score:.0f}%, right {right:.0f}%"


def as_recorded(director, halves):
    """With few mistakes. The studio and the adverts are made up, as in training."""
    random, whole = np.random.default_rng(0), list(map(LabelledEdit.of, halves))
    matches = list(zip(whole[::2], whole[1::2], strict=True))

    def pause():
        return LabelledEdit.interval(900, random)

    recordings = {
        "Halves": whole,
        "Halves joined": [first.then(second) for first, second in matches],
        "With 15-minute breaks before, between and after": [
            pause().then(first).then(pause()).then(second).then(pause())
            for first, second in matches
        ],
        "10-minute excerpts": [
            half.excerpt(start, start + 600) for half in whole for start in range(120, 2000, 600)
        ],
    }
    for name, edits in recordings.items():
        events = [director.read(CONDITIONS["few"].spoil(x.edit, random).shots())[0] for x in edits]
        truth = [edit.events() for edit in edits]
        score = score_spotting(truth, events)
        shown = score_shown(truth, list(map(director.shown, events)), director.settings.thresholds)
        goals = score.labels["goal"].loose
        print(f"{name}: loose {score.loose:.1f}, goal {goals:.1f}; {promise(shown)}")


def calibration(director, halves):
    events = [director.read(half.shots)[0] for half in halves]
    spots = [Spots([half.events for half in halves], events, label) for label in SOCCERNET_NAMES]
    scores = np.concatenate([one.scores for one in spots])
    right = np.concatenate([one.hits(2 * NEAR_SECONDS) for one in spots])
    for band in range(1, len(BANDS)):
        chosen = np.searchsorted(BANDS, scores) == band
        print(
            f"Scores {BANDS[band - 1]}-{BANDS[band]}: {chosen.sum()} events, "
            f"mean {scores[chosen].mean():.0%}, right {right[chosen].mean():.0%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="broadcast")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    director, labels = Director(open_model(options.model)), SoccerNet(DATA)
    matches = labels.matches(options.split, every_shot_labelled=True)
    halves = [half for match in matches for half in labels.halves(match)]
    print(f"{len(matches)} {options.split} matches; 95% intervals by drawing matches")
    for measure in (targets, under_mistakes, as_recorded, calibration):
        measure(director, halves)
    if options.split == "test":
        predictions = DATA / "netvlad-test-predictions.zip"
        score = evaluate_spotting(DATA, predictions=predictions, every_shot_labelled=True)
        print(f"NetVLAD there: loose {score.loose:.1f}, goal {score.labels['goal'].loose:.1f}")


if __name__ == "__main__":
    main()
