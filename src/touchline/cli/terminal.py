"""Shows progress and messages on standard error while a command runs."""

import io
import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

from touchline.system.progress import on_progress

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LINES = 10.0


class _Reporter(logging.Handler):
    """A bar in a terminal, or a line now and then in a log. Short steps show nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._step, self._due = "", 0.0
        self._bar: Progress | None = None

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)

    def show(self, step: str, done: float, total: float) -> None:
        now = time.monotonic()
        if step != self._step or done >= total:
            self.clear()
            self._step, self._due = step, now + QUIET_SECONDS
        if now < self._due:
            return
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar(step)
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        else:
            print(f"{step}: {done / total:.0%}", file=sys.stderr)
            self._due = now + SECONDS_BETWEEN_LINES

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


def _start_bar(step: str) -> "Progress":
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(escape(step))
    bar.start()
    return bar


@contextmanager
def reporting() -> Iterator[None]:
    reporter, log = _Reporter(), logging.getLogger("touchline")
    log.setLevel(logging.INFO)
    log.addHandler(reporter)
    try:
        with on_progress(reporter.show):
            yield
    finally:
        reporter.clear()
        log.removeHandler(reporter)


def is_first_process() -> bool:
    """Launchers of training number their processes. The first speaks for all."""
    return os.environ.get("RANK", "0") == "0" or "MASTER_ADDR" not in os.environ


@contextmanager
def silence() -> Iterator[None]:
    """Nothing is shown but an error that ends the command."""
    logging.getLogger("touchline").setLevel(logging.ERROR)
    with redirect_stdout(io.StringIO()):
        yield
