"""One function over many items, here or on a cluster. An item that fails does not stop the rest."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from touchline.domain.errors import TouchlineError, cause_of, failure_of
from touchline.system.extras import require_ray_extra
from touchline.system.progress import as_part, report

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    error: Exception

    @property
    def reason(self) -> str:
        """One line. An error that was not raised on purpose is given with its type."""
        expected = isinstance(self.error, TouchlineError | OSError)
        return ("" if expected else f"{type(self.error).__name__}: ") + cause_of(self.error)


def each(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    step: str,
    *,
    ray: str | None = None,
    threads: int = 1,
) -> Generator[tuple[Item, Result | Failure], None, None]:
    """Yield each item with its result, as they finish.

    Args:
        work: For Ray it must be picklable, and safe to repeat: a killed worker's item is redone.
        ray: A Ray cluster's address, or `local` to start one on this machine.
        threads: Items worked on at once, without Ray.
    """
    if not items:
        return
    if ray is not None:
        require_ray_extra()
        from touchline.system.cluster import on_cluster

        results = on_cluster(partial(_attempt, work), items, ray, Failure)
    elif threads > 1:
        results = _in_threads(work, items, threads)
    else:
        results = _in_turn(work, items, step)
    with closing(results):
        for done, result in enumerate(results, 1):
            report(step, done, len(items))
            yield result


def raise_failures(failures: Sequence[Failure], total: int) -> None:
    if failures:
        raise failure_of([failure.reason for failure in failures], total)


def _attempt(work: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return work(item)
    except Exception as error:  # whatever one odd file sets off, the others are still wanted
        return Failure(error)


def _in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> Generator[tuple[Item, Result | Failure], None, None]:
    pool = ThreadPoolExecutor(threads)
    try:
        started = {pool.submit(_attempt, work, item): item for item in items}
        for future in as_completed(started):
            yield started.pop(future), future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _in_turn(
    work: Callable[[Item], Result], items: Sequence[Item], step: str
) -> Generator[tuple[Item, Result | Failure], None, None]:
    for number, item in enumerate(items):
        with as_part(step, number, len(items)) as stopped:
            result = _attempt(work, item)
        if stopped:
            raise stopped[0]
        yield item, result
