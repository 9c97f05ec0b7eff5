"""The command line. Commands import their jobs when they run, so that starting is quick."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

from touchline.cli.app import app
from touchline.cli.terminal import is_first_process, reporting, silence
from touchline.domain.errors import TouchlineError, cause_of

# In the order of --help.
_MODULES = (
    *("match", "highlights", "exchange", "review", "fouls", "ruling", "alignment", "objects"),
    *("inspection", "mvfoul", "events", "localisation", "broadcast", "models"),
)


def main() -> None:
    # A polite kill unwinds as Ctrl-C does, so that drafts are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        # Windows gives a pipe its ANSI code page, which lacks the letters of most names.
        sys.stdout.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # spares the exit a search for garbage in every library
    _register_commands(next(iter(sys.argv[1:]), ""))
    try:
        with _flushing(), reporting() if is_first_process() else silence():
            app(prog_name="touchline")
    except BrokenPipeError:  # its reader, such as `head`, has seen enough
        sys.exit(1)
    except (TouchlineError, OSError) as error:
        sys.exit(f"error: {cause_of(error)}")


def _register_commands(wanted: str) -> None:
    """Importing a module registers its commands. Those after the wanted one are not needed."""
    for name in _MODULES:
        import_module(f"touchline.cli.{name}")
        known = app.registered_commands
        if wanted in (one.name or getattr(one.callback, "__name__", None) for one in known):
            return


@contextmanager
def _flushing() -> Iterator[None]:
    """Left to the exit, a write that fails would end in Python's own complaint."""
    try:
        yield
    finally:
        try:
            print(end="", flush=True)
        except OSError:
            with suppress(OSError):
                sys.stdout.close()
            raise
