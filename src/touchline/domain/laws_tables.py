"""Law 12 and the VAR protocol for a single case. An unknown fact takes its ordinary value."""

from touchline.domain.foul import Action, FoulProperties, Offence, Severity
from touchline.domain.laws_terms import (
    Advantage,
    Card,
    Edition,
    Facts,
    Handling,
    Outcome,
    Restart,
    Review,
    Scorer,
    Stopped,
)

Restarts = tuple[tuple[Restart, ...], str]
Cards = tuple[tuple[Card, ...], str]

NEED_CONTACT = (Action.HOLDING, Action.PUSHING)

_NAMES = {
    Action.TACKLING: "sliding tackle",
    Action.STANDING_TACKLING: "standing tackle",
    Action.HIGH_LEG: "high leg",
    Action.HOLDING: "holding",
    Action.PUSHING: "pushing",
    Action.ELBOWING: "elbowing",
    Action.CHALLENGE: "unfair challenge",
    None: "offence",
}
# A yellow card's label does not say whether the foul was reckless or tactical.
_GRADES = {
    Severity.NO_CARD: "no worse than careless",
    Severity.NO_CARD_OR_YELLOW: "on the border of a caution",
    Severity.YELLOW_CARD: "worth a caution",
    Severity.YELLOW_OR_RED: "on the border of a sending-off",
}


def decide(foul: FoulProperties, facts: Facts) -> Outcome:
    restarts, offence = _restarts(foul, facts)
    cards, grounds = _cards(foul, facts, restarts)
    if facts.cautioned and Card.YELLOW in cards:
        cards = tuple(Card.SECOND_YELLOW if card is Card.YELLOW else card for card in cards)
        grounds += "; a second caution is a sending-off"
    if facts.in_play is False:
        restarts, offence = (Restart.UNCHANGED,), f"{offence} with the ball out of play"
    elif facts.advantage is Advantage.PLAYED:
        restarts = (Restart.PLAY_ON,)
    reason = f"{offence}, {grounds}" if grounds else offence
    return Outcome(restarts, cards, reason, *_review(foul, facts, restarts, cards))


def _is_offence(foul: FoulProperties) -> bool:
    """A dive or a handball offence counts whatever the label for the challenge says."""
    dive = foul.action is Action.DIVE
    return dive or bool(foul.handball_offence) or foul.offence is not Offence.NO_OFFENCE


def _keeper_handles(foul: FoulProperties, facts: Facts) -> bool:
    return bool(foul.handball_offence and facts.goalkeeper and facts.own_area)


def _restarts(foul: FoulProperties, facts: Facts) -> Restarts:
    direct = Restart.PENALTY if facts.own_area else Restart.DIRECT_FREE_KICK
    indirect = Restart.INDIRECT_FREE_KICK
    if foul.action is Action.DIVE:
        return (indirect,), "simulation"
    if _keeper_handles(foul, facts):
        reason = "the goalkeeper may handle there, unless it is a back-pass or a second handling"
        return (indirect, Restart.PLAY_ON), reason
    if foul.handball_offence:
        return (direct,), "handball"
    if foul.offence is Offence.NO_OFFENCE:
        return (Restart.PLAY_ON,), "no offence (a dropped ball if play was stopped)"
    name = _NAMES[foul.action]
    if foul.contact is not False or foul.action in NEED_CONTACT:
        return (direct,), name
    if foul.action is Action.HIGH_LEG:
        return (indirect,), "dangerous play without contact"
    if foul.action is Action.CHALLENGE:
        return (indirect,), "impeding without contact"
    if foul.action is None:
        return (direct, indirect), "an attempt to kick, trip or strike, or else dangerous play"
    return (direct,), f"attempted {name}"


def _cards(foul: FoulProperties, facts: Facts, restarts: tuple[Restart, ...]) -> Cards:
    """The heavier of the card for the act and the card for what it stopped."""
    if foul.action is Action.DIVE:
        return (Card.YELLOW,), "which is always cautioned"
    if not _is_offence(foul) or _keeper_handles(foul, facts):
        return (Card.NONE,), ""
    order = list(Card).index
    for_act, grounds = _cards_for_act(foul, facts)
    for_stopping = [_card_for_stopping(foul, facts, restart) for restart in restarts]
    cards = {max(act, stopping, key=order) for act in for_act for stopping in for_stopping}
    if cards != set(for_act):
        chance = facts.stopped is Stopped.OBVIOUS_CHANCE
        grounds = "denying a goal or an obvious chance" if chance else "stopping a promising attack"
    return tuple(sorted(cards, key=order)), grounds


def _cards_for_act(foul: FoulProperties, facts: Facts) -> Cards:
    if facts.struck_head:
        return (Card.RED,), "violent conduct: a deliberate blow to the head"
    if foul.handball_offence and foul.severity in (None, Severity.NO_CARD):
        at_goal = facts.handling is Handling.AT_GOAL
        return ((Card.YELLOW,), "to score or to stop a goal") if at_goal else ((Card.NONE,), "")
    if foul.severity is None:
        grounds = "with no card if careless, yellow if reckless, red for excessive force"
        return (Card.NONE, Card.YELLOW, Card.RED), grounds
    cards = tuple(Card(sanction.value) for sanction in foul.severity.sanctions)
    return cards, _GRADES.get(foul.severity) or _grounds_for_red(foul, facts)


def _grounds_for_red(foul: FoulProperties, facts: Facts) -> str:
    if foul.handball_offence:
        return "worth a sending-off"
    challenging = _challenging(foul, facts)
    if challenging is None:
        return "with excessive force: serious foul play, or violent conduct if off the ball"
    return f"with excessive force: {'serious foul play' if challenging else 'violent conduct'}"


def _challenging(foul: FoulProperties, facts: Facts) -> bool | None:
    if facts.in_play is False:
        return False
    if foul.try_to_play or facts.challenging is None:
        return foul.try_to_play
    return facts.challenging


def _card_for_stopping(foul: FoulProperties, facts: Facts, restart: Restart) -> Card:
    if facts.in_play is False or facts.stopped in (None, Stopped.NOTHING):
        return Card.NONE
    chance = facts.stopped is Stopped.OBVIOUS_CHANCE
    full, reduced = (Card.RED, Card.YELLOW) if chance else (Card.YELLOW, Card.NONE)
    if facts.advantage is Advantage.PLAYED:
        scored = facts.scored is Scorer.FOULED_TEAM and facts.edition is not Edition.LAWS_2025
        return Card.NONE if scored else reduced
    if restart is Restart.PENALTY:
        return reduced if _earns_reduction(foul, facts) else full
    return reduced if facts.advantage is Advantage.QUICK_FREE_KICK else full


def _earns_reduction(foul: FoulProperties, facts: Facts) -> bool:
    """Whether a penalty is punishment enough to lower the card by one step."""
    if foul.handball_offence:
        return facts.handling in (None, Handling.ACCIDENTAL)
    return foul.action not in NEED_CONTACT and _challenging(foul, facts) is not False


def _review(
    foul: FoulProperties, facts: Facts, restarts: tuple[Restart, ...], cards: tuple[Card, ...]
) -> tuple[Review, str]:
    """Without the referee's call, whether the decision is of a kind that VAR reviews."""
    if foul.offence is Offence.BETWEEN and not (
        foul.handball_offence or foul.action is Action.DIVE
    ):
        return Review.NO, "either call can be defended, so neither is a clear error"
    if facts.scored is Scorer.OFFENDING_TEAM and facts.in_play is not False and _is_offence(foul):
        return Review.YES, "an offence in the build-up to a goal"
    if _penalty_in_question(foul, facts, restarts):
        return Review.YES, "penalty or no penalty"
    return _review_of_card(foul, facts, cards)


def _penalty_in_question(foul: FoulProperties, facts: Facts, restarts: tuple[Restart, ...]) -> bool:
    if facts.penalty_given is None:
        return (
            bool(facts.own_area) and facts.in_play is not False and foul.action is not Action.DIVE
        )
    return (
        Restart.PENALTY not in restarts if facts.penalty_given else restarts == (Restart.PENALTY,)
    )


def _review_of_card(
    foul: FoulProperties, facts: Facts, cards: tuple[Card, ...]
) -> tuple[Review, str]:
    given = facts.card_given
    may_be_red = Card.RED in cards and len(cards) > 1
    if may_be_red and (given is None or (foul.severity is None and given is not Card.RED)):
        return Review.IF_RED, "a direct red card, if the force was clearly excessive"
    if given in cards:
        return Review.NO, "the card given is not a clear error"
    if cards == (Card.RED,) or given is Card.RED:
        return Review.YES, "a direct red card"
    wrong_second = given is Card.SECOND_YELLOW and cards == (Card.NONE,)
    if wrong_second and facts.edition is not Edition.LAWS_2025:
        return Review.YES, "a clearly wrong second caution"
    return Review.NO, "no goal, penalty or direct red card is in question"
