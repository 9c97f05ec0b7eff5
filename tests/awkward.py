"""The same four seconds, as cameras, phones, tuners and editors save them, and damage."""

from fractions import Fraction

import av
import graded
import numbered
import numpy as np

INTERLACED = {"flags": "+ildct+ilme", "x264-params": "tff=1"}
LONG_GOP = {"x264-params": "bframes=8:b-adapt=0:scenecut=0"}
OPEN_GOP = {"x264-params": "open-gop=1:scenecut=0"}
FILES = {
    "clean.mp4": {},
    "turned90.mp4": {"turns": 1},
    "turned180.mp4": {"turns": 2},
    "turned270.mov": {"turns": 3},
    "mirrored.mp4": {"mirrored": True},
    "mirrored-turned.mp4": {"mirrored": True, "turns": 1},
    "long-gop.mkv": {"options": LONG_GOP, "gop_size": 250},
    "open-gop.ts": {"options": OPEN_GOP},
    "late.ts": {"start": 1000.0, "sound_start": 0.4},
    "clock-wraps.ts": {"start": 2**33 / 90_000 - 2.0},
    "late.mkv": {"start": 5.0},
    "late.mp4": {"start": 3.0, "sound_start": -0.5},
    "edit-list.mp4": {"start": -0.4, "first": -10, "times": np.arange(110) / 25, "beep_at": 2.9},
    "unfinished.mkv": {"container_options": {"live": "1"}},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+delay_moov"}},
    "interlaced.mts": {"options": INTERLACED},
    "anamorphic.mp4": {"sample_aspect_ratio": Fraction(4, 3)},
    "ten-bit.mkv": {"pixel_format": "yuv420p10le"},
    "hlg.mov": {"hdr": graded.HLG},
    "hevc.mp4": {"codec": "libx265", "options": {"x265-params": "log-level=none"}},
    "data-track.mov": {"tags": {"timecode": "10:00:00:00"}, "sound": ("pcm_s16le", "stereo")},
    "latin-1.mkv": {"tags": {"title": "Koln"}, "sound": ("ac3", "stereo")},
    "mpeg4.avi": {"codec": "mpeg4", "beep_at": None},
    "mpeg2.mpg": {"codec": "mpeg2video", "max_b_frames": 2, "beep_at": None},
    "h264.avi": {"beep_at": None},
    "Spiel: 1. Hälfte 前半 %d.mp4": {},
}


def write(path, size=(160, 96), **settings):
    """Write the file of this name, with a tone at 2.5 s unless it has no sound."""
    settings = {"beep_at": 2.5} | FILES.get(path.name, {}) | settings
    stored = round(size[0] / settings.get("sample_aspect_ratio", 1)), size[1]
    numbered.write(path, size=stored, **settings)
    if path.stem == "latin-1":
        path.write_bytes(path.read_bytes().replace(b"Koln", "Köln".encode("latin-1")))
    return path


def damage(path, start, end, noise=False):
    """Overwrite all bytes from the picture at `start` seconds to the one at `end`."""
    with av.open(str(path)) as file:
        places = [packet.pos for packet in file.demux(video=0) if packet.size]
    first, stop = places[round(start * 25)], places[round(end * 25)]
    data = bytearray(path.read_bytes())
    data[first:stop] = (
        np.random.default_rng(0).bytes(stop - first) if noise else bytes(stop - first)
    )
    path.write_bytes(data)
    return path
