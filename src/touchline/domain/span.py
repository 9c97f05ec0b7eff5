"""Stretches of time, in seconds from the first shown frame."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """From `start` up to, but not including, `end`."""

    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def holds(self, time: float) -> bool:
        return self.start <= time < self.end

    def overlap(self, other: "Span") -> float:
        """The seconds that both spans cover."""
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))

    def later_by(self, seconds: float) -> "Span":
        return Span(self.start + seconds, self.end + seconds)

    def within(self, bounds: "Span") -> "Span":
        """The part inside `bounds`; empty where there is none."""
        start = min(max(self.start, bounds.start), bounds.end)
        return Span(start, max(start, min(self.end, bounds.end)))


def merge(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """Join spans that overlap or lie at most `gap` apart, and put them in order."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start <= merged[-1].end + gap:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(Span(span.start, span.end))
    return merged


def subtract(span: Span, others: Iterable[Span]) -> list[Span]:
    """What is left of `span` without `others`."""
    left, start = [], span.start
    for other in merge(other for other in others if other.overlap(span) > 0):
        if other.start > start:
            left.append(Span(start, other.start))
        start = other.end
    return [*left, Span(start, span.end)] if start < span.end else left


def between(span: Span) -> str:
    """A stretch as people read it, to a tenth of a second: `12:34.2 to 12:36.0`."""
    tenths = (round(time * 10) for time in (span.start, span.end))
    return " to ".join(f"{clock(count // 10)}.{count % 10}" for count in tenths)


def clock(seconds: float) -> str:
    """A time as people read it: `12:34`, or `1:02:34` past the hour."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
