"""Reading pictures by time, the same for one file and for a recording of several."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, Protocol

import av
import numpy as np

from touchline.domain.size import Size
from touchline.domain.span import Span
from touchline.media.filters import FilterChain
from touchline.media.hdr import tone_mapping
from touchline.media.probe import VideoInfo

# Matroska rounds stamps to a millisecond, so a frame may be stamped just after its true time.
STAMP_TOLERANCE = 0.0006
SEEK_WORTH_SECONDS = 5.0
FEWEST_LINES_A_LINE = 7  # that a thumbnail is averaged from
_TURNS = {1: ["transpose=cclock"], 2: ["hflip", "vflip"], 3: ["transpose=clock"]}


@dataclass(frozen=True)
class Frame:
    """An upright picture, (height, width, 3) RGB bytes, shown from `time` seconds."""

    time: float
    pixels: np.ndarray = field(repr=False)


class Decoded(NamedTuple):
    """A picture as its file stores it."""

    time: float
    picture: av.VideoFrame
    info: VideoInfo


class Watcher(Protocol):
    """Takes the frames that it wants from a pass that it shares with others."""

    def wants(self, time: float) -> bool: ...

    def add(self, frame: Frame) -> None: ...


class Footage(ABC):
    """Pictures and sound on one clock, which starts at the first shown frame.

    Frames come upright, square-pixelled, progressive and 8-bit. The frame at a time is the last
    one that is not stamped after it.
    """

    duration: float
    width: int
    height: int
    rate: Fraction
    has_sound: bool

    @abstractmethod
    def decode(self, span: Span, quick: bool) -> Generator[Decoded, None, None]:
        """The pictures shown during `span`, starting with the one on screen at its start."""

    @abstractmethod
    def sound(
        self, span: Span | None = None, rate: int = 16_000, channels: int = 1
    ) -> Iterator[np.ndarray]:
        """Blocks of (channels, samples) floats that fill `span` exactly, with silence for gaps."""

    @abstractmethod
    def warn_of_damage(self) -> None:
        """Log each stretch that reads so far have skipped, with its file and its times there."""

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def span(self) -> Span:
        return Span(0.0, self.duration)

    def frames(
        self,
        span: Span | None = None,
        size: Size | None = None,
        rate: float | Fraction | None = None,
        quick: bool = False,
    ) -> Iterator[Frame]:
        """Stream the frames that show during `span`.

        Args:
            size: (width, height) to scale to.
            rate: Give the frame on screen at each tick of this rate, repeats included.
            quick: Leave out frames that no other depends on, and the deblocking. Up to twice as
                fast, and good enough for thumbnails.
        """
        span = (span or self.span).within(self.span)
        convert = Converter(self, size)
        with closing(self.decode(span, quick)) as decoded:
            chosen = on_screen(decoded, ticks(span, rate)) if rate else decoded
            yield from map(convert.to_frame, chosen)

    def feed(
        self, watchers: Sequence[tuple[Watcher, Size]], span: Span, quick: bool = False
    ) -> Generator[float, None, None]:
        """Decode once for several watchers, each at its own size. Yields each time as it passes."""
        converters = [Converter(self, size) for _, size in watchers]
        with closing(self.decode(span.within(self.span), quick)) as decoded:
            for shown in decoded:
                for (watcher, _), convert in zip(watchers, converters, strict=True):
                    if watcher.wants(shown.time):
                        watcher.add(convert.to_frame(shown))
                yield shown.time

    def frames_at(self, times: Sequence[float], size: Size | None = None) -> list[Frame]:
        """The frame on screen at each time. Times outside the footage get its first or last."""
        inside = [min(max(time, 0.0), self.duration - 2 * STAMP_TOLERANCE) for time in times]
        convert = Converter(self, size)
        found: dict[float, Frame] = {}
        for run in _runs(sorted(set(inside))):
            span = Span(run[0], run[-1] + 2 * STAMP_TOLERANCE)
            with closing(self.decode(span, quick=False)) as decoded:
                found.update(zip(run, map(convert.to_frame, on_screen(decoded, run)), strict=True))
        return [found[time] for time in inside]


class Converter:
    """Brings stored pictures to the footage's displayed shape, at one size and pixel format."""

    def __init__(self, footage: Footage, size: Size | None, pixel_format: str = "rgb24") -> None:
        self._aspect = footage.width / footage.height
        self._size = size or footage.size
        self._format = pixel_format
        self._chains: dict[VideoInfo, FilterChain[av.VideoFrame]] = {}

    def __call__(self, decoded: Decoded) -> av.VideoFrame:
        if (chain := self._chains.get(decoded.info)) is None:
            chain = self._chains[decoded.info] = FilterChain(self._steps(decoded.info))
        return chain.push(decoded.picture)[-1]

    def to_frame(self, decoded: Decoded) -> Frame:
        return Frame(decoded.time, np.ascontiguousarray(self(decoded).to_ndarray()))

    def _steps(self, info: VideoInfo) -> list[str]:
        width, height = self._size
        # A part of another shape than the recording gets bars, not a stretch.
        wider = info.width / info.height / self._aspect
        inner = (width, height)
        if abs(wider - 1) > 0.02:
            inner = (2 * round(width * min(wider, 1) / 2), 2 * round(height / max(wider, 1) / 2))
        stored = inner[::-1] if info.quarter_turns % 2 else inner
        shrinks_much = inner[0] * 2 <= info.width
        # `field` drops every other line at no cost, and scaling costs by the line.
        fields = int(math.log2(max(1, info.height / inner[1] / FEWEST_LINES_A_LINE)))
        steps = ["field", "setfield=prog"] * fields
        steps += [f"scale={stored[0]}:{stored[1]}:flags={'area' if shrinks_much else 'bilinear'}"]
        if info.hdr:
            steps += [*tone_mapping(info.transfer), "scale=iw:ih"]
        if self._format != "rgb24":
            steps[-1] += ":out_color_matrix=bt709:out_range=tv"
        upright = [*(["vflip"] if info.mirrored else []), *_TURNS.get(info.quarter_turns, [])]
        bars = [f"pad={width}:{height}:-1:-1"] if inner != self._size else []
        return [*steps, f"format={self._format}", *upright, *bars]


def ticks(span: Span, rate: float | Fraction) -> Iterator[float]:
    count = math.ceil((span.duration - STAMP_TOLERANCE) * rate)
    return (span.start + index / float(rate) for index in range(count))


def on_screen(decoded: Iterator[Decoded], times: Iterable[float]) -> Iterator[Decoded]:
    """The picture that shows at each of `times`, which must be in order."""
    shown, coming = next(decoded, None), next(decoded, None)
    for time in times if shown else ():
        while coming and coming.time <= time + STAMP_TOLERANCE:
            shown, coming = coming, next(decoded, None)
        assert shown is not None
        yield shown


def _runs(times: list[float]) -> Iterator[list[float]]:
    """Split times where seeking is likely to beat decoding on."""
    gaps = [i for i in range(1, len(times)) if times[i] - times[i - 1] > SEEK_WORTH_SECONDS]
    edges = itertools.pairwise([0, *gaps, len(times)])
    return (times[first:last] for first, last in edges if last > first)
