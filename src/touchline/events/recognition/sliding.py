"""A recogniser's window, slid along a stream of frames. It holds one window's pictures."""

import math
from collections import deque
from contextlib import closing

import numpy as np

from touchline.domain.size import Size
from touchline.domain.span import Span
from touchline.events.recognition.clips import detect_masks
from touchline.events.recognition.recogniser import Recognised, Recogniser
from touchline.media import Footage, Frame, resize
from touchline.media.footage import STAMP_TOLERANCE
from touchline.system.arrays import Arrays

PAPER_STEP, PAPER_RATE = 5, 25.0


class SlidingWindows:
    """Feed it frames of its `size`, in order; then `finish`.

    The first window is centred on `start`. Windows that reach past an end repeat the frame there.

    Args:
        size: The footage's.
        step: The frames from one window to the next.
        rate: Frames a second within a window.
        features: False keeps only the scores, which are far smaller.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        size: Size,
        step: int = PAPER_STEP,
        rate: float = PAPER_RATE,
        start: float = 0.0,
        features: bool = True,
    ) -> None:
        self._recogniser, self._settings = recogniser, recogniser.settings
        self.size = (
            recogniser.detector.best_size(size) if self._settings.masks else self._settings.size
        )
        self._step, self._rate, self._start = step, rate, start
        self._kept = slice(None if features else -len(recogniser.model.card.labels), None)
        self._ticks = 0
        self._pictures: deque[np.ndarray] = deque(maxlen=recogniser.frames)
        self._rows: list[np.ndarray] = []

    def wants(self, time: float) -> bool:
        return time + STAMP_TOLERANCE >= self._start + self._ticks / self._rate

    def add(self, frame: Frame) -> None:
        picture = resize(frame.pixels, self._settings.size)
        if self._settings.masks:
            masks = detect_masks(self._recogniser.detector, frame.pixels, self._settings.side)
            picture = np.concatenate([picture, masks], -1)
        if not self._pictures:
            self._pictures.extend([picture] * self._settings.frames)
        while self.wants(frame.time):
            self._tick(picture)

    def _tick(self, picture: np.ndarray) -> None:
        self._pictures.append(picture)
        self._ticks += 1
        if self._ticks - self._settings.frames // 2 == len(self._rows) * self._step:
            self._rows.append(self._recogniser.look(np.stack(self._pictures))[self._kept].copy())

    def state(self) -> Arrays:
        parts = {"ticks": self._ticks, "pictures": self._pictures, "rows": self._rows}
        return {name: np.array(part) for name, part in parts.items()}

    def restore(self, state: Arrays) -> None:
        self._ticks, self._rows = int(state["ticks"]), list(state["rows"])
        self._pictures = deque(state["pictures"], self._settings.frames)

    def finish(self, end: float) -> tuple[np.ndarray, Recognised]:
        """The middle of each window up to `end`, and what was seen in it."""
        count = math.ceil((end - self._start - STAMP_TOLERANCE) * self._rate / self._step)
        while self._pictures and len(self._rows) < count:
            self._tick(self._pictures[-1])
        times = self._start + np.arange(len(self._rows)) * self._step / self._rate
        return times, self._recogniser.gather(self._rows)


def slide(
    recogniser: Recogniser,
    footage: Footage,
    span: Span | None = None,
    step: int = PAPER_STEP,
    rate: float = PAPER_RATE,
) -> tuple[np.ndarray, Recognised]:
    """`SlidingWindows` over `span`, in a pass of its own."""
    span = (span or footage.span).within(footage.span)
    windows = SlidingWindows(recogniser, footage.size, step, rate, span.start)
    with closing(footage.feed([(windows, windows.size)], span)) as times:
        deque(times, 0)
    return windows.finish(span.end)
