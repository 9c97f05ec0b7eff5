"""Runs the command line as a user does."""

import subprocess
import sys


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
