"""Where each half of a match lies in a recording."""

import math
from collections.abc import Sequence
from itertools import pairwise

from touchline.domain.errors import TouchlineError
from touchline.domain.span import Span, clock


def find_halves(
    files: Sequence[float], duration: float, starts: Sequence[float] = (), only: int | None = None
) -> dict[int, Span]:
    """Each half by its number, lasting until the next.

    Args:
        files: When each of the recording's files starts. Two files are taken for the two halves.
        starts: When each half's clock is at zero, which is negative if the camera started late.
        only: The recording is this half alone.
    """
    if only is not None and (only < 1 or len(starts) > 1):
        raise TouchlineError("--half takes a number from 1, and one --half-start at most")
    starts = starts or (files if len(files) == 2 and only is None else [0.0])
    spans = [Span(start, end) for start, end in pairwise([*starts, duration])]
    if not all(0 < span.duration < math.inf for span in spans):
        raise TouchlineError(
            f"give each --half-start in order, and before the recording ends at {clock(duration)}"
        )
    return dict(enumerate(spans, only or 1))
