"""Where the ball and the people are at any time. Metres from the centre spot; z is up."""

import itertools
from collections.abc import Sequence

import numpy as np

from touchline.domain.event import Event

HALF_LENGTH, HALF_WIDTH = 52.5, 34.0
REFEREE, KEEPERS, FOULED, FOULER = 22, (0, 11), 9, 14
# The seconds from each kind of event to the restart.
STOPPAGES = {"goal": 56.0, "foul": 36.0, "shot-off-target": 20.0, "corner": 6.0}

_TEAM = [(-49, 0)] + [(x, y) for x in (-28, -10) for y in (-22, -8, 8, 22)] + [(6, -7), (6, 7)]
_FORMATION = np.array([*_TEAM, *((-x, y + 2) for x, y in _TEAM), (-3, 11)], float)


class Play:
    """A match in which the events of `script` take turns, with open play between them.

    `pace` scales the stoppages and the open play, and not the events themselves.
    """

    def __init__(self, seconds: float, seed: int, script: Sequence[str], pace: float = 1) -> None:
        self._pace = pace
        self._random = random = np.random.default_rng(seed)
        self._strides = random.uniform([[0.2], [0.0]], [[0.5], [6.3]], (len(_FORMATION), 2, 2))
        # Key frames: the time, the ball's x, y and z, and how tightly the players gather.
        self._keys: list[tuple[float, ...]] = [(0, 0, 0, 0, 0)]
        self.events: list[Event] = []
        for label in itertools.cycle(script):
            for _ in range(round(random.integers(5, 9) * pace)):
                self._move(random.uniform(1.5, 3), self._nearby())
            if self._keys[-1][0] + 10 + STOPPAGES[label] * pace > seconds:
                break
            self._stage(label, random.choice([-1, 1]))
        while self._keys[-1][0] < seconds + 3:
            self._move(random.uniform(1.5, 3), self._nearby())
        self._times, *self._tracks = np.array(self._keys).T

    def _nearby(self) -> tuple[float, float]:
        x, y = 0.8 * np.array(self._keys[-1][1:3]) + self._random.uniform(-13, 13, 2)
        return np.clip(x, -36, 36), np.clip(y, -26, 26)

    def _move(self, seconds: float, to: Sequence[float], z: float = 0, gather: float = 0) -> float:
        self._keys.append((self._keys[-1][0] + seconds, *to, z, gather))
        return self._keys[-1][0]

    def _stage(self, label: str, side: int) -> None:
        line, wing, wait = side * HALF_LENGTH, self._random.choice([-1, 1]), STOPPAGES[label]
        pace = self._pace
        if label == "foul":
            time = self._move(2, place := self._nearby())
            self._move(pace * wait / 2, place, gather=0.5)
            self._move(pace * wait / 2, place)
        elif label == "corner":
            self._move(5, flag := (line, wing * HALF_WIDTH))
            time = self._move(4, flag)
            self._move(1, (line - side * 5, wing * 16), z=6)
            self._move(1, (line - side * 9, 0), gather=0.4)
        else:
            self._move(5, (line - side * 17, self._random.uniform(-12, 12)))
            if label == "goal":
                time = self._move(0.8, (line + side, wing * 2), z=1)
                self._move(pace * 10, (line + side, wing * 2), gather=0.75)
                self._move(pace * (wait - 16), (0, 0))
                self._move(pace * 6, (0, 0))
            else:
                time = self._move(0.8, (line + side * 2, wing * 9), z=3)
                self._move(pace * 3, goal_kick := (line - side * 5, wing * 5))
                self._move(pace * (wait - 3), goal_kick)
        self.events.append(Event(time - 4, time + 4, label, time))

    def ball(self, time: float) -> np.ndarray:
        return np.array([np.interp(time, self._times, track) for track in self._tracks[:3]])

    def action(self, time: float) -> np.ndarray:
        """The place that people and cameras turn to: the ball's, smoothed."""
        around = time + np.linspace(-2.5, 1.5, 17)
        return np.array([np.interp(around, self._times, xy).mean() for xy in self._tracks[:2]])

    def people(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        """Each person's x and y, and lean from upright in radians."""
        action, gather = self.action(time), np.interp(time, self._times, self._tracks[3])
        roaming = 3 * np.sin(self._strides[:, 0] * time + self._strides[:, 1])
        places = _FORMATION * [0.6, 0.85] + action * [0.65, 0.25] + roaming
        places += gather * (action - places)
        places[KEEPERS, :] = _FORMATION[KEEPERS, :] + 0.3 * roaming[KEEPERS, :]
        leans = 0.1 * np.sin(self._strides[:, 1, 0] + time)
        places[FOULED], places[FOULER] = action + 0.2 * roaming[0], action + 0.5 * roaming[1] + 1
        for foul in (event for event in self.events if event.label == "foul"):
            since = time - foul.time
            closing = np.clip(1.5 - abs(since), 0, 1)
            places[FOULER] += closing * (places[FOULED] + [1.1, -0.3] - places[FOULER])
            leans[FOULER] += 1.1 * np.clip(1.3 - abs(since) * 1.5, 0, 1)
            leans[FOULED] -= 1.45 * np.clip(min(2 * since, 12 * self._pace - since), 0, 1)
        return places, leans
