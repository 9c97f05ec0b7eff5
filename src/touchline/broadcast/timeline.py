"""Turns a list of shots into what the event network reads: one row of numbers a second."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from touchline.domain.shot import Framing, Shot, Transition

CHANNELS = 47
STRIDE = 4  # the network takes a multiple of this many seconds

CUT, DISSOLVE, LOGO = range(3)
WIDE, UNKNOWN, CLOSE = 1, 0, -1

_CODES = {Transition.CUT: CUT, Transition.DISSOLVE: DISSOLVE, Transition.LOGO: LOGO}
_NEIGHBOURS = np.arange(-2, 3)
_FAR = 300.0  # seconds; anything further away reads the same
_SHORTEST_PLAY = 10.0  # a wide shot this long nearly always shows live play


@dataclass(frozen=True)
class Edit:
    """Consecutive shots as arrays.

    Attributes:
        bounds: The start of each shot, then the end of the last.
        views: `WIDE` or `CLOSE`. Training also has `UNKNOWN`, for play whose cuts nobody labelled.
        changes: `CUT`, `DISSOLVE` or `LOGO`, between each shot and the next.
    """

    bounds: np.ndarray
    views: np.ndarray
    changes: np.ndarray

    @classmethod
    def of(cls, shots: Sequence[Shot]) -> "Edit":
        return cls(
            np.array([shots[0].start, *(shot.end for shot in shots)], float),
            np.array([WIDE if shot.view == Framing.WIDE else CLOSE for shot in shots]),
            np.array([_CODES[shot.ends_with] for shot in shots[:-1]], int),
        )

    def shots(self) -> list[Shot]:
        bounds, changes = self.bounds.tolist(), [*self.changes, CUT]
        return [
            Shot(start, end, Framing.WIDE if view == WIDE else Framing.CLOSE, list(_CODES)[change])
            for (start, end), view, change in zip(
                pairwise(bounds), self.views, changes, strict=True
            )
        ]

    def shot_at(self, times: np.ndarray) -> np.ndarray:
        """The index of the shot at each time; the first or the last for a time outside."""
        return np.searchsorted(self.bounds[1:-1], times, "right")

    def covers(self, times: np.ndarray) -> np.ndarray:
        return (times >= self.bounds[0]) & (times < self.bounds[-1])


def describe(edit: Edit, times: np.ndarray) -> np.ndarray:
    """The editing around each time, as `(len(times), CHANNELS)`. Rows outside the edit are zero.

    Nothing here tells how far into the recording a time is.
    """
    joins = edit.bounds[1:-1]
    wide = edit.views == WIDE
    play = wide & (np.diff(edit.bounds) >= _SHORTEST_PLAY)
    columns = [
        np.ones((len(times), 1)),
        _nearby_shots(edit)[edit.shot_at(times)],
        *(_nearness(times, joins[edit.changes == change], 1) for change in _CODES.values()),
        _nearness(times, joins, 4, 16),
        _nearness(times, joins[edit.changes == LOGO], 8, 40),
        _nearness(times, _edges(edit, wide), 10),
        _nearness(times, _edges(edit, play), 8, 40),
        _habits(edit, times),
    ]
    return np.concatenate(columns, axis=1, dtype=np.float32) * edit.covers(times)[:, None]


def _nearby_shots(edit: Edit) -> np.ndarray:
    """For each shot: the view and length of it and its neighbours, and the changes between them."""
    reach = _NEIGHBOURS[-1]
    around = np.arange(len(edit.views))[:, None] + _NEIGHBOURS + reach
    views = np.pad(edit.views, reach)[around]
    lengths = np.pad(np.log(np.diff(edit.bounds).clip(0.5, 60) / 6), reach)[around]
    changes = np.pad(edit.changes, reach)[around[:, :-1]]
    unknown = edit.views[:, None] == UNKNOWN
    parts = [views == WIDE, views == CLOSE, lengths, changes == DISSOLVE, changes == LOGO, unknown]
    return np.concatenate(parts, axis=1)


def _edges(edit: Edit, chosen: np.ndarray) -> np.ndarray:
    """The times at which runs of the chosen shots start or end."""
    return edit.bounds[1:-1][chosen[1:] != chosen[:-1]]


def _nearness(times: np.ndarray, marks: np.ndarray, *scales: float) -> np.ndarray:
    """How near the last and the next mark are, fading to 0 on each scale of seconds."""
    marks = np.concatenate([[-np.inf], marks, [np.inf]])
    following = np.searchsorted(marks, times, "right")
    gaps = np.stack([times - marks[following - 1], marks[following] - times], axis=1)
    # The cap keeps out numbers so small that the processor slows down on them.
    return np.concatenate([2 * np.exp(-np.minimum(gaps / scale, 16)) for scale in scales], axis=1)


def _habits(edit: Edit, times: np.ndarray) -> np.ndarray:
    """Whether this director uses dissolves and logos at all: without, their absence says little."""
    columns = []
    for change in (DISSOLVE, LOGO):
        marks = edit.bounds[1:-1][edit.changes == change]
        count = np.searchsorted(marks, times + _FAR) - np.searchsorted(marks, times - _FAR)
        columns.append(np.minimum(count, 4) / 4)
    return np.stack(columns, axis=1)
