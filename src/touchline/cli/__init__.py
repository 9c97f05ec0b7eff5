"""The command line. Commands import their jobs when they run, so that starting is quick."""

import signal
import sys

from touchline.cli import (
    broadcast,
    exchange,
    fouls,
    inspection,
    match,
    model_info,
    mvfoul,
    objects,
    shots,
)
from touchline.cli.app import app
from touchline.cli.terminal import reporting
from touchline.domain.errors import TouchlineError

__all__ = [
    "broadcast",
    "exchange",
    "fouls",
    "inspection",
    "main",
    "match",
    "model_info",
    "mvfoul",
    "objects",
    "shots",
]


def main() -> None:
    # A polite kill unwinds as Ctrl-C does, so that drafts are cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with reporting():
            app(prog_name="touchline")
    except (TouchlineError, OSError) as error:
        sys.exit("error: " + " ".join(_cause(error).splitlines()))


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
