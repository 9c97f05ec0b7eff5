"""Which files under a folder are videos, and which of those make one recording."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from touchline.project import is_project
from touchline.system.paths import walk

VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".flv", ".m2t", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg"),
    *(".dv", ".mod", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
}
GOPRO = re.compile(r"G[HXP](?P<chapter>\d\d)(?P<recording>\d{4})", re.IGNORECASE)
_HALF = re.compile(r"(?P<half>\d+)(?P<size>_720p|_224p|_HQ|)\.mkv")
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


@dataclass(frozen=True)
class Named:
    """A recording's files in order, and a name for its project."""

    videos: tuple[Path, ...]
    name: str


def find_recordings(folder: Path, unreadable: list[OSError]) -> Iterator[Named]:
    """Hidden files and the insides of projects are passed over; linked folders are read once."""
    for here, folders, files in walk(folder, on_error=unreadable.append):
        folders[:] = [name for name in folders if _is_users(here / name)]
        paths = [here / name for name in files if not name.startswith(".")]
        videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
        yield from _joined(videos, labelled="Labels-v2.json" in files)


def _is_users(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in _SYSTEM_FOLDERS:
        return False
    return not (os.access(folder, os.X_OK) and is_project(folder))


def _joined(videos: Sequence[Path], labelled: bool) -> Iterator[Named]:
    """SoccerNet's halves and a GoPro's chapters are joined. No other names are sure enough."""
    halves, others = defaultdict(list), defaultdict(list)
    for video in videos:
        if (half := _HALF.fullmatch(video.name)) and (half["size"] or labelled):
            halves[half["size"]].append(video)
        elif chapter := GOPRO.fullmatch(video.stem):
            others[f"{video.stem[:2]}{chapter['recording']}{video.suffix}"].append(video)
        else:
            others[video.name].append(video)
    for size, files in halves.items():
        if [file.stem.removesuffix(size) for file in files] in (["1"], ["1", "2"]):
            yield Named(tuple(files), f"match{size}")
        else:
            yield from (Named((file,), file.stem) for file in files)
    yield from (Named(tuple(files), files[0].stem) for files in others.values())
