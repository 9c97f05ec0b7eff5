"""Runs a function on a Ray cluster, contacting nothing but that cluster."""

import functools
import logging
import os
import pickle
import socket
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from unittest import mock
from urllib.parse import urlsplit

from touchline.domain.errors import TouchlineError, cause_of
from touchline.system.device import chosen_device, on_device

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_TO_ANSWER = 20
RETRIES = 3  # of an item whose worker was killed
WORKERS_ON_A_GPU = 4  # each spends most of its time decoding
_SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On any system, this keeps what we start on loopback, and stops Ray from finding its own
    # address by aiming a socket at a public name server. Joining a cluster needs neither.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # it would upload the current folder, videos and all
}
_LOCAL = {
    "include_dashboard": False,
    "object_store_memory": 256 << 20,  # videos and results travel as files
    "resources": {"TPU": 0},  # Ray would ask a cloud's metadata server about any that it found
    "_system_config": {"enable_metrics_collection": False},
}


def on_cluster(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    address: str,
    lost: Callable[[Exception], Result],
) -> Generator[tuple[Item, Result], None, None]:
    """Yield each item with its result, as they finish. `lost` stands in where none came back."""
    with _connected(address) as ray:
        device = chosen_device()
        if device == "cuda" and not ray.cluster_resources().get("GPU"):
            raise TouchlineError(f"--device cuda: the Ray cluster at {address} has no GPU")
        task = ray.remote(num_gpus=(device == "cuda") / WORKERS_ON_A_GPU, max_retries=RETRIES)(_run)
        packed = ray.put(pickle.dumps(work))
        waiting = {task.remote(packed, item, device): item for item in items}
        try:
            while waiting:
                for ready in ray.wait(list(waiting))[0]:
                    try:
                        result = ray.get(ready)
                    except ray.exceptions.RayError as error:
                        result = lost(TouchlineError(f"a Ray worker failed: {_last_line(error)}"))
                    yield waiting.pop(ready), result
        finally:
            for unfinished in waiting:
                ray.cancel(unfinished)


def _last_line(error: Exception) -> str:
    """Ray puts a worker's traceback before the cause."""
    return str(error).strip().rpartition("\n")[2]


def _run(packed: bytes, item: object, device: str) -> object:
    with on_device(device):
        return _unpacked(packed)(item)


@functools.lru_cache(1)
def _unpacked(packed: bytes) -> Callable:
    """A worker loads its networks once, not for each item. The bytes are `on_cluster`'s own."""
    return pickle.loads(packed)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Ray, connected for the block. A connection that the caller has made is used as it is."""
    os.environ.update(_SWITCHES)
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        _connect(ray, address)
        yield ray
    finally:
        ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    options = _LOCAL if address == "local" else {}
    # Even with the dashboard and the statistics off, the dashboard's process starts, and asks
    # three clouds' metadata servers where it is. No setting stops that, so it is not started.
    no_dashboard = mock.patch("ray._private.node.Node.start_api_server")
    # Ray read the switch already if the caller imported it.
    on_loopback = mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
    try:
        with no_dashboard, on_loopback:
            _check_reachable(ray, address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (OSError, RuntimeError, ValueError, ImportError) as error:
        raise TouchlineError(f"--ray {address}: {cause_of(error)}") from error


def _check_reachable(ray: Any, address: str) -> None:
    """Given a wrong port, Ray would go on trying for many minutes."""
    if "://" in address:  # its client gives up by itself
        return
    if head := ray._private.services.canonicalize_bootstrap_address(address):
        place = urlsplit(f"//{head}")
        socket.create_connection((place.hostname, place.port or 0), SECONDS_TO_ANSWER).close()
