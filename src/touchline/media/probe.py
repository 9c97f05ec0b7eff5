"""What a video file holds, read from its content wherever the header may mislead."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
from av.container import InputContainer

from touchline.domain.errors import MediaError
from touchline.domain.span import clock
from touchline.media.container import (
    lacks_display_stamps,
    open_container,
    picture_stream,
    sound_stream,
)

LONGEST_SIDE = 8192
LONGEST_HOURS = 24
HDR_TRANSFERS = (16, 18)  # PQ and HLG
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
    pixel_aspect: Fraction
    interlaced: bool
    bits: int
    hdr: bool
    variable_rate: bool

    def oddities(self) -> list[str]:
        """What is unusual about the file, and what the reader does about it."""
        found = {
            f"stored turned by {90 * self.quarter_turns} degrees: turned upright": (
                self.quarter_turns
            ),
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
    with open_container(path) as container:
        stream = picture_stream(container, path)
        if max(stream.codec_context.width, stream.codec_context.height) > LONGEST_SIDE:
            raise MediaError(f"{path}: pictures over {LONGEST_SIDE} pixels a side are not read")
        first = _first_frame(container, stream, path)
        rate = _nominal_rate(stream)
        origin = first.time or 0.0
        last_stamps, end = _tail(container, stream, path, rate)
        if lacks_display_stamps(container):
            origin = (first.dts or 0) * float(stream.time_base)
            end += origin
        if end - origin > LONGEST_HOURS * 3600:
            raise MediaError(f"{path}: videos over {LONGEST_HOURS} hours are not read")
        aspect = _fraction(stream.sample_aspect_ratio) or Fraction(1)
        turns = round(first.rotation / 90) % 4
        size = (round(first.width * aspect), first.height)
        steps = (float(rate) * (later - earlier) for earlier, later in pairwise(last_stamps))
        return VideoInfo(
            codec=stream.codec_context.name,
            width=size[turns % 2],
            height=size[1 - turns % 2],
            rate=rate,
            duration=round(max(end - origin, 1 / float(rate)), 6),
            origin=origin,
            has_sound=sound_stream(container) is not None,
            quarter_turns=turns,
            pixel_aspect=aspect,
            interlaced=first.interlaced_frame,
            bits=first.format.components[0].bits,
            hdr=first.color_trc in HDR_TRANSFERS,
            variable_rate=any(abs(step - 1) > 0.2 for step in steps),
        )


def _fraction(value: object) -> Fraction:
    """PyAV 18 gives a Fraction or None; PyAV 19, its own type."""
    return Fraction(value.numerator, value.denominator) if value else Fraction(0)  # type: ignore[attr-defined]


def _nominal_rate(stream: av.VideoStream) -> Fraction:
    average, guessed = _fraction(stream.average_rate), _fraction(stream.guessed_rate)
    # The guess is the round figure of a phone's uneven rate, but counts fields and clock ticks too.
    believable = guessed and (not average or 0.9 < guessed / average < 1.5)
    return (guessed if believable else average.limit_denominator(1001)) or Fraction(25)


def _first_frame(container: InputContainer, stream: av.VideoStream, path: Path) -> av.VideoFrame:
    for packet in container.demux(stream):
        try:
            if frames := packet.decode():
                return frames[0]
        except av.FFmpegError:
            continue
    raise MediaError(f"{path}: no picture in it can be decoded; it is cut off or damaged")


def _tail(
    container: InputContainer, stream: av.VideoStream, path: Path, rate: Fraction
) -> tuple[list[float], float]:
    """The stamps of the last pictures, in order, and when the last one ends."""
    stated = (container.duration or 0) / av.time_base
    start = (container.start_time or 0) / av.time_base
    for lead in (1.0, 30.0, None):
        with open_container(path) as tail:
            if lead and stated > lead:
                tail.seek(round((start + stated - lead) * av.time_base))
            pictures, end = _scan(tail, stream.index, rate)
        if pictures:
            break
    if container.format.name.split(",")[0] in _STATE_THEIR_LENGTH and end < stated - 1:
        raise MediaError(
            f"{path}: cut off: it ends at {clock(end)} of {clock(stated)}; copy it again"
        )
    return [stamp for stamp, _ in pictures], pictures[-1][1] if pictures else end


def _scan(
    container: InputContainer, index: int, rate: Fraction
) -> tuple[list[tuple[float, float]], float]:
    """Without decoding: each remaining picture's start and end, and the end of any track."""
    pictures: list[tuple[float, float]] = []
    end, frame = 0.0, 1 / float(rate)
    for packet in container.demux():
        is_picture = packet.stream_index == index
        stamp = packet.dts if lacks_display_stamps(container) else packet.pts
        if not packet.size or packet.is_discard or stamp is None:
            continue
        tick = float(packet.time_base)
        start = stamp * tick
        stop = start + ((packet.duration or 0) * tick or frame)
        end = max(end, stop)
        if is_picture:
            pictures.append((start, stop))
    return sorted(pictures), end
