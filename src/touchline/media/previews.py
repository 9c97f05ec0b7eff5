"""Stills, thumbnails and sound, in the forms that a web page takes."""

from contextlib import suppress

import av
import numpy as np

from touchline.domain.errors import MediaError
from touchline.domain.size import scaled
from touchline.domain.span import Span, clock
from touchline.media.container import open_container, picture_stream
from touchline.media.footage import Converter, Decoded, Footage
from touchline.media.images import as_jpeg
from touchline.media.packets import read_packets
from touchline.media.pieces import locate
from touchline.media.still import Still
from touchline.media.video import Video
from touchline.media.writer import SAMPLE_RATE, stereo_sound

THUMBNAIL_HEIGHT = 180
SOUND_SECONDS = 4
CROSSFADE_SECONDS = 0.02


def still(footage: Footage, time: float, width: int | None = None) -> bytes:
    """A JPEG of the frame at `time`, at most `width` pixels wide."""
    size = scaled(footage.size, min(1.0, (width or footage.width) / footage.width))
    try:
        (frame,) = footage.frames_at([time], size)
    except ValueError as error:
        path = locate(footage, time)[0].path
        raise MediaError(f"{path}: no picture can be decoded at {clock(time)}") from error
    return as_jpeg(frame.pixels, quality=92)


def thumbnail(footage: Footage, time: float, slack: float) -> bytes:
    """A small JPEG of a key frame within `slack` seconds of `time`, or else of the frame itself."""
    size = scaled(footage.size, min(1.0, THUMBNAIL_HEIGHT / footage.height))
    video, _, inside = locate(footage, time)
    if not isinstance(video, Still) and (key := _key_frame(video, inside, slack)):
        return as_jpeg(Converter(footage, size).to_frame(key).pixels, quality=80)
    return still(footage, time, size[0])


def sound_piece(footage: Footage, number: int) -> bytes:
    """Little-endian floats at `SAMPLE_RATE`: the left channel, then the right.

    Each piece runs on into the next, and they fade into each other. Rounded stamps and the
    resampler's phase set two reads a few samples apart, which a hard join would make a click.
    """
    start, overlap = number * SOUND_SECONDS, round(CROSSFADE_SECONDS * SAMPLE_RATE)
    length = SOUND_SECONDS * SAMPLE_RATE + overlap
    span = Span(start, start + length / SAMPLE_RATE).within(footage.span)
    sound = stereo_sound(footage, span, length)
    rising = np.arange(overlap, dtype=np.float32) / overlap
    sound[:, :overlap] *= rising
    sound[:, -overlap:] *= 1 - rising
    return sound.astype("<f4").tobytes()


def _key_frame(video: Video, time: float, slack: float) -> Decoded | None:
    with open_container(video.path) as container, suppress(av.FFmpegError):
        stream = picture_stream(container, video.path)
        video.seek(container, stream, time)
        for packet in read_packets(container, stream):
            if packet.pts is None:
                break
            stamp = float(packet.pts * packet.time_base) - video.info.origin
            if abs(stamp - time) > slack or stamp < 0:
                break
            if packet.is_keyframe:
                decoder = stream.codec_context
                pictures = [*decoder.decode(packet), *decoder.decode(None)]
                return Decoded(stamp, pictures[0], video.info) if pictures else None
    return None
