"""Long work in the background, with its progress, its warnings and a way to cancel it."""

import logging
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from touchline.domain.errors import TouchlineError, cause_of
from touchline.system.progress import on_progress

log = logging.getLogger("touchline")

_SECONDS_TO_WIND_UP = 10.0

# It is given an empty folder, and returns the file that it made there for download, if any.
Work = Callable[[Path], Path | None]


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
    messages: tuple[str, ...] = ()
    download: str | None = None

    @property
    def busy(self) -> bool:
        return self.state == "running"

    def advance(self, step: str, done: float, total: float) -> None:
        if self.cancelling:
            raise _Cancelled
        self.step, self.share = step, done / total if total else None


class _Warnings(logging.Handler):
    """Keeps for the page what a job would have said in the terminal."""

    def __init__(self, task: Task) -> None:
        super().__init__(logging.WARNING)
        self._task, self._thread = task, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._task.messages += (record.getMessage(),)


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
        log.addHandler(warnings := _Warnings(task))
        try:
            (folder := self._folder / task.id).mkdir(parents=True)
            with on_progress(task.advance):
                made = work(folder)
            task.download, task.state = made.name if made else None, "done"
        except _Cancelled:
            task.state = "cancelled"
        except Exception as error:
            task.messages, task.state = (cause_of(error),), "failed"
            if not isinstance(error, TouchlineError | OSError):
                raise
        finally:
            log.removeHandler(warnings)
