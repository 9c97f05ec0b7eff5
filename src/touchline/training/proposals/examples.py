"""What BMN learns from: each segment of an event as the paper cuts it, and windows of the match."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from touchline.domain.event import Event
from touchline.domain.span import Span, merge, subtract
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.segments import segments_of
from touchline.events.proposals.boundaries import position_seconds
from touchline.events.proposals.window_features import FeatureStore, StoredFeatures
from touchline.metrics.overlap import bounds_of
from touchline.training.proposals.losses import Example, labelled

EVENT_SEGMENTS_TO_A_BACKGROUND = 2
SAMPLED_STRETCHES, SAMPLED_ROWS = 200, 200


class Clip(NamedTuple):
    span: Span
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Stretch:
    """Fully labelled video whose features are on disk, and the chosen segments in it."""

    video: LabelledVideo
    features: StoredFeatures
    span: Span
    clips: tuple[Clip, ...]

    @property
    def events(self) -> list[Event]:
        """Playbacks of events too, as in the paper."""
        return [event for clip in self.clips for event in clip.events]


def read_stretches(
    store: FeatureStore, labels: Collection[str], window: float, video: LabelledVideo
) -> list[Stretch]:
    """Every segment of an event, some of the others, and half a window on each side of both.

    The rest of a match is background, and not worth the extractor's time.
    """
    footage = video.footage().span
    clips = [
        Clip(segment.span, tuple(event for event in segment.events if event.label in labels))
        for segment in segments_of([video])
        if footage.holds(segment.span.middle)
    ]
    eventful, plain = [c for c in clips if c.events], [c for c in clips if not c.events]
    wanted = math.ceil(len(eventful) / EVENT_SEGMENTS_TO_A_BACKGROUND)
    chosen = eventful + spread_over(plain, wanted)
    known = (rest for span in video.known for rest in subtract(span, video.doubtful))
    rooms = merge([*known, *(clip.span for clip in chosen)])
    spans = merge(
        Span(span.start - window / 2, span.end + window / 2).within(room)
        for span, _ in chosen
        for room in rooms
        if room.holds(span.middle)
    )
    return [
        Stretch(video, features, span, tuple(c for c in chosen if span.holds(c.span.middle)))
        for span, features in zip(spans, store.fetch(video, spans), strict=True)
    ]


def spread_over(items: Sequence, most: int) -> list:
    count = min(most, len(items))
    return [items[(2 * number + 1) * len(items) // (2 * count)] for number in range(count)]


class Windows(Dataset):
    """A window falls somewhere else each time, and may cut the event that it was drawn for."""

    def __init__(self, stretches: Sequence[Stretch], length: int, window: float) -> None:
        self._stretches, self._length, self._window = stretches, length, window
        self._items = [
            (stretch, clip.span, as_cut)
            for stretch in stretches
            for clip in stretch.clips
            for as_cut in ((True, False) if clip.events else (False,))
        ]

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, number: int) -> Example:
        stretch, span, as_cut = self._items[number]
        if as_cut:
            seconds = position_seconds(span, stretch.features.step, self._length)
        else:
            span, seconds = self._drawn(span, stretch.span), self._window / self._length
        features = stretch.features.open().rescaled(span, seconds, self._length)
        events, playbacks = (
            (bounds_of(each for each in spans if each.overlap(span)) - span.start) / seconds
            for spans in (stretch.events, stretch.video.replays or ())
        )
        return labelled(features, events, playbacks)

    def _drawn(self, around: Span, room: Span) -> Span:
        start = around.middle - self._window * torch.rand(()).item()
        start = max(room.start, min(start, room.end - self._window))
        return Span(start, start + self._window).within(room)

    def some_features(self) -> Tensor:
        """Rows from all over the data."""
        tables = (s.features.open().rows for s in spread_over(self._stretches, SAMPLED_STRETCHES))
        rows = [table[:: 1 + len(table) // SAMPLED_ROWS] for table in tables]
        return torch.from_numpy(np.concatenate(rows, dtype=np.float32))
