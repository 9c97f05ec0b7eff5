"""ActivityNet's measures of spans, which SoccerDB uses: AR@AN with its area, and detection mAP.

Arguments have one item a clip: a segment, a stretch or a whole match. Scores run from 0 to 100.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from touchline.domain.event import Event
from touchline.domain.span import Span
from touchline.metrics.average_precision import area, envelope, precision_recall
from touchline.metrics.bootstrap import Estimate, bootstrap
from touchline.metrics.overlap import bounds_of, span_iou
from touchline.metrics.recognition import LabelScores, label_score, mean_score

DETECTION_OVERLAPS = (0.3, 0.4, 0.5, 0.6, 0.7)
PROPOSAL_OVERLAPS = tuple(percent / 100 for percent in range(50, 100, 5))
REPORTED_COUNTS = (1, 10, 50, 100)
MOST_PROPOSALS = 100
BLOCK_SECONDS = 20
ROUNDING = 1e-9  # an overlap of exactly a half counts at 0.5, wherever in a match it lies

Clips = Sequence[Sequence[Event]]


@dataclass(frozen=True)
class DetectionScores(LabelScores):
    """`mean` and `labels` average over the IoU thresholds; `by_overlap` is the mAP at each."""

    by_overlap: dict[float, float]


@dataclass(frozen=True)
class ProposalScores:
    """`recall` is AR at the paper's numbers of proposals a clip, and `curve` at 1 to 100.

    `recall_of_best` is AR with the best N of every clip. It differs from `recall` only where
    clips have unequal numbers of proposals.
    """

    examples: int
    recall: dict[int, float]
    auc: float
    recall_of_best: dict[int, float]
    curve: tuple[float, ...] = field(repr=False)


def score_detections(
    truth: Clips, found: Clips, labels: Sequence[str] | None = None
) -> DetectionScores:
    """Interpolated AP at IoU 0.3, 0.4, ... 0.7. `labels` are by default those of `truth`."""
    right = match_detections(truth, found, DETECTION_OVERLAPS)
    true_labels, found_labels, scores = _labels(truth), _labels(found), _scores(found)
    scored, areas = {}, []
    for label in sorted(set(true_labels.tolist())) if labels is None else labels:
        examples, own = int(np.sum(true_labels == label)), found_labels == label
        rankings = _rankings(right[:, own], scores[own], examples)
        scored[label] = label_score(examples, rankings)
        if examples:
            areas.append([100 * area(*ranking) for ranking in rankings])
    means = np.mean(areas, 0) if areas else np.zeros(len(DETECTION_OVERLAPS))
    by_overlap = dict(zip(DETECTION_OVERLAPS, means.tolist(), strict=True))
    return DetectionScores(mean_score(scored.values()), scored, by_overlap)


def detection_interval(truth: Clips, found: Clips, labels: Sequence[str], rounds: int) -> Estimate:
    """The mAP with its 95% interval, from drawing short blocks of the clips anew."""
    right, scores = match_detections(truth, found, DETECTION_OVERLAPS), _scores(found)
    names, first_true = np.concatenate([_labels(found), _labels(truth)]), len(scores)
    masks = [names == label for label in labels]
    blocks = [
        (number, event.middle // BLOCK_SECONDS)
        for clips in (found, truth)
        for number, clip in enumerate(clips)
        for event in clip
    ]

    def mean(drawn: np.ndarray) -> float:
        areas = []
        for own in (drawn[mask[drawn]] for mask in masks):
            guesses = own[own < first_true]
            if examples := len(own) - len(guesses):
                rankings = _rankings(right[:, guesses], scores[guesses], examples)
                # An event and its detection may fall in different blocks.
                areas += [area(precision, recall.clip(max=1)) for precision, recall in rankings]
        return 100 * float(np.mean(areas)) if areas else np.nan

    return bootstrap(mean, blocks, rounds=rounds)


def _rankings(
    right: np.ndarray, scores: np.ndarray, examples: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Interpolated precision, and recall, for each row of `right`."""
    steps = (precision_recall(hits, scores, examples) for hits in right)
    return [(envelope(precision), recall) for precision, recall in steps]


def match_detections(truth: Clips, found: Clips, overlaps: Sequence[float] = (0.5,)) -> np.ndarray:
    """(overlaps, all of `found` in order): whether each is right.

    From the highest score down, a detection claims the unclaimed event of its label that it
    overlaps most.
    """
    true, guess, iou = _pairs(truth, found, min(overlaps))
    scores = _scores(found)
    order = np.lexsort((-iou, guess, -scores[guess]))
    order = order[(_labels(truth)[true] == _labels(found)[guess])[order]]
    right = np.zeros((len(overlaps), len(scores)), bool)
    for hits, least in zip(right, overlaps, strict=True):
        claimed, close = set(), order[iou[order] >= least - ROUNDING]
        for event, detection in zip(true[close].tolist(), guess[close].tolist(), strict=True):
            if event not in claimed and not hits[detection]:
                claimed.add(event)
                hits[detection] = True
    return right


def score_proposals(truth: Sequence[Sequence[Span]], found: Clips) -> ProposalScores:
    """Recall averaged over IoU 0.5, 0.55, ... 0.95, whatever the labels.

    At an average of N proposals a clip, every clip keeps the same share of its own, rounded
    down. Clips without events are left out.
    """
    found = [
        sorted(guesses, key=lambda guess: -(guess.score or 0))
        for events, guesses in zip(truth, found, strict=True)
        if events
    ]
    truth = [events for events in truth if events]
    true, guess, iou = _pairs(truth, found, min(PROPOSAL_OVERLAPS))
    examples, sizes = sum(map(len, truth)), np.array([len(clip) for clip in found], int)
    places = _ranges(np.ones_like(sizes), sizes)
    average_needed = places * sizes.sum() / (sizes.repeat(sizes) * len(sizes))
    curve, of_best = (
        _recalls(true, each[guess], iou, examples) for each in (average_needed, places)
    )
    recall, recall_of_best = (
        {count: float(each[count - 1]) for count in REPORTED_COUNTS} for each in (curve, of_best)
    )
    auc = float(np.trapezoid(curve)) / MOST_PROPOSALS
    return ProposalScores(examples, recall, auc, recall_of_best, tuple(curve.round(2).tolist()))


def _recalls(true: np.ndarray, needed: np.ndarray, iou: np.ndarray, examples: int) -> np.ndarray:
    """AR at 1 to 100, from pairs of an event and a proposal that is kept from `needed` on."""
    counts, recalled = np.arange(1, MOST_PROPOSALS + 1), np.zeros(MOST_PROPOSALS)
    for least in PROPOSAL_OVERLAPS:
        soonest, close = np.full(examples, np.inf), iou >= least - ROUNDING
        np.minimum.at(soonest, true[close], needed[close])
        recalled += np.searchsorted(np.sort(soonest), counts, "right")
    return 100 * recalled / max(examples * len(PROPOSAL_OVERLAPS), 1)


def _pairs(
    truth: Sequence[Sequence[Span]], found: Clips, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers of an event and a guess of one clip that overlap by `least`, and their IoU."""
    if len(truth) != len(found):
        raise ValueError(f"{len(truth)} labelled clips, but guesses for {len(found)}")
    events, guesses = (bounds_of(chain.from_iterable(clips)) for clips in (truth, found))
    # With the clips laid end to end, one search finds the guesses that start near each event.
    reach = (events[:, 1] - events[:, 0]) / least + 1
    pitch = 2 * (
        max(abs(events).max(initial=0), abs(guesses).max(initial=0)) + reach.max(initial=0)
    )
    at, starts = (
        bounds[:, 0] + pitch * np.arange(len(clips)).repeat([len(clip) for clip in clips])
        for bounds, clips in ((events, truth), (guesses, found))
    )
    order = np.argsort(starts)
    first, last = np.searchsorted(starts[order], [at - reach, at + reach])
    true, guess = np.arange(len(events)).repeat(last - first), order[_ranges(first, last - first)]
    iou = span_iou(events[true], guesses[guess])
    close = iou >= least - ROUNDING
    return true[close], guess[close], iou[close]


def _ranges(firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Runs of whole numbers, one after another."""
    return np.arange(sizes.sum()) + (firsts - sizes.cumsum() + sizes).repeat(sizes)


def _labels(clips: Clips) -> np.ndarray:
    return np.array([event.label for clip in clips for event in clip], object)


def _scores(clips: Clips) -> np.ndarray:
    return np.array([event.score or 0.0 for clip in clips for event in clip], float)
