"""Outputs that are whole or absent, and that never replace a user's file unasked."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from touchline.domain.errors import TouchlineError

_PREFIX, _SUFFIX = ".touchline-", ".partial"


def check_output(path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that is in the way. Call it before long work, so that none is wasted."""
    if not path.exists():
        check_writable(path.parent)
        return
    for source in inputs:
        if source.exists() and any(map(path.samefile, (source, *source.resolve().parents))):
            raise TouchlineError(f"{path}: the output would replace the input {source}")
    if not (path.is_file() or path.is_dir()):
        raise TouchlineError(f"{path}: is a device or a pipe; give the name of a file")
    if not overwrite:
        raise TouchlineError(f"{path}: already exists; choose another name or pass --overwrite")


def check_new_folder(folder: Path) -> None:
    """For an output that is never replaced: a folder may hold a user's own files too."""
    if folder.exists():
        raise TouchlineError(f"{folder}: already exists; name a new folder")


def check_writable(folder: Path) -> None:
    """Refuse a folder that can neither be written in nor be made."""
    nearest = next(filter(Path.exists, (folder, *folder.parents)), folder)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise TouchlineError(f"{nearest}: not a folder that can be written in")


def is_draft(path: Path) -> bool:
    """Whether this is what `whole` is writing, or left behind when it was killed."""
    return path.name.startswith(_PREFIX) and path.name.endswith(_SUFFIX)


@contextmanager
def whole(path: Path, *, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a place to write a file or make a folder, and move it to `path` once it is complete.

    The draft has the name `path.name`, inside a hidden `.partial` folder beside `path`.
    """
    check_output(path, overwrite=overwrite, inputs=inputs)
    if path.name in ("", ".."):
        raise TouchlineError(f"{path}: cannot be replaced; give a name of its own to the output")
    with _naming_a_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with _hidden_folder(path.parent) as folder:
            draft = folder / path.name
            try:
                yield draft
            except TouchlineError as error:  # the user knows only the output's own name
                error.args = (str(error).replace(str(folder), str(path.parent)),)
                raise
            _flush(draft)
            check_output(path, overwrite=overwrite)  # something may have come there since
            _put_in_place(draft, path)


@contextmanager
def _hidden_folder(parent: Path) -> Iterator[Path]:
    """Not `tempfile`'s: on Windows, what is made in one of those stays its owner's alone."""
    (folder := parent / f"{_PREFIX}{secrets.token_hex(4)}{_SUFFIX}").mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _naming_a_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise TouchlineError(f"{path}: not written: {os.strerror(error.errno)}") from error


def _flush(draft: Path) -> None:
    """Otherwise a power cut could leave the new name with no content."""
    for path in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _put_in_place(draft: Path, path: Path) -> None:
    if path.is_dir() and not draft.is_dir():
        raise TouchlineError(f"{path}: is a folder; give the name of a file")
    old = draft.with_name(draft.name + ".old")
    try:
        if draft.is_dir() and path.exists():
            path.replace(old)
        draft.replace(path)
    except PermissionError as error:  # as Windows says of a file that is open
        raise TouchlineError(
            f"{path}: cannot be replaced; close any program that has it open"
        ) from error
    finally:
        if old.exists() and not path.exists():
            old.replace(path)


def write_text(
    path: Path, text: str, *, overwrite: bool = False, inputs: Iterable[Path] = ()
) -> None:
    with whole(path, overwrite=overwrite, inputs=inputs) as draft:
        draft.write_text(text, "utf-8", newline="")
