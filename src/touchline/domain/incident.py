"""An incident: one moment of play, the views that show it, and what a person made of it."""

from dataclasses import dataclass

from touchline.domain.call import Call
from touchline.domain.foul import FoulProperties
from touchline.domain.laws import NOTHING_KNOWN, Facts, Ruling, rule
from touchline.domain.view import View


@dataclass(frozen=True)
class ClipOrigin:
    """Where in a broadcast a data set's clip was cut from.

    Attributes:
        camera: The camera's type, in SoccerNet's words; empty if unknown.
        time: When the contact shows, in seconds into the broadcast of the half.
        sped_up: How many times faster than the broadcast the clip already plays.
    """

    camera: str = ""
    time: float = 0.0
    sped_up: float = 1.0


@dataclass(frozen=True)
class Origin:
    """What a data set says of an incident besides its labels.

    Attributes:
        match: `league/season/match`.
        clips: One for each view, in the same order.
        spellings: Keys and values that the file spelt unusually. The challenge's evaluator
            compares the text, so they count.
    """

    match: str = ""
    clips: tuple[ClipOrigin, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Incident:
    """A possible foul, seen from one or more views, the live one first.

    Attributes:
        id: Unique within its project, or within its split of a data set.
        properties: A person's decision or a data set's labels, never a model's guess.
        time: When it happened on the recording's clock, if it comes from one.
        label: The event that it was found as: a foul, a card or a penalty.
        draft: A decision that its reviewer is still filling in. Nothing is learnt from it.
        blind: Whether it was decided before the reviewer had seen a model's suggestion.
        call: What the referee gave on the pitch.
        facts: What the Laws need to know besides the properties.
        truth: A data set's labels, where a project holds a person's review of that data set.
    """

    id: str
    views: tuple[View, ...]
    properties: FoulProperties | None = None
    time: float | None = None
    label: str = "foul"
    origin: Origin | None = None
    draft: FoulProperties | None = None
    blind: bool = False
    call: Call | None = None
    facts: Facts = NOTHING_KNOWN
    note: str = ""
    truth: FoulProperties | None = None

    @property
    def form(self) -> FoulProperties:
        """What its reviewer last entered."""
        return self.draft or self.properties or FoulProperties()

    @property
    def stood(self) -> bool | None:
        """Whether the decision bears out the on-field call; None unless both are known."""
        call = self.call or Call()
        return call.stands(self.properties, self.facts) if self.properties else None

    @property
    def card_stood(self) -> bool | None:
        call = self.call or Call()
        return call.card_stands(self.properties, self.facts) if self.properties else None

    def ruling(self, properties: FoulProperties | None = None) -> Ruling:
        """What the Laws make of `properties`, by default of the form, with the facts and call."""
        return rule(properties or self.form, (self.call or Call()).added_to(self.facts))
