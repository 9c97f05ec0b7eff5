"""The project's SQLite file: records of JSON, kept by kind and id in two tables.

`findings` holds what models proposed, and `entries` what a person entered. Analysis writes only the
list of videos to `entries`. A reader passes over kinds that it does not know, so a new kind of
record needs no new format.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError

from touchline.domain.errors import ProjectError
from touchline.system.paths import StrPath
from touchline.system.records import parse_json

FORMAT = 1
DATABASE = "project.sqlite"
_SECONDS_TO_WAIT_FOR_A_WRITER = 30
_RECORDS_REMEMBERED = 120_000  # more than an import may bring, or a listing would find none
_TABLE = "(kind TEXT, id TEXT, value BLOB NOT NULL, PRIMARY KEY (kind, id))"

Table = Literal["findings", "entries"]
Record = TypeVar("Record")


def is_project(path: StrPath) -> bool:
    return Path(path, DATABASE).is_file()


def create_store(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with _named_errors(folder), closing(sqlite3.connect(folder / DATABASE)) as database:
        database.executescript(
            f"BEGIN; CREATE TABLE findings {_TABLE}; CREATE TABLE entries {_TABLE};"
            f"PRAGMA user_version = {FORMAT}; COMMIT;"
        )


@contextmanager
def _named_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeEncodeError) as error:
        failed_write = getattr(error, "sqlite_errorname", "") == "SQLITE_IOERR_WRITE"
        hint = "; the disk may be full" if failed_write else ""
        raise ProjectError(f"{folder}: {error}{hint}") from error


class Store:
    """An open project file. Every write is on disk when it returns."""

    def __init__(self, folder: Path) -> None:
        if not is_project(folder):
            cause = "not a Touchline project" if folder.exists() else "no such project"
            raise ProjectError(f"{folder}: {cause}; `touchline analyze VIDEO` makes one")
        self.folder = folder
        with _named_errors(folder):
            self._database = sqlite3.connect(
                folder / DATABASE, _SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None
            )
        try:
            self._check_format()
        except ProjectError:
            self.close()
            raise

    def _check_format(self) -> None:
        ((version,),) = self.run("PRAGMA user_version")
        if version > FORMAT:
            raise ProjectError(
                f"{self.folder}: made by a newer Touchline (format {version}); upgrade to open it"
            )
        if version < 1:
            raise ProjectError(f"{self.folder}: {DATABASE} is empty, or is not Touchline's")

    def close(self) -> None:
        self._database.close()

    def run(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        with _named_errors(self.folder):
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All writes inside are kept, or none. An inner transaction is part of the outer one."""
        if self._database.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        with _named_errors(self.folder), self._database:
            yield

    def blobs(self, table: Table, kind: str) -> dict[str, bytes]:
        return dict(self.run(f"SELECT id, value FROM {table} WHERE kind = ? ORDER BY id", [kind]))

    def blob(self, table: Table, kind: str, id: str = "") -> bytes | None:
        rows = self.run(f"SELECT value FROM {table} WHERE kind = ? AND id = ?", [kind, id])
        return rows[0][0] if rows else None

    def write(self, table: Table, kind: str, id: str, value: bytes | None) -> None:
        """Put a record, or delete it where `value` is None."""
        if value is None:
            self.run(f"DELETE FROM {table} WHERE kind = ? AND id = ?", (kind, id))
        else:
            self.run(f"REPLACE INTO {table} VALUES (?, ?, ?)", (kind, id, value))


_adapter: Callable[[Any], TypeAdapter] = cache(TypeAdapter)


def _parse(blob: bytes, shape: Any, source: str) -> Any:
    return parse_json(blob, _adapter(shape), source, ProjectError)


_parse_once = lru_cache(_RECORDS_REMEMBERED)(_parse)


class Records(Generic[Record]):
    """The records of one kind, as values of `shape`. A kind with one record needs no id.

    Args:
        frozen: No part of a value can be changed, so the process parses it once and shares it.
    """

    def __init__(
        self, store: Store, table: Table, kind: str, shape: type[Record], *, frozen: bool = False
    ) -> None:
        self._store, self._kind, self._shape = store, kind, shape
        self._table: Table = table
        self._name = f"{store.folder}: {kind}"
        self._parse: Callable[[bytes, Any, str], Record] = _parse_once if frozen else _parse

    def all(self) -> dict[str, Record]:
        blobs = self._store.blobs(self._table, self._kind)
        return {id: self._parse(blob, self._shape, self._name) for id, blob in blobs.items()}

    def get(self, id: str = "") -> Record | None:
        blob = self._store.blob(self._table, self._kind, id)
        return None if blob is None else self._parse(blob, self._shape, self._name)

    def put(self, record: Record, id: str = "") -> Record:
        """Return the record as it will be read. What could not be, such as a NaN, is refused."""
        try:
            blob = _adapter(self._shape).dump_json(record, warnings=False)
        except PydanticSerializationError as error:
            raise ProjectError(f"{self._name}: cannot be stored: {error}") from error
        stored = self._parse(blob, self._shape, self._name)
        self._write(id, blob)
        return stored

    def delete(self, id: str = "") -> None:
        self._write(id, None)

    def _write(self, id: str, blob: bytes | None) -> None:
        self._store.write(self._table, self._kind, id, blob)
