"""Video with known events, the same whether it comes from a data set or from a project."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from touchline.domain.event import Event, Replay
from touchline.domain.span import Span
from touchline.formats.soccerdb_segments import Highlight
from touchline.media import Recording
from touchline.system.fingerprint import fingerprint

BACKGROUND = "background"


class Piece(NamedTuple):
    """A segment, before it is tied to its video."""

    id: str
    span: Span
    events: tuple[Event, ...]
    highlight: Highlight | None


@dataclass(frozen=True, eq=False)
class LabelledVideo:
    """One recording and what is known of it. All times are on its clock.

    Attributes:
        match: The same for the two halves of a match, and for all that show the same footage.
        paths: The recording's files; none if they are not at hand.
        duration: As far as the labels reach.
        events: What happens live. A playback of an event is among the `replays`.
        known: The stretches in which every event is labelled. Only these hold background.
        doubtful: Neither examples nor background: open proposals, which have a score, and events
            that are not shown.
        replays: None where the source does not say.
        split: `train`, `valid` or `test`, where the source says.
        source: The credit for the labels.
        pieces: The source's own segments, if it has any.
        cache: Its project's folder for what can be worked out again.
        box_stores: SoccerDB's databases, which may hold boxes for its segments.
    """

    name: str
    match: str
    paths: tuple[Path, ...]
    duration: float
    events: tuple[Event, ...] = field(repr=False)
    known: tuple[Span, ...] = field(repr=False)
    doubtful: tuple[Event, ...] = field(default=(), repr=False)
    replays: tuple[Replay, ...] | None = field(default=None, repr=False)
    split: str | None = None
    source: str = ""
    pieces: tuple[Piece, ...] = field(default=(), repr=False)
    cache: Path | None = None
    box_stores: tuple[Path, ...] = ()

    def footage(self) -> Recording:
        return Recording(self.paths)

    def until(self, end: float) -> "LabelledVideo":
        """Without the labels that lie later."""
        shown = Span(0.0, end)
        return replace(
            self,
            duration=end,
            events=tuple(event for event in self.events if event.time < end),
            known=tuple(span.within(shown) for span in self.known if span.start < end),
            replays=self.replays and tuple(each for each in self.replays if each.middle < end),
            pieces=tuple(piece for piece in self.pieces if piece.span.middle < end),
        )

    @property
    def undecided(self) -> list[Event]:
        """A project's open proposals in stretches that are marked as reviewed."""
        proposals = (event for event in self.doubtful if event.score is not None)
        return [event for event in proposals if any(span.holds(event.time) for span in self.known)]

    @cached_property
    def footage_ids(self) -> frozenset[str]:
        """Two videos that share any of these are of one match."""
        return frozenset([self.match, *map(fingerprint, self.paths)])


class Segment(NamedTuple):
    """A few seconds of a video, with whole events or none.

    Attributes:
        events: On the video's clock. A playback has those that it shows again, as in SoccerDB.
        highlight: None where the source does not say.
    """

    id: str
    video: LabelledVideo
    span: Span
    events: tuple[Event, ...]
    highlight: Highlight | None

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(event.label for event in self.events)

    @property
    def is_replay(self) -> bool:
        return self.highlight is Highlight.PLAYBACK

    def targets(self, labels: Sequence[str]) -> np.ndarray:
        """1 for each of `labels` that it shows. It shows `BACKGROUND` if it shows no other."""
        shown = self.labels.intersection(labels) or {BACKGROUND}
        return np.array([label in shown for label in labels], np.float32)
