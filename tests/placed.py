"""Scenes that differ only in where the ball is: in the goal, among a huddle, or away from both.

Every scene has the same kits, a goal, a huddle and the same movement, each placed at random. The
demo's camera draws them, and the ball can be seen in the pictures.
"""

from fractions import Fraction

import numpy as np
from sklearn.metrics import average_precision_score
from tagged import write_soccerdb

from touchline.demo.camera import SHIRTS, Camera
from touchline.demo.play import HALF_LENGTH
from touchline.domain.event import Event
from touchline.events.data.segments import segments_of
from touchline.events.recognition.recogniser import Recogniser
from touchline.jobs.events.data import read_labelled
from touchline.media import VideoWriter

LABELS = ("goal", "foul", "shot")
SECONDS, RATE, HUDDLE = 3, 2, 6
PLAYERS = [1, 2, 3, 4, 5, 12, 13, 14, 15, 16]  # five of each team; the rest are out of sight
GOAL = np.array([HALF_LENGTH, 0])
CAMERA = Camera((-60, 0, 35), 16)


class Scene:
    def __init__(self, label, random):
        self._aim = GOAL - random.uniform([4, -9], [11, 9])

        def apart(metres, *others):
            while True:
                place = self._aim + random.uniform(-10, 10, 2)
                if place[0] < HALF_LENGTH - 1 and all(
                    np.linalg.norm(place - other) > metres for other in others
                ):
                    return place

        huddle = apart(8, GOAL)
        spots = {"goal": GOAL, "foul": huddle, "shot": apart(8, GOAL, huddle)}
        places = [huddle + random.uniform(-1, 1, 2) for _ in range(HUDDLE)]
        places += [apart(5, *spots.values()) for _ in PLAYERS[HUDDLE:]]
        self._places = np.full((len(SHIRTS), 2), -200.0)
        self._places[PLAYERS] = random.permutation(places)
        self._ball = spots[label] + random.uniform(-0.5, 0.5, 2)
        self._phases = random.uniform(0, 6.3, (len(SHIRTS) + 1, 2))

    def action(self, time):
        return self._aim

    def people(self, time):
        return self._places + 0.4 * np.sin(time + self._phases[1:]), np.zeros(len(SHIRTS))

    def ball(self, time):
        return np.array([*self._ball + 0.4 * np.sin(time + self._phases[0]), 1.0])


class PlacedMatch:
    """One scene after another, each an event. It is what `tagged.write_soccerdb` takes."""

    shots = ()

    def __init__(self, scenes, seed, size=(128, 72)):
        random, self.size, self.seconds = np.random.default_rng(seed), size, scenes * SECONDS
        labels = random.permutation(np.resize(LABELS, scenes)).tolist()
        self._scenes = [Scene(label, random) for label in labels]
        self.events = [
            Event(n * SECONDS, (n + 1) * SECONDS, label, (n + 0.5) * SECONDS)
            for n, label in enumerate(labels)
        ]
        self._boxes = {}

    def boxes(self, time):
        """Those of the frame that `write` made for this time."""
        return self._boxes[int(time * RATE)]

    def write(self, path, rate=RATE, sound=False):
        with VideoWriter(path, self.size, Fraction(RATE), sound=sound) as writer:
            for frame in range(self.seconds * RATE):
                scene = self._scenes[frame // (RATE * SECONDS)]
                picture, self._boxes[frame] = CAMERA.look(scene, frame / RATE, self.size)
                writer.add_picture(np.asarray(picture))


def write_placed(folder, seed=0, size=(128, 72), scenes=(120, 15, 45)):
    """A data set with a match to train and one to validate on, and the segments of a third."""
    *seen, unseen = (PlacedMatch(count, [seed, n], size) for n, count in enumerate(scenes))
    data = write_soccerdb(folder / "data", seen)
    return data, segments_of(read_labelled(write_soccerdb(folder / "unseen", [unseen])))


def mean_precision(model, segments):
    """Over the three labels, from 0 to 100. Chance is about 33."""
    recogniser = Recogniser(model)
    truth = [segment.targets(recogniser.labels[1:]) for segment in segments]
    return 100 * average_precision_score(truth, recogniser.labelled(segments).scores[:, 1:])
