"""Progress of long work. The library reports; whoever called it decides what to show."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, float, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def on_progress(listener: Listener) -> Iterator[None]:
    """Call `listener(step, done, total)` for all work inside. It may raise to cancel the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(step: str, done: float, total: float) -> None:
    if listener := _listener.get():
        listener(step, done, total)


def track(items: Iterable[Item], step: str, total: int | None = None) -> Iterator[Item]:
    """Yield `items`, reporting after each. Give `total` where they have no length."""
    count = len(items) if isinstance(items, Sized) else total or 0
    for done, item in enumerate(items, 1):
        yield item
        report(step, done, count)


@contextmanager
def as_part(step: str, number: int, count: int) -> Iterator[list[Exception]]:
    """Report the work inside as one of `count` parts of `step`.

    The list that is given gets what the listener raises, which tells cancelled from failed work.
    """
    listener, raised = _listener.get(), []

    def pass_on(_: str, done: float, total: float) -> None:
        try:
            if listener and done < total:
                listener(step, number + done / total, count)
        except Exception as error:
            raised.append(error)
            raise

    with on_progress(pass_on):
        yield raised
