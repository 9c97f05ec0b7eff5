"""Turns a recording's features into the rows that the network reads, one for each step.

Levels are taken against what is usual in the minutes around, so that the light, the kits and the
microphone of one match, or dusk falling in it, do not count.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from touchline.domain.boxes import Kind
from touchline.events.light import layout
from touchline.events.light.features import Features
from touchline.events.light.movement import SPECKS
from touchline.events.light.watchers import RATE
from touchline.system.arrays import Arrays

USUAL_SECONDS = 600.0
SURE = 0.4
FURTHEST_OUT = 5.0  # standard deviations


@dataclass(frozen=True)
class Described:
    """`groups` are (2, steps, columns): the recording as it is, and in a mirror."""

    look: np.ndarray
    groups: Arrays

    def __getitem__(self, steps: slice) -> "Described":
        return Described(self.look[steps], {name: g[:, steps] for name, g in self.groups.items()})


@dataclass(frozen=True)
class Scaling:
    """Brings the training matches' columns to one scale, and their look down to a few."""

    projection: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    def __call__(self, described: Described) -> np.ndarray:
        """(2, steps, columns), with the look first."""
        look = np.stack([described.look.astype(np.float32) @ self.projection] * 2)
        others = (np.concatenate(list(described.groups.values()), 2) - self.mean) * self.scale
        return np.concatenate([look, others], 2, dtype=np.float32).clip(-FURTHEST_OUT, FURTHEST_OUT)


def describe(features: Features) -> Described:
    play, boxes = features.play, features.boxes
    times = np.arange(len(play["sound"])) / RATE
    groups = _in_both_views(_movement, play, times)
    groups |= _in_both_views(_objects, boxes, times) if boxes else {}
    sound, shots = unusual(play["sound"], times) / 10, _editing(play["shots"], times)
    groups |= {"sound": np.stack([sound] * 2), "shots": np.stack([shots] * 2, dtype=np.float32)}
    taken = features.look["times"]
    return Described(_at(times, taken, unusual(features.look["look"], taken)), groups)


def _in_both_views(
    columns_of: Callable[[Arrays, bool], Arrays], seen: Arrays, times: np.ndarray
) -> Arrays:
    plain, mirrored = (
        {name: _at(times, seen["times"], rows) for name, rows in columns_of(seen, mirror).items()}
        for mirror in (False, True)
    )
    return {name: np.stack([plain[name], mirrored[name]]) for name in plain}


def _at(times: np.ndarray, taken: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows of frames, in a straight line between those, at the times of the steps."""
    result = np.empty((len(times), rows.shape[1]), np.float16)
    for number, column in enumerate(rows.T):
        result[:, number] = np.interp(times, taken, column)
    return result


def unusual(levels: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Less the median of the ten minutes around, which is worked out anew each half minute."""
    result = levels.astype(np.float32)
    for first in np.arange(0, times[-1] + 1, 30):
        start = max(0, min(first + 15 - USUAL_SECONDS / 2, times[-1] - USUAL_SECONDS))
        own, around = np.searchsorted(times, [[first, first + 30], [start, start + USUAL_SECONDS]])
        if own[0] < own[1]:
            result[slice(*own)] -= np.median(levels[slice(*around)][::3].astype(np.float32), axis=0)
    return result


def _in_mirror(places: np.ndarray, mirrored: bool) -> np.ndarray:
    """The last axis starts with x."""
    places = places.astype(np.float32)
    if mirrored:
        places[..., 0] = 1 - places[..., 0]
    return places


def _movement(play: Arrays, mirrored: bool) -> Arrays:
    ball, seen = layout.follow(_in_mirror(play["specks"], mirrored))
    groups = {"speck": layout.flight(ball, seen)}
    for name in ("figures", "motion"):
        amount, shape = layout.formation(play[name][..., :: -1 if mirrored else 1], ball)
        groups[name] = np.hstack([unusual(amount, play["times"]), shape])
    pan = play["pan"] * [-1 if mirrored else 1, 1, 1]
    camera = np.hstack([np.tanh(10 * pan[:, :2]), unusual(pan[:, 2:], play["times"])])
    return groups | {"motion": np.hstack([groups["motion"], camera])}


def _objects(boxes: Arrays, mirrored: bool) -> Arrays:
    count, kind, score = len(boxes["times"]), boxes["kind"], boxes["score"].astype(np.float32)
    frame = np.arange(count).repeat(boxes["counts"])
    corners = boxes["xyxy"].astype(np.float32).reshape(-1, 2, 2)
    places, sizes = _in_mirror(corners.mean(1), mirrored), np.ptp(corners, axis=1) + 1e-3

    def best(wanted: Kind, most: int) -> np.ndarray:
        """(frames, most, 3) of x, y and score. A frame's boxes come best first."""
        rows, table = np.flatnonzero(kind == wanted), np.zeros((count, most, 3), np.float32)
        rank = np.arange(len(rows)) - np.searchsorted(frame[rows], frame[rows])
        rows, rank = rows[rank < most], rank[rank < most]
        table[frame[rows], rank] = np.column_stack([places[rows], score[rows]])
        return table

    ball, seen = layout.follow(best(Kind.BALL, SPECKS))
    people = (kind == Kind.PLAYER) & (score >= SURE)
    maps = layout.as_maps(frame[people], places[people], score[people], count)
    amount, shape = layout.formation(maps, ball)
    poses = _poses(frame[people], sizes[people], count)
    return {
        "players": np.hstack([unusual(np.hstack([amount, poses]), boxes["times"]), shape]),
        "ball": np.hstack([layout.flight(ball, seen), _towards_goal(ball, best(Kind.GOAL, 2))]),
    }


def _poses(frame: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """How large the people are, and how flat the flattest is: somebody down, or a tangle."""
    heights, flatness = np.log(sizes[:, 1]), np.log(sizes[:, 0] / sizes[:, 1])
    number = np.bincount(frame, minlength=count).clip(1)
    means = [np.bincount(frame, values, count) / number for values in (heights, flatness)]
    extremes = np.zeros((2, count))
    for extreme, values, mean in zip(extremes, (heights, flatness), means, strict=True):
        np.maximum.at(extreme, frame, values - mean[frame])
    return np.column_stack([*means, *extremes])


def _towards_goal(ball: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """How sure the goals are, and where the ball is from them."""
    sure, offset = goals[..., 2], ball[:, None] - goals[..., :2]
    distance = np.linalg.norm(offset, axis=2)
    near = [(sure * np.exp(-distance / radius)).max(1) for radius in (0.03, 0.15)]
    return np.column_stack([sure.max(1), *near, (sure[..., None] * offset).sum(1)])


def _editing(shots: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Whether the view is wide, and how near the edits and the logos on either side are."""
    ends, wide, logo = shots.T
    columns = [wide[np.searchsorted(ends[:-1], times, "right")]]
    for edits, reach in ((ends[:-1], 1.5), (ends[logo > 0], 8.0)):
        bounds = np.concatenate([[-np.inf], edits, [np.inf]])
        after = np.searchsorted(bounds, times, "right")
        columns += [np.exp(-abs(times - bounds[side]) / reach) for side in (after - 1, after)]
    return np.column_stack(columns)
