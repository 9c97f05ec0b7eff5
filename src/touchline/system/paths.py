"""Paths as callers give them, and the folders that they lead to."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]


def listed(paths: Paths) -> list[StrPath]:
    """One or several, as a list. A string stays one, since it may name a bundled model."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def as_paths(paths: Paths) -> list[Path]:
    return list(map(Path, listed(paths)))


def walk(
    *roots: Path, on_error: Callable[[OSError], object] | None = None
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `os.walk`, in order of name. It follows links, but enters no folder twice."""
    seen = set()
    for root in roots:
        for top, folders, files in os.walk(root, onerror=on_error, followlinks=True):
            if (real := Path(top).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders.sort()
            yield Path(top), folders, sorted(files)


def program(name: str) -> str:
    """How the user starts `touchline` or its `pip`. After `start.py`, neither is on the PATH."""
    return str(Path(os.environ.get("TOUCHLINE_SCRIPTS", ""), name))
