"""Runs the command line as a user does, and shares what is slow to make."""

import os
import shutil
import subprocess
import sys

from filelock import FileLock


def command(*words):
    return [sys.executable, "-m", "touchline", *map(str, words)]


def touchline(*words, **options):
    """Run a command that must succeed, and return what it printed."""
    result = subprocess.run(command(*words), capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(*words, **options):
    """Run a command that must fail with one line, and return that line."""
    result = subprocess.run(command(*words), capture_output=True, encoding="utf-8", **options)
    assert result.returncode != 0, result.stdout
    (line,) = result.stderr.splitlines()
    return line


def built_once(tmp_path_factory, name, build):
    """The folder that `build(folder)` makes, once for all workers. Copy it to change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    done = folder.with_name(f"{name}.done")
    with FileLock(folder.with_name(f"{name}.lock")):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            done.touch()
    return folder
