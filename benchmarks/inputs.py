"""Videos of many sizes, codecs and lengths, made once from real footage by the ffmpeg program."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from reedits import CACHE, DATA, DEVELOPMENT

H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none -tag:v hvc1"


def ffmpeg(*words):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, words)], check=True)


@dataclass(frozen=True)
class Input:
    """`source` with ffmpeg's `options`, played `times` over. No source is a re-edit."""

    name: str
    title: str
    source: str | None
    options: str
    times: int = 1

    def video(self) -> Path:
        path = CACHE / f"{self.name}.mp4"
        if not path.exists():
            source = DATA / "clips" / self.source if self.source else DEVELOPMENT[1].video()
            once, draft = path.with_suffix(".once.mp4"), path.with_suffix(".draft.mp4")
            ffmpeg("-i", source, *self.options.split(), once)
            ffmpeg("-stream_loop", self.times - 1, "-i", once, "-c", "copy", draft)
            once.unlink()
            draft.rename(path)
        return path


_BROADCAST, _WIDE = "other/broadcast-with-sound.mp4", "wide/wide4.mp4"
TINY = Input("tiny", "10 s, 224p H.264", _BROADCAST, f"-t 10 -s 398x224 {H264}")
UHD = Input("uhd", "10 s, 4K H.264", _WIDE, f"-t 5 -s 3840x2160 {H264}", 2)
UHD_HEVC = Input(
    "uhd-hevc", "10 s, 4K 10-bit HEVC", _WIDE, f"-t 5 -s 3840x2160 -pix_fmt yuv420p10le {HEVC}", 2
)
FULL_HD = Input("full-hd", "2 min, 1080p HEVC", _BROADCAST, f"-t 10 -s 1920x1080 {HEVC}", 12)
MATCH = Input("match", "100 min, 224p H.264", None, f"-t 462 -s 398x224 -c:a copy {H264}", 13)
