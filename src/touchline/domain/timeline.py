"""The timeline: a model's proposals, with a person's events and decisions laid over them."""

import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from touchline.domain.event import Event
from touchline.domain.labels import CARD, CARDS, is_among

# Another analysis may move a proposal this far, and it is still the one that was decided on.
SAME_EVENT_SECONDS = 10.0

# What else is known of an event, as pairs of a group and a text: ("team", "home").
Details = tuple[tuple[str, str], ...]


class Status(StrEnum):
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ADDED = "added"


@dataclass(frozen=True, kw_only=True)
class TimelineEvent(Event):
    """An event as a project lists it. Once a person has decided on it, its `score` is None.

    Attributes:
        proposal: What the model proposed, whatever the person has since made of it.
    """

    id: str
    status: Status
    note: str = ""
    details: Details = ()
    proposal: Event | None = None

    @property
    def certainty(self) -> float:
        """The model's score, or 1 or 0 where a person has decided."""
        return float(self.status is not Status.REJECTED) if self.score is None else self.score


def lay_over(entries: Sequence[TimelineEvent], proposals: Sequence[Event]) -> list[TimelineEvent]:
    """A person's entries and the proposals that none of them stands for, in order of time."""
    neighbours = Neighbours(proposals)
    covered = {
        neighbours.nearest(event)
        for entry in entries
        for event in (entry.proposal, None if entry.status is Status.REJECTED else entry)
        if event
    }
    open_proposals = [
        TimelineEvent(**vars(p), id=proposal_id(p), status=Status.PROPOSED, proposal=p)
        for p in proposals
        if p not in covered
    ]
    return sorted([*entries, *open_proposals], key=lambda event: (event.time, event.label))


def select(
    events: Iterable[TimelineEvent], labels: Collection[str], min_score: float = 0.0
) -> list[TimelineEvent]:
    """The events of these labels, or with none given of any, that are at least this certain."""
    named = (event for event in events if not labels or is_among(event.label, labels))
    return [event for event in named if event.certainty >= min_score]


def shifted(event: TimelineEvent, seconds: float) -> TimelineEvent:
    """The event on a clock that is `seconds` ahead."""
    start, end, time = (each + seconds for each in (event.start, event.end, event.time))
    return replace(event, start=start, end=end, time=time)


def proposal_id(event: Event) -> str:
    return f"{event.label}@{event.time:.2f}"


def family(label: str) -> str:
    return CARD if label in CARDS else label


class Neighbours:
    """Finds, among some events, the one that another stands for."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._by_label: dict[str, list[Event]] = defaultdict(list)
        for event in sorted(events, key=lambda event: event.time):
            self._by_label[family(event.label.casefold())].append(event)

    def nearest(self, other: Event) -> Event | None:
        events, time = self._by_label.get(family(other.label.casefold()), []), other.time
        index = bisect.bisect(events, time, key=lambda event: event.time)
        around = events[max(0, index - 1) : index + 1]
        near = (event for event in around if abs(event.time - time) <= SAME_EVENT_SECONDS)
        return min(near, key=lambda event: abs(event.time - time), default=None)
