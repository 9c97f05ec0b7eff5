"""One video file."""

import itertools
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np

from touchline.domain.errors import MediaError
from touchline.domain.span import Span, clock, merge
from touchline.media.container import lacks_display_stamps, open_container, picture_stream
from touchline.media.filters import FilterChain
from touchline.media.footage import STAMP_TOLERANCE, Decoded, Footage
from touchline.media.probe import probe
from touchline.media.sound import read_sound
from touchline.system.output import StrPath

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
        span, origin = span or self.span, self.info.origin
        return read_sound(self.path, Span(span.start + origin, span.end + origin), rate, channels)

    def decode(self, span: Span, quick: bool) -> Generator[Decoded, None, None]:
        if span.duration <= 0:
            return
        for lead in SEEK_LEADS:
            with closing(self._decode_from(span.start - lead, quick)) as decoded:
                first = next(decoded, None)
                if first and (first.time <= span.start + STAMP_TOLERANCE or lead >= span.start):
                    yield from _during(first, decoded, span)
                    return

    def _decode_from(self, start: float, quick: bool) -> Generator[Decoded, None, None]:
        with open_container(self.path) as container:
            stream = picture_stream(container, self.path)
            context = stream.codec_context
            context.thread_type = "AUTO"
            restamp = lacks_display_stamps(container)
            if quick and not restamp:
                context.skip_frame, context.options = "NONREF", {"skip_loop_filter": "all"}
            if start > 0:
                try:
                    stamp = (start + self.info.origin) / float(stream.time_base or 1)
                    container.seek(round(stamp), stream=stream)
                except av.FFmpegError:
                    return
            pictures = self._pictures(container.demux(stream), restamp)
            if self.info.interlaced:
                pictures = _progressive(pictures, quick)
            for picture in pictures:
                time = (picture.time or 0.0) - self.info.origin
                yield Decoded(round(time, 6), picture, self.info)

    def _pictures(self, packets: Iterator[av.Packet], restamp: bool) -> Iterator[av.VideoFrame]:
        """Decoded pictures with rising stamps. Damage is stepped over and noted."""
        last: float | None = None
        broken = False
        for packet in packets:
            try:
                pictures = packet.decode()
            except av.FFmpegError:
                broken = True
                continue
            for picture in pictures:
                if restamp:
                    picture.pts = picture.dts
                if picture.pts is None:
                    time = 0.0 if last is None else last + 1 / float(self.rate)
                    picture.pts = round(time / float(picture.time_base))
                if last is not None and picture.time <= last:
                    self._check_order(picture.time, last)
                    continue
                if last is not None and (broken or picture.is_corrupt):
                    self._note_damage(last, picture.time)
                last, broken = picture.time, False
                yield picture
        if broken and last is not None:
            self._note_damage(last, self.info.origin + self.duration)

    def _check_order(self, time: float, last: float) -> None:
        if time < last - 2:
            raise MediaError(
                f"{self.path}: its clock starts again at {clock(last - self.info.origin)}, as in "
                "files that were joined byte by byte; give the parts as separate videos"
            )

    def _note_damage(self, start: float, end: float) -> None:
        lost = Span(start - self.info.origin, end - self.info.origin)
        self.damaged = merge([*self.damaged, lost], gap=1.0)


def _during(shown: Decoded, decoded: Iterator[Decoded], span: Span) -> Iterator[Decoded]:
    for coming in decoded:
        if coming.time > span.start + STAMP_TOLERANCE:
            rest = itertools.chain([coming], decoded)
            yield shown
            yield from itertools.takewhile(lambda d: d.time < span.end - STAMP_TOLERANCE, rest)
            return
        shown = coming
    yield shown


def _progressive(pictures: Iterator[av.VideoFrame], quick: bool) -> Iterator[av.VideoFrame]:
    steps = ["field", "setfield=prog"] if quick else ["bwdif=mode=send_frame:deint=interlaced"]
    chain: FilterChain[av.VideoFrame] = FilterChain(steps)
    for picture in pictures:
        yield from chain.push(picture)
    yield from chain.flush()
