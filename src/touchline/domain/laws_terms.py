"""The terms of a ruling: the facts that a picture cannot give, and what the Laws make of them."""

from dataclasses import dataclass
from enum import StrEnum


class Edition(StrEnum):
    LAWS_2025 = "2025/26"
    LAWS_2026 = "2026/27"


class Restart(StrEnum):
    DIRECT_FREE_KICK = "direct-free-kick"
    PENALTY = "penalty"
    INDIRECT_FREE_KICK = "indirect-free-kick"
    PLAY_ON = "play-on"
    UNCHANGED = "unchanged"


class Card(StrEnum):
    """From the lightest to the heaviest."""

    NONE = "no-card"
    YELLOW = "yellow-card"
    SECOND_YELLOW = "second-yellow-card"
    RED = "red-card"


class Review(StrEnum):
    """Whether VAR could review it. `IF_RED`: only if the force is clearly worth a red card."""

    YES = "yes"
    NO = "no"
    IF_RED = "if-red"


class Stopped(StrEnum):
    NOTHING = "nothing"
    PROMISING_ATTACK = "promising-attack"
    OBVIOUS_CHANCE = "obvious-chance"


class Advantage(StrEnum):
    NO = "no"
    PLAYED = "played"
    QUICK_FREE_KICK = "quick-free-kick"


class Scorer(StrEnum):
    NOBODY = "nobody"
    FOULED_TEAM = "fouled-team"
    OFFENDING_TEAM = "offending-team"


class Handling(StrEnum):
    """`AT_GOAL` is deliberate handling in a try to score, or in a failed try to stop a goal."""

    ACCIDENTAL = "accidental"
    DELIBERATE = "deliberate"
    AT_GOAL = "at-goal"


@dataclass(frozen=True)
class Facts:
    """What the Laws need besides the foul's properties. None is unknown.

    Attributes:
        in_play: Whether the ball was in play.
        own_area: Whether it happened in the offender's own penalty area, lines included.
        stopped: What the offence took from the other team. A goal counts as an obvious chance.
        scored: Who scored from the play that followed.
        challenging: Whether the offender was challenging for the ball.
        struck_head: A deliberate hand or arm to the head, with more than negligible force.
        cautioned: Whether the offender already had a yellow card.
        penalty_given: The referee's call on the pitch, as is `card_given`.
    """

    in_play: bool | None = None
    own_area: bool | None = None
    stopped: Stopped | None = None
    advantage: Advantage | None = None
    scored: Scorer | None = None
    challenging: bool | None = None
    struck_head: bool | None = None
    handling: Handling | None = None
    goalkeeper: bool | None = None
    cautioned: bool | None = None
    penalty_given: bool | None = None
    card_given: Card | None = None
    edition: Edition = Edition.LAWS_2026


@dataclass(frozen=True)
class Outcome:
    """What the Laws give when `conditions` hold.

    There is more than one restart or card where the referee may choose, or the force is unknown.
    """

    restarts: tuple[Restart, ...]
    cards: tuple[Card, ...]
    reason: str
    review: Review
    review_reason: str
    conditions: tuple[str, ...] = ()
