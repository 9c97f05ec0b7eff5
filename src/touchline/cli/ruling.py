"""The facts that a ruling needs, as options; printing a ruling; and `touchline rule`."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Annotated, Any, get_type_hints

import typer

from touchline.cli.app import AsJson, app
from touchline.cli.display import print_json, print_table
from touchline.domain.errors import TouchlineError
from touchline.domain.foul import Action, FoulProperties, Offence, Severity
from touchline.domain.laws import Facts, Outcome, Ruling, rule
from touchline.domain.wording import either, review_words, sentence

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


def ruling_line(outcome: Outcome) -> str:
    condition = f"if {', '.join(outcome.conditions)}: " if outcome.conditions else ""
    return f"{condition}{either(outcome.restarts)}; {either(outcome.cards)}"


def print_ruling(ruling: Ruling) -> None:
    first, *others = ruling.outcomes
    unless = ", unless a case below applies" if others else ""
    print(f"Ruling by the Laws of {ruling.edition}{unless}:")
    for text in (ruling_line(first), first.reason, review_words(first), *ruling.notes):
        print(f"  {sentence(text)}")
    if others:
        print()
        print_table(["If", "Restart", "Card", "VAR"], map(_row, others))


def _row(outcome: Outcome) -> list[str]:
    cards = [card.replace("no-card", "none").removesuffix("-card") for card in outcome.cards]
    conditions = ", ".join(outcome.conditions)
    return [conditions, either(outcome.restarts), either(cards), either([outcome.review])]


@app.command("rule")
@with_facts
def rule_command(
    action: Annotated[Action | None, typer.Option(help="The type of foul.")] = None,
    severity: Annotated[
        Severity | None, typer.Option(help="The card for the act alone. Implies an offence.")
    ] = None,
    offence: Annotated[Offence | None, typer.Option(help="between: either call is fair.")] = None,
    contact: Annotated[
        bool | None, typer.Option("--contact/--no-contact", help="Whether the players touched.")
    ] = None,
    handball: Annotated[bool, typer.Option("--handball", help="A handball offence.")] = False,
    as_json: AsJson = False,
    *,
    facts: Facts,
) -> None:
    """Give the restart and card for a foul that you describe.

    For each fact that you leave out, it also shows the other outcome.
    """
    if not (action or severity or offence or handball):
        raise TouchlineError("describe the foul with --action, --severity, --offence or --handball")
    if offence is Offence.NO_OFFENCE and severity:
        raise TouchlineError("--severity grades an offence, but --offence says there was none")
    offence = offence or (Offence.OFFENCE if severity else None)
    foul = FoulProperties(offence, action, severity, contact, handball_offence=handball or None)
    ruling = rule(foul, facts)
    if as_json:
        print_json(ruling.as_json())
    else:
        print_ruling(ruling)
