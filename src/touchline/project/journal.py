"""Undo, redo and revisions, for every kind of record that a person edits.

A step holds each record that one transaction changed, as it was before and after. It is written
in that same transaction, so a kill cannot part an edit from its history.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from touchline.domain.errors import ConflictError, ProjectError
from touchline.domain.tag import one_line
from touchline.project.store import Record, Records, Store, Table

# The oldest steps go first. The last one stays whatever its size.
MOST_STEPS, MOST_BYTES = 200, 20_000_000
LONGEST_DESCRIPTION = 100

_Key = tuple[Table, str, str]
_Change = tuple[_Key, bytes | None, bytes | None]


@dataclass(frozen=True)
class History:
    """The descriptions of the steps that can be undone and redone, each with the next one last."""

    revision: int
    done: tuple[str, ...]
    undone: tuple[str, ...]

    @property
    def next_undo(self) -> str | None:
        return self.done[-1] if self.done else None

    @property
    def next_redo(self) -> str | None:
        return self.undone[-1] if self.undone else None


@dataclass(frozen=True)
class _Step:
    id: str
    description: str
    size: int


@dataclass
class _Stacks:
    revision: int = 0
    done: list[_Step] = field(default_factory=list)
    undone: list[_Step] = field(default_factory=list)


@dataclass
class _Pending:
    """The transaction in progress."""

    description: str = ""
    edits: list[str] = field(default_factory=list)
    changes: dict[_Key, _Change] = field(default_factory=dict)

    def words(self) -> str:
        first, *others = self.edits or ["Edit"]
        words = self.description or (f"{first}, and {len(others)} more" if others else first)
        return one_line(words)[:LONGEST_DESCRIPTION]


class Journal:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._stacks = Records(store, "entries", "history", _Stacks)
        self._steps = Records(store, "entries", "step", list[_Change])
        self._pending: _Pending | None = None

    def history(self) -> History:
        stacks = self._stacks.get() or _Stacks()
        done, undone = ([step.description for step in s] for s in (stacks.done, stacks.undone))
        return History(stacks.revision, tuple(done), tuple(undone))

    @contextmanager
    def transaction(self, description: str = "", based_on: int | None = None) -> Iterator[None]:
        """One step. An inner transaction is part of the outer one, whose description wins."""
        outer = self._pending
        self._pending = pending = outer or _Pending()
        pending.description = pending.description or description
        try:
            with self.store.transaction():
                self._check(based_on)
                yield
                if outer is None:
                    self._record(pending)
        finally:
            self._pending = outer

    def describe(self, edit: str) -> None:
        """Say what the transaction in progress does, as an order: `Tag goal at 12:34`."""
        assert self._pending, "only a transaction can be described"
        self._pending.edits.append(edit)

    def write(self, key: _Key, value: bytes | None) -> None:
        if self._pending is None:
            with self.transaction():
                return self.write(key, value)
        changes = self._pending.changes
        changes[key] = key, changes[key][1] if key in changes else self.store.blob(*key), value
        return self.store.write(*key, value)

    def undo(self, based_on: int | None) -> str:
        return self._travel(based_on, back=True)

    def redo(self, based_on: int | None) -> str:
        return self._travel(based_on, back=False)

    def _check(self, based_on: int | None) -> None:
        if based_on is not None and based_on != self.history().revision:
            raise ConflictError(
                f"{self.store.folder}: was changed in another window or program; "
                "this change was not saved"
            )

    def _record(self, pending: _Pending) -> None:
        changes = [change for change in pending.changes.values() if change[1] != change[2]]
        if not changes:
            return
        stacks = self._stacks.get() or _Stacks()
        size = sum(len(before or b"") + len(after or b"") for _, before, after in changes)
        step = _Step(str(stacks.revision + 1), pending.words(), size)
        self._steps.put(changes, step.id)
        dropped, done = stacks.undone, [*stacks.done, step]
        while len(done) > MOST_STEPS or sum(old.size for old in done[:-1]) > MOST_BYTES:
            dropped.append(done.pop(0))
        for old in dropped:
            self._steps.delete(old.id)
        self._stacks.put(_Stacks(stacks.revision + 1, done))

    def _travel(self, based_on: int | None, back: bool) -> str:
        verb = "undo" if back else "redo"
        with self.store.transaction():
            if self._pending and self._pending.changes:
                raise ProjectError(f"cannot {verb} in a transaction that has made changes")
            self._check(based_on)
            stacks = self._stacks.get() or _Stacks()
            source, target = (stacks.done, stacks.undone) if back else (stacks.undone, stacks.done)
            if not source:
                raise ProjectError(f"{self.store.folder}: there is nothing to {verb}")
            target.append(step := source.pop())
            for key, before, after in self._steps.get(step.id) or []:
                if self.store.blob(*key) != (after if back else before):
                    raise ConflictError(
                        f"{self.store.folder}: cannot {verb} {step.description!r}, "
                        "as a program that keeps no history has changed it since"
                    )
                self.store.write(*key, before if back else after)
            stacks.revision += 1
            self._stacks.put(stacks)
        return step.description


class Edits(Records[Record]):
    """Records whose every change can be undone."""

    def __init__(
        self,
        journal: Journal,
        kind: str,
        shape: type[Record],
        *,
        table: Table = "entries",
        frozen: bool = False,
    ) -> None:
        super().__init__(journal.store, table, kind, shape, frozen=frozen)
        self._journal = journal

    def _write(self, id: str, blob: bytes | None) -> None:
        self._journal.write((self._table, self._kind, id), blob)
