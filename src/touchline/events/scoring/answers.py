"""What a model or a file says about labelled videos, in the forms that SoccerDB's tasks score."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePath
from unicodedata import normalize

from touchline.domain.errors import DataError
from touchline.domain.event import UNLABELLED, Event
from touchline.domain.labels import SOCCERDB_NAMES, own_label
from touchline.domain.span import Span, between
from touchline.domain.tag import one_line
from touchline.events.data.labelled import BACKGROUND, LabelledVideo, Segment
from touchline.events.data.segments import segments_of
from touchline.events.recognition.recogniser import REPLAY
from touchline.formats.event_predictions import Prediction

_ALIASES = {BACKGROUND: BACKGROUND} | dict.fromkeys((REPLAY, "highlight", "playback"), REPLAY)


@dataclass
class Answers:
    """What is not given for segments is worked out from the timelines.

    Attributes:
        labels: What it answers for. Background and replays are labels too.
        scores: By segment id and label.
        spans: By segment id: what was found when shown that segment alone.
        timelines: By video name: what was found in the whole of it, in order of their middles.
    """

    name: str
    labels: list[str] = field(default_factory=list)
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    spans: dict[str, list[Event]] = field(default_factory=dict)
    timelines: dict[str, list[Event]] = field(default_factory=dict)

    def covers(self, segment: Segment) -> bool:
        own = segment.id in self.scores or segment.id in self.spans
        return own or segment.video.name in self.timelines

    def found_in(self, segment: Segment) -> list[Event]:
        """Of a timeline, what has its middle in the segment, cut to it."""
        if self.spans:
            return self.spans.get(segment.id, [])
        timeline, span = self.timelines.get(segment.video.name, []), segment.span
        first, stop = (bisect_left(timeline, time, key=_middle) for time in (span.start, span.end))
        return [
            replace(event, start=max(event.start, span.start), end=min(event.end, span.end))
            for event in timeline[first:stop]
            if event.label != REPLAY
        ]

    def scores_of(self, segment: Segment) -> dict[str, float]:
        """A label scores as its best span does, and a replay by how much it covers too."""
        if self.scores:
            return self.scores.get(segment.id, {})
        scores: dict[str, float] = defaultdict(float)
        for event in self.found_in(segment):
            scores[event.label] = max(scores[event.label], event.score or 0)
        for event in self.timelines.get(segment.video.name, []) if REPLAY in self.labels else ():
            if event.label == REPLAY:
                share = event.overlap(segment.span) / segment.span.duration
                scores[REPLAY] += (event.score or 0) * share
        return scores

    def renamed(self, name: Callable[[str], str]) -> "Answers":
        """Labels that become one keep their best score."""
        scores = {
            id: {name(label): own[label] for label in sorted(own, key=own.__getitem__)}
            for id, own in self.scores.items()
        }
        spans, timelines = (
            {key: renamed(events, name) for key, events in part.items()}
            for part in (self.spans, self.timelines)
        )
        labels = list(dict.fromkeys(map(name, self.labels)))
        return Answers(self.name, labels, scores, spans, timelines)

    def predictions(self) -> Iterator[Prediction]:
        for id, scores in self.scores.items():
            yield from (Prediction("", id, "", label, None, s) for label, s in scores.items())
        for id, events in self.spans.items():
            yield from (Prediction("", id, "", e.label, e, e.score or 0) for e in events)
        for video, events in self.timelines.items():
            yield from (Prediction("", "", video, e.label, e, e.score or 0) for e in events)


def in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=_middle)


def _middle(event: Event) -> float:
    return event.middle


def renamed(events: Iterable[Event], name: Callable[[str], str]) -> list[Event]:
    return [e if name(e.label) == e.label else replace(e, label=name(e.label)) for e in events]


def common_names(true: Collection[str], guessed: Iterable[Collection[str]]) -> Callable[[str], str]:
    """One name for a label, however the data and each set of answers spell it.

    Kinds of card, shot and free kick are not told apart if any of them has only the coarse label.
    """
    sides = [{_key(label): label for label in sorted(labels)} for labels in (*guessed, true)]
    spelling = {key: label for side in sides for key, label in side.items()}
    spelling |= {alias: label for alias, label in _ALIASES.items() if alias not in sides[-1]}

    @cache
    def name(label: str) -> str:
        key = _key(label)
        coarse = own_label(SOCCERDB_NAMES.get(key, key))
        folded = any(coarse in side and key not in side for side in sides)
        return spelling.get(coarse if folded else key, label)

    return name


def _key(label: str) -> str:
    return own_label(one_line(normalize("NFKC", label)).rstrip(".")).casefold()


def collect(
    name: str, predictions: Iterable[Prediction], places: "Places", unnamed: str
) -> Answers:
    """Tie a file's rows to the data. `unnamed` is the label of a segment's score that has none.

    Raises:
        DataError: Names the first row that does not fit the data.
    """
    answers, kinds = Answers(name), set()
    for row in predictions:
        try:
            kinds.add((row.span is None, not row.segment))
            if len(kinds) > 1:
                raise ValueError(
                    "is of another kind than those above; a file holds scores of segments, spans "
                    "in segments, or spans in videos"
                )
            if row.span is None:
                _add_score(answers, places.segment(row), row.label or unnamed, row.score)
            elif row.segment:
                event = _in_segment(row, row.span, places.segment(row).span)
                answers.spans.setdefault(row.segment, []).append(event)
            else:
                answers.timelines.setdefault(places.video(row), []).append(_event(row, row.span))
        except ValueError as error:
            raise DataError(f"{name}: {row.place}: {error}") from error
    answers.timelines = {video: in_order(events) for video, events in answers.timelines.items()}
    found = (
        e.label for part in (answers.spans, answers.timelines) for x in part.values() for e in x
    )
    scored = (label for scores in answers.scores.values() for label in scores)
    answers.labels = sorted({*found, *scored} - {UNLABELLED})
    return answers


def _add_score(answers: Answers, segment: Segment, label: str, score: float) -> None:
    if not label:
        raise ValueError("has a score but no label")
    if answers.scores.setdefault(segment.id, {}).setdefault(label, score) != score:
        raise ValueError(f"gives {segment.id} a second score for {label}")


def _event(row: Prediction, span: Span) -> Event:
    return Event(span.start, span.end, row.label, span.middle, row.score)


def _in_segment(row: Prediction, span: Span, segment: Span) -> Event:
    if row.relative:
        span = span.later_by(segment.start)
    if span.end < segment.start or span.start > segment.end:
        origin = "segment" if row.relative else "video"
        raise ValueError(
            f"lies outside its segment, which is from {between(segment)}; times count from the "
            f"start of the {origin}"
        )
    return _event(row, span)


class Places:
    """A video goes by its name, or by that of its file or project where no other has it.

    A row that names no video is of the one that is `scored`.
    """

    def __init__(self, videos: Sequence[LabelledVideo], scored: Sequence[LabelledVideo]) -> None:
        self._segments = {segment.id: segment for segment in segments_of(videos)}
        self._videos: dict[str, set[str]] = defaultdict(set)
        for video in videos:
            paths = PurePath(video.name), *video.paths[:1]
            for name in (*(path.name for path in paths), *(path.stem for path in paths)):
                self._videos[name].add(video.name)
        self._videos |= {video.name: {video.name} for video in videos}
        self._videos[""] = {video.name for video in scored}

    def segment(self, row: Prediction) -> Segment:
        if row.segment not in self._segments:
            raise ValueError(f"the data has no segment {row.segment[:80]!r}")
        return self._segments[row.segment]

    def video(self, row: Prediction) -> str:
        names = self._videos.get(row.video, set())
        if len(names) == 1:
            return next(iter(names))
        if not row.video:
            raise ValueError(f"does not say which of the {len(names)} videos it is in")
        raise ValueError(f"the data has {len(names) or 'no'} videos called {row.video[:80]!r}")
