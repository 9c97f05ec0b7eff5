"""`inspect`: what a video, a project or a data set holds."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from touchline.domain.errors import DataError
from touchline.domain.span import Span, between
from touchline.formats.mvfoul import is_mvfoul
from touchline.jobs.fouls.inspect_mvfoul import MVFoulReport, inspect_mvfoul
from touchline.jobs.match.summary import ProjectReport, summarise
from touchline.media import Video
from touchline.media.probe import is_uneven
from touchline.project import is_project
from touchline.system.paths import StrPath
from touchline.system.progress import report

ALWAYS_CHECKED_SECONDS = 120


@dataclass(frozen=True)
class VideoReport:
    """Sizes are as displayed. Each oddity says what the reader does about it.

    `damaged` is None where the video was not decoded to look for damage.
    """

    codec: str
    width: int
    height: int
    frames_a_second: float
    duration: float
    has_sound: bool
    oddities: list[str]
    damaged: list[Span] | None


def inspect(
    path: StrPath, *, password: str | None = None, check: bool = False
) -> VideoReport | ProjectReport | MVFoulReport:
    """Describe a video, a project, or MVFoul as a folder or a zip that `password` opens.

    Args:
        check: Decode all of a video to find damage, even one of over two minutes.
    """
    path = Path(path)
    if is_project(path):
        return summarise(path)
    if is_mvfoul(path):
        return inspect_mvfoul(path, password=password)
    if path.is_dir():
        raise DataError(f"{path}: a folder that is neither a project nor MVFoul")
    return _inspect_video(Video(path), check)


def _inspect_video(video: Video, check: bool) -> VideoReport:
    info, damaged = video.info, None
    if check or video.duration <= ALWAYS_CHECKED_SECONDS:
        uneven = _decode_all(video)
        info, damaged = replace(info, variable_rate=uneven), video.damaged
    oddities = info.oddities()
    oddities += [f"damaged from {between(lost)}: skipped" for lost in damaged or ()]
    size, rate = (info.width, info.height), round(float(info.rate), 3)
    return VideoReport(info.codec, *size, rate, info.duration, info.has_sound, oddities, damaged)


def _decode_all(video: Video) -> bool:
    """Find the damage, and say whether the rate varies anywhere else."""
    uneven = False
    for earlier, later in pairwise(video.feed([], video.span)):
        if is_uneven([(earlier, later)], video.rate):
            uneven |= not any(lost.overlap(Span(earlier, later)) for lost in video.damaged[-1:])
        report("Checking", later, video.duration)
    return uneven
