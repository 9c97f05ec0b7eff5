"""A project's events in the data sets' formats, whose clocks start again in each half or file."""

import bisect
import logging
import os
from collections import Counter
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from touchline.domain.labels import CARD, CARDS, SOCCERDB_NAMES, SOCCERNET_NAMES, own_label
from touchline.domain.span import Span
from touchline.domain.tag import printable
from touchline.domain.timeline import TimelineEvent, shifted
from touchline.formats import soccerdb_segments as soccerdb
from touchline.formats.osl import write_osl
from touchline.formats.soccerdb_segments import Highlight, Segment
from touchline.formats.soccernet_match import write_labels, write_predictions
from touchline.project import Project
from touchline.project.sources import Part

log = logging.getLogger(__name__)

Events = Sequence[TimelineEvent]
LONGEST_HALF = 70 * 60


def soccernet_text(
    project: Project,
    events: Events,
    half_starts: Sequence[float],
    half: int | None,
    *,
    predictions: bool,
) -> str:
    parts = project.sources.parts()
    halves = project.halves(half_starts, half)
    if len(halves) == 1 and half is None and project.duration > LONGEST_HALF:
        log.warning("All events are written as the first half's; --half-start tells them apart.")
    named = _named(_with_kinds_of_card(project, events), SOCCERNET_NAMES, "SoccerNet")
    grouped = _split(named, [span.start for span in halves.values()])
    # SoccerNet knows a match by the three folders above its videos.
    match = "/".join(parts[0].path.parts[1:-1][-3:])
    write = write_predictions if predictions else write_labels
    return write(match, dict(zip(halves, grouped, strict=True)))


def osl_text(project: Project, events: Events, out: Path | None) -> str:
    parts = project.sources.parts()
    grouped = _split(events, [part.start for part in parts])
    paths = (_seen_from(part.path, out) for part in parts)
    return write_osl(project.folder.resolve().stem, dict(zip(paths, grouped, strict=True)))


def soccerdb_text(project: Project, events: Events) -> str:
    """A segment for each event, and a playback for each replay."""
    parts, replays = project.sources.parts(), project.events.replays()
    replayed = {replay.live_time for replay in replays}
    kinds = {event.id: _highlight(event, event.time in replayed) for event in events}
    grouped = _split(_named(events, SOCCERDB_NAMES, "SoccerDB"), [part.start for part in parts])
    segments = []
    for part, video, listed in zip(parts, _video_names(parts), grouped, strict=True):
        file = Span(0.0, part.duration)
        found = [(e.id, e.within(file), soccerdb.class_of(e.label), kinds[e.id]) for e in listed]
        for number, replay in enumerate(replays, 1):
            span = replay.later_by(-part.start).within(file)
            if span.duration:
                found.append((f"replay-{number}", span, soccerdb.BACKGROUND, Highlight.PLAYBACK))
        segments += [
            Segment(soccerdb.segment_id(video, id), video, span, span, (number,), (highlight,))
            for id, span, number, highlight in sorted(found, key=lambda row: row[1].start)
        ]
    return soccerdb.write_segments(segments)


def _highlight(event: TimelineEvent, replayed: bool) -> Highlight:
    if own_label(event.label) == "goal":
        return Highlight.GOAL
    return Highlight.PLAYED_BACK if replayed else Highlight.NONE


def _split(events: Events, starts: Sequence[float]) -> list[list[TimelineEvent]]:
    """The events from each start to the next, on a clock that begins at that start."""
    grouped: list[list[TimelineEvent]] = [[] for _ in starts]
    for event in events:
        if (index := bisect.bisect(starts, event.time) - 1) >= 0:
            grouped[index].append(shifted(event, -starts[index]))
    if early := len(events) - sum(map(len, grouped)):
        log.warning("Left out %d from before the first half.", early)
    return grouped


def _named(events: Events, names: Container[str], data_set: str) -> list[TimelineEvent]:
    events = [replace(event, label=own_label(event.label)) for event in events]
    if others := Counter(event.label for event in events if event.label not in names):
        listed = ", ".join(f"{label!r} ({count})" for label, count in others.most_common(10))
        log.warning("Left out what %s has no label for: %s.", data_set, listed)
    return [event for event in events if event.label in names]


def _with_kinds_of_card(project: Project, events: Events) -> list[TimelineEvent]:
    """A proposed `card` has the time of the likeliest of the kinds that were folded into it."""
    cards = (event for event in project.analysis().all_events if event.label in CARDS)
    kinds = {card.time: card.label for card in sorted(cards, key=lambda card: card.score or 0)}
    return [
        replace(event, label=kinds.get(event.proposal.time, CARD))
        if event.label == CARD and event.proposal
        else event
        for event in events
    ]


def _seen_from(video: Path, out: Path | None) -> str:
    """OSL's tool looks for videos from the JSON file's folder."""
    if out:
        with suppress(ValueError):  # there is no relative path to another Windows drive
            video = Path(os.path.relpath(video, out.resolve().parent))
    return video.as_posix()


def _video_names(parts: Sequence[Part]) -> list[str]:
    """The files' names, with their folders if they would be alike without."""
    names = [part.path.name for part in parts]
    if len(set(names)) < len(names):
        names = [part.path.as_posix() for part in parts]
    return list(map(printable, names))
