"""All that the models found in one recording. None of it is a person's decision."""

from dataclasses import dataclass
from enum import StrEnum

from touchline.domain.event import Cue, Event, Replay
from touchline.domain.shot import Shot
from touchline.domain.span import Span


class FootageKind(StrEnum):
    """Only a `BROADCAST` has editing from which events can be read."""

    BROADCAST = "broadcast"
    UNEDITED = "unedited"
    SHORT_CLIP = "short-clip"


@dataclass(frozen=True)
class Analysis:
    """One run of `analyze`.

    Attributes:
        events: Those worth a click, with the kinds of card folded into one.
        all_events: Every proposal of every label, however unlikely, as scoring needs them.
        damaged: Stretches that could not be decoded.
        models: The names of the models that were used.
        proposers: Of those, the trained ones that looked for events.
    """

    footage: FootageKind
    shots: tuple[Shot, ...] = ()
    replays: tuple[Replay, ...] = ()
    events: tuple[Event, ...] = ()
    all_events: tuple[Event, ...] = ()
    cues: tuple[Cue, ...] = ()
    damaged: tuple[Span, ...] = ()
    models: tuple[str, ...] = ()
    proposers: tuple[str, ...] = ()
