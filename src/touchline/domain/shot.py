"""Shots: what one camera shows between two edits."""

from dataclasses import dataclass
from enum import StrEnum

from touchline.domain.span import Span


class Framing(StrEnum):
    """`WIDE` is a main camera's view of the play; `CLOSE` is everything else."""

    WIDE = "wide"
    CLOSE = "close"


class Transition(StrEnum):
    CUT = "cut"
    DISSOLVE = "dissolve"
    LOGO = "logo"


@dataclass(frozen=True)
class Shot(Span):
    """A gradual transition is centred on the boundary. The last shot ends with a cut."""

    view: Framing
    ends_with: Transition = Transition.CUT
