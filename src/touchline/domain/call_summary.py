"""How often the on-field call stood, by type of foul, as in Table 3 of Held et al., 2023."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from touchline.domain.foul import Action, FoulProperties, Offence, Sanction
from touchline.domain.incident import Incident

HANDBALL, OTHER, ALL = "handball", "other", "all"


@dataclass(frozen=True)
class Row:
    """Counts of the decided incidents of one type.

    Attributes:
        called: Those whose call can be checked against the decision, of which `stood` stood.
        cards_called: The same for the card.
        no_card: Like `yellow` and `red`, the reviewer's severity. A borderline is half of each.
    """

    action: str
    decided: int
    called: int
    stood: int
    cards_called: int
    cards_stood: int
    no_card: float
    yellow: float
    red: float

    @property
    def rate(self) -> float | None:
        return self.stood / self.called if self.called else None

    @property
    def card_rate(self) -> float | None:
        return self.cards_stood / self.cards_called if self.cards_called else None

    @property
    def severities(self) -> tuple[float | None, ...]:
        """The shares of no card, yellow and red."""
        counts = self.no_card, self.yellow, self.red
        return tuple(count / sum(counts) if any(counts) else None for count in counts)


@dataclass(frozen=True)
class CallSummary:
    rows: tuple[Row, ...]
    total: Row
    undecided: int


def summarise(incidents: Iterable[Incident]) -> CallSummary:
    listed = list(incidents)
    by_type: dict[str, list[Incident]] = {kind: [] for kind in (*map(str, Action), HANDBALL, OTHER)}
    for incident in listed:
        if incident.properties:
            by_type[type_of(incident.properties)].append(incident)
    decided = [incident for incident in listed if incident.properties]
    rows = tuple(_row(kind, some) for kind, some in by_type.items() if some)
    return CallSummary(rows, _row(ALL, decided), len(listed) - len(decided))


def type_of(decision: FoulProperties) -> str:
    return str(decision.action or (HANDBALL if decision.handball_offence else OTHER))


def _row(kind: str, incidents: Sequence[Incident]) -> Row:
    calls, cards = Counter(one.stood for one in incidents), Counter(i.card_stood for i in incidents)
    grades = [
        decision.severity.sanctions
        for decision in (one.properties for one in incidents)
        if decision and decision.severity and decision.offence is not Offence.NO_OFFENCE
    ]
    no_card, yellow, red = (
        sum(1 / len(grade) for grade in grades if card in grade)
        for card in (Sanction.NO_CARD, Sanction.YELLOW_CARD, Sanction.RED_CARD)
    )
    counts = calls[True] + calls[False], calls[True], cards[True] + cards[False], cards[True]
    return Row(kind, len(incidents), *counts, no_card, yellow, red)
