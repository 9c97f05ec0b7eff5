"""Puts another tool's events on the clock of a project's recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from touchline.domain.category import LAG_SECONDS, LEAD_SECONDS
from touchline.domain.errors import DataError
from touchline.domain.labels import own_label
from touchline.domain.span import Span, clock
from touchline.domain.tag import Listing, Tag, details_of, printable
from touchline.domain.timeline import Status, TimelineEvent
from touchline.project.merging import content_id
from touchline.project.sources import Part

# Times in whole seconds may overshoot the end of a video by this much.
ROUNDING_SECONDS = 1.0


def tags_by_start(
    listing: Listing, parts: Sequence[Part], videos: Sequence[str], source: Path
) -> Iterator[tuple[float, list[Tag]]]:
    """The tags that are about this recording, with the time from which each list counts.

    Args:
        videos: What the listing calls each of the recording's files, if not by their own names.
    """
    names = [name for name in listing if name]
    if videos and (not names or len(videos) > len(parts)):
        raise DataError(f"{source}: --video is for a list that names videos, once for each file")
    wanted = videos or [str(part.path) for part in parts]
    found = [_named_like(path, names, source) for path in wanted]
    if not videos and len(names) == len(parts) == 1:
        found = [names[0]]
    elif (videos and not all(found)) or (names and not any(found)):
        missing = PureWindowsPath(wanted[found.index(None)]).name
        raise DataError(
            f"{source}: has nothing on {missing}, but on {_some(names)}; "
            "give --video with its name for each file of the recording, in order"
        )
    if len(set(filter(None, found))) < len(list(filter(None, found))):
        raise DataError(f"{source}: one of its videos fits two files; say which with --video")
    yield 0.0, listing.get("", [])
    yield from ((p.start, listing[name]) for p, name in zip(parts, found, strict=False) if name)


def _named_like(path: str, names: Sequence[str], source: Path) -> str | None:
    """The name that shares most of its end with `path`. A copy may have another suffix."""
    ours, shared = _pieces(path), {}
    for name in names:
        pairs = enumerate(zip(ours, _pieces(name), strict=False))
        length = min(len(ours), len(_pieces(name)))
        shared[name] = next((index for index, (a, b) in pairs if a != b), length)
    most = max(shared.values(), default=0)
    best = [name for name in names if most and shared[name] == most]
    if len(best) > 1 and path not in best:
        raise DataError(f"{source}: {path} may be {_some(best)}; say which with --video")
    return path if path in best else next(iter(best), None)


def _pieces(name: str) -> list[str]:
    path = PureWindowsPath(printable(name).casefold())
    return [path.stem, *reversed(path.parts[:-1])]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


@dataclass(frozen=True)
class Placer:
    """Turns tags into events. It raises ValueError with the cause where one makes no sense."""

    duration: float
    halves: dict[int, Span]
    offset: float

    def place(self, tag: Tag, origin: float) -> TimelineEvent | None:
        """None for a tag outside the recording, or outside its half."""
        label = own_label(printable(tag.label))
        if not label:
            raise ValueError("has no label")
        time, span = _times(tag)
        zero, inside = self._clock(tag, origin)
        span = span.later_by(zero)
        time = span.within(inside).middle if time is None else time + zero
        if not (span.overlap(inside) or span.start <= time <= span.end):
            return None
        if not inside.start <= time <= inside.end + ROUNDING_SECONDS:
            return None
        time, span = min(time, self.duration), span.within(Span(0.0, self.duration))
        status = tag.status or (Status.ADDED if tag.score is None else Status.PROPOSED)
        score = (1.0 if tag.score is None else tag.score) if status is Status.PROPOSED else None
        details = details_of((printable(group), printable(text)) for group, text in tag.details)
        event = TimelineEvent(span.start, span.end, label, time, score, id="", status=status)
        event = replace(event, note=printable(tag.note).strip(), details=details)
        return replace(event, id=content_id(event))

    def _clock(self, tag: Tag, origin: float) -> tuple[float, Span]:
        """When the tag's clock is at zero, and the stretch in which the tag must lie."""
        whole = Span(0.0, self.duration)
        if tag.half is None:
            return origin + self.offset, whole
        if (half := self.halves.get(tag.half)) is None:
            raise ValueError(
                f"is in half {tag.half}, whose start is not known; give --half-start for each "
                "half, or --half N if the recording is one half"
            )
        end = half.end + max(0.0, self.offset)
        return half.start + self.offset, Span(0.0, end).within(whole)

    def why_outside(self, tag: Tag, origin: float) -> str:
        zero, inside = self._clock(tag, origin)
        time = zero + (tag.start or 0.0 if tag.time is None else tag.time)
        what = "the recording" if tag.half is None else f"half {tag.half}"
        where = f"past the end of {what} at {clock(inside.end)}" if time > 0 else f"before {what}"
        hours = (time - zero) % 60 == 0 and 3600 <= time - zero <= 60 * self.duration
        return (
            f"{tag.label[:40]!r} at {'-' * (time < 0)}{clock(abs(time))} is {where}; "
            + ("a spreadsheet may have turned its minutes into hours; " * hours)
            + "correct it, or use --offset or --skip-outside"
        )


def _times(tag: Tag) -> tuple[float | None, Span]:
    """The moment, where the tag tells it, and the bounds."""
    time, start, end = tag.time, tag.start, tag.end
    if start is not None and end is not None:
        span = Span(start, end)
    elif (time := start if time is None else time) is not None:
        span = Span(
            time - LEAD_SECONDS if tag.time is None or start is None else start,
            time + LAG_SECONDS if end is None else end,
        )
    else:
        raise ValueError("has no time")
    if not 0 <= span.duration < math.inf:
        raise ValueError(f"ends at {span.end:g} s, before it starts at {span.start:g} s")
    if time is not None and not span.start <= time <= span.end:
        raise ValueError(f"its time, {time:g} s, is not from {span.start:g} to {span.end:g} s")
    return time, span
