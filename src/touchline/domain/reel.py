"""Chooses the footage of a highlight reel."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from touchline.domain.event import Event, Replay
from touchline.domain.labels import CARD
from touchline.domain.shot import Shot, Transition
from touchline.domain.span import Span, clock, merge, subtract
from touchline.domain.wording import label_words

GOAL = "goal"
# How much a viewer wants to see each label. A person's own labels get `OTHER_INTEREST`.
INTEREST = {
    GOAL: 10.0,
    "penalty": 5.0,
    "red-card": 5.0,
    "second-yellow-card": 5.0,
    "shot-on-target": 3.0,
    "save": 3.0,
    "shot-off-target": 2.0,
    CARD: 2.0,
    "yellow-card": 2.0,
    "direct-free-kick": 1.0,
    "corner": 0.8,
    "foul": 0.7,
    "offside": 0.7,
    **dict.fromkeys(("injury", "substitution", "kick-off"), 0.2),
    **dict.fromkeys(("indirect-free-kick", "clearance", "throw-in", "ball-out-of-play"), 0.05),
}
OTHER_INTEREST = 1.5
INTEREST_OF_A_REPLAYED_SECOND = 0.1
SHORTEST_CLIP, LONGEST_REPLAY, LONGEST_EXTRA_LEAD = 2.0, 12.0, 8.0
SHORTEST_LEAD, SHORTEST_LAG = 4.0, 2.0
STRAY_SECONDS = 1.0  # less of a shot than this, at a clip's end, is seen as a flash
LOGO_SECONDS, DISSOLVE_SECONDS = 0.6, 0.3  # on each side of the boundary


@dataclass(frozen=True)
class Chapter(Span):
    title: str


@dataclass(frozen=True)
class Clip(Chapter):
    """A stretch of the recording in a reel. `title` names its chapter there."""

    replay: bool = False


def plan_reel(
    events: Sequence[Event],
    replays: Sequence[Replay],
    shots: Sequence[Shot],
    recording: Span,
    seconds: float,
    *,
    with_replays: bool = True,
    lead: float | None = None,
) -> list[Clip]:
    """Clips in the order of the match that last `seconds` at most and share no footage.

    Goals are chosen first, and shortened if that lets all of them in. Time that is left over goes
    into longer lead-ins.

    Args:
        lead: The seconds shown before each event, in place of its own span's.
    """
    shown_again = _replays_by_event(events, replays)
    ranked = sorted(events, key=lambda event: _rank(event, shown_again[event]), reverse=True)
    goals = [event for event in ranked if _is_goal(event)]
    reel = _Reel(recording, shots, replays, seconds)
    for done, goal in enumerate(goals):
        reel.add_live(goal, lead, reel.left / (len(goals) - done))
    for event in ranked:
        chosen = event in reel.events if _is_goal(event) else reel.add_live(event, lead, reel.left)
        if chosen and with_replays and shown_again[event] and _interest(event) >= OTHER_INTEREST:
            reel.add_replay(event, shown_again[event][0])
    if lead is None:
        reel.lengthen_leads()
    return reel.clips()


def _is_goal(event: Event) -> bool:
    return event.label.casefold() == GOAL


def _interest(event: Event) -> float:
    return INTEREST.get(event.label.casefold(), OTHER_INTEREST)


def _rank(event: Event, replays: Iterable[Replay]) -> tuple[bool, float]:
    replayed = sum(replay.duration * replay.score for replay in replays)
    worth = _interest(event) + INTEREST_OF_A_REPLAYED_SECOND * min(replayed, 40)
    return _is_goal(event), worth * (1.0 if event.score is None else event.score)


def _replays_by_event(
    events: Sequence[Event], replays: Sequence[Replay]
) -> dict[Event, list[Replay]]:
    """A replay counts for each event of its moment, such as a shot and the goal that it was."""
    linked = [(replay.live_time, replay) for replay in replays if replay.live_time is not None]
    return {
        e: [r for time, r in linked if abs(time - e.time) <= 4 and r.start > e.time] for e in events
    }


class _Reel:
    def __init__(
        self, recording: Span, shots: Sequence[Shot], replays: Sequence[Replay], seconds: float
    ) -> None:
        self._recording, self._seconds = recording, seconds
        self._cuts = [shot.end for shot in shots[:-1]]
        self._logos = [
            Span(shot.end - LOGO_SECONDS, shot.end + LOGO_SECONDS)
            for shot in shots
            if shot.ends_with is Transition.LOGO
        ]
        self._dissolves = {shot.end for shot in shots if shot.ends_with is Transition.DISSOLVE}
        self._not_live = merge([*replays, *self._logos])
        self._live: list[Span] = []
        self._replays: list[Clip] = []
        self.events: list[Event] = []

    @property
    def left(self) -> float:
        return self._seconds - sum(span.duration for span in (*self._live, *self._replays))

    def add_live(self, event: Event, lead: float | None, allowed: float) -> bool:
        """Add up to `allowed` seconds around an event, or a few more if it needs them."""
        start = event.start if lead is None else event.time - lead
        wanted = Span(min(start, event.time), max(event.end, event.time + SHORTEST_LAG))
        if lead is None:
            wanted = Span(min(wanted.start, event.time - SHORTEST_LEAD), wanted.end)
        stretch = self._live_around(event, wanted.within(self._recording))
        if stretch is None:
            return False
        shortest = min(stretch.duration, SHORTEST_LEAD + SHORTEST_LAG)
        if self._cost(stretch) > allowed:
            length = min(max(allowed, shortest), self.left)
            if length < (shortest if self.events else 0) - 1e-6:
                return False
            stretch = _shortened(stretch, event.time, length)
        self._live = merge([*self._live, self._without_strays(stretch, event.time)])
        self.events.append(event)
        return True

    def _live_around(self, event: Event, wanted: Span) -> Span | None:
        """The part of `wanted` without replays. A person's event is shown wherever it lies."""
        parts = [p for p in subtract(wanted, self._not_live) if p.duration >= SHORTEST_CLIP]
        earlier = [part for part in parts if part.start <= event.time]
        if earlier and (event.score is not None or earlier[-1].end >= event.time):
            return earlier[-1]
        untouched = not any(replay.overlap(wanted) for replay in self._replays)
        return wanted if event.score is None and untouched and wanted.duration else None

    def _cost(self, span: Span) -> float:
        return sum(part.duration for part in subtract(span, self._live))

    def _without_strays(self, span: Span, time: float) -> Span:
        first = [c for c in self._cuts if span.start < c < min(span.start + STRAY_SECONDS, time)]
        last = [c for c in self._cuts if max(span.end - STRAY_SECONDS, time) < c < span.end]
        return Span(max(first, default=span.start), min(last, default=span.end))

    def _without_dissolves(self, clip: Clip) -> Clip:
        """A clip that starts or ends half way through a dissolve would show two pictures."""
        first, last = (DISSOLVE_SECONDS * (t in self._dissolves) for t in (clip.start, clip.end))
        trimmed = replace(clip, start=clip.start + first, end=clip.end - last)
        keeps_events = all(trimmed.holds(e.time) for e in self.events if clip.holds(e.time))
        return trimmed if keeps_events and trimmed.duration >= SHORTEST_CLIP else clip

    def add_replay(self, event: Event, replay: Replay) -> None:
        """Add the start of a replay, up to a cut where there is one."""
        taken = [*self._logos, *self._live, *self._replays]
        free = [part for part in subtract(replay, taken) if part.duration >= SHORTEST_CLIP]
        if not free or any(replay.overlap(other) for other in self._replays):
            return
        start, end = free[0].start, free[0].end
        if end - start > LONGEST_REPLAY:
            cuts = (cut for cut in self._cuts if start + 4 <= cut <= start + LONGEST_REPLAY)
            end = max(cuts, default=start + LONGEST_REPLAY)
        if end - start <= self.left:
            self._replays.append(Clip(start, end, f"Replay: {title(event)}", replay=True))

    def lengthen_leads(self) -> None:
        for done, span in enumerate(spans := self._live):
            extra = min(LONGEST_EXTRA_LEAD, self.left / (len(spans) - done))
            wanted = Span(span.start - extra, span.start).within(self._recording)
            free = subtract(wanted, [*self._not_live, *spans])
            if free and free[-1].end == span.start:
                longer = self._without_strays(Span(free[-1].start, span.start), span.start)
                self._live = merge([*self._live, longer])

    def clips(self) -> list[Clip]:
        """Each live clip is named after the best event that it shows."""
        live = [
            Clip(span.start, span.end, title(min(self.events, key=lambda e: _apart(e, span))))
            for span in self._live
        ]
        clips = map(self._without_dissolves, [*live, *self._replays])
        return sorted(clips, key=lambda clip: clip.start)


def _apart(event: Event, span: Span) -> float:
    return max(0.0, span.start - event.time, event.time - span.end)


def _shortened(span: Span, time: float, length: float) -> Span:
    """`length` seconds of `span`, two thirds of them before `time` where it has as many."""
    start = min(max(span.start, time - 2 * length / 3), span.end - length)
    return Span(start, start + length).within(span)


def end_to_end(clips: Sequence[Clip]) -> list[Clip]:
    """The clips on the clock of their reel."""
    pairs = zip(clips, accumulate(clip.duration for clip in clips), strict=True)
    return [replace(clip, start=end - clip.duration, end=end) for clip, end in pairs]


def clip_of(event: Event, recording: Span) -> Clip:
    """An event's span. One that is a mere instant gets a few seconds around it."""
    around = Span(event.time - SHORTEST_LEAD, event.time + SHORTEST_LAG).within(recording)
    span = event if event.duration >= 1 else around
    return Clip(span.start, span.end, title(event))


def title(event: Event) -> str:
    return f"{label_words(event.label)}, {clock(event.time)}"
