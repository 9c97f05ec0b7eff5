"""Long work in the background, with its progress, its warnings and a way to cancel it."""

import logging
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from touchline.domain.errors import TouchlineError, cause_of
from touchline.review.advice import for_page
from touchline.system.progress import on_progress

log = logging.getLogger("touchline")

_SECONDS_TO_WIND_UP = 10.0

# It is given an empty folder, and returns a file there to download, or words for the user.
Work = Callable[[Path], Path | str | None]


class _Cancelled(BaseException):
    """Like Ctrl-C, it passes through code that carries on after errors."""


@dataclass
class Task:
    """What a page is told of some work. `share` is of the current `step`, from 0 to 1."""

    id: str
    kind: str
    title: str
    project: str | None
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    cancelling: bool = False
    step: str = ""
    share: float | None = None
    messages: list[str] = field(default_factory=list)
    download: str | None = None
    fetched: bool = False

    @property
    def busy(self) -> bool:
        return self.state == "running"

    def advance(self, step: str, done: float, total: float) -> None:
        if self.cancelling:
            raise _Cancelled
        self.step, self.share = step, done / total if total else None


class _Listener(logging.Handler):
    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._messages, self._thread = messages, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._messages.append(for_page(record.getMessage()))


@contextmanager
def warnings_into(messages: list[str]) -> Iterator[None]:
    """Keep for the page what this thread's work would have said in the terminal."""
    log.addHandler(listener := _Listener(messages))
    try:
        yield
    finally:
        log.removeHandler(listener)


class Tasks:
    """Each task has a thread, and a temporary folder that lasts until it is dismissed."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(
            prefix="touchline-review-", ignore_cleanup_errors=True
        )
        self._folder = Path(self._temporary.name)
        self._tasks: dict[str, Task] = {}
        self._threads: list[threading.Thread] = []

    def all(self) -> list[Task]:
        return list(self._tasks.values())

    def start(self, kind: str, title: str, project: str | None, work: Work) -> Task:
        task = Task(secrets.token_hex(8), kind, title, project)
        self._tasks[task.id] = task
        self._threads.append(thread := threading.Thread(target=self._run, args=(task, work)))
        thread.daemon = True
        thread.start()
        return task

    def file(self, id: str) -> Path:
        task = self._tasks.get(id)
        if not (task and task.download):
            raise TouchlineError("that download is gone; export it again")
        task.fetched = True
        return self._folder / task.id / task.download

    def end(self, id: str) -> None:
        """Cancel a task that is running, or dismiss one that has ended."""
        if (task := self._tasks.get(id)) and task.busy:
            task.cancelling = True
        elif self._tasks.pop(id, None):
            shutil.rmtree(self._folder / id, ignore_errors=True)

    def close(self) -> None:
        for task in self.all():
            self.end(task.id)
        for thread in self._threads:
            thread.join(_SECONDS_TO_WIND_UP)
        self._temporary.cleanup()

    def _run(self, task: Task, work: Work) -> None:
        try:
            (folder := self._folder / task.id).mkdir(parents=True)
            with on_progress(task.advance), warnings_into(task.messages):
                made = work(folder)
            if isinstance(made, Path):
                task.download = made.name
            elif made:
                task.messages.insert(0, made)
            task.state = "done"
        except _Cancelled:
            task.state = "cancelled"
        except Exception as error:
            task.messages, task.state = [for_page(cause_of(error))], "failed"
            if not isinstance(error, TouchlineError | OSError):
                raise
