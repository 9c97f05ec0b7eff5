"""Pieces made of a file's own packets, wherever a browser would show what the reader shows."""

import math
from collections.abc import Iterable, Iterator

import av
from av.bitstream import BitStreamFilterContext
from av.container import InputContainer

from touchline.media.container import DECODING, lacks_display_stamps, open_container, picture_stream
from touchline.media.footage import STAMP_TOLERANCE
from touchline.media.packets import PicturePackets
from touchline.media.pieces import Piece, codec_name, kind_of
from touchline.media.video import SEEK_LEADS, Video

SHORTEST_SECONDS = 2.0
# With key frames further apart, a seek would keep the browser decoding for too long.
MOST_PACKETS, MOST_BYTES = 720, 96 << 20
LONGEST_SIDE = 4096
PLAIN_FORMATS = {"yuv420p", "yuvj420p"}
PLAIN_PROFILES = {"Baseline", "Constrained Baseline", "Main", "High"}


def copied_piece(video: Video, time: float) -> Piece | None:
    """The piece that shows `time`, from one key frame to another. None if it must be encoded."""
    info = video.info
    plain = info.codec == "h264" and info.bits == 8 and not (info.hdr or info.interlaced)
    if not plain or max(info.width, info.height) > LONGEST_SIDE:
        return None
    try:
        for lead in filter(math.isfinite, SEEK_LEADS):
            with open_container(video.path) as container:
                if lacks_display_stamps(container):
                    return None
                run = _Run(video, container, time)
                if run.find(lead):
                    return run.piece()
    except av.FFmpegError:  # damage, which the reader knows how to step over
        pass
    return None


class _Run:
    """The packets from a key frame at or before `time` up to one after it."""

    def __init__(self, video: Video, container: InputContainer, time: float) -> None:
        self._video, self._container, self._time = video, container, time
        self._stream = picture_stream(container, video.path)
        self._source = PicturePackets(container, self._stream, float(video.rate))
        self._packets: list[av.Packet] = []
        self._next_key: av.Packet | None = None
        self._usable = True

    def find(self, lead: float) -> bool:
        """Read the packets. False if a seek this far ahead of them landed too late."""
        # Starting on a grid gives the same piece for nearby times, however many keys there are.
        earliest = self._time // SHORTEST_SECONDS * SHORTEST_SECONDS
        if earliest > lead:
            self._video.seek(self._container, self._stream, earliest - lead)
        self._collect(self._source, earliest - STAMP_TOLERANCE)
        return bool(self._packets) or not self._usable

    def _collect(self, packets: Iterable[av.Packet], earliest: float) -> None:
        start, size = -math.inf, 0
        for packet in packets:
            if packet.pts is None or len(self._packets) > MOST_PACKETS or size > MOST_BYTES:
                self._usable = False
                return
            time = self._time_of(packet)
            if packet.is_keyframe and time > self._time + STAMP_TOLERANCE:
                if time - start >= SHORTEST_SECONDS - STAMP_TOLERANCE:
                    self._next_key = packet
                    return
            elif packet.is_keyframe and start < earliest:
                self._packets, start, size = [], time, 0
            if math.isfinite(start):
                self._packets.append(packet)
                size += packet.size

    def piece(self) -> Piece | None:
        if not self._usable:
            return None
        info = self._video.info
        stamps = [self._time_of(packet) for packet in self._packets]
        keys = [packet.is_keyframe for packet in self._packets]
        end = self._time_of(self._next_key) if self._next_key else math.inf
        if not self._is_whole(stamps, end):
            return None
        *payloads, following = self._payloads()
        starts = [following or payloads[0], *(p for p, k in zip(payloads, keys, strict=True) if k)]
        codec = codec_name(payloads[0])
        if not (codec and all(payloads) and all(map(codec_name, starts)) and _plain(payloads[0])):
            return None
        times = sorted(filter(self._shows, stamps))
        hidden = sum(stamp < 0 for stamp in stamps)
        places = {stamp: place - hidden for place, stamp in enumerate(sorted(stamps))}
        packets = [
            (len(payload), kind_of(payload, key), places[stamp])
            for payload, key, stamp in zip(payloads, keys, stamps, strict=True)
        ]
        return Piece(
            start=times[0],
            end=end if self._shows(end) else info.duration,
            times=times,
            packets=packets,
            codec=codec,
            size=(info.width, info.height),
            data=b"".join(payloads),
            quarter_turns=info.quarter_turns,
            mirrored=info.mirrored,
            copied=True,
        )

    def _is_whole(self, stamps: list[float], end: float) -> bool:
        """Whether each packet is one picture of this stretch, and none is damaged or missing."""
        packets = [*self._packets, *filter(None, [self._next_key])]
        return (
            len(set(stamps)) == len(stamps)
            and all(stamps[0] <= stamp < end for stamp in stamps)
            and any(0 <= stamp <= self._time + STAMP_TOLERANCE for stamp in stamps)
            and not any(p.is_corrupt for p in packets)
            and not any(p.is_discard and self._shows(self._time_of(p)) for p in packets)
            and not self._source.lost_before(max(packet.pts or 0 for packet in packets))
        )

    def _payloads(self) -> Iterator[bytes]:
        """Each packet's bytes, then the next key frame's, which are empty at the file's end."""
        convert = BitStreamFilterContext("h264_mp4toannexb", self._stream)
        for packet in (*self._packets, self._next_key):
            yield b"".join(map(bytes, convert.filter(packet)))

    def _time_of(self, packet: av.Packet) -> float:
        stamp = float((packet.pts or 0) * packet.time_base)
        return round(stamp - self._video.info.origin, 6)

    def _shows(self, time: float) -> bool:
        return 0 <= time < self._video.duration - STAMP_TOLERANCE


def _plain(key_frame: bytes) -> bool:
    """Whether every browser decodes it. A broadcast may change its format at any key frame."""
    decoder = av.CodecContext.create("h264", "r")
    decoder.options = dict(DECODING)
    pictures = [*decoder.decode(av.Packet(key_frame)), *decoder.decode(None)]
    return (
        len(pictures) == 1
        and decoder.profile in PLAIN_PROFILES
        and pictures[0].format.name in PLAIN_FORMATS
        and not (pictures[0].interlaced_frame or pictures[0].is_corrupt)
    )
