"""Pieces encoded from the reader's pictures, a second at a time."""

import threading
from collections.abc import Iterator
from fractions import Fraction

import av
from av.video.frame import PictureType

from touchline.domain.errors import MediaError
from touchline.domain.size import Size, scale_to
from touchline.domain.span import Span, clock
from touchline.media.footage import STAMP_TOLERANCE, Converter, Decoded
from touchline.media.pieces import Piece, codec_name, kind_of
from touchline.media.video import Video
from touchline.media.writer import set_picture_format

MOST_PIXELS = 1920 * 1080
MOST_HDR_PIXELS = 1280 * 720  # mapping the colours of more would not keep up with play
# The pieces never leave the machine, so bytes are spent to save time.
X264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "18"}
KEY_FRAME_EVERY = 32
MOST_READINGS, IDLE_SECONDS = 6, 20.0


class PieceEncoder:
    """Goes on decoding where the last piece ended, since a seek goes back to a key frame."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[Video, int], tuple[_Reading, threading.Timer]] = {}
        self._lock = threading.Lock()

    def piece(self, video: Video, second: int) -> Piece:
        """All that `video` shows during this second."""
        reading = self._take((video, second)) or _Reading(video, second)
        try:
            piece = _encode(video, second, reading)
        except BaseException:
            reading.close()
            raise
        self._keep((video, second + 1), reading)
        return piece

    def _take(self, place: tuple[Video, int]) -> "_Reading | None":
        with self._lock:
            if place not in self._waiting:
                return None
            reading, timer = self._waiting.pop(place)
        timer.cancel()
        return reading

    def _keep(self, place: tuple[Video, int], reading: "_Reading") -> None:
        """A reading holds its file open and its decoder's pictures, so it is not kept for long."""
        timer = threading.Timer(IDLE_SECONDS, self._close, [place])
        timer.daemon = True
        with self._lock:
            kept, _ = self._waiting.setdefault(place, (reading, timer))
            surplus = list(self._waiting)[:-MOST_READINGS]
        if kept is reading:
            timer.start()
        else:
            reading.close()
        for oldest in surplus:
            self._close(oldest)

    def _close(self, place: tuple[Video, int]) -> None:
        if reading := self._take(place):
            reading.close()


class _Reading:
    """The picture on screen, and the one that comes next."""

    def __init__(self, video: Video, start: float) -> None:
        self._decoded = video.decode(Span(start, video.duration), quick=False)
        if (first := next(self._decoded, None)) is None:
            raise MediaError(f"{video.path}: no picture can be decoded at {clock(start)}")
        self.shown, self.coming = first, next(self._decoded, None)

    def until(self, time: float) -> Iterator[Decoded]:
        yield self.shown
        while self.coming and self.coming.time <= time + STAMP_TOLERANCE:
            self.shown, self.coming = self.coming, next(self._decoded, None)
            yield self.shown

    def close(self) -> None:
        self._decoded.close()


def _encode(video: Video, second: int, reading: _Reading) -> Piece:
    size = _reduced(video)
    encoder, convert = _encoder(size, video.rate), Converter(video, size, "yuv420p")
    times: list[float] = []
    packets: list[av.Packet] = []
    for shown in reading.until(second + 1):
        picture = convert(shown)
        picture.pts, picture.time_base = len(times), encoder.time_base
        picture.pict_type = PictureType.NONE
        times.append(shown.time)
        packets += encoder.encode(picture)
    packets += encoder.encode(None)
    return Piece(
        start=min(second, times[0]),
        end=reading.coming.time if reading.coming else video.duration,
        times=times,
        packets=[(p.size, kind_of(bytes(p), p.is_keyframe), p.pts or 0) for p in packets],
        codec=codec_name(bytes(packets[0])) or "",
        size=video.size,
        data=b"".join(map(bytes, packets)),
    )


def _reduced(video: Video) -> Size:
    most = MOST_HDR_PIXELS if video.info.hdr else MOST_PIXELS
    scale = min(1.0, scale_to(video.size, most))
    width, height = (2 * max(1, round(side * scale / 2)) for side in video.size)
    return width, height


def _encoder(size: Size, rate: Fraction) -> av.VideoCodecContext:
    encoder = av.CodecContext.create("libx264", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    set_picture_format(encoder, size)
    encoder.gop_size, encoder.options = KEY_FRAME_EVERY, dict(X264)
    encoder.framerate, encoder.time_base = rate, 1 / rate
    return encoder
