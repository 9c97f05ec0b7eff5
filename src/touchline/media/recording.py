"""Several files as one timeline: two halves, or a camera's chapters."""

import bisect
import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

import numpy as np

from touchline.domain.errors import MediaError
from touchline.domain.span import Span
from touchline.media.footage import STAMP_TOLERANCE, Decoded, Footage
from touchline.media.probe import LONGEST_HOURS
from touchline.media.video import Video
from touchline.system.paths import StrPath


class Recording(Footage):
    """Videos that follow each other in the order given. The first sets the size and the rate.

    Attributes:
        starts: When each video starts on the recording's clock.
    """

    def __init__(self, paths: Iterable[StrPath]) -> None:
        self.videos = [Video(path) for path in paths]
        if not self.videos:
            raise MediaError("a recording needs at least one video")
        first, lengths = self.videos[0], [video.duration for video in self.videos]
        self.width, self.height, self.rate = first.width, first.height, first.rate
        *self.starts, self.duration = itertools.accumulate(lengths, initial=0.0)
        if self.duration > LONGEST_HOURS * 3600:
            raise MediaError(f"{first.path}: recordings over {LONGEST_HOURS} hours are not read")
        self.has_sound = any(video.has_sound for video in self.videos)

    @property
    def damaged(self) -> list[Span]:
        """The stretches that reads so far could not decode."""
        return [
            span.later_by(start)
            for video, start in zip(self.videos, self.starts, strict=True)
            for span in video.damaged
        ]

    def warn_of_damage(self) -> None:
        for video in self.videos:
            video.warn_of_damage()

    def locate(self, time: float) -> tuple[Video, float]:
        """The video that shows `time`, and the time in it."""
        index = max(0, bisect.bisect_right(self.starts, time + STAMP_TOLERANCE) - 1)
        return self.videos[index], max(0.0, time - self.starts[index])

    def decode(self, span: Span, quick: bool) -> Generator[Decoded, None, None]:
        for video, start, part in self._parts(span):
            with closing(video.decode(part, quick)) as decoded:
                yield from (d._replace(time=round(d.time + start, 6)) for d in decoded)

    def sound(
        self, span: Span | None = None, rate: int = 16_000, channels: int = 1
    ) -> Iterator[np.ndarray]:
        for video, _, part in self._parts(span or self.span):
            yield from video.sound(part, rate, channels)

    def _parts(self, span: Span) -> Iterator[tuple[Video, float, Span]]:
        """Each video that `span` touches, its start, and the part of the span on its own clock."""
        for video, start in zip(self.videos, self.starts, strict=True):
            part = span.later_by(-start).within(video.span)
            if part.duration > STAMP_TOLERANCE:
                yield video, start, part
