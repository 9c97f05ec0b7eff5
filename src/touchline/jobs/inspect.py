"""`inspect`: what a video, a project or a data set holds."""

from dataclasses import dataclass
from pathlib import Path

from touchline.domain.errors import DataError
from touchline.formats.mvfoul import is_mvfoul
from touchline.jobs.inspect_mvfoul import MVFoulReport, inspect_mvfoul
from touchline.jobs.summary import ProjectReport, summarise
from touchline.media import Video
from touchline.project import is_project
from touchline.system.output import StrPath


@dataclass(frozen=True)
class VideoReport:
    """Sizes are as displayed. Each oddity says what the reader does about it."""

    codec: str
    width: int
    height: int
    frames_a_second: float
    duration: float
    has_sound: bool
    oddities: list[str]


def inspect(
    path: StrPath, *, password: str | None = None
) -> VideoReport | ProjectReport | MVFoulReport:
    """Describe a video, a project, or MVFoul as a folder or a zip that `password` opens."""
    path = Path(path)
    if is_project(path):
        return summarise(path)
    if is_mvfoul(path):
        return inspect_mvfoul(path, password=password)
    if path.is_dir():
        raise DataError(f"{path}: a folder that is neither a project nor MVFoul")
    info = Video(path).info
    size, rate = (info.width, info.height), round(float(info.rate), 3)
    return VideoReport(info.codec, *size, rate, info.duration, info.has_sound, info.oddities())
