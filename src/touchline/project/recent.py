"""The projects that this user opened last."""

import time
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path
from pydantic import TypeAdapter, ValidationError

from touchline.project.project import Project
from touchline.project.sources import quoted, unquoted
from touchline.project.store import is_project
from touchline.system.output import write_text
from touchline.system.paths import StrPath

MOST_RECENT = 20

# The name and the time of opening, by folder.
_Listed = dict[str, tuple[str, float]]


@dataclass(frozen=True)
class Recent:
    """`opened` is a Unix time. A `missing` project may only be on a disk that is unplugged."""

    folder: Path
    name: str
    opened: float
    missing: bool


def recent_projects() -> list[Recent]:
    """The last one opened comes first."""
    listed = ((unquoted(folder), *rest) for folder, rest in _read().items())
    return [Recent(folder, name, opened, not is_project(folder)) for folder, name, opened in listed]


def remember(project: Project) -> None:
    _replace(project.folder, (project.name, time.time()))


def forget_recent(folder: StrPath) -> None:
    """Take a project off the list. The project itself stays."""
    _replace(Path(folder), None)


def _path() -> Path:
    return user_data_path("touchline") / "recent.json"


def _read() -> _Listed:
    try:
        return TypeAdapter(_Listed).validate_json(_path().read_bytes())
    except (FileNotFoundError, ValidationError):  # a lost list must not keep anyone from work
        return {}


def _replace(folder: Path, entry: tuple[str, float] | None) -> None:
    key = quoted(folder.resolve())
    with FileLock(_path().with_suffix(".lock")):
        others = [pair for pair in _read().items() if pair[0] != key]
        listed = dict([(key, entry), *others][:MOST_RECENT] if entry else others)
        write_text(_path(), TypeAdapter(_Listed).dump_json(listed).decode(), overwrite=True)
