"""What happens in a match, its replays, and sounds that may point to it."""

from dataclasses import dataclass
from enum import StrEnum

from touchline.domain.span import Span

UNLABELLED = ""  # the label of a proposal, which says only that something happens


@dataclass(frozen=True)
class Event(Span):
    """Something that happened at `time`, with the span worth watching around it.

    `score` is the model's calibrated probability that the event is real; None for a person's.
    """

    label: str
    time: float
    score: float | None = None


@dataclass(frozen=True)
class Replay(Span):
    """A run of replayed shots. `live_time` is the `time` of the event it shows again, if known."""

    score: float
    live_time: float | None = None


class CueKind(StrEnum):
    WHISTLE = "whistle"
    CROWD = "crowd"


@dataclass(frozen=True)
class Cue(Span):
    """A sound worth a look. `strength` is decibels above its surroundings, not a probability."""

    kind: CueKind
    strength: float
