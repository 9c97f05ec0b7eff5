"""Lays what trained models found over what was read from the editing, as one timeline."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from touchline.domain.analysis import Analysis
from touchline.domain.event import Event, Replay
from touchline.domain.labels import SOCCERDB_NAMES, SOCCERNET_NAMES, own_label
from touchline.domain.timeline import SAME_EVENT_SECONDS, Neighbours, family
from touchline.events.spotter import Findings

LONGEST_WAIT_FOR_REPLAY = 60.0


def join(read: Analysis, found: Sequence[Findings]) -> Analysis:
    """A model's labels and replays take the place of the director's, who keeps the others."""
    if not found:
        return read
    own = [findings.replays for findings in found if findings.replays is not None]
    shown = own[-1] if own else read.replays
    found = [findings.outside(shown) if findings.outside else findings for findings in found]
    labels = {label for findings in found for label in findings.labels}

    def merged(directed: Iterable[Event], lists: Iterable[Sequence[Event]]) -> tuple[Event, ...]:
        kept = (e for e in directed if not any(_stands_for(label, e.label) for label in labels))
        return tuple(sorted([*kept, *_without_repeats(lists)], key=lambda event: event.time))

    events = merged(read.events, (findings.events for findings in found))
    replays = [_relinked(replay, read.events, events) for replay in read.replays]
    if own:
        replays = [_linked(replay, replays, events) for replay in shown]
    everything = merged(read.all_events, (findings.all_events for findings in found))
    return replace(read, events=events, all_events=everything, replays=tuple(replays))


def _stands_for(learnt: str, directed: str) -> bool:
    """`shot` stands for both of SoccerNet's kinds of shot, and any card for every card."""
    own = own_label(learnt)
    coarse = own in SOCCERDB_NAMES and own not in SOCCERNET_NAMES
    same_class = coarse and SOCCERDB_NAMES[own] == SOCCERDB_NAMES.get(directed)
    return same_class or family(own) == family(directed)


def _without_repeats(lists: Iterable[Sequence[Event]]) -> list[Event]:
    """Where two models propose the same event, the later model's stays."""
    kept: list[Event] = []
    for events in lists:
        later = Neighbours(events)
        kept = [*(event for event in kept if not later.nearest(event)), *events]
    return kept


def _relinked(replay: Replay, directed: Sequence[Event], events: Sequence[Event]) -> Replay:
    """A link to an event that gave way passes to the one that took its place."""
    shown = next((event for event in directed if event.time == replay.live_time), None)
    if shown is None or shown in events:
        return replay
    heirs = (
        event.time
        for event in events
        if _stands_for(event.label, shown.label)
        and abs(event.time - shown.time) <= SAME_EVENT_SECONDS
    )
    return replace(replay, live_time=min(heirs, key=lambda t: abs(t - shown.time), default=None))


def _linked(replay: Replay, directed: Sequence[Replay], events: Sequence[Event]) -> Replay:
    """The director's link where it saw the same replay, or else the last event before it."""
    if replay.live_time is not None:
        return replay
    links = [other for other in directed if other.overlap(replay) and other.live_time is not None]
    if links:
        return replace(replay, live_time=max(links, key=replay.overlap).live_time)
    before = (e.time for e in events if 0 < replay.start - e.time <= LONGEST_WAIT_FOR_REPLAY)
    return replace(replay, live_time=max(before, default=None))
