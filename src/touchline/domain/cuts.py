"""An edit that points at the original files, in whole frames, and the timecode that names them."""

import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path


@dataclass(frozen=True)
class Timecode:
    """Names frames by counting them at the rate rounded to a whole number.

    Attributes:
        drop: Skip names, at the start of nine minutes in ten, to keep up with the clock at 29.97.
    """

    rate: Fraction
    drop: bool = False

    @property
    def _nominal(self) -> int:
        return max(1, round(self.rate))

    @property
    def _skipped(self) -> int:
        return self._nominal // 15 if self.drop else 0

    def frame(self, name: str) -> int:
        hours, minutes, seconds, frames = map(int, re.split("[:;.]", name))
        minutes += 60 * hours
        skipped = self._skipped * (minutes - minutes // 10)
        return (60 * minutes + seconds) * self._nominal + frames - skipped

    def name(self, frame: int) -> str:
        minute = 60 * self._nominal - self._skipped
        tens, rest = divmod(frame, 10 * minute + self._skipped)
        frame += self._skipped * (9 * tens + max(0, rest - self._skipped) // minute)
        seconds, frames = divmod(frame, self._nominal)
        clock = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}{';' if self.drop else ':'}{frames:02}"


@dataclass(frozen=True)
class Medium:
    """A video file as an editor sees it. `first` is the frame that its camera's timecode gives."""

    path: Path
    timecode: Timecode
    first: int
    frames: int
    has_sound: bool


@dataclass(frozen=True)
class Cut:
    """`frames` frames of a file from the frame `first`, which counts as `Medium.first` does."""

    medium: Medium
    first: int
    frames: int
    title: str
