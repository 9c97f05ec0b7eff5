"""The video files that a project points to. They are never copied, and they may be moved."""

import bisect
import itertools
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from touchline.domain.errors import ProjectError
from touchline.domain.incident import Incident
from touchline.project.store import Records, Store
from touchline.system.fingerprint import fingerprint
from touchline.system.paths import StrPath


@dataclass(frozen=True)
class Part:
    """One file of the recording. `path` is where it was last seen, if it cannot be found now."""

    path: Path
    start: float
    duration: float


@dataclass(frozen=True)
class _Piece:
    file: str
    duration: float


class Sources:
    """Files are known by fingerprint, and sought beside the project, then where they were."""

    def __init__(self, store: Store) -> None:
        self.home = store.folder.resolve()
        self._places = Records(store, "entries", "file", list[str])
        self._pieces = Records(store, "entries", "recording", list[_Piece])
        self._incidents = Records(store, "entries", "incident", Incident, frozen=True)

    def add(self, path: Path) -> str:
        """Note where a file is, and return its id."""
        id, absolute = fingerprint(path), path.resolve()
        places = [absolute]
        with suppress(ValueError):  # there is no relative path to another Windows drive
            places.insert(0, Path(os.path.relpath(absolute, self.home)))
        for other, known in self._places.all().items():
            if other != id and self.path(other) == absolute:  # a camera has used a name again
                self._places.put(
                    [*known, quoted(absolute.with_stem(f"earlier {path.stem}"))], other
                )
        self._places.put(list(map(quoted, places)), id)
        return id

    def id_of(self, path: Path) -> str:
        """The id of a file, which need not be at hand if the project knows it."""
        known = (id for id in self._places.all() if self.path(id) == path)
        return next(known, None) or self.add(path)

    def path(self, id: str) -> Path:
        if not (places := self._candidates(id)):
            raise ProjectError(f"{self.home}: is damaged: a view's file is not listed")
        return next((place for place in places if _holds(place, id)), places[-1])

    def paths(self) -> list[Path]:
        return [self.path(id) for id in self._places.all()]

    def _candidates(self, id: str) -> list[Path]:
        places = map(unquoted, self._places.get(id) or [])
        return [Path(os.path.normpath(self.home / place)) for place in places]

    def missing(self) -> list[Path]:
        """Where the files of the recording and of the views were, that are gone or changed."""
        viewed = (view.source.name for one in self._incidents.all().values() for view in one.views)
        used = {*viewed, *(piece.file for piece in self._pieces.get() or [])}
        places = ((id, self.path(id)) for id in self._places.all() if id in used)
        return [path for id, path in places if not _holds(path, id)]

    def relink(self, path: StrPath) -> None:
        """Note a file's new place, or that of each of the project's files in a folder."""
        place, known = Path(path), self._places.all()
        if not place.exists():
            raise ProjectError(f"{place}: no such file or folder")
        files = sorted(place.iterdir()) if place.is_dir() else [place]
        ours = [file for file in files if _is_readable(file) and fingerprint(file) in known]
        if not ours:
            cause = "holds none" if place.is_dir() else "not one"
            raise ProjectError(f"{place}: {cause} of the videos of {self.home}")
        for file in ours:
            self.add(file)

    def check_present(self, paths: Iterable[Path]) -> None:
        """Refuse to go on with a file of the project that is gone, or now holds other footage."""
        missing = self.missing()
        if lost := next((path for path in paths if path in missing), None):
            cause = "has changed since it was added" if lost.exists() else "is missing"
            raise ProjectError(
                f"{lost}: the project's video {cause}; if it was moved, run "
                "`touchline relink PROJECT VIDEO`"
            )

    def check_recording(self, paths: Sequence[Path]) -> None:
        """Stored times stay true only for the same videos, with perhaps more after them."""
        stored = [piece.file for piece in self._pieces.get() or []]
        if stored != [fingerprint(path) for path in paths[: len(stored)]]:
            names = ", ".join(part.path.name for part in self.parts())
            raise ProjectError(
                f"{self.home}: is the project of other footage ({names}); choose another --out"
            )

    def set_recording(self, paths: Sequence[Path], durations: Sequence[float]) -> None:
        self.check_recording(paths)
        pairs = zip(paths, durations, strict=True)
        self._pieces.put([_Piece(self.add(path), duration) for path, duration in pairs])

    def parts(self) -> list[Part]:
        pieces = self._pieces.get() or []
        starts = itertools.accumulate((piece.duration for piece in pieces), initial=0.0)
        return [
            Part(self.path(p.file), s, p.duration) for p, s in zip(pieces, starts, strict=False)
        ]

    @property
    def duration(self) -> float:
        return sum(piece.duration for piece in self._pieces.get() or [])

    def present(self) -> list[Path]:
        """The recording's files, each checked to be the one that was analysed."""
        paths = [part.path for part in self.parts()]
        self.check_present(paths)
        return paths


def quoted(path: Path) -> str:
    """Quoting lets a name that is not UTF-8 into JSON."""
    return quote(os.fsencode(path.as_posix()))


def unquoted(text: str) -> Path:
    return Path(unquote(text, errors="surrogateescape"))


def _is_readable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK)


def _holds(path: Path, id: str) -> bool:
    if not path.is_file():
        return False
    status = path.stat()
    return _fingerprint(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns) == id


@lru_cache(1024)
def _fingerprint(path: Path, *unchanged_while: int) -> str:
    return fingerprint(path)


def locate(parts: Sequence[Part], time: float) -> tuple[Part, float]:
    """The file that shows `time`, and the time in it."""
    part = parts[max(0, bisect.bisect_right(parts, time, key=lambda part: part.start) - 1)]
    return part, time - part.start
