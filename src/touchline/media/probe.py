"""What a video file holds, read from its content wherever the header may mislead."""

import heapq
import itertools
import struct
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
from av.container import InputContainer

from touchline.domain.errors import MediaError
from touchline.domain.span import clock
from touchline.media.container import (
    LONGEST_SIDE,
    lacks_display_stamps,
    open_container,
    picture_stream,
    sound_stream,
)
from touchline.media.hdr import TRANSFERS
from touchline.media.packets import read_packets

LONGEST_HOURS = 24
_LAST_PICTURES = 300
_STATE_THEIR_LENGTH = {"mov", "matroska"}


@dataclass(frozen=True)
class VideoInfo:
    """Sizes are as displayed. `origin` is the first shown frame's stamp, in seconds."""

    codec: str
    width: int
    height: int
    rate: Fraction
    duration: float
    origin: float
    has_sound: bool
    quarter_turns: int
    mirrored: bool
    pixel_aspect: Fraction
    interlaced: bool
    bits: int
    transfer: int
    variable_rate: bool
    unfinished: bool

    @property
    def hdr(self) -> bool:
        return self.transfer in TRANSFERS

    def oddities(self) -> list[str]:
        """What is unusual about the file, and what the reader does about it."""
        found = {
            f"stored turned by {90 * self.quarter_turns} degrees: turned upright": (
                self.quarter_turns
            ),
            "stored mirrored: flipped back": self.mirrored,
            "states no length, as if never finished: read to its last picture": self.unfinished,
            f"pixels are {self.pixel_aspect} as wide as high: made square": self.pixel_aspect != 1,
            "interlaced: deinterlaced at the frame rate": self.interlaced,
            f"{self.bits}-bit: reduced to 8 bits": self.bits > 8,
            "HDR: mapped to standard colours": self.hdr,
            "the frame rate varies: each frame keeps its own time": self.variable_rate,
            f"starts at {self.origin:.2f} s: times count from the first shown frame": (
                abs(self.origin) > 0.1
            ),
            "no sound: no whistles or crowd peaks": not self.has_sound,
        }
        return [text for text, present in found.items() if present]


def probe(path: Path) -> VideoInfo:
    """A file is looked into once for as long as it stays the same."""
    stat = path.stat() if path.is_file() else None
    return _probe(path, stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=1024)
def _probe(path: Path, version: object) -> VideoInfo:
    with open_container(path) as container:
        stream = picture_stream(container, path)
        context = stream.codec_context
        _check_size(path, context.width, context.height)
        first, origin = _first_frame(container, stream, path)
        rate = _nominal_rate(stream)
        last_stamps, end = _tail(container, stream, path, rate)
        if lacks_display_stamps(container):
            end += origin
        if end - origin > LONGEST_HOURS * 3600:
            raise MediaError(f"{path}: videos over {LONGEST_HOURS} hours are not read")
        aspect = _fraction(stream.sample_aspect_ratio) or Fraction(1)
        turns = round(first.rotation / 90) % 4
        size = (max(1, round(first.width * aspect)), first.height)
        _check_size(path, *size)
        return VideoInfo(
            codec=context.name,
            width=size[turns % 2],
            height=size[1 - turns % 2],
            rate=rate,
            duration=round(max(end - origin, 1 / float(rate)), 6),
            origin=origin,
            has_sound=sound_stream(container) is not None,
            quarter_turns=turns,
            mirrored=_is_mirrored(first),
            pixel_aspect=aspect,
            interlaced=first.interlaced_frame,
            bits=first.format.components[0].bits,
            transfer=first.color_trc,
            variable_rate=is_uneven(itertools.pairwise(last_stamps), rate),
            unfinished=container.format.name.startswith("matroska") and not container.duration,
        )


def is_uneven(neighbours: Iterable[tuple[float, float]], rate: Fraction) -> bool:
    """Whether any two neighbouring frames' times are not one step of `rate` apart."""
    return any(abs((later - earlier) * float(rate) - 1) > 0.2 for earlier, later in neighbours)


def _fraction(value: object) -> Fraction:
    """PyAV 18 gives a Fraction or None; PyAV 19, its own type."""
    return Fraction(value.numerator, value.denominator) if value else Fraction(0)  # type: ignore[attr-defined]


def _nominal_rate(stream: av.VideoStream) -> Fraction:
    average, guessed = _fraction(stream.average_rate), _fraction(stream.guessed_rate)
    # The guess is the round figure of a phone's uneven rate, but counts fields and clock ticks too.
    believable = guessed and (not average or 0.9 < guessed / average < 1.5)
    return (guessed if believable else average.limit_denominator(1001)) or Fraction(25)


def _first_frame(
    container: InputContainer, stream: av.VideoStream, path: Path
) -> tuple[av.VideoFrame, float]:
    """The first picture that decodes, and the stamp of the first that was meant to show.

    A capture that starts between key frames was not meant to show what comes before the first.
    """
    opening: av.Packet | None = None
    failed = False
    for packet in itertools.chain(read_packets(container, stream), [None]):
        opening = packet if opening is None else opening
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            failed = True
            continue
        if frames and opening is not None:
            stamp = frames[0].dts if lacks_display_stamps(container) else frames[0].pts
            starts_whole = opening.is_keyframe or container.format.name.startswith("mov")
            if failed and starts_whole and opening.pts is not None:
                stamp = max(opening.pts, stream.start_time or 0)
            return frames[0], (stamp or 0) * float(opening.time_base)
    raise MediaError(
        f"{path}: no picture in it can be decoded; it is cut off, damaged or too large"
    )


def _is_mirrored(frame: av.VideoFrame) -> bool:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return a * d < b * c


def _check_size(path: Path, *sides: int) -> None:
    if max(sides) > LONGEST_SIDE:
        raise MediaError(f"{path}: pictures over {LONGEST_SIDE} pixels a side are not read")


def _tail(
    container: InputContainer, stream: av.VideoStream, path: Path, rate: Fraction
) -> tuple[list[float], float]:
    """The stamps of the last pictures, in order, and when the last one ends."""
    stated = (container.duration or 0) / av.time_base
    start = (container.start_time or 0) / av.time_base
    for lead in (1.0, 30.0, None):
        with open_container(path) as tail:
            if lead and stated > lead:
                with suppress(av.FFmpegError):  # without an index, all of it is scanned
                    tail.seek(round((start + stated - lead) * av.time_base))
            pictures, end = _scan(tail, stream.index, rate)
        if pictures:
            break
    kind = container.format.name.split(",")[0]
    if kind == "mov" and stream.duration:  # a track of chapters may outlast a trimmed video
        stated = min(stated, stream.duration * float(stream.time_base or 0))
    if kind in _STATE_THEIR_LENGTH and end < stated - 1:
        raise MediaError(
            f"{path}: cut off: it ends at {clock(end)} of {clock(stated)}; copy it again"
        )
    return [stamp for stamp, _ in pictures], pictures[-1][1] if pictures else end


def _scan(
    container: InputContainer, index: int, rate: Fraction
) -> tuple[list[tuple[float, float]], float]:
    """Without decoding: the last pictures' starts and ends, and the end of any track."""
    pictures: list[tuple[float, float]] = []
    end, frame = 0.0, 1 / float(rate)
    restamp = lacks_display_stamps(container)
    for packet in read_packets(container):
        stamp = packet.dts if restamp else packet.pts
        if packet.is_discard or stamp is None:
            continue
        tick = float(packet.time_base)
        start = stamp * tick
        stop = start + ((packet.duration or 0) * tick or frame)
        end = max(end, stop)
        if packet.stream_index == index:
            keep = heapq.heappush if len(pictures) < _LAST_PICTURES else heapq.heappushpop
            keep(pictures, (start, stop))
    return sorted(pictures), end
