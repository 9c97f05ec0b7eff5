"""SoccerNet's layout of matches, on disk or in an archive that is never unpacked there."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from touchline.domain.errors import DataError
from touchline.system.records import parse_json

MOST_GIGABYTES = 1  # an archive's JSON is read into memory
_BROKEN_ARCHIVE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError)
Record = TypeVar("Record")


class MatchFiles:
    """The JSON files under `league/season/match/` in a folder, a zip or a tar archive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers: dict[str, Callable[[], bytes]] = {}
        if path.is_dir():
            for file in (*path.glob("*/*/*/*.json"), *path.glob("*/*/*/*/*.json")):
                self._add(file.as_posix(), file.read_bytes)
        else:
            self._unpack()

    def matches(self, name: str) -> set[str]:
        """The matches that have a file of this name."""
        return {key.removesuffix(f"/{name}") for key in self._readers if key.endswith(f"/{name}")}

    def has(self, match: str, name: str) -> bool:
        return f"{match}/{name}" in self._readers

    def parse(self, match: str, name: str, shape: TypeAdapter[Record]) -> Record:
        read = self._readers.get(f"{match}/{name}")
        if not read:
            raise DataError(f"{self.path}: has no {name} for the match {match}")
        return parse_json(read(), shape, f"{self.path}: {match}/{name}")

    def _add(self, name: str, read: Callable[[], bytes]) -> None:
        key = "/".join(name.replace("\\", "/").split("/")[-4:])
        if key in self._readers:
            raise DataError(f"{self.path}: holds {key} twice; name the folder that you mean")
        self._readers[key] = read

    def _check_size(self, size: int) -> None:
        if size > MOST_GIGABYTES * 1e9:
            raise DataError(f"{self.path}: holds over {MOST_GIGABYTES} GB of JSON; unpack it first")

    def _unpack(self) -> None:
        try:
            if zipfile.is_zipfile(self.path):
                with zipfile.ZipFile(self.path) as zipped:
                    wanted = [one for one in zipped.infolist() if one.filename.endswith(".json")]
                    self._check_size(sum(one.file_size for one in wanted))
                    for one in wanted:
                        self._add(one.filename, partial(bytes, zipped.read(one)))
                return
            with tarfile.open(self.path) as archive:
                size = 0
                for member in archive:
                    if member.name.endswith(".json") and (file := archive.extractfile(member)):
                        self._check_size(size := size + member.size)
                        self._add(member.name, partial(bytes, file.read()))
        except (*_BROKEN_ARCHIVE, RuntimeError) as error:  # RuntimeError: a zip with a password
            raise DataError(
                f"{self.path}: not a folder of matches, nor a whole zip or tar archive of one"
            ) from error
