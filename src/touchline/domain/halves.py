"""Where each half of a match lies in a recording."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from touchline.domain.errors import TouchlineError
from touchline.domain.span import Span, clock


def find_halves(
    files: Sequence[float],
    duration: float,
    starts: Sequence[float] = (),
    only: int | None = None,
    kickoffs: Mapping[int, float] | None = None,
) -> dict[int, Span]:
    """Each half by its number, lasting until the next.

    Args:
        files: When each of the recording's files starts. Two files are taken for the two halves.
        starts: When each half's clock is at zero, which is negative if the camera started late.
        only: The recording is this half alone.
        kickoffs: Those that a person has marked, by half. They count where no `starts` are given.
    """
    if only is not None and (only < 1 or len(starts) > 1):
        raise TouchlineError("--half takes a number from 1, and one --half-start at most")
    numbered = dict(enumerate(starts, only or 1)) or _known_starts(files, only, kickoffs or {})
    spans = [Span(start, end) for start, end in pairwise([*numbered.values(), duration])]
    if not all(0 < span.duration < math.inf for span in spans):
        raise TouchlineError(
            f"give each --half-start in order, and before the recording ends at {clock(duration)}"
        )
    return dict(zip(numbered, spans, strict=True))


def _known_starts(
    files: Sequence[float], only: int | None, kickoffs: Mapping[int, float]
) -> dict[int, float]:
    """A file's start stands in for an unmarked half, unless the marks say otherwise."""
    if only is not None:
        return {only: kickoffs.get(only, 0.0)}
    assumed = {
        half: start
        for half, start in enumerate(files if len(files) == 2 else [0.0], 1)
        if all(start < time if half < other else start > time for other, time in kickoffs.items())
    }
    return dict(sorted({**assumed, **kickoffs}.items()))
