"""Scores answers against labelled videos, for each of SoccerDB's tasks on video."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from touchline.domain.event import UNLABELLED, Event
from touchline.domain.labels import own_label
from touchline.events.data.labelled import BACKGROUND, LabelledVideo, Segment
from touchline.events.recognition.recogniser import REPLAY
from touchline.events.scoring.answers import Answers, renamed
from touchline.formats.soccerdb_segments import CLASSES
from touchline.metrics.bootstrap import Estimate, bootstrap
from touchline.metrics.localisation import (
    DetectionScores,
    ProposalScores,
    detection_interval,
    score_detections,
    score_proposals,
)
from touchline.metrics.recognition import LabelScores, mean_average_precision, score_labels

SMALL_TEST_SET, ROUNDS = 3000, 200
_PAPER_ORDER = [BACKGROUND, *map(own_label, CLASSES[1:])]


@dataclass(frozen=True)
class Marks:
    """One model's or file's scores, from 0 to 100. What was not scored is None.

    Attributes:
        recognition: Table 6, or for a model of replays Table 9.
        highlights: Table 8, as the one label `replay`.
        proposals: Table 7.
        detection: Inside the segments of events, as in the paper.
        whole_matches: Detection of the live events, wherever all of them are labelled.
        intervals: For a small test set, the 95% interval of each mean, by the name above.
        not_learnt: The labels of the data that it does not answer for, with their events' count.
        unanswered: Segments of which it says nothing.
    """

    name: str
    recognition: LabelScores | None = None
    highlights: LabelScores | None = None
    proposals: ProposalScores | None = None
    detection: DetectionScores | None = None
    whole_matches: DetectionScores | None = None
    intervals: dict[str, Estimate] = field(default_factory=dict)
    not_learnt: dict[str, int] = field(default_factory=dict)
    unanswered: int = 0


class Marker:
    """Marks one set of answers. `name` gives a label of either side its common name."""

    def __init__(
        self,
        answers: Answers,
        videos: Sequence[LabelledVideo],
        segments: Sequence[Segment],
        name: Callable[[str], str],
    ) -> None:
        self._answers, self._videos, self._name = answers.renamed(name), videos, name
        self._segments = [s._replace(events=tuple(renamed(s.events, name))) for s in segments]
        self._labels = _in_paper_order(set(self._answers.labels) - {BACKGROUND, REPLAY})
        self._intervals: dict[str, Estimate] = {}

    def events(self) -> Marks:
        return self._marks(recognition=self._recognition(), whole_matches=self._whole_matches())

    def replays(self) -> Marks:
        return self._marks(recognition=self._recognition(), highlights=self._highlights())

    def proposals(self) -> Marks:
        truth = [segment.events for segment in self._segments]
        found = [self._answers.found_in(segment) for segment in self._segments]
        proposed = any(event.label == UNLABELLED for events in found for event in events)
        spans = [_proposals(events, proposed) for events in found]
        return self._marks(
            proposals=score_proposals(truth, spans),
            detection=self._detection("detection", truth, found),
            whole_matches=self._whole_matches(),
        )

    def _marks(self, **scores: LabelScores | ProposalScores | None) -> Marks:
        counts = Counter(event.label for segment in self._segments for event in segment.events)
        missing = _in_paper_order(set(counts) - set(self._labels)) if self._labels else []
        marks = Marks(
            self._answers.name,
            intervals=self._intervals,
            not_learnt={label: counts[label] for label in missing},
            unanswered=sum(not self._answers.covers(segment) for segment in self._segments),
        )
        return replace(marks, **scores)  # type: ignore[arg-type]

    def _recognition(self) -> LabelScores | None:
        if not self._labels:
            return None
        labels = [BACKGROUND, *self._labels]
        truth = np.array([segment.targets(labels) for segment in self._segments])
        scores = self._table(self._segments, labels)
        if BACKGROUND not in self._answers.labels:
            scores[:, 0] = -scores[:, 1:].max(1)
        return self._ranking("recognition", truth, scores, labels)

    def _highlights(self) -> LabelScores | None:
        if REPLAY not in self._answers.labels:
            return None
        known = [segment for segment in self._segments if segment.highlight is not None]
        truth = np.array([[segment.is_replay] for segment in known])
        return self._ranking("highlights", truth, self._table(known, [REPLAY]), [REPLAY])

    def _table(self, segments: Iterable[Segment], labels: Sequence[str]) -> np.ndarray:
        rows = map(self._answers.scores_of, segments)
        return np.array([[row.get(label, 0.0) for label in labels] for row in rows])

    def _ranking(
        self, part: str, truth: np.ndarray, scores: np.ndarray, labels: Sequence[str]
    ) -> LabelScores:
        def mean(drawn: np.ndarray) -> float:
            return mean_average_precision(truth[drawn], scores[drawn]) or np.nan

        if len(truth) <= SMALL_TEST_SET and truth.any():
            self._intervals[part] = bootstrap(mean, len(truth), rounds=ROUNDS)
        return score_labels(truth, scores, labels)

    def _whole_matches(self) -> DetectionScores | None:
        videos = [video for video in self._videos if video.known]
        if not (videos and self._answers.timelines):
            return None
        truth = [_known(video, renamed(video.events, self._name)) for video in videos]
        found = [self._judged(video, events) for video, events in zip(videos, truth, strict=True)]
        return self._detection("whole_matches", truth, found)

    def _judged(self, video: LabelledVideo, truth: Sequence[Event]) -> list[Event]:
        """What finds only a doubtful event is neither right nor wrong."""
        doubtful = renamed(video.doubtful, self._name)
        return [
            event
            for event in _known(video, self._answers.timelines.get(video.name, []))
            if not _touches(event, doubtful) or _touches(event, truth)
        ]

    def _detection(
        self, part: str, truth: Sequence[Sequence[Event]], found: Sequence[Sequence[Event]]
    ) -> DetectionScores | None:
        if not self._labels:
            return None
        scores = score_detections(truth, found, self._labels)
        if 0 < sum(score.examples for score in scores.labels.values()) <= SMALL_TEST_SET:
            self._intervals[part] = detection_interval(truth, found, self._labels, ROUNDS)
        return scores


def _in_paper_order(labels: Iterable[str]) -> list[str]:
    places = {label: place for place, label in enumerate(_PAPER_ORDER)}
    return sorted(labels, key=lambda label: (places.get(label, len(places)), label))


def _proposals(events: Sequence[Event], proposed: bool) -> list[Event]:
    """Where there are only detections, a span with several labels is one proposal."""
    own = (event for event in events if event.label == UNLABELLED or not proposed)
    ranked = sorted(own, key=lambda event: event.score or 0)
    return ranked if proposed else list({(e.start, e.end): e for e in ranked}.values())


def _known(video: LabelledVideo, events: Iterable[Event]) -> list[Event]:
    return [event for event in events if any(span.holds(event.middle) for span in video.known)]


def _touches(event: Event, others: Iterable[Event]) -> bool:
    return any(other.label == event.label and other.overlap(event) for other in others)
