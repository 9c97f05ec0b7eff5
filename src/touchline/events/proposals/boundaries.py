"""Turns BMN's answers into proposals, inside one segment or along a whole match.

A match is read in overlapping windows that lie on one grid of positions. Their answers are blended
on that grid before anything is chosen, so a proposal exists once however many windows saw it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from touchline.domain.event import UNLABELLED, Event
from touchline.domain.span import Span
from touchline.events.proposals.window_features import Features
from touchline.metrics.localisation import MOST_PROPOSALS
from touchline.metrics.overlap import soft_nms
from touchline.models.probabilities import sigmoid

WINDOWS_A_POSITION = 4
PROPOSALS_A_MINUTE = 8
FAINTEST = 0.01


def proposal_bounds(durations: int, starts: int) -> np.ndarray:
    """(duration, start, 2): where each cell of a confidence map starts and ends, in positions."""
    duration, start = np.indices((durations, starts), np.int32)
    return np.stack([start, start + duration + 1], -1)


def position_seconds(segment: Span, step: float, length: int) -> float:
    """As in the paper, a short segment is padded, and a long one is pooled."""
    return max(step, segment.duration / length)


@dataclass(frozen=True)
class Proposer:
    """BMN at work.

    Attributes:
        network: Gives the logits of `training.proposals.network.BMN`.
        length: The positions that it takes.
        window: The seconds that they cover in a whole match.
    """

    network: Callable[[np.ndarray], Sequence[np.ndarray]]
    length: int
    window: float

    def in_segment(self, features: Features, segment: Span) -> list[Event]:
        """The best hundred, best first."""
        seconds = position_seconds(segment, features.step, self.length)
        scores, _ = self._scores(features, segment, seconds)
        return _best(scores, scores > 0, segment, seconds, MOST_PROPOSALS, 0.0)

    def in_match(self, features: Features, span: Span) -> list[Event]:
        """Those of live play, best first."""
        seconds = self.window / self.length
        scores, playback = self._scores(features, span, seconds)
        scores *= 1 - playback
        around = np.pad(scores, 1)
        for axis in (0, 1):
            around = sliding_window_view(around, 3, axis).max(-1)
        most = math.ceil(PROPOSALS_A_MINUTE * max(1, span.duration / 60))
        return _best(
            scores, (scores == around) & (scores > FAINTEST), span, seconds, most, FAINTEST
        )

    def _scores(
        self, features: Features, span: Span, seconds: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The score of every (duration, start), and its chance of being a playback."""
        count = max(1, round(span.duration / seconds))
        (starts, ends), confidence, playback = self._blended(features, span, seconds, count)
        later_ends = sliding_window_view(np.pad(ends, (0, self.length - 1)), count)
        return starts * later_ends * confidence, playback

    def _blended(
        self, features: Features, span: Span, seconds: float, count: int
    ) -> list[np.ndarray]:
        """A window weighs less the nearer a position or a proposal lies to its edge."""
        length, last = self.length, max(0, count - self.length)
        bounds = proposal_bounds(length, length)
        margins = np.maximum(np.minimum(bounds[..., 0], length - bounds[..., 1]) + 1, 0)
        weights = np.vstack([margins[[0, 0]], margins, margins])
        sums, totals = np.zeros((2, len(weights), last + length), np.float32)
        for first in [*range(0, last, max(1, length // WINDOWS_A_POSITION)), last]:
            rest = Span(span.start + first * seconds, span.end)
            (positions,), (maps,) = self.network(features.rescaled(rest, seconds, length)[None])
            overlap, right, playback = sigmoid(maps)
            chances = np.vstack([sigmoid(positions), np.sqrt(overlap * right), playback])
            sums[:, first : first + length] += weights * chances
            totals[:, first : first + length] += weights
        return np.vsplit((sums / np.maximum(totals, 1))[:, :count], [2, 2 + length])


def _best(
    scores: np.ndarray, among: np.ndarray, span: Span, seconds: float, most: int, floor: float
) -> list[Event]:
    bounds = np.minimum(span.start + seconds * proposal_bounds(*scores.shape)[among], span.end)
    taken, kept = soft_nms(bounds, scores[among], most=most, floor=floor)
    return [
        Event(start, end, UNLABELLED, (start + end) / 2, score)
        for (start, end), score in zip(bounds[taken].tolist(), kept.tolist(), strict=True)
    ]
