"""A project's events: the proposals, a person's own, and the decisions between them."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from touchline.domain.analysis import Analysis
from touchline.domain.category import LAG_SECONDS, LEAD_SECONDS
from touchline.domain.errors import ProjectError
from touchline.domain.event import Event, Replay
from touchline.domain.labels import own_label, same_label
from touchline.domain.span import Span, clock
from touchline.domain.timeline import (
    SAME_EVENT_SECONDS,
    Details,
    Neighbours,
    Status,
    TimelineEvent,
    lay_over,
    proposal_id,
)
from touchline.project.categories import Categories
from touchline.project.journal import Edits, Journal
from touchline.project.sources import Sources


@dataclass(frozen=True)
class _Imported(Event):
    """Another model's proposal."""

    note: str = ""
    details: Details = ()


class Events:
    """Iterating gives the timeline in order: what a person entered, and the open proposals."""

    def __init__(
        self,
        journal: Journal,
        sources: Sources,
        categories: Categories,
        analysis: Callable[[], Analysis],
    ) -> None:
        self._journal, self._sources, self._analysis = journal, sources, analysis
        self._categories = categories
        self._entries = Edits(journal, "event", TimelineEvent, frozen=True)
        self._imported = Edits(journal, "imported", _Imported, table="findings", frozen=True)

    def __iter__(self) -> Iterator[TimelineEvent]:
        return iter(self.listed())

    def __getitem__(self, id: str) -> TimelineEvent:
        event = self._entries.get(id) or self._open_proposal(id)
        if event is None:
            raise ProjectError(f"{self._journal.store.folder}: has no event {id!r}")
        return event

    def _open_proposal(self, id: str) -> TimelineEvent | None:
        """Only its neighbourhood is laid out, so that a long timeline slows no edit."""
        proposals = self._proposals(unlikely=False)
        label = id.rpartition("@")[0]
        found = next((p for p in proposals if p.label == label and proposal_id(p) == id), None)
        if found is None:
            return None
        reach = 2 * SAME_EVENT_SECONDS + 1
        near = Span(found.time - reach, found.time + reach)
        entries = [
            entry
            for entry in self._entries.all().values()
            if near.holds(entry.time) or (entry.proposal and near.holds(entry.proposal.time))
        ]
        around = lay_over(entries, [p for p in proposals if near.holds(p.time)])
        return next((event for event in around if event.id == id), None)

    def listed(self, *, unlikely: bool = False, rejected: bool = False) -> list[TimelineEvent]:
        """The timeline, and on request what it leaves out.

        Args:
            unlikely: List every proposal of every label, not only those worth a click.
            rejected: List the proposals that a person has rejected too.
        """
        events = lay_over(list(self._entries.all().values()), self._proposals(unlikely))
        return [event for event in events if rejected or event.status is not Status.REJECTED]

    def _proposals(self, unlikely: bool) -> Sequence[Event]:
        analysis = self._analysis()
        found = analysis.all_events if unlikely else analysis.events
        if not (stored := self._imported.all()):
            return found
        own = Neighbours(analysis.events)
        imported = [event for event in stored.values() if not own.nearest(event)]
        taken = set(map(proposal_id, imported))
        return [*(event for event in found if proposal_id(event) not in taken), *imported]

    def replays(self) -> list[Replay]:
        """The replays. A link follows its event where a person has moved that."""
        entries = self._entries.all().values()
        moved = {entry.proposal.time: entry.time for entry in entries if entry.proposal}
        return [
            replace(replay, live_time=moved[replay.live_time])
            if replay.live_time in moved
            else replay
            for replay in self._analysis().replays
        ]

    def add(
        self,
        label: str,
        time: float,
        start: float | None = None,
        end: float | None = None,
        note: str = "",
    ) -> TimelineEvent:
        """Add a person's own event, of any label. Without bounds it gets a lead and a lag."""
        start = time - LEAD_SECONDS if start is None else start
        end = time + LAG_SECONDS if end is None else end
        id = uuid.uuid4().hex[:12]
        event = TimelineEvent(start, end, label, time, id=id, status=Status.ADDED, note=note)
        return self._edit("Tag", event)

    def tag(self, label: str, time: float) -> TimelineEvent:
        """Add an event with the lead and the lag of its category."""
        category = self._categories.named(label)
        return self.add(category.label, time, time - category.lead, time + category.lag)

    def spelt(self, label: str, apart_from: str = "") -> str:
        """A typed label as the categories spell it, or else other events, or else Touchline."""
        others = (event for event in self._entries.all().values() if event.id != apart_from)
        known = dict.fromkeys(one.label for one in (*self._categories, *others))
        return next((one for one in known if same_label(one, label)), own_label(label))

    def change(self, id: str, **changes: Any) -> TimelineEvent:
        """Change an event's `label`, `time`, `start`, `end` or `note`. That accepts a proposal."""
        if unknown := changes.keys() - {"label", "time", "start", "end", "note"}:
            raise ProjectError(f"an event's {min(unknown)} cannot be changed")
        with self._journal.transaction():
            before = self[id]
            event = replace(before, **changes, score=None)
            if event.start > event.end:
                raise ProjectError(
                    f"an event cannot start at {clock(event.start)}, after its end at "
                    f"{clock(event.end)}"
                )
            if "time" not in changes:  # trimming may have cut the moment itself away
                event = replace(event, time=min(max(event.time, event.start), event.end))
            elif not changes.keys() & {"start", "end"}:
                shift = event.time - before.time
                event = replace(event, start=event.start + shift, end=event.end + shift)
            status = Status.ACCEPTED if event.proposal else Status.ADDED
            return self._edit("Change" if changes else "Accept", replace(event, status=status))

    def accept(self, id: str) -> TimelineEvent:
        return self.change(id)

    def reject(self, id: str) -> TimelineEvent:
        """Take an event off the timeline, also when a later analysis proposes it again."""
        with self._journal.transaction():
            return self._edit("Reject", replace(self[id], status=Status.REJECTED, score=None))

    def forget(self, id: str) -> None:
        """Delete a person's own event, or take back a decision so that the proposal is open."""
        with self._journal.transaction():
            event = self[id]
            self._entries.delete(event.id)
            self._describe("Reopen" if event.proposal else "Delete", event)

    def propose(self, event: TimelineEvent) -> bool:
        """Keep another model's proposal, and say whether it is new.

        It outlasts an analysis, but is not listed while that has one of its own for the moment.
        """
        if new := self._imported.get(proposal_id(event)) is None:
            self._imported.put(_as_imported(event), proposal_id(event))
        return new

    def withdraw(self, event: TimelineEvent) -> bool:
        """Take back `propose`, and say whether there was anything to take back."""
        if present := self._imported.get(proposal_id(event)) == _as_imported(event):
            self._imported.delete(proposal_id(event))
        return present

    def put(self, event: TimelineEvent) -> TimelineEvent:
        """Keep a person's event or decision under its id, with its bounds cut to the recording."""
        duration = self._sources.duration
        if not event.label.strip():
            raise ProjectError("an event needs a label")
        if not 0 <= event.time <= duration:
            raise ProjectError(
                f"{event.label} at {event.time:g} s is outside the recording, of {duration:g} s"
            )
        if not event.start <= event.time <= event.end:
            raise ProjectError(
                f"{event.label} at {event.time:g} s is outside its own bounds, "
                f"{event.start:g} to {event.end:g} s"
            )
        span = event.within(Span(0.0, duration))
        event = replace(event, start=span.start, end=span.end, label=event.label.strip())
        self._entries.put(event, event.id)
        return event

    def _edit(self, verb: str, event: TimelineEvent) -> TimelineEvent:
        with self._journal.transaction():
            event = self.put(event)
            self._describe(verb, event)
            return event

    def _describe(self, verb: str, event: Event) -> None:
        self._journal.describe(f"{verb} {event.label} at {clock(event.time)}")


def _as_imported(event: TimelineEvent) -> _Imported:
    times = event.start, event.end
    return _Imported(*times, event.label, event.time, event.score, event.note, event.details)
