"""Where the players and the ball are, and how they move, as a few numbers a step.

Places are shares of the picture. Every function takes and gives one row a step.
"""

import numpy as np

from touchline.events.light.movement import GRID

_Y, _X = (
    ((np.indices(GRID)[axis] + 0.5) / GRID[axis]).ravel().astype(np.float32) for axis in (0, 1)
)
_CELLS = np.stack([_X, _Y], 1)
_ASPECT = np.array([1, GRID[0] / GRID[1]], np.float32)
_CHUNK = 256  # steps at once, so that a long match takes no more memory
_FIXTURE_GRID, _FIXTURE_SHARE = (128, 72), 0.35
_FURTHEST_PASS = 0.12  # in one step


def zones(places: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """(..., columns * rows): how near each place is to each point of a grid."""
    across, down = (
        np.exp(-(((places[..., axis, None] - np.linspace(0, 1, count)) * (count - 1)) ** 2) / 0.7)
        for axis, count in enumerate((columns, rows))
    )
    near = across[..., :, None] * down[..., None, :]
    return near.reshape(*places.shape[:-1], -1).astype(np.float32)


def _closeness(places: np.ndarray, radius: float) -> np.ndarray:
    """(places, cells)."""
    return np.exp(-((((places[:, None] - _CELLS) * _ASPECT) / radius) ** 2).sum(2) / 2)


_ZONES, _HUDDLE = zones(_CELLS, 6, 3), _closeness(_CELLS, 0.04)


def as_maps(steps: np.ndarray, places: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Weighted points as maps like those of `movement.as_map`."""
    columns, rows = (places * GRID[::-1]).astype(int).clip(0, np.subtract(GRID[::-1], 1)).T
    cells, inverse = np.unique((steps * GRID[0] + rows) * GRID[1] + columns, return_inverse=True)
    maps = np.zeros((count, *GRID), np.uint8)
    maps.ravel()[cells] = (100 * np.sqrt(np.bincount(inverse, weights))).clip(max=255)
    return maps


def formation(maps: np.ndarray, ball: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of the amount in each map; and its shape, with how that changes."""
    chunks = (slice(first, first + _CHUNK) for first in range(0, len(maps), _CHUNK))
    table = np.concatenate([_formation(maps[chunk], ball[chunk]) for chunk in chunks])
    return table[:, :1], np.hstack([table[:, 1:], rates(table[:, 1:5], 2)])


def _formation(maps: np.ndarray, ball: np.ndarray) -> np.ndarray:
    mass = (maps.reshape(len(maps), -1) / np.float32(255)) ** 2 + 1e-5
    total = mass.sum(1, keepdims=True)
    shares = mass / total
    centre = shares @ _CELLS
    spread = np.sqrt((shares @ _CELLS**2 - centre**2).clip(0))
    huddles = shares @ _HUDDLE
    densest = _CELLS[huddles.argmax(1)]
    near_ball = [(shares * _closeness(ball, radius)).sum(1) for radius in (0.03, 0.1)]
    crowding = [huddles.max(1), (huddles * shares).sum(1), *near_ball]
    return np.column_stack(
        [np.log(total), centre, spread, densest, ball - centre, *crowding, shares @ _ZONES]
    )


def rates(values: np.ndarray, reach: int) -> np.ndarray:
    """The change from `reach` steps before to `reach` steps after."""
    padded = np.pad(values, ((reach, reach), (0, 0)), "edge")
    return padded[2 * reach :] - padded[: -2 * reach]


def follow(candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ball's place and whether it is seen, from (steps, candidates, 3) of x, y and strength.

    A candidate counts more where the steps next to it have one nearby, and not at all where
    there nearly always is one, as on a penalty spot. Gaps are bridged in a straight line.
    """
    places, strength = candidates[..., :2], candidates[..., 2]
    cells = (places * _FIXTURE_GRID).astype(int) @ [1, _FIXTURE_GRID[0] + 1]
    habit = np.bincount(cells.ravel(), (strength > 0).ravel())[cells] / len(cells)
    strength = strength * (habit < _FIXTURE_SHARE)
    support = np.zeros_like(strength)
    for shift in (-1, 1):
        apart = np.linalg.norm(places[:, :, None] - np.roll(places, shift, 0)[:, None], axis=3)
        support += (np.roll(strength, shift, 0)[:, None] * np.exp(-apart / _FURTHEST_PASS)).max(2)
    best, steps = (strength * (0.5 + support)).argmax(1), np.arange(len(cells))
    places, strength = places[steps, best], strength[steps, best]
    seen = strength > 0.35 * np.quantile(strength, 0.8)
    if not seen.any():
        return np.full((len(steps), 2), 0.5, np.float32), seen
    bridged = [np.interp(steps, steps[seen], axis[seen]) for axis in places.T]
    return np.stack(bridged, 1).astype(np.float32), seen


def flight(ball: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The ball's place, coarsely and finely, and its speed."""
    moved = np.diff(ball, axis=0, prepend=ball[:1])
    speed = np.linalg.norm(moved * _ASPECT, axis=1)
    off_centre = (ball - 0.5) ** 2
    return np.column_stack(
        [seen, ball, off_centre, np.tanh(8 * moved), np.log(speed + 0.004), zones(ball, 9, 5)]
    )
