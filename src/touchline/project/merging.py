"""Takes events from elsewhere into a project, with nothing doubled and no decision undone."""

import bisect
import hashlib
from collections import defaultdict
from dataclasses import replace
from enum import Enum, auto

from touchline.domain.labels import CARD, own_label
from touchline.domain.tag import by_group, details_of, one_line
from touchline.domain.timeline import Neighbours, Status, TimelineEvent, family
from touchline.project.events import Events

# A spreadsheet shows, and so saves, a time to a tenth of a second.
SAME_SECONDS = 0.051
# Bounds the search, so that a file with all its events at one moment is no slower than another.
MOST_AT_A_MOMENT = 32


class Outcome(Enum):
    """A row that `DIFFERS` from its event, or is only `TRIMMED` otherwise, changes nothing."""

    ADDED = auto()
    PROPOSED = auto()
    UPDATED = auto()
    KNOWN = auto()
    DIFFERS = auto()
    TRIMMED = auto()
    REMOVED = auto()


def content_id(event: TimelineEvent) -> str:
    """The same for the same row, so that an event is recognised after a person has changed it."""
    times = [round(time * 1000) for time in (event.time, event.start, event.end)]
    details = sorted((_plain(group), _plain(text)) for group, text in event.details)
    content = (_label(event), times, _plain(event.note), details)
    return hashlib.blake2b(repr(content).encode(), digest_size=8).hexdigest()


class Merger:
    """Use it inside a transaction. Each event that was there before stands for one row at most."""

    def __init__(self, events: Events) -> None:
        self._events = events
        present = {e.id: e for e in (*events.listed(unlikely=True), *events.listed(rejected=True))}
        self._present, self._shown = present, {event.id for event in events}
        self._timeline = Neighbours(present[id] for id in self._shown)
        self._seen: set[str] = set()
        self._claimed: set[str] = set()
        self._moments: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for event in present.values():
            self._moments[_family(event.label)].append((event.time, event.id))
            if event.proposal and event.status is not Status.PROPOSED:
                self._moments[_family(event.proposal.label)].append((event.proposal.time, event.id))
        for moments in self._moments.values():
            moments.sort()

    def take(self, row: TimelineEvent, exported_as: str = "") -> Outcome:
        """Merge a row whose `id` is its `content_id`. `exported_as` may name an event instead."""
        repeated = row.id in self._seen
        self._seen.add(row.id)
        if repeated or exported_as in self._present:
            return Outcome.KNOWN
        if row.status is Status.PROPOSED:
            return self._propose(row)
        if (same := self._present.get(row.id) or self._match(row)) is None:
            if row.status is Status.REJECTED:
                return Outcome.KNOWN
            self._events.put(replace(row, status=Status.ADDED))
            return Outcome.ADDED
        self._claimed.add(same.id)
        return Outcome.KNOWN if same.id == row.id else self._update(same, row)

    def undo(self, row: TimelineEvent) -> Outcome:
        """Remove the event that this row added, unless a person has changed it since."""
        if row.status is Status.PROPOSED:
            return Outcome.REMOVED if self._events.withdraw(row) else Outcome.KNOWN
        event = self._present.pop(row.id, None)
        if event and event.status is Status.ADDED and content_id(event) == row.id:
            self._events.forget(row.id)
            return Outcome.REMOVED
        return Outcome.KNOWN

    def _near(self, row: TimelineEvent) -> list[TimelineEvent]:
        moments = self._moments.get(_family(row.label), [])
        first = bisect.bisect(moments, (row.time - SAME_SECONDS, ""))
        window = moments[first : first + MOST_AT_A_MOMENT]
        return [self._present[id] for time, id in window if time <= row.time + SAME_SECONDS]

    def _propose(self, row: TimelineEvent) -> Outcome:
        if near := [e for e in self._near(row) if not self._is_hidden(e) or _same_score(row, e)]:
            if all(_says_more(row, event) for event in near):
                return Outcome.DIFFERS
            trimmed = all(_bounds_differ(row, event) for event in near)
            return Outcome.TRIMMED if trimmed else Outcome.KNOWN
        new = not self._timeline.nearest(row) and self._events.propose(row)
        return Outcome.PROPOSED if new else Outcome.KNOWN

    def _is_hidden(self, event: TimelineEvent) -> bool:
        """Unlikely proposals lie so thick that another list's event may hit one by chance."""
        return event.status is Status.PROPOSED and event.id not in self._shown

    def _match(self, row: TimelineEvent) -> TimelineEvent | None:
        free = (e for e in self._near(row) if e.id not in self._claimed and _may_be_same(row, e))
        return min(
            (event for event in free if not self._is_hidden(event)),
            key=lambda e: (_says_more(row, e), _says_more(e, row), _bounds_differ(row, e)),
            default=None,
        )

    def _update(self, event: TimelineEvent, row: TimelineEvent) -> Outcome:
        """A row decides an open proposal. To a person's event it only adds what that lacks."""
        details = details_of([*event.details, *_new_details(row, event)])
        filled = replace(event, note=event.note or row.note, details=details)
        if event.status is Status.PROPOSED:
            status = Status.REJECTED if row.status is Status.REJECTED else Status.ACCEPTED
            moved = replace(filled, time=row.time, start=row.start, end=row.end)
            self._events.put(replace(moved, label=row.label, status=status, score=None))
            return Outcome.UPDATED
        if (row.status is Status.REJECTED) != (event.status is Status.REJECTED):
            return Outcome.DIFFERS
        if _says_more(row, event):
            self._events.put(filled)
            return Outcome.UPDATED
        return Outcome.TRIMMED if _bounds_differ(row, event) else Outcome.KNOWN


def _plain(text: str) -> str:
    return one_line(text).casefold()


def _label(event: TimelineEvent) -> str:
    return _plain(own_label(event.label))


def _family(label: str) -> str:
    return family(_plain(own_label(label)))


def _groups(event: TimelineEvent) -> dict[str, set[str]]:
    plain = tuple((_plain(group), _plain(text)) for group, text in event.details)
    return {group: set(texts) for group, texts in by_group(plain).items()}


def _new_details(row: TimelineEvent, event: TimelineEvent) -> list[tuple[str, str]]:
    known = _groups(event)
    return [(g, text) for g, text in row.details if _plain(text) not in known.get(_plain(g), ())]


def _says_more(row: TimelineEvent, event: TimelineEvent) -> bool:
    return _plain(row.note) not in ("", _plain(event.note)) or bool(_new_details(row, event))


def _same_score(row: TimelineEvent, event: TimelineEvent) -> bool:
    return abs(row.certainty - event.certainty) < 0.006


def _bounds_differ(row: TimelineEvent, event: TimelineEvent) -> bool:
    return max(abs(row.start - event.start), abs(row.end - event.end)) > SAME_SECONDS


def _may_be_same(row: TimelineEvent, event: TimelineEvent) -> bool:
    """Two players may come on at one moment: rows that contradict each other are two events."""
    labels = {_label(row), _label(event)}
    renamed = event.proposal and _family(event.proposal.label) != _family(event.label)
    notes = {_plain(row.note), _plain(event.note)} - {""}
    ours, theirs = _groups(event), _groups(row)
    agree = all(ours[group] & theirs[group] for group in ours.keys() & theirs.keys())
    return bool(len(labels - {CARD}) < 2 or renamed) and len(notes) < 2 and agree
