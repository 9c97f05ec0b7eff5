"""Videos that carry each frame's number in the picture, written without Touchline's writer."""

from fractions import Fraction

import av
import numpy as np

BITS = 8
RED = (220, 30, 30)


def picture(number, size=(160, 96)):
    """A bar code of `number`, under a red band that marks the top."""
    width, height = size
    bars = [(number >> (x * BITS // width)) & 1 for x in range(width)]
    pixels = np.empty((height, width, 3), np.uint8)
    pixels[:] = (np.array(bars) * 200 + 25)[None, :, None]
    pixels[: height // 4] = RED
    return pixels


def number_of(pixels):
    height, width = pixels.shape[:2]
    red, green, _ = pixels[height // 10, width // 2].astype(int)
    assert red > green + 60, "the picture is not upright"
    bars = pixels[height * 2 // 3, (np.arange(BITS) * 2 + 1) * width // (2 * BITS), 1] > 110
    return int(bars @ (1 << np.arange(BITS)))


def write(
    path,
    times=None,
    *,
    rate=Fraction(25),
    first=0,
    size=(160, 96),
    codec="libx264",
    pixel_format="yuv420p",
    turns=0,
    start=0.0,
    beep_at=None,
    sound_start=0.0,
    options=None,
    container_options=None,
    **context,
):
    """Write 100 frames, or one at each of `times`, with a 0.1 s tone at `beep_at`."""
    times = [index / rate for index in range(100)] if times is None else times
    tick = Fraction(1, rate.numerator)
    with av.open(str(path), "w", options=container_options or {}) as file:
        video = file.add_stream(codec, rate, options or {})
        width, height = size[::-1] if turns % 2 else size
        settings = dict(width=width, height=height, pix_fmt=pixel_format, gop_size=30, **context)
        for name, value in settings.items():
            setattr(video.codec_context, name, value)
        if turns:
            video.set_display_rotation(90 * turns)
        audio = None if beep_at is None else file.add_stream("aac", 44_100, layout="mono")
        for index, time in enumerate(times):
            stored = np.ascontiguousarray(np.rot90(picture(first + index, size), -turns))
            frame = av.VideoFrame.from_ndarray(stored, "rgb24")
            frame.pts, frame.time_base = round((start + time) / tick), tick
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            clock = np.arange(sound_start, float(times[-1]), 1 / 44_100)
            tone = np.sin(2000 * np.pi * clock) * (np.abs(clock - beep_at - 0.05) < 0.05) / 2
            sound = av.AudioFrame.from_ndarray(tone[None].astype(np.float32), "fltp", "mono")
            sound.sample_rate, sound.pts = 44_100, round((start + sound_start) * 44_100)
            file.mux(audio.encode(sound))
            file.mux(audio.encode())
    return path


def beep_time(blocks, rate=16_000):
    return np.argmax(np.abs(np.hstack(list(blocks))[0]) > 0.15) / rate
