"""A project's events: the proposals, a person's own, and the decisions between them."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from touchline.domain.analysis import Analysis
from touchline.domain.errors import ProjectError
from touchline.domain.event import Event, Replay
from touchline.domain.span import Span
from touchline.domain.timeline import (
    Details,
    Neighbours,
    Status,
    TimelineEvent,
    lay_over,
    proposal_id,
)
from touchline.project.sources import Sources
from touchline.project.store import Records, Store

LEAD_SECONDS, LAG_SECONDS = 8.0, 5.0


@dataclass(frozen=True)
class _Imported(Event):
    """Another model's proposal."""

    note: str = ""
    details: Details = ()


class Events:
    """Iterating gives the timeline in order: what a person entered, and the open proposals."""

    def __init__(self, store: Store, sources: Sources, analysis: Callable[[], Analysis]) -> None:
        self._store, self._sources, self._analysis = store, sources, analysis
        self._entries = Records(store, "entries", "event", TimelineEvent)
        self._imported = Records(store, "findings", "imported", _Imported)

    def __iter__(self) -> Iterator[TimelineEvent]:
        return iter(self.listed())

    def __getitem__(self, id: str) -> TimelineEvent:
        event = self._entries.get(id) or next((e for e in self.listed() if e.id == id), None)
        if event is None:
            raise ProjectError(f"{self._store.folder}: has no event {id!r}")
        return event

    def listed(self, *, unlikely: bool = False, rejected: bool = False) -> list[TimelineEvent]:
        """The timeline, and on request what it leaves out.

        Args:
            unlikely: List every proposal of every label, not only those worth a click.
            rejected: List the proposals that a person has rejected too.
        """
        analysis = self._analysis()
        own = Neighbours(analysis.events)
        imported = [event for event in self._imported.all().values() if not own.nearest(event)]
        found = analysis.all_events if unlikely else analysis.events
        taken = set(map(proposal_id, imported))
        proposals = [*(event for event in found if proposal_id(event) not in taken), *imported]
        events = lay_over(list(self._entries.all().values()), proposals)
        return [event for event in events if rejected or event.status is not Status.REJECTED]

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
        return self.put(
            TimelineEvent(start, end, label, time, id=id, status=Status.ADDED, note=note)
        )

    def change(self, id: str, **changes: Any) -> TimelineEvent:
        """Change an event's `label`, `time`, `start`, `end` or `note`. That accepts a proposal."""
        if unknown := changes.keys() - {"label", "time", "start", "end", "note"}:
            raise ProjectError(f"an event's {min(unknown)} cannot be changed")
        with self._store.transaction():
            event = replace(self[id], **changes, score=None)
            if "time" not in changes:  # trimming may have cut the moment itself away
                event = replace(event, time=min(max(event.time, event.start), event.end))
            elif not changes.keys() & {"start", "end"}:
                shift = event.time - self[id].time
                event = replace(event, start=event.start + shift, end=event.end + shift)
            status = Status.ACCEPTED if event.proposal else Status.ADDED
            return self.put(replace(event, status=status))

    def accept(self, id: str) -> TimelineEvent:
        return self.change(id)

    def reject(self, id: str) -> TimelineEvent:
        """Take an event off the timeline, also when a later analysis proposes it again."""
        with self._store.transaction():
            return self.put(replace(self[id], status=Status.REJECTED, score=None))

    def forget(self, id: str) -> None:
        """Delete a person's own event, or take back a decision so that the proposal is open."""
        with self._store.transaction():
            self._entries.delete(self[id].id)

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


def _as_imported(event: TimelineEvent) -> _Imported:
    times = event.start, event.end
    return _Imported(*times, event.label, event.time, event.score, event.note, event.details)
