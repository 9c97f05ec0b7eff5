"""The errors that a user can put right. Each message is one line that names the cause."""

from collections.abc import Collection, Sequence


class TouchlineError(Exception):
    """The root of every error that Touchline raises on purpose."""


class MediaError(TouchlineError):
    """A video or picture cannot be read."""


class DataError(TouchlineError):
    """A data set or label file is not what its format says."""


class ModelError(TouchlineError):
    """A model is missing, damaged or made for another task."""


class ProjectError(TouchlineError):
    """A project cannot be opened or changed as asked."""


class ConflictError(ProjectError):
    """The project has been changed elsewhere since it was read."""


def check_choice(what: str, name: str, choices: Collection[str]) -> None:
    if name not in choices:
        raise TouchlineError(f"unknown {what} {name!r}; choose from {', '.join(choices)}")


def cause_of(error: Exception) -> str:
    """An error's message as one line. The system's errors start with their file, as ours do."""
    named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
    return " ".join((named or str(error)).splitlines())


def failure_of(reasons: Sequence[str], total: int, most_shown: int = 10) -> TouchlineError:
    """The error that ends work in which some of `total` items failed."""
    distinct = list(dict.fromkeys(reasons))
    shown = "; ".join(distinct[:most_shown]) + "; ..." * (len(distinct) > most_shown)
    return TouchlineError(f"{len(reasons)} of {total} failed: {shown}")
