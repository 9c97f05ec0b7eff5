"""Outputs that are whole or absent, and that never replace a user's file unasked."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from touchline.domain.errors import TouchlineError

StrPath = str | os.PathLike[str]


def check_output(path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is in the way. Call it before long work, so that none is wasted."""
    if not path.exists():
        return
    for source in inputs:
        if source.exists() and any(map(path.samefile, (source, *source.resolve().parents))):
            raise TouchlineError(f"{path}: the output would replace the input {source}")
    if not overwrite:
        raise TouchlineError(f"{path}: already exists; choose another name or pass --overwrite")


@contextmanager
def whole(path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a place to write a file or make a folder, and move it to `path` once it is complete.

    The draft has the name `path.name`, inside a hidden `.partial` folder beside `path`.
    """
    check_output(path, overwrite=overwrite, inputs=inputs)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".partial", ".touchline-", path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        if path.is_dir() and not draft.is_dir():
            raise TouchlineError(f"{path}: is a folder; give the name of a file")
        if draft.is_dir() and path.exists():
            shutil.move(path, Path(folder, path.name + ".old"))
        draft.replace(path)


def write_text(
    path: Path, text: str, *, overwrite: bool = False, inputs: Iterable[Path] = ()
) -> None:
    with whole(path, overwrite=overwrite, inputs=inputs) as draft:
        draft.write_text(text, "utf-8", newline="")
