"""The join: fouls, cards and penalties found in a broadcast become multi-view incidents."""

import bisect
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from touchline.domain.event import Event, Replay
from touchline.domain.incident import Incident
from touchline.domain.labels import CARD, CARDS
from touchline.domain.shot import Shot
from touchline.domain.span import Span
from touchline.domain.view import View

FOUL, PENALTY = "foul", "penalty"
# An incident takes the label of its most serious event.
BY_SERIOUSNESS = (FOUL, CARD, *CARDS, PENALTY)

# In SoccerNet's training matches three cards in four come within 16 s of a foul, and nine
# penalties in ten are taken within 101 s.
CARD_DELAY, PENALTY_DELAY = 30.0, 120.0
SHORTEST_VIEW = 0.5
# SoccerNet moved some events a little after their replays had been linked.
LINK_TOLERANCE = 1.0


class Part(Protocol):
    """One file of a recording."""

    @property
    def path(self) -> Path: ...

    @property
    def duration(self) -> float: ...


Locate = Callable[[float], tuple[Part, float]]


def find_incidents(
    events: Iterable[Event], replays: Sequence[Replay], shots: Sequence[Shot], locate: Locate
) -> list[Incident]:
    """One incident for each foul, with the cards and the penalty that follow from it.

    The first view is the live picture at the foul. Each shot of a linked replay is another, with
    its middle as a first guess at the contact. No contact is confirmed, and nothing is decoded.

    Args:
        locate: Gives the file that shows a time of the recording, and the time in that file.
    """
    incidents: dict[str, Incident] = {}
    for group in group_events(events):
        first = group[0]
        live = next((shot for shot in shots if shot.holds(first.time)), None)
        views = [_view(first.time, live, locate, replay=False)]
        for span in _replayed_shots(group, replays, shots):
            views.append(_view(span.middle, span, locate, replay=True))
        name = f"{first.label}-{int(first.time)}"
        if name in incidents:
            name += f"-{len(incidents)}"
        label = max((event.label for event in group), key=BY_SERIOUSNESS.index)
        incidents[name] = Incident(name, tuple(views), time=first.time, label=label)
    return list(incidents.values())


def group_events(events: Iterable[Event]) -> list[list[Event]]:
    """Each foul with what it led to, in order. A card or a penalty without one stands alone."""
    relevant = [event for event in events if event.label in BY_SERIOUSNESS]
    groups = sorted(([event] for event in relevant if event.label == FOUL), key=_first_time)
    # Penalties go first, because a card may come at any time while the kick is awaited.
    for event in sorted(relevant, key=lambda event: (event.label != PENALTY, event.time)):
        if event.label == FOUL:
            continue
        earlier = bisect.bisect(groups, event.time, key=_first_time)
        if earlier and _follows(event, groups[earlier - 1]):
            groups[earlier - 1].append(event)
        else:
            groups.insert(earlier, [event])
    return groups


def _first_time(group: list[Event]) -> float:
    return group[0].time


def _follows(event: Event, group: list[Event]) -> bool:
    delay = event.time - group[0].time
    if event.label == PENALTY:
        return delay <= PENALTY_DELAY
    kicks = (other.time for other in group if other.label == PENALTY)
    return delay <= CARD_DELAY or any(event.time <= kick for kick in kicks)


def _replayed_shots(
    group: list[Event], replays: Sequence[Replay], shots: Sequence[Shot]
) -> list[Span]:
    spans = []
    earliest = group[0].time - LINK_TOLERANCE
    latest = max(event.time for event in group) + LINK_TOLERANCE
    near = (r for r in replays if r.live_time is not None and earliest <= r.live_time <= latest)
    for replay in sorted(near, key=lambda replay: replay.start):
        if any(_shows_incident(replay, event, group[0]) for event in group):
            inside = (shot for shot in shots if shot.start < replay.end and shot.end > replay.start)
            parts = [shot.within(replay) for shot in (inside if shots else [replay])]
            spans += [part for part in parts if part.duration >= SHORTEST_VIEW]
    return spans


def _shows_incident(replay: Replay, event: Event, first: Event) -> bool:
    """A replay after a penalty is taken shows the kick, not the foul that it was given for."""
    shows_kick = event.label == PENALTY and event is not first and replay.start >= event.time
    linked = replay.live_time is not None and abs(replay.live_time - event.time) <= LINK_TOLERANCE
    return linked and not shows_kick


def _view(contact: float, shot: Span | None, locate: Locate, replay: bool) -> View:
    part, time = locate(contact)
    file = Span(0.0, part.duration)
    span = shot.later_by(time - contact).within(file) if shot else file
    return View(part.path, time, span=span, replay=replay)
