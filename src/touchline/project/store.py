"""The project's SQLite file: records of JSON, kept by kind and id in two tables.

`findings` holds what models proposed, and `entries` what a person entered. Analysis writes only the
list of videos to `entries`.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from pydantic import TypeAdapter

from touchline.domain.errors import ProjectError
from touchline.system.output import StrPath
from touchline.system.records import parse_json

FORMAT = 1
DATABASE = "project.sqlite"
_SECONDS_TO_WAIT_FOR_A_WRITER = 30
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
    except sqlite3.Error as error:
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

    def blobs(self, table: Table, kind: str, id: str | None = None) -> dict[str, bytes]:
        one = "" if id is None else "AND id = ?"
        query = f"SELECT id, value FROM {table} WHERE kind = ? {one} ORDER BY id"
        return dict(self.run(query, [kind] if id is None else [kind, id]))

    def write(self, table: Table, kind: str, id: str, value: bytes | None) -> None:
        """Put a record, or delete it where `value` is None."""
        if value is None:
            self.run(f"DELETE FROM {table} WHERE kind = ? AND id = ?", (kind, id))
        else:
            self.run(f"REPLACE INTO {table} VALUES (?, ?, ?)", (kind, id, value))


_adapter: Callable[[Any], TypeAdapter] = cache(TypeAdapter)


class Records(Generic[Record]):
    """The records of one kind, as values of `shape`. A kind with one record needs no id."""

    def __init__(self, store: Store, table: Table, kind: str, shape: type[Record]) -> None:
        self._store, self._kind, self._shape = store, kind, shape
        self._table: Table = table

    def all(self) -> dict[str, Record]:
        blobs = self._store.blobs(self._table, self._kind)
        return {id: self._parse(blob) for id, blob in blobs.items()}

    def get(self, id: str = "") -> Record | None:
        blob = self._store.blobs(self._table, self._kind, id).get(id)
        return None if blob is None else self._parse(blob)

    def put(self, record: Record, id: str = "") -> None:
        blob = _adapter(self._shape).dump_json(record)
        self._parse(blob)  # what could not be read back, such as a NaN, is never stored
        self._store.write(self._table, self._kind, id, blob)

    def delete(self, id: str = "") -> None:
        self._store.write(self._table, self._kind, id, None)

    def _parse(self, blob: bytes) -> Record:
        source = f"{self._store.folder}: {self._kind}"
        return parse_json(blob, _adapter(self._shape), source, ProjectError)
