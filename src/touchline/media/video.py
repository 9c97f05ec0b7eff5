"""One video file."""

import itertools
import logging
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from touchline.domain.span import Span, between, merge
from touchline.media.container import open_container
from touchline.media.footage import STAMP_TOLERANCE, Decoded, Footage
from touchline.media.pictures import PictureReader
from touchline.media.probe import probe
from touchline.media.sound import read_sound
from touchline.system.paths import StrPath

log = logging.getLogger(__name__)

DAMAGE_GAP = 1.0  # damaged stretches that lie closer are one
# Some containers land after the time asked for. Each try starts further back.
SEEK_LEADS = (0.0, 2.0, 15.0, float("inf"))


class Video(Footage):
    """A video file. It holds nothing open between reads, so it can be shared and pickled.

    Attributes:
        damaged: The stretches that reads so far could not decode.

    Raises:
        MediaError: The file is missing, empty, cut off or not a video.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.info = info = probe(self.path)
        self.width, self.height, self.rate = info.width, info.height, info.rate
        self.duration, self.has_sound = info.duration, info.has_sound
        self.damaged: list[Span] = []

    def sound(
        self, span: Span | None = None, rate: int = 16_000, channels: int = 1
    ) -> Iterator[np.ndarray]:
        return read_sound(self.path, (span or self.span).later_by(self.info.origin), rate, channels)

    def decode(self, span: Span, quick: bool) -> Generator[Decoded, None, None]:
        if span.duration <= 0:
            return
        for lead in SEEK_LEADS:
            with closing(self._decode_from(span.start - lead, quick)) as decoded:
                first = next(decoded, None)
                if first and (first.time <= span.start + STAMP_TOLERANCE or lead >= span.start):
                    yield from _during(first, decoded, span)
                    if span.end >= self.duration - STAMP_TOLERANCE:
                        deque(decoded, 0)  # raises if the file goes on past its stated end
                    return

    def _decode_from(self, start: float, quick: bool) -> Generator[Decoded, None, None]:
        with open_container(self.path) as container:
            reader = PictureReader(container, self.path, self.info, self._note_damage)
            if container.format.name == "mpeg":  # it guesses its first stamps after a seek
                start -= SEEK_LEADS[1]
            if start > 0:
                try:
                    self.seek(container, reader.stream, start)
                except av.FFmpegError:
                    return
            for picture in reader.read(quick, from_start=start <= 0):
                yield Decoded(reader.time_of(picture), picture, self.info)

    def seek(self, container: InputContainer, stream: av.VideoStream, time: float) -> None:
        """Move this file, once opened, to about the last key frame before `time`."""
        stamp = (time + self.info.origin) / float(stream.time_base or 1)
        container.seek(round(stamp), stream=stream)

    def _note_damage(self, lost: Span) -> None:
        self.damaged = merge([*self.damaged, lost], DAMAGE_GAP)

    def warn_of_damage(self) -> None:
        for lost in self.damaged:
            log.warning("%s: damaged from %s; that stretch is skipped", self.path, between(lost))


def _during(shown: Decoded, decoded: Iterator[Decoded], span: Span) -> Iterator[Decoded]:
    for coming in decoded:
        if coming.time > span.start + STAMP_TOLERANCE:
            rest = itertools.chain([coming], decoded)
            yield shown
            yield from itertools.takewhile(lambda d: d.time < span.end - STAMP_TOLERANCE, rest)
            return
        shown = coming
    yield shown
