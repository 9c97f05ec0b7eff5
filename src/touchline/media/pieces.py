"""Short runs of H.264 that a browser decodes on their own, each picture with the reader's time."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Self

from touchline.media.footage import STAMP_TOLERANCE, Footage
from touchline.media.recording import Recording
from touchline.media.video import Video

# Units of H.264, by the byte after a start code.
_SEQUENCE_SET = re.compile(rb"\x00\x00\x01[\x27\x47\x67](...)", re.DOTALL)
_PARAMETER_SETS = re.compile(rb"\x00\x00\x01[\x27\x47\x67\x28\x48\x68]")
_FRESH_START = re.compile(rb"\x00\x00\x01[\x25\x45\x65]")
_UNREFERENCED = b"\x00\x00\x01\x01"


@dataclass(frozen=True)
class Piece:
    """All that is on screen from `start` up to `end`. Neighbouring pieces may overlap.

    Attributes:
        times: When each picture shows, in rising order.
        packets: In the order of decoding: each one's bytes in `data`, its `kind_of`, and its
            picture's place in `times`. A place outside them is never shown.
        codec: As RFC 6381 names it. The packets are in Annex B form.
        size: The (width, height) to show the pictures at, once they are upright.
        mirrored: Whether to flip them top to bottom, before the anticlockwise `quarter_turns`.
        copied: Whether the packets are the file's own.
    """

    start: float
    end: float
    times: list[float]
    packets: list[tuple[int, str, int]]
    codec: str
    size: tuple[int, int]
    data: bytes = field(repr=False)
    quarter_turns: int = 0
    mirrored: bool = False
    copied: bool = False

    def delayed(self, seconds: float) -> Self:
        """The piece on the clock of a recording in which its video starts at `seconds`."""
        start, end, *times = (round(t + seconds, 6) for t in (self.start, self.end, *self.times))
        return replace(self, start=start, end=end, times=times)

    def to_bytes(self) -> bytes:
        """A line of JSON, then the packets."""
        head = {name: value for name, value in vars(self).items() if name != "data"}
        return json.dumps(head).encode() + b"\n" + self.data


def parts_of(footage: Footage) -> list[tuple[Video, float]]:
    """Each of the footage's files, and when it starts."""
    if isinstance(footage, Recording):
        return list(zip(footage.videos, footage.starts, strict=True))
    assert isinstance(footage, Video)
    return [(footage, 0.0)]


def locate(footage: Footage, time: float) -> tuple[Video, float, float]:
    """The file that shows `time`, when it starts, and the nearest time that lies inside it."""
    parts = parts_of(footage)
    video = footage.locate(time)[0] if isinstance(footage, Recording) else parts[0][0]
    start = dict(parts)[video]
    return video, start, max(0.0, min(time - start, video.duration - 2 * STAMP_TOLERANCE))


def kind_of(packet: bytes, key: bool) -> str:
    """Decoding can start at a "key", and can leave out a "leaf". The rest are "delta"."""
    if key:
        return "key"
    return "leaf" if _UNREFERENCED in packet and not _PARAMETER_SETS.search(packet) else "delta"


def codec_name(packet: bytes) -> str | None:
    """The profile and level that a packet announces, if decoding can start at it."""
    found = _SEQUENCE_SET.search(packet)
    return f"avc1.{found[1].hex()}" if found and _FRESH_START.search(packet) else None
