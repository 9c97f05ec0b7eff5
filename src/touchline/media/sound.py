"""A file's sound, placed by its stamps so that it stays on the picture's clock."""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from touchline.domain.span import Span
from touchline.media.container import open_container, sound_stream
from touchline.media.filters import FilterChain
from touchline.media.packets import read_packets

# Decoders need a run-up, and some containers land late.
SEEK_LEAD = 2.0
# The resampler would hold a longer gap's silence in memory.
LONGEST_FILLED_GAP = 5.0
FRAMES_AT_ONCE = 24  # asking the filters for output costs more than decoding a frame


def read_sound(path: Path, stamps: Span, rate: int, channels: int) -> Iterator[np.ndarray]:
    """Blocks of at most a second that fill `stamps`, a span of the file's own timestamps."""
    cursor = round(stamps.start * rate)
    stop = cursor + round(stamps.duration * rate)
    with closing(_placed_blocks(path, stamps.start, rate, channels)) as blocks:
        for first, block in blocks:
            if first >= stop:
                break
            yield from _silence(first - cursor, rate, channels)
            cursor = max(cursor, first)
            if (wanted := block[:, cursor - first : stop - first]).size:
                cursor += wanted.shape[1]
                yield wanted
    yield from _silence(stop - cursor, rate, channels)


def _silence(samples: int, rate: int, channels: int) -> Iterator[np.ndarray]:
    for done in range(0, samples, rate):
        yield np.zeros((channels, min(rate, samples - done)), np.float32)


def _placed_blocks(
    path: Path, start: float, rate: int, channels: int
) -> Generator[tuple[int, np.ndarray], None, None]:
    """Resampled blocks, each with the number of its first sample."""
    chain: FilterChain[av.AudioFrame] = FilterChain(
        [
            f"aresample={rate}:async=1:min_hard_comp=0.02:rematrix_maxval=1",
            f"aformat=sample_fmts=fltp:channel_layouts={'mono' if channels == 1 else 'stereo'}",
            f"asetnsamples={rate}:pad=0",
        ]
    )

    def placed(ready: list[av.AudioFrame]) -> list[tuple[int, np.ndarray]]:
        return [(round((block.time or 0.0) * rate), block.to_ndarray()) for block in ready]

    with open_container(path) as container:
        if (stream := sound_stream(container)) is None:
            return
        if start - SEEK_LEAD > (container.start_time or 0) / av.time_base:
            with suppress(av.FFmpegError):  # without an index, it is read from the start
                container.seek(round((start - SEEK_LEAD) * av.time_base))
        for other in container.streams:
            if other.index != stream.index:
                other.discard = av.stream.Discard.all
        last, waiting = 0.0, list[av.AudioFrame]()
        for frame in _decoded(container, stream):
            time = frame.time or last
            gap = abs(time - last) > LONGEST_FILLED_GAP
            if gap or len(waiting) == FRAMES_AT_ONCE:
                yield from placed(chain.push(*waiting) + (chain.flush() if gap else []))
                waiting.clear()
            waiting.append(frame)
            last = time
        yield from placed(chain.push(*waiting) + chain.flush())


def _decoded(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    for packet in read_packets(container, stream):
        try:
            yield from packet.decode()
        except av.FFmpegError:  # a damaged packet becomes silence
            continue
