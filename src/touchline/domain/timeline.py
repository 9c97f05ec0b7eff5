"""The timeline: a model's proposals, with a person's events and decisions laid over them."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from touchline.domain.event import Event
from touchline.domain.labels import CARD, CARDS

# Another analysis may move a proposal this far, and it is still the one that was decided on.
SAME_EVENT_SECONDS = 10.0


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
    proposal: Event | None = None

    @property
    def certainty(self) -> float:
        """The model's score, or 1 or 0 where a person has decided."""
        return float(self.status is not Status.REJECTED) if self.score is None else self.score


def lay_over(entries: Sequence[TimelineEvent], proposals: Iterable[Event]) -> list[TimelineEvent]:
    """A person's entries and the proposals that none of them stands for, in order of time."""
    by_label: dict[str, list[Event]] = defaultdict(list)
    for proposal in sorted(proposals, key=lambda event: event.time):
        by_label[_family(proposal.label)].append(proposal)
    covered = {
        _nearest(by_label.get(_family(event.label), []), event.time)
        for entry in entries
        for event in (entry.proposal, None if entry.status is Status.REJECTED else entry)
        if event
    }
    open_proposals = [
        TimelineEvent(**vars(p), id=f"{p.label}@{p.time:.2f}", status=Status.PROPOSED, proposal=p)
        for group in by_label.values()
        for p in group
        if p not in covered
    ]
    return sorted([*entries, *open_proposals], key=lambda event: (event.time, event.label))


def _family(label: str) -> str:
    return CARD if label in CARDS else label


def _nearest(events: Sequence[Event], time: float) -> Event | None:
    index = bisect.bisect(events, time, key=lambda event: event.time)
    around = events[max(0, index - 1) : index + 1]
    near = (event for event in around if abs(event.time - time) <= SAME_EVENT_SECONDS)
    return min(near, key=lambda event: abs(event.time - time), default=None)
