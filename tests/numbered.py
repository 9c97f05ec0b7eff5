"""Videos that carry each frame's number in the picture, written without Touchline's writer."""

from fractions import Fraction

import av
import graded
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
    draw=picture,
    mirrored=False,
    hdr=None,
    tags=None,
    tone=(1000, 0.1),
    sound=("aac", "mono"),
    **context,
):
    """Write 100 frames, or one at each of `times`, with a `tone` (Hz, seconds) at `beep_at`."""
    times = [index / rate for index in range(100)] if times is None else times
    tick = Fraction(1, rate.numerator)
    with av.open(str(path), "w", options=container_options or {}) as file:
        file.metadata.update(tags or {})
        video = file.add_stream(codec, rate, options or {})
        width, height = size[::-1] if turns % 2 else size
        settings = {"width": width, "height": height, "pix_fmt": pixel_format, "gop_size": 30}
        settings |= context
        if hdr:
            settings |= graded.tags(hdr) | {"pix_fmt": "yuv420p10le"}
        for name, value in settings.items():
            setattr(video.codec_context, name, value)
        if turns or mirrored:
            video.set_display_rotation(90 * turns, hflip=mirrored)
        audio = None if beep_at is None else file.add_stream(sound[0], 44_100, layout=sound[1])
        for index, time in enumerate(times):
            shown = draw(first + index, size)[:, :: -1 if mirrored else 1]
            stored = np.ascontiguousarray(np.rot90(shown, -turns))
            frame = (
                graded.frame(stored, hdr) if hdr else av.VideoFrame.from_ndarray(stored, "rgb24")
            )
            frame.pts, frame.time_base = round((start + time) / tick), tick
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            clock = np.arange(sound_start, float(times[-1]), 1 / 44_100)
            sounding = (clock > beep_at) & (clock < beep_at + tone[1])
            wave = np.sin(2 * np.pi * tone[0] * clock) * sounding / 2
            block = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "fltp", "mono")
            block.sample_rate, block.pts = 44_100, round((start + sound_start) * 44_100)
            file.mux(audio.encode(block))
            file.mux(audio.encode())
    return path


def beep_time(blocks, rate=16_000):
    return np.argmax(np.abs(np.hstack(list(blocks))[0]) > 0.15) / rate
