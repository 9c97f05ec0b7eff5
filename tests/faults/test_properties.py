"""Laws that hold for any input. The examples are the same on every run."""

from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numbered
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, recall_score

from touchline.domain.boxes import overlaps
from touchline.domain.event import Event
from touchline.domain.span import Span, between, merge, subtract
from touchline.domain.view import View
from touchline.media import Recording
from touchline.metrics.average_precision import average_precision
from touchline.metrics.fouls import balanced_accuracy
from touchline.metrics.spotting import score_spotting
from touchline.project.sources import Part, locate

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
spans = st.builds(lambda start, length: Span(start, start + length), *[st.integers(0, 30)] * 2)
# Each part's frames, as the steps of 1/25 s for which they show.
STEPS = [[1, 1, 3, 1, 9, 1, 1, 2, 1] * 5, [1] * 40, [2, 1, 1] * 15]


def seconds(*some):
    return {second for span in some for second in range(span.start, span.end)}


@seeded
@given(spans, spans)
def test_overlap_and_within_are_the_intersection(one, other):
    shared = seconds(one) & seconds(other)
    assert one.overlap(other) == other.overlap(one) == len(shared)
    assert seconds(one.within(other)) == shared == set(filter(one.holds, seconds(other)))


@seeded
@given(st.lists(spans), st.integers(0, 3))
def test_merging_is_the_union(some, gap):
    merged = merge(some, gap)
    assert seconds(*merge(some)) == seconds(*some) <= seconds(*merged)
    assert all(later.start - earlier.end > gap for earlier, later in pairwise(merged))
    assert merge(merged, gap) == merged == merge(reversed(some), gap)


@seeded
@given(spans, st.lists(spans))
def test_subtracting_is_the_difference(span, others):
    left = subtract(span, others)
    assert seconds(*left) == seconds(span) - seconds(*others)
    assert sum(piece.duration for piece in left) == len(seconds(*left))


@seeded
@given(st.floats(0, 86_400))
def test_a_printed_time_reads_back(time):
    fields = between(Span(time, time)).split(" to ")[0].split(":")
    assert all(float(field) < 60 for field in fields)
    assert np.polyval([float(field) for field in fields], 60) == pytest.approx(time, abs=0.0501)


@seeded
@given(st.floats(0, 7200), st.floats(0.05, 4), st.floats(-5, 5))
def test_a_view_maps_play_to_video_by_its_contact_and_speed(contact, speed, play):
    view = View(Path(), contact, speed)
    assert view.time_at(0) == contact
    assert (view.time_at(play) - contact) * speed == pytest.approx(play, abs=1e-9)


@seeded
@given(st.lists(st.floats(0.04, 3000), min_size=1, max_size=5), st.floats(0, 1))
def test_a_time_is_found_in_its_part(lengths, share):
    starts = [0.0, *accumulate(lengths)]
    parts = [Part(Path(), start, length) for start, length in zip(starts, lengths, strict=False)]
    part, time = locate(parts, share * starts[-1])
    assert 0 <= time <= part.duration + 1e-9
    assert part.start + time == pytest.approx(share * starts[-1])


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """Three files of varying rate, and the number of the frame that shows at each 1/25 s."""
    folder, paths, showing = tmp_path_factory.mktemp("uneven"), [], []
    for steps, name, start in zip(STEPS, ("a.mkv", "b.ts", "c.mkv"), (0, 77, 3), strict=True):
        first = showing[-1] + 1 if showing else 0
        times = np.cumsum([0, *steps[:-1]]) / 25
        paths.append(numbered.write(folder / name, times, first=first, start=start, size=(64, 36)))
        showing += [first + number for number, step in enumerate(steps) for _ in range(step)]
    return Recording(paths), showing


@seeded
@given(st.lists(st.integers(0, 799), min_size=1, max_size=4), st.integers(1, 100))
def test_seeking_and_streaming_give_the_frame_on_screen(uneven, hundredths, length):
    recording, showing = uneven
    frames = recording.frames_at([time / 100 for time in hundredths])
    assert [numbered.number_of(f.pixels) for f in frames] == [showing[t // 4] for t in hundredths]
    start, end = hundredths[0], min(hundredths[0] + length, 800)
    streamed = [
        numbered.number_of(f.pixels) for f in recording.frames(Span(start / 100, end / 100))
    ]
    assert streamed == sorted({showing[time // 4] for time in range(start, end)})


@seeded
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5))))
def test_average_precision_is_scikit_learns_with_ties(rows):
    truth, scores = np.array([(True, 2), *rows]).T
    expected = average_precision_score(truth, scores)
    assert average_precision(truth > 0, scores) == pytest.approx(expected)


@seeded
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_balanced_accuracy_is_the_mean_recall(rows):
    truth, predicted = np.array(rows).T
    expected = recall_score(truth, predicted, labels=np.unique(truth), average="macro")
    assert balanced_accuracy(truth, predicted) == pytest.approx(expected)


@seeded
@given(st.sets(st.integers(0, 25), min_size=1), st.integers(3, 25), st.integers(0, 600))
def test_spotting_is_perfect_on_the_truth_and_depends_only_on_the_error(slots, late, shift):
    def score(error, by=0):
        truth = [Event(0, 0, "goal", 100 * slot + by, 0.9) for slot in sorted(slots)]
        found = [replace(event, time=event.time + error) for event in truth]
        return score_spotting([truth], [found], ["goal"])

    assert (score(0).loose, score(0).tight) == pytest.approx((100, 100))
    assert score(late) == score(late, shift) and score(late).tight == 0
    assert 100 > score(late).loose >= score(late + 1).loose > 0


@seeded
@given(st.lists(st.tuples(spans, spans), min_size=1, max_size=4))
def test_the_overlap_of_boxes_is_that_of_their_pixels(sides):
    corners = np.array([(x.start, y.start, x.end + 1, y.end + 1) for x, y in sides], np.float32)
    pixels = [
        {(x, y) for x in range(left, right) for y in range(top, bottom)}
        for left, top, right, bottom in corners.astype(int).tolist()
    ]
    expected = [[len(one & other) / len(one | other) for other in pixels] for one in pixels]
    assert overlaps(corners, corners) == pytest.approx(np.array(expected), abs=1e-5)
