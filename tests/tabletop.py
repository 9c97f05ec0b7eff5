"""A match as counters on a table, seen from above. It shares nothing with `touchline.demo`.

Kits, light and the camera's place change from match to match, and events come in any order.
Two labels differ only in their side, one has no fixed length, and one is only heard.
"""

from fractions import Fraction

import numpy as np
from PIL import Image, ImageDraw

from touchline.domain.event import Event
from touchline.media import SAMPLE_RATE, VideoWriter

LABELS = ("Tor ⚽", "left corner", "right corner", "High press", "whistle")
RATE = 2


class Tabletop:
    def __init__(self, seed, seconds=360, size=(160, 96), labels=LABELS, quiet=(4, 10), blur=0.3):
        self.seconds, self.size, self.events = seconds, size, []
        self._random = random = np.random.default_rng(seed)
        self._keys = [(0.0, 0.5, 0.5, 0.0)]  # the time, the ball's x and y, and the crowding
        self._whistles, waiting = [], []
        while self._keys[-1][0] < seconds + 10:
            for _ in range(random.integers(*quiet) // 2):
                self._move(random.uniform(1.5, 2.5), *random.uniform(0.15, 0.85, 2))
            waiting = waiting or random.permutation(labels).tolist()
            if self._keys[-1][0] < seconds - 30:
                self._stage(waiting.pop(), random.normal(0, blur))
        self._kits = [tuple(random.integers(0, [255, 70, 255]).tolist()) for _ in range(2)]
        self._grass = tuple((random.uniform(0.75, 1.2) * np.array([50, 135, 60])).astype(int))
        self._corner, self._extent = random.uniform(0.03, 0.07, 2), random.uniform(0.86, 0.92)
        self._homes, self._paces = (
            random.uniform(0.1, 0.9, (16, 2)),
            random.uniform(0.2, 0.7, (16, 2)),
        )

    def _move(self, seconds, x, y, crowding=0.0):
        self._keys.append((self._keys[-1][0] + seconds, x, y, crowding))
        return self._keys[-1][0]

    def _stage(self, label, late):
        random = self._random
        side, wing = random.integers(0, 2, 2)
        if label == "High press":
            start = self._move(1.5, *random.uniform(0.3, 0.7, 2), 0.7)
            for _ in range(random.integers(2, 9)):
                end = self._move(2, *random.uniform(0.3, 0.7, 2), 0.7)
            self.events.append(Event(start - 1, end + 1, label, (start + end) / 2))
            return
        if label == "whistle":
            self._whistles.append(time := self._move(2, *random.uniform(0.15, 0.85, 2)))
        elif label == "Tor ⚽":
            self._move(2, abs(side - 0.2), random.uniform(0.3, 0.7))
            time = self._move(0.7, side, 0.5)
            self._move(3, side, 0.5)
            self._move(3, 0.5, 0.5)
        else:
            side = label == "right corner"
            self._move(2, side, wing)
            time = self._move(3, side, wing)
            self._move(1, abs(side - 0.1), 0.5)
        self.events.append(Event(time + late - 5, time + late + 3, label, time + late))

    def picture(self, time):
        times, *tracks = np.array(self._keys).T
        *ball, crowding = (np.interp(time, times, track) for track in tracks)
        play = np.array([np.interp(time - 1, times, track) for track in tracks[:2]])
        places = self._homes + 0.06 * np.sin(self._paces * time + 40 * self._homes)
        places += (0.25 + 0.75 * crowding) * (play - places)

        def shown(point):
            return ((self._corner + self._extent * np.asarray(point, float)) * self.size).tolist()

        picture = Image.new("RGB", self.size, self._grass)
        draw, unit = ImageDraw.Draw(picture), self.size[0] / 160
        draw.rectangle([*shown((0, 0)), *shown((1, 1))], outline="#b0d0b0")
        for number, place in enumerate(places):
            draw.circle(shown(place), 2.2 * unit, self._kits[number % 2])
        draw.circle(shown(ball), 1.3 * unit, "white")
        return np.asarray(picture)

    def write(self, path):
        with VideoWriter(path, self.size, Fraction(RATE), sound=True) as writer:
            level = self._random.uniform(0.003, 0.03)
            noise = level * self._random.normal(size=SAMPLE_RATE // RATE)
            whistle = 0.1 * np.sin(np.arange(len(noise)) * 2 * np.pi * 3300 / SAMPLE_RATE)
            for time in np.arange(self.seconds * RATE) / RATE:
                writer.add_picture(self.picture(time))
                blown = any(0 <= time - start < 0.5 for start in self._whistles)
                writer.add_sound(np.tile(noise + blown * whistle, (2, 1)))
        return path
