"""The clips that a person has picked for a reel, in the order in which they are to play."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from touchline.domain.errors import ProjectError
from touchline.domain.reel import Clip, clip_of
from touchline.domain.span import Span
from touchline.domain.tag import one_line
from touchline.project.events import Events
from touchline.project.journal import Edits, Journal
from touchline.project.sources import Sources


class Reel:
    """A clip keeps its bounds and title, whatever becomes of the event that it was picked from."""

    def __init__(self, journal: Journal, sources: Sources, events: Events) -> None:
        self._journal, self._sources, self._events = journal, sources, events
        self._clips = Edits(journal, "reel", list[Clip])

    def __iter__(self) -> Iterator[Clip]:
        return iter(self._clips.get() or [])

    def add(self, event_id: str) -> Clip:
        """Put an event's span at the end."""
        with self._journal.transaction():
            clip = clip_of(self._events[event_id], Span(0.0, self._sources.duration))
            return self._put([*self, clip], f"Add {clip.title} to the reel")[-1]

    def move(self, index: int, to: int) -> None:
        with self._journal.transaction():
            clips = self._checked_clips(index, to)
            clips.insert(to, clips.pop(index))
            self._put(clips, f"Move {clips[to].title} in the reel")

    def remove(self, index: int) -> None:
        with self._journal.transaction():
            clips = self._checked_clips(index)
            gone = clips.pop(index)
            self._put(clips, f"Take {gone.title} out of the reel")

    def save(self, clips: Iterable[Clip]) -> None:
        """Replace the list. Bounds are cut to the recording."""
        with self._journal.transaction():
            self._put(clips, "Change the reel")

    def _checked_clips(self, *indices: int) -> list[Clip]:
        clips = list(self)
        for index in indices:
            if not 0 <= index < len(clips):
                raise ProjectError(f"the reel has no clip {index}; it has {len(clips)}, from 0")
        return clips

    def _put(self, clips: Iterable[Clip], description: str) -> list[Clip]:
        recording = Span(0.0, self._sources.duration)
        self._journal.describe(description)
        return self._clips.put([_inside(clip, recording) for clip in clips])


def _inside(clip: Clip, recording: Span) -> Clip:
    span = clip.within(recording)
    if not span.duration > 0:
        raise ProjectError(f"{clip.start:g} to {clip.end:g} s is no stretch of the recording")
    return replace(clip, start=span.start, end=span.end, title=one_line(clip.title))
