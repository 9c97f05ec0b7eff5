"""Runs a command in a process that can be killed at a chosen line, starved of disk or watched.

Children are forked from a server that has done the imports, so each costs little.
"""

import contextlib
import io
import multiprocessing
import os
import resource
import signal
import sys
from dataclasses import dataclass, field

import psutil

from touchline.cli import main
from touchline.system import checkpoint

SAVING = ("touchline/project/", "touchline/system/output", "touchline/training/run")

_PRELOADED = ("match.analyze", "exchange.export", "reels.highlights", "inspect", "fouls.judge")
_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    ["pytest", "psutil", "touchline.cli"] + [f"touchline.jobs.{job}" for job in _PRELOADED]
)


@dataclass
class Outcome:
    """`error` is the line that the command ended with. `lines` counts those run in `SAVING`."""

    killed: bool = False
    error: str | None = None
    printed: str = ""
    logged: str = ""
    lines: int = 0
    addresses: list = field(default_factory=list)


def run(*words, **conditions):
    return start(*words, **conditions)()


def start(*words, **conditions):
    """Start a command, and return the function that waits for its `Outcome`. See `_command`."""
    ours, theirs = _forks.Pipe(duplex=False)
    arguments = theirs, list(map(str, words)), dict(os.environ)
    process = _forks.Process(target=_command, args=arguments, kwargs=conditions, daemon=True)
    process.start()
    theirs.close()

    def wait():
        with ours, contextlib.suppress(EOFError):
            outcome = ours.recv()
            process.join()
            return outcome
        process.join()
        assert -process.exitcode in (signal.SIGKILL, signal.SIGXFSZ), "it crashed or ran too long"
        return Outcome(killed=True)

    return wait


def kill_at_line(number, outcome):
    """Count the lines that run in `SAVING`, and die outright before the one of this number."""

    def count(frame, event, argument):
        outcome.lines += event == "line"
        if outcome.lines == number:
            os.kill(os.getpid(), signal.SIGKILL)
        return count

    def enter(frame, event, argument):
        return count if any(part in frame.f_code.co_filename for part in SAVING) else None

    sys.settrace(enter)


def _command(
    pipe,
    words,
    environment,
    kill_at=None,
    room=None,
    die_when_full=False,
    capped=False,
    eager=False,
):
    """
    Args:
        kill_at: A line's number, or -1 only to count them.
        room: The bytes that any one file may have.
        die_when_full: Be killed in the middle of the write that passes `room`.
        capped: Have 200 MB more than at the start, and ten seconds of the processor.
        eager: Save a checkpoint at every chance. Otherwise none is, so that the lines are the same.
    """
    os.environ.clear()
    os.environ.update(environment)
    outcome, sys.argv = Outcome(), ["touchline", *words]
    sys.addaudithook(lambda event, details: _keep_to_loopback(event, details, outcome))
    sys.dont_write_bytecode = True
    checkpoint.SECONDS_BETWEEN_SAVES, checkpoint.WORK_FOR_EACH_SAVE = 0 if eager else 1e9, 0
    _limit(resource.RLIMIT_CORE, 0)
    if room is not None:
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if die_when_full else signal.SIG_IGN)
        _limit(resource.RLIMIT_FSIZE, room)
    if capped:
        _limit(resource.RLIMIT_AS, psutil.Process().memory_info().vms + 200_000_000)
        _limit(resource.RLIMIT_CPU, 10)
    if kill_at:
        kill_at_line(kill_at, outcome)
    sys.stdout, sys.stderr = printed, logged = io.StringIO(), io.StringIO()
    try:
        main()
    except SystemExit as ending:
        outcome.error = ending.code or None
    finally:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    outcome.printed, outcome.logged = printed.getvalue(), logged.getvalue()
    pipe.send(outcome)


def _limit(kind, most):
    resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _keep_to_loopback(event, details, outcome):
    """Note each address that is looked up or connected to, and let none but loopback be."""
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        host = details[1][0] if event in ("socket.connect", "socket.sendto") else details[0]
        outcome.addresses.append(host)
        if host != "127.0.0.1":
            raise ConnectionRefusedError(host)
