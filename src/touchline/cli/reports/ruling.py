"""Prints what the Laws make of a foul."""

from touchline.cli.display import print_table
from touchline.domain.laws import Outcome, Ruling
from touchline.domain.wording import either, review_words, sentence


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
