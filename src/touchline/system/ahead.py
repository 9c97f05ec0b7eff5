"""Lets decoding go on while a network works."""

import contextvars
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")

_END: Any = object()


def ahead(items: Iterable[Item], count: int = 2) -> Generator[Item, None, None]:
    """Yield `items`, while a thread makes the next `count`. Its errors are raised in their turn."""
    source, context, thread = iter(items), contextvars.copy_context(), ThreadPoolExecutor(1)

    def make() -> Item:
        return context.run(next, source, _END)

    try:
        coming = deque(thread.submit(make) for _ in range(count))
        while (item := coming.popleft().result()) is not _END:
            coming.append(thread.submit(make))
            yield item
    finally:
        thread.shutdown(cancel_futures=True)
        if isinstance(source, Generator):
            source.close()
