"""Opens a video file, and says why where it cannot."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from touchline.domain.errors import MediaError

LONGEST_SIDE = 8192
# A header may say one size and a picture another, which would fill the memory.
DECODING = {"max_pixels": str((LONGEST_SIDE + 64) ** 2)}
# Only plain video files: playlists and scripts would make FFmpeg open other files or hosts.
FORMATS = "asf,avi,dv,flv,gif,ivf,matroska,mov,mpeg,mpegts,mxf,nut,ogg,yuv4mpegpipe"
# PyAV 19 tolerates badly encoded tags by itself.
_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


def open_container(path: Path) -> InputContainer:
    if not path.is_file():
        raise MediaError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    try:
        options = {"format_whitelist": FORMATS}
        return av.open(f"file:{path}", "r", None, dict(DECODING), options, **_TAGS)
    except av.FFmpegError as error:
        raise MediaError(f"{path}: {_why_unreadable(path)}") from error


def picture_stream(container: InputContainer, path: Path) -> av.VideoStream:
    """The main picture track. Cover art is not one."""
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.disposition & Disposition.attached_pic:
        raise MediaError(f"{path}: not a video: it holds no moving pictures")
    if stream.codec_context is None:
        raise MediaError(f"{path}: its pictures are in a codec that cannot be decoded")
    stream.codec_context.options = dict(DECODING)
    return stream


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    playable = (stream for stream in container.streams.audio if stream.codec_context)
    return max(playable, key=lambda s: bool(s.disposition & Disposition.default), default=None)


def lacks_display_stamps(container: InputContainer) -> bool:
    """AVI stamps pictures only in the order of decoding, which B-frames make a different one."""
    return container.format.name == "avi"


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(12)
    if not head:
        return "the file is empty"
    if head[4:8] == b"ftyp":
        return (
            "cut off: the recording or copy was never finished, so its index is missing; "
            "copy it again, or repair it with a tool such as untrunc"
        )
    return "not a video, or not in a format that can be read"
