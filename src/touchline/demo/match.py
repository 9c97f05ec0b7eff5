"""Cuts the generated play as a director would, gives it sound, and writes it as video."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from touchline.demo.camera import CLOSE_UPS, FIXED, MAIN, Camera
from touchline.demo.play import Play
from touchline.domain.boxes import Boxes
from touchline.domain.shot import Framing, Shot, Transition
from touchline.domain.size import Size
from touchline.media import SAMPLE_RATE, VideoWriter
from touchline.system.progress import track

CUT, DISSOLVE, LOGO = Transition.CUT, Transition.DISSOLVE, Transition.LOGO
TRANSITION_SECONDS = {CUT: 0.0, DISSOLVE: 0.4, LOGO: 0.8}
REPLAY_SPEED = 0.5
# What follows each event: the seconds of each close shot, whether it is a replay, and its ending.
CUTAWAYS = {
    "goal": [
        *((5, False, CUT), (4, False, CUT), (3, False, CUT), (6, False, LOGO)),
        *((9, True, DISSOLVE), (8, True, DISSOLVE), (8, True, LOGO), (5, False, CUT)),
    ],
    "foul": [
        *((7, False, CUT), (5, False, LOGO)),
        *((6, True, DISSOLVE), (5, True, LOGO), (6, False, CUT)),
    ],
    "shot-off-target": [(4, False, LOGO), (7, True, LOGO), (3, False, CUT)],
    "corner": [],
}


@dataclass(frozen=True, kw_only=True)
class Take(Shot):
    """A shot, with the camera that took it. A replay shows the time `replayed` at its middle."""

    camera: Camera
    replayed: float | None = None

    def time_shown(self, time: float) -> float:
        replay = self.replayed
        return time if replay is None else replay + (time - self.middle) * REPLAY_SPEED


class GeneratedMatch:
    """The same seed gives the same match.

    Args:
        edited: A broadcast with close-ups and replays, or else one fixed camera.
        script: The labels that take turns: any of goal, foul, shot-off-target and corner.
        pace: Below 1, stoppages, cutaways and open play are that much shorter.
        camera: The one camera of a match that is not edited.
    """

    def __init__(
        self,
        seconds: float = 150,
        seed: int = 0,
        *,
        edited: bool = True,
        script: Sequence[str] = ("foul", "goal", "corner", "shot-off-target"),
        size: Size = (640, 360),
        pace: float = 1,
        camera: Camera = FIXED,
    ) -> None:
        self.seconds, self.size, self.play = seconds, size, Play(seconds, seed, script, pace)
        self.events, self._seed, self._pace = self.play.events, seed, pace
        self.shots = self._direct() if edited else [Take(0, seconds, Framing.WIDE, camera=camera)]

    def _direct(self) -> list[Take]:
        takes, start = [], 0.0
        for event in (event for event in self.events if CUTAWAYS[event.label]):
            takes.append(Take(start, start := round(event.time + 2.5), Framing.WIDE, camera=MAIN))
            for seconds, replay, ending in CUTAWAYS[event.label]:
                camera, shows = CLOSE_UPS[len(takes) % 3], event.time if replay else None
                end = start + seconds * self._pace
                takes.append(Take(start, end, Framing.CLOSE, ending, camera=camera, replayed=shows))
                start = end
        return [*takes, Take(start, self.seconds, Framing.WIDE, camera=MAIN)]

    def boxes(self, time: float) -> Boxes:
        return self._look(self._index(time), time)[1]

    def picture(self, time: float) -> np.ndarray:
        index = self._index(time)
        picture = self._look(index, time)[0]
        for join in range(max(index - 1, 0), min(index + 1, len(self.shots) - 1)):
            ending, since = self.shots[join].ends_with, time - self.shots[join].end
            if abs(since) < TRANSITION_SECONDS[ending] / 2:
                progress = 0.5 + since / TRANSITION_SECONDS[ending]
                if ending is LOGO:
                    _draw_logo(picture, progress)
                else:
                    old, new = (self._look(side, time)[0] for side in (join, join + 1))
                    picture = Image.blend(old, new, progress)
        return np.asarray(picture)

    def _index(self, time: float) -> int:
        return bisect.bisect(self.shots, time, key=lambda take: take.start) - 1

    def _look(self, index: int, time: float) -> tuple[Image.Image, Boxes]:
        take = self.shots[index]
        return take.camera.look(self.play, take.time_shown(time), self.size)

    def sound(self, start: int, stop: int) -> np.ndarray:
        """Samples from `start` to `stop`: a murmur, a roar after a goal, a whistle at a foul."""
        times = np.arange(start, stop) / SAMPLE_RATE
        level, whistle = np.full(len(times), 0.02), np.zeros(len(times))
        for event in (event for event in self.events if -1 < times[0] - event.time < 12):
            since = times - event.time
            if event.label == "goal":
                level += 0.15 * np.clip(np.minimum(2 * since, 3 - since / 3), 0, 1)
            elif event.label == "foul":
                whistle += 0.1 * (abs(since - 1) < 0.3) * np.sin(2 * np.pi * 3800 * times)
        noise = np.random.default_rng([self._seed, start]).normal(size=len(times))
        return np.tile(level * noise + whistle, (2, 1))

    def write(self, path: Path, rate: int = 25, sound: bool = True) -> Path:
        with VideoWriter(path, self.size, Fraction(rate), sound) as writer:
            for frame in track(range(round(self.seconds * rate)), "Generating a match"):
                writer.add_picture(self.picture(frame / rate))
                if sound:
                    samples = (n * SAMPLE_RATE // rate for n in (frame, frame + 1))
                    writer.add_sound(self.sound(*samples))
        return path


def _draw_logo(picture: Image.Image, progress: float) -> None:
    draw, centre = ImageDraw.Draw(picture), (picture.width / 2, picture.height / 2)
    radius = 1 + 0.75 * picture.width * np.sin(np.pi * progress)
    for share, colour in ((1, "#14246e"), (0.5, "#f0b428"), (0.3, "#14246e"), (0.15, "#ffffff")):
        draw.regular_polygon((*centre, radius * share), 5, 120 * progress, colour)
