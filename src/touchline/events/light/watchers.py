"""Take one or two frames a second from a decoding pass, and keep a few kilobytes of each."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from touchline.domain.boxes import Boxes
from touchline.domain.size import Size, at_most, size_of
from touchline.events.light import movement
from touchline.media import Frame
from touchline.system.arrays import Arrays

RATE = 2  # steps a second
NETWORK_RATE = 1  # frames a second for the encoder and the detector, which take most of the time
MOST_PIXELS = 640 * 360
LOWEST_SCORE = 0.15
MOST_WAITING = 3
_EARLY = 0.02  # a frame this little before it is due is on time


def reduced(size: Size) -> Size:
    return at_most(size, MOST_PIXELS)


class Sampler(ABC):
    """Looks at frames in a thread of its own, so that decoding goes on meanwhile.

    Rows go into one growing buffer a name, as thousands of small arrays would scatter the heap.
    """

    def __init__(self, rate: int) -> None:
        self._rate, self._due = rate, 0.0
        self._rows: dict[str, tuple[bytearray, np.dtype, tuple[int, ...]]] = {}
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[tuple[float, Future[Arrays]]] = deque()

    @abstractmethod
    def look(self, pixels: np.ndarray) -> Arrays:
        """The rows to keep of one frame."""

    def wants(self, time: float) -> bool:
        return time >= self._due - _EARLY

    def add(self, frame: Frame) -> None:
        self._due = (math.floor((frame.time + _EARLY) * self._rate) + 1) / self._rate
        self._waiting.append((frame.time, self._thread.submit(self.look, frame.pixels)))
        self._catch_up(MOST_WAITING)

    def _catch_up(self, left: int = 0) -> None:
        while len(self._waiting) > left:
            time, looked = self._waiting.popleft()
            self._extend({"times": np.array([time]), **looked.result()})

    def _extend(self, tables: Arrays) -> None:
        for name, rows in tables.items():
            buffer, _, _ = self._rows.setdefault(name, (bytearray(), rows.dtype, rows.shape[1:]))
            buffer.extend(rows.tobytes())

    def seen(self) -> Arrays:
        """Views of the buffers, which can then grow no more."""
        self._catch_up()
        return {
            name: np.frombuffer(buffer, kind).reshape(-1, *shape)
            for name, (buffer, kind, shape) in self._rows.items()
        }

    def state(self) -> Arrays:
        copies = {name: rows.copy() for name, rows in self.seen().items()}
        return copies | {"due": np.array(self._due)}

    def restore(self, state: Arrays) -> None:
        self._due = float(state["due"])
        self._extend({name: rows for name, rows in state.items() if name != "due"})


class MovementWatcher(Sampler):
    """What stands out from the empty ground, what moves, and how the camera does."""

    def __init__(self) -> None:
        super().__init__(RATE)
        self._count = 0
        self._ground = self._last = np.zeros(0, np.int16)

    def look(self, pixels: np.ndarray) -> Arrays:
        planes = movement.planes_of(pixels)
        ground, last = (self._ground, self._last) if self._count else (planes, planes)
        self._ground, self._last = movement.settled(ground, planes, self._count), planes
        self._count += 1
        standing_out = movement.change(ground, planes)
        return {
            "figures": movement.as_map(standing_out)[None],
            "motion": movement.as_map(movement.change(last, planes))[None],
            "specks": movement.specks(standing_out, planes, ground)[None],
            "pan": movement.pan(last, planes)[None].astype(np.float32),
        }

    def state(self) -> Arrays:
        return super().state() | {"ground": self._ground, "last": self._last}

    def restore(self, state: Arrays) -> None:
        state = dict(state)
        self._ground, self._last = state.pop("ground"), state.pop("last")
        self._count = len(state.get("times", ()))
        super().restore(state)


class LookWatcher(Sampler):
    """The frozen encoder's features."""

    def __init__(self, encode: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(NETWORK_RATE)
        self._encode = encode

    def look(self, pixels: np.ndarray) -> Arrays:
        return {"look": self._encode(pixels)[None].astype(np.float16)}


class BoxWatcher(Sampler):
    """Players, ball and goals, in shares of the picture."""

    def __init__(self, detect: Callable[[np.ndarray, float], Boxes]) -> None:
        super().__init__(NETWORK_RATE)
        self._detect = detect

    def look(self, pixels: np.ndarray) -> Arrays:
        boxes = self._detect(pixels, LOWEST_SCORE).moved(np.divide(1, size_of(pixels)))
        return {
            "counts": np.array([len(boxes)], np.int32),
            "xyxy": boxes.xyxy.astype(np.float16),
            "kind": boxes.kind,
            "score": boxes.score.astype(np.float16),
        }
