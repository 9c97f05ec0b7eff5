"""The facts that a ruling needs, as options."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Annotated, Any, get_type_hints

import typer

from touchline.domain.laws import Facts

_FACT_OPTIONS = {
    "in_play": ("--in-play/--out-of-play", "Whether the ball was in play."),
    "own_area": ("--own-area/--outside-area", "Whether in the offender's own penalty area."),
    "stopped": ("--stopped", "What the offence stopped."),
    "advantage": ("--advantage", "Whether the referee let play go on."),
    "scored": ("--scored", "Who scored from the play that followed."),
    "challenging": ("--for-the-ball/--off-the-ball", "Whether it was a challenge for the ball."),
    "struck_head": ("--struck-head/--no-struck-head", "A deliberate hand or arm to the head."),
    "handling": ("--handling", "For a handball. at-goal: to score, or failing to stop a goal."),
    "goalkeeper": ("--goalkeeper/--outfield", "For a handball: who handled."),
    "cautioned": ("--cautioned/--not-cautioned", "Whether the offender had a yellow card."),
    "penalty_given": ("--penalty-given/--no-penalty-given", "The referee's call on the pitch."),
    "card_given": ("--card-given", "The referee's call on the pitch."),
    "edition": ("--edition", "The edition of the Laws."),
}


def with_facts(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each fact, in place of its keyword parameter `facts`."""

    @functools.wraps(command)
    def gather(**options: Any) -> None:
        facts = Facts(**{name: options.pop(name) for name in _FACT_OPTIONS})
        command(**options, facts=facts)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "facts"]
    gather.__signature__ = inspect.Signature([*own, *_fact_parameters()])  # type: ignore[attr-defined]
    return gather


def _fact_parameters() -> Iterable[inspect.Parameter]:
    types = get_type_hints(Facts)
    for fact in fields(Facts):
        flag, text = _FACT_OPTIONS[fact.name]
        yield inspect.Parameter(
            fact.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=fact.default,
            annotation=Annotated[types[fact.name], typer.Option(flag, help=text)],
        )
