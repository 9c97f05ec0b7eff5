"""Take two frames a second from a decoding pass, and keep a few kilobytes of each."""

import math
from collections.abc import Callable

import numpy as np

from touchline.domain.boxes import Boxes, Size
from touchline.events.light import movement
from touchline.media import Frame
from touchline.objects.scaling import scaled, size_of
from touchline.system.checkpoint import Arrays

RATE = 2  # steps a second
MOST_PIXELS = 640 * 360
LOWEST_SCORE = 0.15
_EARLY = 0.02  # a frame this little before a step is that step's


class _Stepper:
    """Gathers rows in one growing buffer a name, as thousands of small arrays would scatter."""

    def __init__(self) -> None:
        self._due = 0.0
        self._rows: dict[str, tuple[bytearray, np.dtype, tuple[int, ...]]] = {}

    def wants(self, time: float) -> bool:
        return time >= self._due - _EARLY

    def _keep(self, time: float, **rows: np.ndarray) -> None:
        self._due = (math.floor((time + _EARLY) * RATE) + 1) / RATE
        self._extend({"times": np.array([time]), **rows})

    def _extend(self, tables: Arrays) -> None:
        for name, rows in tables.items():
            buffer, _, _ = self._rows.setdefault(name, (bytearray(), rows.dtype, rows.shape[1:]))
            buffer.extend(rows.tobytes())

    def seen(self) -> Arrays:
        """Views of the buffers, which can then grow no more."""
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


class PlayWatcher(_Stepper):
    """The encoder's features, and what moves where."""

    def __init__(self, encode: Callable[[np.ndarray], np.ndarray], size: Size) -> None:
        super().__init__()
        self.size = scaled(size, min(1.0, math.sqrt(MOST_PIXELS / math.prod(size))))
        self._encode, self._count = encode, 0
        self._ground = self._last = np.zeros(0, np.int16)

    def add(self, frame: Frame) -> None:
        planes = movement.planes_of(frame.pixels)
        if not self._count:
            self._ground = self._last = planes
        standing_out = movement.change(self._ground, planes)
        self._keep(
            frame.time,
            look=self._encode(frame.pixels)[None].astype(np.float16),
            figures=movement.as_map(standing_out)[None],
            motion=movement.as_map(movement.change(self._last, planes))[None],
            specks=movement.specks(standing_out, planes, self._ground)[None],
            pan=movement.pan(self._last, planes)[None].astype(np.float32),
        )
        self._ground = movement.settled(self._ground, planes, self._count)
        self._last, self._count = planes, self._count + 1

    def state(self) -> Arrays:
        return super().state() | {"ground": self._ground, "last": self._last}

    def restore(self, state: Arrays) -> None:
        state = dict(state)
        self._ground, self._last = state.pop("ground"), state.pop("last")
        self._count = len(state.get("times", ()))
        super().restore(state)


class BoxWatcher(_Stepper):
    """Players, ball and goals, in shares of the picture."""

    def __init__(self, detect: Callable[[np.ndarray, float], Boxes]) -> None:
        super().__init__()
        self._detect = detect

    def add(self, frame: Frame) -> None:
        boxes = self._detect(frame.pixels, LOWEST_SCORE).moved(np.divide(1, size_of(frame.pixels)))
        self._keep(
            frame.time,
            counts=np.array([len(boxes)], np.int32),
            xyxy=boxes.xyxy.astype(np.float16),
            kind=boxes.kind,
            score=boxes.score.astype(np.float16),
        )
