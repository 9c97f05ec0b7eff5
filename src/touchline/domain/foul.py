"""What a referee records about a foul, and the two classes that VARS predicts from it."""

from dataclasses import dataclass
from enum import StrEnum


class Action(StrEnum):
    """The type of foul, in the order of the reference network's outputs."""

    TACKLING = "tackling"
    STANDING_TACKLING = "standing-tackling"
    HIGH_LEG = "high-leg"
    HOLDING = "holding"
    PUSHING = "pushing"
    ELBOWING = "elbowing"
    CHALLENGE = "challenge"
    DIVE = "dive"


class Sanction(StrEnum):
    """Offence and severity as one class, in the order of the reference network's outputs."""

    NO_OFFENCE = "no-offence"
    NO_CARD = "no-card"
    YELLOW_CARD = "yellow-card"
    RED_CARD = "red-card"


class Offence(StrEnum):
    """`BETWEEN` is the grey area where either call can be defended."""

    OFFENCE = "offence"
    NO_OFFENCE = "no-offence"
    BETWEEN = "between"


class Severity(StrEnum):
    """The paper's scale of 1 to 5. At 2 and 4 either neighbour is a correct decision."""

    NO_CARD = "no-card"
    NO_CARD_OR_YELLOW = "no-card-or-yellow"
    YELLOW_CARD = "yellow-card"
    YELLOW_OR_RED = "yellow-or-red"
    RED_CARD = "red-card"

    @property
    def sanctions(self) -> tuple[Sanction, ...]:
        """The correct decisions for an offence this severe, lightest first."""
        if self is Severity.NO_CARD_OR_YELLOW:
            return Sanction.NO_CARD, Sanction.YELLOW_CARD
        if self is Severity.YELLOW_OR_RED:
            return Sanction.YELLOW_CARD, Sanction.RED_CARD
        return (Sanction(self.value),)


class BodyPart(StrEnum):
    UPPER_BODY = "upper-body"
    UNDER_BODY = "under-body"


class UpperBodyPart(StrEnum):
    ARMS = "arms"
    SHOULDER = "shoulder"


class Touch(StrEnum):
    YES = "yes"
    NO = "no"
    MAYBE = "maybe"


@dataclass(frozen=True)
class FoulProperties:
    """The paper's ten properties and the data set's eleventh. None is unknown or not applicable.

    Attributes:
        unclassifiable: Someone looked and found that no `action` fits (MVFoul's "Dont know").
    """

    offence: Offence | None = None
    action: Action | None = None
    severity: Severity | None = None
    contact: bool | None = None
    body_part: BodyPart | None = None
    upper_body_part: UpperBodyPart | None = None
    try_to_play: bool | None = None
    touch_ball: Touch | None = None
    handball: bool | None = None
    handball_offence: bool | None = None
    multiple_fouls: bool | None = None
    unclassifiable: bool = False

    @classmethod
    def from_classes(cls, action: Action | None, sanction: Sanction | None) -> "FoulProperties":
        """What the two predicted classes, or one of them, say of the properties."""
        if sanction is None:
            return cls(action=action)
        if sanction is Sanction.NO_OFFENCE:
            return cls(Offence.NO_OFFENCE, action)
        return cls(Offence.OFFENCE, action, Severity(sanction.value))

    @property
    def sanctions(self) -> tuple[Sanction, ...]:
        """Every sanction that these labels call correct, lightest first; empty if unknown."""
        if self.offence is Offence.NO_OFFENCE:
            return (Sanction.NO_OFFENCE,)
        if self.offence is None or self.severity is None:
            return ()
        doubt = (Sanction.NO_OFFENCE,) if self.offence is Offence.BETWEEN else ()
        return doubt + self.severity.sanctions

    @property
    def offence_share(self) -> float | None:
        """How far the label says offence, as a soft target. "Between" is a half."""
        shares = {Offence.OFFENCE: 1.0, Offence.BETWEEN: 0.5, Offence.NO_OFFENCE: 0.0}
        return shares[self.offence] if self.offence else None

    @property
    def sanction_shares(self) -> dict[Sanction, float]:
        """The correct sanctions as a soft target, with each doubt split evenly."""
        offence = self.offence_share or 0.0
        cards = self.severity.sanctions if self.severity else ()
        return {
            sanction: 1 - offence if sanction is Sanction.NO_OFFENCE else offence / len(cards)
            for sanction in self.sanctions
        }

    @property
    def why_dropped(self) -> str | None:
        """Why the reference code and the challenge leave this out of both tasks, if they do."""
        if self.action is None:
            return "no type of foul"
        if self.action is Action.DIVE or self.offence is Offence.NO_OFFENCE:
            return None
        if self.offence is not Offence.OFFENCE:
            return "neither offence nor no offence"
        if self.severity is None:
            return "no severity"
        return "borderline severity" if len(self.sanctions) > 1 else None

    @property
    def classes(self) -> tuple[Action, Sanction] | None:
        """The classes that the reference trains and scores on, or None where it drops the foul."""
        if self.action is None or self.why_dropped:
            return None
        if self.offence is Offence.NO_OFFENCE:
            return self.action, Sanction.NO_OFFENCE
        # Only a dive gets here without a clear severity, and the reference gives it no card.
        cards = self.severity.sanctions if self.severity else ()
        return self.action, cards[0] if len(cards) == 1 else Sanction.NO_CARD
