"""Boxes round players, the ball and goals, in the displayed picture's pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from touchline.domain.size import Size

NONE = -1
"""In place of a track, team or role that a box does not have."""


class Kind(IntEnum):
    """In SoccerDB's order. Everyone on the pitch is a player, with a role."""

    PLAYER = 0
    BALL = 1
    GOAL = 2

    @property
    def label(self) -> str:
        return self.name.lower()


class Role(IntEnum):
    OUTFIELD = 0
    GOALKEEPER = 1
    REFEREE = 2


@dataclass(frozen=True, eq=False)
class Boxes:
    """Parallel arrays with a row for each box. Index it as an array; make one with `Boxes.of`.

    Attributes:
        xyxy: Left, top, right and bottom, of shape (n, 4).
        frame: In a video, the number of the box's frame among those that were looked at.
        track: The same number, from 1, for one object throughout a shot.
        team: 0 or 1.
        filled: True for what was not seen, but placed between two sightings.
    """

    xyxy: np.ndarray
    kind: np.ndarray
    score: np.ndarray
    role: np.ndarray
    frame: np.ndarray
    track: np.ndarray
    team: np.ndarray
    filled: np.ndarray

    @classmethod
    def of(
        cls,
        xyxy: ArrayLike = (),
        kind: ArrayLike = Kind.PLAYER,
        score: ArrayLike = 1.0,
        role: ArrayLike = NONE,
        frame: ArrayLike = 0,
        track: ArrayLike = NONE,
        team: ArrayLike = NONE,
        filled: ArrayLike = False,
    ) -> "Boxes":
        """Each argument after the first is one value for all boxes, or one for each."""
        corners = np.asarray(xyxy, np.float32).reshape(-1, 4)
        values = (kind, score, role, frame, track, team, filled)
        types = (np.int8, np.float32, np.int8, np.int32, np.int32, np.int8, np.bool_)
        columns: Iterable[np.ndarray] = (
            np.full(len(corners), *pair) for pair in zip(values, types, strict=True)
        )
        return cls(corners, *columns)

    @classmethod
    def join(cls, parts: Iterable["Boxes"]) -> "Boxes":
        tables = [part.columns().values() for part in (cls.of(), *parts)]
        return cls(*map(np.concatenate, zip(*tables, strict=True)))

    def columns(self) -> dict[str, np.ndarray]:
        """The arrays by name, for storing. `Boxes(**columns)` is the way back."""
        return {column.name: getattr(self, column.name) for column in fields(self)}

    def having(self, **columns: Any) -> "Boxes":
        """A copy with these columns replaced."""
        return Boxes.of(**self.columns() | columns)

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, rows: slice | np.ndarray | list[int]) -> "Boxes":
        return Boxes(*(column[rows] for column in self.columns().values()))

    def only(self, kind: Kind) -> "Boxes":
        return self[self.kind == kind]

    def in_frames(self, first: int, stop: int) -> "Boxes":
        """The boxes of these frames. The rows must be in order of frame."""
        return self[slice(*np.searchsorted(self.frame, np.array([first, stop], np.int32)))]

    @property
    def sizes(self) -> np.ndarray:
        return self.xyxy[:, 2:] - self.xyxy[:, :2]

    @property
    def areas(self) -> np.ndarray:
        return self.sizes.prod(1)

    @property
    def centres(self) -> np.ndarray:
        return (self.xyxy[:, :2] + self.xyxy[:, 2:]) / 2

    @property
    def xywh(self) -> np.ndarray:
        return np.hstack([self.xyxy[:, :2], self.sizes])

    def moved(self, scale: ArrayLike = 1.0, shift: ArrayLike = 0.0) -> "Boxes":
        """Scaled, then shifted, each by one number or by an x and a y. A scale below 0 mirrors."""
        corners = np.sort(self.xyxy.reshape(-1, 2, 2) * np.asarray(scale) + np.asarray(shift), 1)
        return replace(self, xyxy=corners.reshape(-1, 4).astype(np.float32))

    def clipped(self, size: Size) -> "Boxes":
        return replace(self, xyxy=self.xyxy.clip(0, np.tile(size, 2).astype(np.float32)))


def corners_of(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], -1)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area in common of every pair, from corners of shapes (n, 4) and (m, 4)."""
    width, height = (
        np.minimum.outer(first[:, axis + 2], second[:, axis + 2])
        - np.maximum.outer(first[:, axis], second[:, axis])
        for axis in (0, 1)
    )
    return width.clip(0) * height.clip(0)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of every pair; see `shared_areas`."""
    shared = shared_areas(first, second)
    own, other = ((corners[:, 2:] - corners[:, :2]).prod(1) for corners in (first, second))
    return shared / np.maximum(own[:, None] + other - shared, 1e-9)


@dataclass(frozen=True)
class LabelledPicture:
    """A picture of a data set, and what is known to be in it.

    Attributes:
        kinds: What its data set labels. About anything else, it says nothing.
        ignored: Regions where a detection is neither right nor wrong: COCO's `iscrowd`.
        id: Its number in a COCO file, by which a bare list of results names it.
    """

    path: Path
    size: Size
    boxes: Boxes
    kinds: frozenset[Kind]
    ignored: Boxes = field(default_factory=Boxes.of)
    id: int | str | None = None
