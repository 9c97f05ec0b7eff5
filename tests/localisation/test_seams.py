"""Whole matches in overlapping windows, with a network that is right about all that it sees."""

import numpy as np
import pytest

from touchline.domain.span import Span
from touchline.events.proposals.boundaries import Proposer, proposal_bounds
from touchline.events.proposals.window_features import Features
from touchline.metrics.overlap import span_iou
from touchline.models.probabilities import log_odds

STEP = 0.2


def sharp_eyed(batch):
    """Each run of ones is an event to it, even one that the window's edge has cut short."""
    (features,) = batch
    length = len(features)
    runs = np.flatnonzero(np.diff(features[:, 0] > 0.5, prepend=False, append=False)).reshape(-1, 2)
    cells = proposal_bounds(length, length)
    boundaries = (abs(cells[0] - runs[:, None]) <= 1).any(0).T
    overlaps = span_iou(cells, runs[:, None, None]).max(0, initial=0)
    maps = overlaps, overlaps**4, features[:, 1].max() * np.ones_like(overlaps)
    return [log_odds(np.array(part, float)[None]) for part in (boundaries, maps)]


def features_of(spans, seconds, replayed=0):
    times = np.arange(0, seconds, STEP)
    on = np.array([any(start <= time < end for start, end in spans) for time in times])
    return Features(0.0, STEP, np.c_[on, on * replayed].astype(np.float16))


def proposed(spans, seconds, replayed=0):
    found = Proposer(sharp_eyed, 100, 30.0).in_match(
        features_of(spans, seconds, replayed), Span(0, seconds)
    )
    return np.array(sorted((each.start, each.end) for each in found if each.score > 0.2))


@pytest.mark.parametrize("duration", [1.5, 8, 20])
def test_an_event_on_a_seam_is_proposed_once_and_whole(duration):
    # Windows start and end every 7.5 s. These start on such an edge, end on one, or lie across it.
    starts = [0, 45, 90 - duration, 120 - duration / 2, 164.8, 210.2, 256.3 - duration]
    spans = [(start, start + duration) for start in starts]
    assert proposed(spans, 256.3) == pytest.approx(np.array(spans), abs=0.4)


def test_neighbours_on_either_side_of_a_seam_stay_two():
    spans = [(24, 29.4), (30.6, 36)]
    assert proposed(spans, 70) == pytest.approx(np.array(spans), abs=0.4)


@pytest.mark.parametrize("seconds", [0.1, 6, 30])
def test_footage_of_a_window_or_less(seconds):
    assert proposed([(0, seconds)], seconds) == pytest.approx(np.array([(0, seconds)]), abs=0.3)
    assert not len(proposed([], seconds))


def test_a_playback_is_proposed_in_its_segment_but_not_in_a_match():
    assert not len(proposed([(40, 48)], 90, replayed=1))
    features = features_of([(40, 48)], 90, replayed=1)
    found = Proposer(sharp_eyed, 100, 30.0).in_segment(features, Span(37, 50))
    assert (found[0].start, found[0].end) == pytest.approx((40, 48), abs=0.3)
    assert all(37 <= each.start < each.end <= 50 for each in found)


def test_features_are_padded_with_zeros_or_pooled():
    features = Features(10.0, 1.0, np.arange(1, 9, dtype=np.float16)[:, None])
    assert features.rescaled(Span(10.5, 13.5), 1, 5)[:, 0].tolist() == [2, 3, 4, 0, 0]
    assert features.rescaled(Span(9.5, 17.5), 2, 4)[:, 0].tolist() == [1.5, 3.5, 5.5, 7.5]
    assert not features.rescaled(Span(30, 34), 1, 4).any()
