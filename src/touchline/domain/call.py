"""What the referee gave on the pitch, and whether a reviewer's decision bears it out."""

from dataclasses import dataclass, replace

from touchline.domain.foul import Action, FoulProperties, Offence
from touchline.domain.laws_tables import decide
from touchline.domain.laws_terms import Advantage, Card, Facts, Restart

_DIRECT = (Restart.DIRECT_FREE_KICK, Restart.PENALTY)


@dataclass(frozen=True)
class Call:
    """The on-field call. None is not recorded."""

    restart: Restart | None = None
    card: Card | None = None

    def added_to(self, facts: Facts) -> Facts:
        """The facts with this call among them, from which the Laws say what VAR could review.

        A penalty's place is taken on the referee's word until a reviewer says otherwise.
        """
        penalty = self.restart is Restart.PENALTY if self.restart else facts.penalty_given
        own_area = True if penalty and facts.own_area is None else facts.own_area
        card = self.card or facts.card_given
        return replace(facts, own_area=own_area, penalty_given=penalty, card_given=card)

    def stands(self, decision: FoulProperties, facts: Facts) -> bool | None:
        """Whether foul or no foul was right, and penalty or not where the place is known.

        A grey area is the referee's. None where the call or the decision does not say.
        """
        given, offence = self._gives_an_offence(facts), _finds_an_offence(decision)
        if given is None:
            return None
        if decision.action is Action.DIVE:  # a direct kick rewards the diver
            return given and self.restart not in _DIRECT
        if offence is None:
            return True if decision.offence is Offence.BETWEEN else None
        if given and offence and facts.own_area is not None and self.restart:
            restarts = decide(decision, replace(facts, advantage=None)).restarts
            if self.restart is Restart.PENALTY:
                return Restart.PENALTY in restarts
            return restarts != (Restart.PENALTY,) or facts.advantage is Advantage.PLAYED
        return given == offence

    def card_stands(self, decision: FoulProperties, facts: Facts) -> bool | None:
        """Whether the card, or the lack of one, is among those that the Laws allow."""
        offence = _finds_an_offence(decision)
        if self.card is None or (offence is None and decision.offence is None):
            return None
        allowed = decide(decision, replace(self.added_to(facts), cautioned=None)).cards
        if offence is None and self.card is Card.NONE:
            return True
        if decision.severity is None and len(allowed) > 1:
            return None
        return (Card.YELLOW if self.card is Card.SECOND_YELLOW else self.card) in allowed

    def _gives_an_offence(self, facts: Facts) -> bool | None:
        kick = self.restart in (*_DIRECT, Restart.INDIRECT_FREE_KICK)
        if kick or self.card not in (None, Card.NONE):
            return True
        return facts.advantage is Advantage.PLAYED if self.restart else None


def _finds_an_offence(decision: FoulProperties) -> bool | None:
    """None for a grey area, and where the decision does not say."""
    if decision.action is Action.DIVE or decision.handball_offence:
        return True
    if decision.offence in (None, Offence.BETWEEN):
        return None
    return decision.offence is Offence.OFFENCE
