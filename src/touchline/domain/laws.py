"""From a foul's properties to a ruling, with the other outcome of each fact that is unknown."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from touchline.domain.foul import Action, FoulProperties, Offence, UpperBodyPart
from touchline.domain.laws_tables import NEED_CONTACT, decide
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

__all__ = [
    "IN_OWN_AREA",
    "Advantage",
    "Card",
    "Edition",
    "Facts",
    "Handling",
    "Outcome",
    "Restart",
    "Review",
    "Ruling",
    "Scorer",
    "Stopped",
    "rule",
]

NOTHING_KNOWN = Facts()
IN_OWN_AREA = "in own area"


@dataclass(frozen=True)
class Ruling:
    """The first outcome takes every unknown fact at its ordinary value: ball in play, outside the
    area, no attack stopped and so on. Each other outcome differs from it in its `conditions` alone.
    """

    edition: Edition
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class _Doubt:
    """The less ordinary value of a fact or a property, for the fouls where it is worth asking."""

    field: str
    value: object
    words: str
    applies: Callable[[FoulProperties], bool] = lambda foul: True


def _uses_arm(foul: FoulProperties) -> bool:
    return foul.action is Action.ELBOWING or foul.upper_body_part is UpperBodyPart.ARMS


_PLACES = (_Doubt("own_area", True, IN_OWN_AREA),)
_STOPS = (
    _Doubt("stopped", Stopped.PROMISING_ATTACK, "promising attack"),
    _Doubt("stopped", Stopped.OBVIOUS_CHANCE, "obvious chance"),
)
_OTHER_DOUBTS = (
    _Doubt("challenging", False, "off the ball"),
    _Doubt("contact", False, "no contact"),
    _Doubt("struck_head", True, "deliberate blow to the head", _uses_arm),
    _Doubt("handball_offence", True, "the handball was an offence", lambda f: bool(f.handball)),
    _Doubt("handling", Handling.DELIBERATE, "deliberate"),
    _Doubt("handling", Handling.AT_GOAL, "to score or to stop a goal"),
    _Doubt("goalkeeper", True, "by the goalkeeper"),
    _Doubt("cautioned", True, "already cautioned"),
    _Doubt("advantage", Advantage.PLAYED, "advantage played"),
    _Doubt("scored", Scorer.FOULED_TEAM, "the fouled team scored"),
    _Doubt("scored", Scorer.OFFENDING_TEAM, "the offender's team scored"),
    _Doubt("penalty_given", True, "a penalty was given", lambda f: f.action is Action.DIVE),
    _Doubt("in_play", False, "ball out of play"),
)

_Case = tuple[_Doubt, ...]


def rule(properties: FoulProperties, facts: Facts = NOTHING_KNOWN) -> Ruling:
    """Derive the restart, the card, the reason and whether VAR could review it."""
    outcomes = [_outcome(properties, facts, case) for case in _cases(properties, facts)]
    if properties.offence in (None, Offence.BETWEEN):
        outcomes = _with_no_offence(properties, facts, outcomes)
    return Ruling(facts.edition, tuple(outcomes), tuple(_notes(properties, facts, outcomes[0])))


def _cases(foul: FoulProperties, facts: Facts) -> list[_Case]:
    """Every pairing of place and attack that matters, for the Laws tie those two together. Then
    each other doubt once, in the simplest of those cases where it changes the outcome.
    """

    def matters(case: _Case, doubt: _Doubt) -> bool:
        known = getattr(facts if hasattr(facts, doubt.field) else foul, doubt.field) is not None
        if known or not doubt.applies(foul):
            return False
        return _gist(_outcome(foul, facts, case)) != _gist(_outcome(foul, facts, (*case, doubt)))

    places: list[_Case] = [(), *((place,) for place in _PLACES if matters((), place))]
    stops = [(stop,) for stop in _STOPS if any(matters(place, stop) for place in places)]
    main = [place + stop for place in places for stop in ((), *stops)]
    others = (
        next(((*case, doubt) for case in sorted(main, key=len) if matters(case, doubt)), None)
        for doubt in _OTHER_DOUBTS
    )
    return [*main, *filter(None, others)]


def _outcome(foul: FoulProperties, facts: Facts, case: _Case) -> Outcome:
    for doubt in case:
        change: dict[str, Any] = {doubt.field: doubt.value}
        if hasattr(facts, doubt.field):
            facts = replace(facts, **change)
        else:
            foul = replace(foul, **change)
    return replace(decide(foul, facts), conditions=tuple(doubt.words for doubt in case))


def _gist(outcome: Outcome) -> object:
    return outcome.restarts, outcome.cards, outcome.review


def _with_no_offence(foul: FoulProperties, facts: Facts, outcomes: list[Outcome]) -> list[Outcome]:
    first, *others = outcomes
    fair = decide(replace(foul, offence=Offence.NO_OFFENCE), facts)
    if foul.action is Action.DIVE or foul.handball_offence:
        return outcomes
    if foul.offence is Offence.BETWEEN:
        fair = replace(fair, review=first.review, review_reason=first.review_reason)
    return [
        replace(first, conditions=("an offence",)),
        replace(fair, conditions=("no offence",)),
        *others,
    ]


def _notes(foul: FoulProperties, facts: Facts, first: Outcome) -> Iterator[str]:
    if foul.offence is Offence.BETWEEN and first.conditions:
        yield "Either call can be defended, so the one on the pitch stands."
    if foul.contact is False and foul.action in NEED_CONTACT:
        yield f"There is no {foul.action} without contact: check the labels. Contact is assumed."
    if facts.advantage is Advantage.PLAYED and first.cards == (Card.RED,):
        yield "Advantage is not normally played on a red-card offence."
    if facts.advantage is Advantage.PLAYED and first.cards != (Card.NONE,):
        yield "The card is shown at the next stoppage."
