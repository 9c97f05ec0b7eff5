"""Cuts long videos into segments as SoccerDB does, and balances their labels."""

import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from touchline.domain.event import Event, Replay
from touchline.domain.labels import own_label
from touchline.domain.span import Span, merge, subtract
from touchline.events.data.labelled import BACKGROUND, LabelledVideo, Piece, Segment
from touchline.formats.soccerdb_segments import Highlight

SHORTEST, LONGEST, LONGEST_BACKGROUND = 3.0, 30.0, 20.0
CONTEXT_SECONDS = (1.0, 6.0)  # drawn at random, so that an event has no fixed place in its segment
LINK_SECONDS = 2.0  # a replay's link and its event were annotated apart
_Cut = tuple[Span, tuple[Event, ...], Highlight | None]


def segments_of(videos: Iterable[LabelledVideo]) -> list[Segment]:
    """The source's own segments, or else a cut that is the same every time.

    Segments last 3 to 30 seconds. No event is split, so one that lasts longer, or a chain of
    overlapping ones, makes a longer segment.
    """
    return [
        Segment(piece.id, video, *piece[1:])
        for video in videos
        for piece in video.pieces or _cut(video)
    ]


def _cut(video: LabelledVideo) -> list[Piece]:
    chance = random.Random(f"{video.duration:.1f} {len(video.events)}")
    replays = video.replays or ()
    plain = [rest for span in video.known for rest in subtract(span, [*replays, *video.doubtful])]
    cuts: list[_Cut] = []
    for span in _around_events(video, plain, chance):
        events = tuple(e for e in video.events if span.start <= e.start and e.end <= span.end)
        cuts.append((span, events, _highlight(events, video.replays)))
    taken = [span for span, _, _ in cuts]
    cuts += [cut for replay in replays for cut in _playbacks(replay, video.events, taken)]
    ordinary = None if video.replays is None else Highlight.NONE
    for stretch in (rest for span in plain for rest in subtract(span, taken)):
        cuts += [(span, (), ordinary) for span in _at_random(stretch, chance)]
    cuts.sort(key=lambda cut: cut[0].start)
    return [Piece(f"{video.name}_{number}", *cut) for number, cut in enumerate(cuts, 1)]


def _around_events(
    video: LabelledVideo, plain: Sequence[Span], chance: random.Random
) -> Iterator[Span]:
    """Each run of overlapping events, with some of the background on either side."""
    runs = merge((_long_enough(event, video.duration) for event in video.events), gap=-1e-6)
    halfway = [0.0, *((a.end + b.start) / 2 for a, b in pairwise(runs)), video.duration]
    for run, (earliest, latest) in zip(runs, pairwise(halfway), strict=False):
        room = next(span for span in merge([run, *plain]) if span.holds(run.middle))
        spare = max(0.0, LONGEST - run.duration) / 2
        lead, lag = (min(spare, chance.uniform(*CONTEXT_SECONDS)) for _ in range(2))
        yield Span(
            min(run.start, max(run.start - lead, room.start, earliest)),
            max(run.end, min(run.end + lag, room.end, latest)),
        )


def _long_enough(event: Span, duration: float) -> Span:
    if event.duration >= SHORTEST:
        return event
    start = min(event.start, max(0.0, min(event.middle - SHORTEST / 2, duration - SHORTEST)))
    return Span(start, max(event.end, start + SHORTEST))


def _highlight(events: Sequence[Event], replays: Sequence[Replay] | None) -> Highlight | None:
    if replays is None:
        return None
    if any(own_label(event.label) == "goal" for event in events):
        return Highlight.GOAL
    again = any(_shows(replay, event) for replay in replays for event in events)
    return Highlight.PLAYED_BACK if again else Highlight.NONE


def _shows(replay: Replay, event: Event) -> bool:
    return replay.live_time is not None and abs(replay.live_time - event.time) <= LINK_SECONDS


def _playbacks(replay: Replay, events: Sequence[Event], taken: Sequence[Span]) -> Iterator[_Cut]:
    labels = sorted({event.label for event in events if _shows(replay, event)})
    for rest in subtract(replay, taken):
        count = math.ceil(rest.duration / LONGEST) if rest.duration >= SHORTEST else 0
        for start, end in pairwise(np.linspace(rest.start, rest.end, count + 1).tolist()):
            shown = tuple(Event(start, end, label, (start + end) / 2) for label in labels)
            yield Span(start, end), shown, Highlight.PLAYBACK


def _at_random(stretch: Span, chance: random.Random) -> Iterator[Span]:
    start = stretch.start
    while (left := stretch.end - start) > LONGEST_BACKGROUND:
        length = chance.uniform(SHORTEST, min(LONGEST_BACKGROUND, left - SHORTEST))
        yield Span(start, start := start + length)
    if left >= SHORTEST:
        yield Span(start, stretch.end)


def balance(label_sets: Sequence[Collection[str]]) -> np.ndarray:
    """Chances, summing to 1, with which every label and the background are drawn about as often.

    Each label shares one unit among its examples. An example of several takes its largest share.
    """
    sets = [labels or (BACKGROUND,) for labels in label_sets]
    counts = Counter(label for labels in sets for label in labels)
    weights = np.array([1 / min(counts[label] for label in labels) for labels in sets])
    return weights / weights.sum()
