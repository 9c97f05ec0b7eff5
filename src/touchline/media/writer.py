"""Writes MP4 files that play in browsers and on phones: H.264, AAC and the index up front."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from touchline.domain.reel import Chapter
from touchline.domain.size import Size
from touchline.domain.span import Span
from touchline.media.footage import Converter, Footage, on_screen
from touchline.system.ahead import ahead

SAMPLE_RATE = 48_000
FADE_SAMPLES = 480
PICTURES_A_PIECE, PIECES_AHEAD = 25, 16  # of sound
BT709, LIMITED_RANGE = 1, 1


class VideoWriter:
    """A constant-rate video. Use it in a `with` block; odd sides are rounded up to even ones."""

    def __init__(
        self,
        path: Path,
        size: Size,
        rate: Fraction,
        sound: bool = False,
        chapters: Sequence[Chapter] = (),
    ) -> None:
        self.size, self.rate = (size[0] + size[0] % 2, size[1] + size[1] % 2), Fraction(rate)
        self._pictures = self._samples = 0
        self._reformatter = VideoReformatter()
        self._file = av.open(f"file:{path}", "w", "mp4", {"movflags": "+faststart"})
        self._video = self._file.add_stream("libx264", self.rate, {"preset": "veryfast"})
        context = self._video.codec_context
        set_picture_format(context, self.size)
        context.thread_type, context.gop_size = "AUTO", round(2 * rate)
        context.sample_aspect_ratio = Fraction(1)
        self._audio = self._file.add_stream("aac", SAMPLE_RATE, layout="stereo") if sound else None
        self._file.set_chapters(
            [
                {
                    "id": number,
                    "start": round(chapter.start * 1000),
                    "end": round(chapter.end * 1000),
                    "time_base": Fraction(1, 1000),
                    "metadata": {"title": chapter.title},
                }
                for number, chapter in enumerate(chapters, 1)
            ]
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error:
            with suppress(av.FFmpegError):  # the first error is the one to report
                self._file.close()
            return
        with self._file:
            self._file.mux(self._video.encode())
            if self._audio:
                self._file.mux(self._audio.encode())

    def add_picture(self, pixels: np.ndarray) -> None:
        """Add a (height, width, 3) RGB picture, scaled to the video's size."""
        picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
        self._encode(
            self._reformatter.reformat(
                picture, *self.size, "yuv420p", dst_colorspace="itu709", dst_color_range="MPEG"
            )
        )

    def add_sound(self, samples: np.ndarray) -> None:
        """Add (2, samples) floats at `SAMPLE_RATE`."""
        self._file.mux(self._encoded_sound(samples))

    def add_clip(self, footage: Footage, span: Span) -> None:
        """Add a stretch of footage, to a whole number of frames, with its sound faded at the ends.

        Pictures skip the trip through RGB. The sound is cut to the pictures, so none drifts, and
        is encoded in a thread beside them.
        """
        count = round(span.duration * self.rate)
        times = (span.start + index / float(self.rate) for index in range(count))
        length = round((self._pictures + count) / self.rate * SAMPLE_RATE) - self._samples
        pieces = math.ceil(count / PICTURES_A_PIECE) if self._audio else 0
        convert = Converter(footage, self.size, "yuv420p")
        self._file.start_encoding()  # opens both encoders, before a second thread uses one
        with (
            closing(ahead(self._clip_sound(footage, span, length, pieces), PIECES_AHEAD)) as sound,
            closing(footage.decode(span, quick=False)) as decoded,
        ):
            for index, shown in enumerate(on_screen(decoded, times)):
                self._encode(convert(shown))
                if index % PICTURES_A_PIECE == 0:
                    self._file.mux(next(sound, []))
            for packets in sound:
                self._file.mux(packets)

    def _clip_sound(
        self, footage: Footage, span: Span, length: int, pieces: int
    ) -> Iterator[list[av.Packet]]:
        if not pieces:
            return
        sound = stereo_sound(footage, span, length)
        fade = np.linspace(0, 1, min(FADE_SAMPLES, length), dtype=np.float32)
        sound[:, : len(fade)] *= fade
        sound[:, length - len(fade) :] *= fade[::-1]
        yield from map(self._encoded_sound, np.array_split(sound, pieces, axis=1))

    def _encoded_sound(self, samples: np.ndarray) -> list[av.Packet]:
        assert self._audio, "the writer was made without sound"
        block = np.ascontiguousarray(samples, np.float32)
        frame = av.AudioFrame.from_ndarray(block, "fltp", "stereo")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._samples
        self._samples += block.shape[1]
        return self._audio.encode(frame)

    def _encode(self, picture: av.VideoFrame) -> None:
        picture.pts, picture.time_base = self._pictures, 1 / self.rate
        picture.pict_type = PictureType.NONE
        self._pictures += 1
        self._file.mux(self._video.encode(picture))


def set_picture_format(encoder: av.VideoCodecContext, size: Size) -> None:
    """8-bit 4:2:0 in BT.709's colours, which every player shows alike."""
    encoder.width, encoder.height = size
    encoder.pix_fmt, encoder.color_range = "yuv420p", LIMITED_RANGE
    encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709


def stereo_sound(footage: Footage, span: Span, samples: int) -> np.ndarray:
    """The span's sound at `SAMPLE_RATE`, cut or padded to the shape (2, samples)."""
    blocks = footage.sound(span, SAMPLE_RATE, 2)
    sound = np.hstack([np.zeros((2, 0), np.float32), *blocks])[:, :samples]
    return np.pad(sound, ((0, 0), (0, samples - sound.shape[1])))
