"""SoccerDB's measures, against scikit-learn, sums done by hand, and their definitions as loops."""

import math

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_curve

from touchline.domain.event import Event
from touchline.metrics.localisation import match_detections, score_detections, score_proposals
from touchline.metrics.overlap import soft_nms
from touchline.metrics.recognition import mean_average_precision, score_labels


def with_background(truth):
    return np.column_stack([~truth.any(1), truth.astype(bool)])


def event(start, end, score=None, label="goal"):
    return Event(start, end, label, start, score)


def iou(a, b):
    return a.overlap(b) / (a.duration + b.duration - a.overlap(b))


def random_clips(seed, clips=12):
    """Events, and guesses that lie near them or anywhere. Some clips lack one or the other."""
    random, truth, found = np.random.default_rng(seed), [], []
    for _ in range(clips):
        starts = random.uniform(0, 30, random.integers(5))
        truth.append(
            [event(s, s + random.uniform(2, 9), None, random.choice(["a", "b"])) for s in starts]
        )
        guesses = []
        for _ in range(random.choice([0, 3, 40, 170])):
            near = random.choice([*truth[-1], event(*sorted(random.uniform(0, 40, 2)))])
            start, end = sorted(random.normal([near.start, near.end], 1.5))
            guesses.append(event(start, end, random.random(), random.choice(["a", "b", "c"])))
        found.append(guesses)
    return truth, found


@pytest.mark.parametrize("decimals", [1, 9])
def test_average_precision_is_scikit_learns_with_and_without_ties(decimals):
    random = np.random.default_rng(0)
    truth = with_background(random.random((500, 3)) < [0.02, 0.1, 0.3])
    scores = (random.random(truth.shape) + 0.3 * truth).round(decimals)
    result = score_labels(truth, scores, ["background", "a", "b", "c"])
    wanted = 100 * average_precision_score(truth, scores, average=None)
    assert [each.average_precision for each in result.labels.values()] == pytest.approx(wanted)
    assert result.mean == pytest.approx(wanted.mean()) == mean_average_precision(truth, scores)
    precision, recall, _ = precision_recall_curve(truth[:, 3], scores[:, 3])
    assert result.labels["c"].curve[50] == pytest.approx(
        100 * precision[recall >= 0.5][-1], abs=0.01
    )


def test_a_label_without_examples_has_no_score_and_leaves_the_mean_alone():
    truth = with_background(np.array([[1, 0], [0, 0], [1, 0]]))
    assert truth[:, 0].tolist() == [False, True, False]
    scores = np.array([[0.1, 0.9, 0.5], [0.8, 0.5, 0.5], [0.3, 0.2, 0.5]])
    result = score_labels(truth, scores, ["background", "goal", "card"])
    assert result.labels["card"].average_precision is None
    assert result.mean == pytest.approx(100 * (1 + (1 + 2 / 3) / 2) / 2)


def test_detection_map_worked_out_by_hand():
    truth = [[event(0, 10), event(20, 30)], [event(0, 10)]]
    found = [
        [event(0, 10, 0.9), event(1, 10, 0.8), event(20, 25, 0.6), event(20, 30, 0.99, "foul")],
        [event(0, 6.5, 0.7)],
    ]
    # Down the ranking: right, a duplicate, IoU 0.65, IoU 0.5.
    result = score_detections(truth, found)
    wanted = [(1 + 3 / 4 + 3 / 4) / 3] * 3 + [(1 + 2 / 3) / 3, 1 / 3]
    assert list(result.by_overlap.values()) == pytest.approx(100 * np.array(wanted))
    assert result.mean == pytest.approx(100 * np.mean(wanted))
    assert match_detections(truth, found).tolist() == [[True, False, True, False, True]]


def looped_average_precision(truth, found, label, least):
    ranked = [(e, n) for n, clip in enumerate(found) for e in clip if e.label == label]
    free = [[e for e in clip if e.label == label] for clip in truth]
    examples, precisions = sum(map(len, free)), []
    for place, (guess, clip) in enumerate(sorted(ranked, key=lambda pair: -pair[0].score), 1):
        best = max(free[clip], key=lambda e: iou(e, guess), default=None)
        if best and iou(best, guess) >= least:
            free[clip].remove(best)
            precisions.append((len(precisions) + 1) / place)
    return 100 * sum(max(precisions[n:]) for n in range(len(precisions))) / examples


@pytest.mark.parametrize("seed", range(4))
def test_detection_map_is_that_of_the_definition(seed):
    truth, found = random_clips(seed)
    for least, value in score_detections(truth, found).by_overlap.items():
        wanted = np.mean([looped_average_precision(truth, found, label, least) for label in "ab"])
        assert value == pytest.approx(wanted)


def test_average_recall_worked_out_by_hand():
    truth = [[event(0, 10)], [event(0, 10)], []]
    found = [
        [event(0, 7.2, 0.9), event(0, 10, 0.1)],  # 5 of the 10 thresholds, then all
        [event(50, 60, 0.8), event(0, 5, 0.2)],  # none, then 1
        [event(0, 1, 0.5)],
    ]
    result = score_proposals(truth, found)
    assert result.recall == pytest.approx({1: 25, 10: 55, 50: 55, 100: 55})
    assert result.auc == pytest.approx((40 + 98 * 55) / 100)


@pytest.mark.parametrize("seed", range(4))
def test_average_recall_is_that_of_the_definition(seed):
    truth, found = random_clips(seed)
    clips = [pair for pair in zip(truth, found, strict=True) if pair[0]]
    total = sum(len(guesses) for _, guesses in clips)
    for count, value in score_proposals(truth, found).recall.items():
        best = []
        for events, guesses in clips:
            kept = sorted(guesses, key=lambda e: -e.score)[
                : len(guesses) * count * len(clips) // total
            ]
            best += [max((iou(e, guess) for guess in kept), default=0) for e in events]
        assert value == pytest.approx(100 * np.mean(np.c_[best] >= np.arange(50, 100, 5) / 100))


def test_nothing_found_or_nothing_to_find_scores_zero():
    for truth, found in (([[event(0, 5)]], [[]]), ([[]], [[event(0, 5, 0.5)]]), ([], [])):
        assert score_detections(truth, found).mean == 0
        assert score_proposals(truth, found).auc == 0


def test_soft_nms_is_that_of_the_definition():
    random = np.random.default_rng(0)
    starts, scores = random.uniform(0, 200, 150), random.random(150)
    bounds = np.c_[starts, starts + random.uniform(1, 30, 150)]
    left, wanted = dict(enumerate(scores)), []
    while len(wanted) < 100:
        best = max(left, key=left.get)
        wanted.append((best, left.pop(best)))
        for other in left:
            left[other] *= math.exp(-(iou(event(*bounds[best]), event(*bounds[other])) ** 2) / 0.4)
    assert np.c_[soft_nms(bounds, scores, most=100)] == pytest.approx(np.array(wanted))
    assert len(soft_nms(bounds, scores, floor=0.5)[0]) == sum(score > 0.5 for _, score in wanted)
    assert len(soft_nms(np.zeros((0, 2)), np.zeros(0))[0]) == 0
