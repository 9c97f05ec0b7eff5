"""Tells where footage was edited as a live broadcast is. Elsewhere no event may be read into it."""

from collections.abc import Sequence
from itertools import pairwise

from touchline.domain.analysis import FootageKind
from touchline.domain.shot import Shot
from touchline.domain.span import Span, merge

SHORTEST_BROADCAST = 60.0
# In SoccerNet's training matches, 99 of 100 stretches of four minutes hold four changes between a
# wide and a close view. Jump cuts between a camera's files are none.
WINDOW_SECONDS, CHANGES = 240.0, 4
MARGIN_SECONDS = 90.0
# Less than this is somebody in front of a fixed camera, or a title sequence.
LEAST_SHARE, ENOUGH_SECONDS = 0.5, 20 * 60.0


def edited_stretches(shots: Sequence[Shot]) -> tuple[FootageKind, list[Span]]:
    """What kind of footage has these shots, and the stretches whose editing can be read."""
    whole = Span(shots[0].start, shots[-1].end)
    if whole.duration < SHORTEST_BROADCAST:
        return FootageKind.SHORT_CLIP, []
    changes = [shot.end for shot, following in pairwise(shots) if shot.view != following.view]
    stretches = merge(
        Span(first - MARGIN_SECONDS, last + MARGIN_SECONDS).within(whole)
        for first, last in zip(changes, changes[CHANGES - 1 :], strict=False)
        if last - first <= WINDOW_SECONDS
    )
    edited = sum(stretch.duration for stretch in stretches)
    if edited < min(LEAST_SHARE * whole.duration, ENOUGH_SECONDS):
        return FootageKind.UNEDITED, []
    return FootageKind.BROADCAST, stretches
