"""The file picker's view of the disk: folders and videos, under a few roots and nowhere else."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote_to_bytes

from touchline.domain.errors import TouchlineError
from touchline.formats.mvfoul import FOLDERS
from touchline.jobs.match.recordings import VIDEO_SUFFIXES
from touchline.models.card import CARD_FILE
from touchline.project import is_project

_MVFOUL_SIGNS = ("action_0", *(f"{name}/action_0" for name in FOLDERS.values()))

Kind = Literal["folder", "project", "mvfoul", "model", "video"]


class OutOfBounds(TouchlineError):
    """The same answer for what is outside the roots and what does not exist, so neither shows."""


@dataclass(frozen=True)
class Entry:
    """`path` is quoted, so that a name that is not UTF-8 comes back from a page unchanged."""

    name: str
    path: str
    kind: Kind
    size: int | None = None
    modified: float | None = None


@dataclass(frozen=True)
class Listing:
    """`trail` leads from a root to the folder that holds `entries`."""

    roots: list[Entry]
    trail: list[Entry]
    entries: list[Entry]


class Picker:
    def __init__(self, folders: Iterable[Path] = ()) -> None:
        given = [folder.resolve() for folder in folders]
        if wrong := next((folder for folder in given if not folder.is_dir()), None):
            raise TouchlineError(f"{wrong}: no such folder")
        self._roots = list(dict.fromkeys([*given, Path.home().resolve()]))

    def path(self, quoted: str) -> Path:
        """A folder or a video that a page names, with links and `..` followed."""
        with suppress(OSError, ValueError, RuntimeError):  # a loop of links is a RuntimeError
            path = Path(os.fsdecode(unquote_to_bytes(quoted)))
            if path.is_absolute() and self._may_list(path):
                return path.resolve()
        raise OutOfBounds("no such folder or video in your home or the folders given at start")

    def listing(self, quoted: str | None = None) -> Listing:
        folder = self.path(quoted) if quoted else self._roots[0]
        entries = []
        for path in folder.iterdir():
            with suppress(OSError, RuntimeError):  # what cannot be read is left out
                if not path.name.startswith(".") and self._may_list(path):
                    entries.append(_entry(path))
        entries.sort(key=lambda entry: (entry.kind == "video", _in_natural_order(entry.name)))
        trail = [step for step in (*reversed(folder.parents), folder) if self._holds(step)]
        roots = filter(Path.is_dir, self._roots)
        return Listing(list(map(_entry, roots)), list(map(_entry, trail)), entries)

    def _holds(self, real: Path) -> bool:
        return any(map(real.is_relative_to, self._roots))

    def _may_list(self, path: Path) -> bool:
        real = path.resolve(strict=True)
        is_video = real.is_file() and real.suffix.lower() in VIDEO_SUFFIXES
        return self._holds(real) and (is_video or real.is_dir())


def _entry(path: Path) -> Entry:
    stat, name, quoted = path.stat(), path.name or str(path), quote(os.fsencode(path))
    if path.is_dir():
        return Entry("Home" if path == Path.home().resolve() else name, quoted, _kind_of(path))
    return Entry(name, quoted, "video", stat.st_size, stat.st_mtime)


def _kind_of(folder: Path) -> Kind:
    with suppress(OSError):
        if is_project(folder):
            return "project"
        if (folder / CARD_FILE).is_file():
            return "model"
        if any((folder / sign).exists() for sign in _MVFOUL_SIGNS):
            return "mvfoul"
    return "folder"


def _in_natural_order(name: str) -> list[int | str]:
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if number % 2 else piece for number, piece in enumerate(pieces)]
