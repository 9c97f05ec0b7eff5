"""Where networks run. The caller chooses once, and every network made inside follows."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from touchline.domain.errors import check_choice

DEVICES = ("auto", "cpu", "cuda")
# In the environment, the choice reaches other threads and the processes that load examples.
VARIABLE = "TOUCHLINE_DEVICE"


def chosen_device(name: str = "auto") -> str:
    """`name`, or where that is `auto`, the choice that stands."""
    if name == "auto":
        name = os.environ.get(VARIABLE) or name
    check_choice("device", name, DEVICES)
    return name


@contextmanager
def on_device(name: str) -> Iterator[None]:
    """Run the networks that are loaded inside the block, in any thread, on `cpu` or `cuda`.

    `auto` leaves an outer choice standing; without one, it takes a GPU where there is one.
    """
    before = os.environ.get(VARIABLE, "")
    os.environ[VARIABLE] = chosen_device(name)
    try:
        yield
    finally:
        os.environ[VARIABLE] = before


def in_training(name: str) -> AbstractContextManager[None]:
    """Training on `cuda` asks that of torch alone: ONNX Runtime uses a GPU only if it can."""
    return on_device("auto" if name == "cuda" else name)
