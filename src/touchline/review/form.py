"""The decision form as a page draws it. Its fields and their values are the domain's own."""

from dataclasses import dataclass, fields
from enum import Enum
from typing import Any, get_args, get_type_hints

from touchline.domain.call import Call
from touchline.domain.foul import FoulProperties, Severity
from touchline.domain.laws import Card, Facts
from touchline.domain.wording import field_title, words

_HINTS = {
    "offence": "Between: either call can be defended",
    "severity": "For the act alone. On a borderline, either card is right",
    "contact": "Whether the two players touched",
    "try_to_play": "Whether the offender tried to play the ball",
    "touch_ball": "Whether the offender touched the ball",
    "handball": "Whether the ball touched a hand or an arm",
    "own_area": "In the offender's own penalty area, lines included",
    "stopped": "What the offence took from the other team",
    "scored": "Who scored from the play that followed",
    "challenging": "Whether the offender was challenging for the ball",
    "struck_head": "A deliberate hand or arm to the head, with more than negligible force",
    "handling": "At goal: to score, or in a failed try to stop a goal",
    "goalkeeper": "Whether the goalkeeper handled the ball",
    "cautioned": "Whether the offender had already been cautioned",
}
# The first is an answer to `action`; the others follow from the on-field call.
_NOT_ASKED = ("unclassifiable", "penalty_given", "card_given")


@dataclass(frozen=True)
class Option:
    """Choosing it puts `sets` into the record, and it shows as chosen while they hold."""

    words: str
    sets: dict[str, Any]
    cards: tuple[str, ...] = ()


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    hint: str
    options: list[Option]
    blank: dict[str, Any]


def questions(record: type) -> list[Question]:
    types = get_type_hints(record)
    asked = (field for field in fields(record) if field.name not in _NOT_ASKED)
    return [_question(field.name, types[field.name], field.default) for field in asked]


def _question(name: str, hint: Any, default: object) -> Question:
    kind = (get_args(hint) or (hint,))[0]
    values = list(kind) if issubclass(kind, Enum) else [True, False]
    also = {"unclassifiable": False} if name == "action" else {}
    options = [Option(words(value), {name: value, **also}, _cards(value)) for value in values]
    if also:
        options.append(Option("None of these", {name: None, "unclassifiable": True}))
    blank = {name: default, **also}
    return Question(name, field_title(name), _HINTS.get(name, ""), options, blank)


def _cards(value: object) -> tuple[str, ...]:
    if isinstance(value, Severity):
        return value.sanctions
    return (value,) if isinstance(value, Card) else ()


FORM = {"form": questions(FoulProperties), "call": questions(Call), "facts": questions(Facts)}
