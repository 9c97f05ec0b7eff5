"""Writes a video again with each picture changed, keeping its sound."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from touchline.domain.size import Size
from touchline.domain.span import Span
from touchline.media import SAMPLE_RATE, Footage, Frame, VideoWriter
from touchline.system.ahead import ahead
from touchline.system.progress import report


def render(
    footage: Footage, span: Span, path: Path, size: Size, change: Callable[[Frame], np.ndarray]
) -> None:
    sound = footage.sound(span, SAMPLE_RATE, 2) if footage.has_sound else iter(())
    samples = 0
    with (
        VideoWriter(path, size, footage.rate, footage.has_sound) as writer,
        closing(ahead(footage.frames(span, rate=footage.rate))) as frames,
    ):
        for count, frame in enumerate(frames, 1):
            writer.add_picture(change(frame))
            seconds = count / float(footage.rate)
            while samples < seconds * SAMPLE_RATE and (block := next(sound, None)) is not None:
                writer.add_sound(block)
                samples += block.shape[1]
            report("Drawing", seconds, span.duration)
