"""A photograph as footage, so that it can stand among an incident's views."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from touchline.domain.span import Span
from touchline.media.footage import Decoded
from touchline.media.images import read_image
from touchline.media.probe import VideoInfo
from touchline.media.video import Video
from touchline.system.paths import StrPath


class Still(Video):
    """One silent frame that lasts a second."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.height, self.width = read_image(self.path).shape[:2]
        self.rate, self.duration, self.has_sound, self.damaged = Fraction(1), 1.0, False, []
        self.info = VideoInfo(
            codec="still",
            width=self.width,
            height=self.height,
            rate=self.rate,
            duration=self.duration,
            origin=0.0,
            has_sound=False,
            quarter_turns=0,
            mirrored=False,
            pixel_aspect=Fraction(1),
            interlaced=False,
            bits=8,
            transfer=0,
            variable_rate=False,
            unfinished=False,
        )

    def decode(self, span: Span, quick: bool) -> Generator[Decoded, None, None]:
        yield Decoded(0.0, av.VideoFrame.from_ndarray(read_image(self.path), "rgb24"), self.info)

    def sound(
        self, span: Span | None = None, rate: int = 16_000, channels: int = 1
    ) -> Iterator[np.ndarray]:
        yield np.zeros((channels, round((span or self.span).duration * rate)), np.float32)
