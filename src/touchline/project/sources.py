"""The video files that a project points to. They are never copied, and they may be moved."""

import bisect
import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from touchline.domain.errors import ProjectError
from touchline.project.store import Records, Store
from touchline.system.fingerprint import fingerprint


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

    def add(self, path: Path) -> str:
        """Note where a file is, and return its id."""
        id, absolute = fingerprint(path), path.resolve()
        places = [absolute]
        with suppress(ValueError):  # there is no relative path to another Windows drive
            places.insert(0, Path(os.path.relpath(absolute, self.home)))
        # Quoting lets a name that is not UTF-8 into JSON.
        self._places.put([quote(os.fsencode(place.as_posix())) for place in places], id)
        return id

    def id_of(self, path: Path) -> str:
        """The id of a file, which need not be at hand if the project knows it."""
        known = (id for id in self._places.all() if self.path(id) == path)
        return next(known, None) or self.add(path)

    def path(self, id: str) -> Path:
        places = self._candidates(id)
        return next((place for place in places if _holds(place, id)), places[-1])

    def paths(self) -> list[Path]:
        return [self.path(id) for id in self._places.all()]

    def _candidates(self, id: str) -> list[Path]:
        places = [unquote(place, errors="surrogateescape") for place in self._places.get(id) or []]
        return [Path(os.path.normpath(self.home / place)) for place in places]

    def relink(self, path: Path) -> None:
        if self._places.get(fingerprint(path)) is None:
            raise ProjectError(f"{path}: not one of the videos of {self.home}")
        self.add(path)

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
        paths = []
        for piece in self._pieces.get() or []:
            paths.append(path := self.path(piece.file))
            if not _holds(path, piece.file):
                cause = "has changed since it was analysed" if path.exists() else "is missing"
                raise ProjectError(
                    f"{path}: the project's video {cause}; if it was moved, run "
                    "`touchline relink PROJECT VIDEO`"
                )
        return paths


def _holds(path: Path, id: str) -> bool:
    return path.is_file() and fingerprint(path) == id


def locate(parts: Sequence[Part], time: float) -> tuple[Part, float]:
    """The file that shows `time`, and the time in it."""
    part = parts[max(0, bisect.bisect_right(parts, time, key=lambda part: part.start) - 1)]
    return part, time - part.start
