"""Turns a stream of frames into shots."""

from array import array

import numpy as np

from touchline.broadcast.changes import THUMBNAIL
from touchline.broadcast.framing import FRAMING_SIZE, FramingModel
from touchline.broadcast.logos import settle
from touchline.broadcast.transitions import TransitionFinder
from touchline.domain.shot import Framing, Shot, Transition
from touchline.domain.span import Span
from touchline.media import Footage, Frame, resize
from touchline.models import Model, open_model
from touchline.system.progress import report

SHORTEST_STEP = 0.03  # faster video is thinned to about 30 frames a second
FRAMING_STEP = 0.5
FRAMING_BATCH = 32
# Below this, decoding every frame costs little and gives cuts to the frame.
QUICK_FROM_SECONDS = 60.0


class ShotFinder:
    """Give it frames in order, of any size, at about ten a second or more; then `finish`."""

    def __init__(self, model: Model | None = None) -> None:
        model = model or open_model("shots")
        self._transitions, self._framing = TransitionFinder(model), FramingModel(model)
        self._last = -np.inf
        self._waiting: list[np.ndarray] = []
        self._framing_times, self._wide = array("d"), array("f")

    def wants(self, time: float) -> bool:
        return time - self._last >= SHORTEST_STEP

    def add(self, frame: Frame) -> None:
        self._last, pixels = frame.time, resize(frame.pixels, FRAMING_SIZE)
        self._transitions.add(frame.time, resize(pixels, THUMBNAIL))
        if not self._framing_times or frame.time - self._framing_times[-1] >= FRAMING_STEP:
            self._framing_times.append(frame.time)
            self._waiting.append(pixels)
            if len(self._waiting) == FRAMING_BATCH:
                self._judge_framing()

    def finish(self, end: float, start: float = 0.0) -> list[Shot]:
        """Shots that cover the time from `start` to `end` without gaps."""
        self._judge_framing()
        found = [(round(time, 3), kind) for time, kind in settle(self._transitions.finish())]
        endings = [*((t, kind) for t, kind in found if start < t < end), (end, Transition.CUT)]
        shots = []
        for time, kind in endings:
            shots.append(Shot(start, time, self._view(Span(start, time)), kind))
            start = time
        return shots

    def state(self) -> dict[str, np.ndarray]:
        """All that it has seen so far, for `restore`."""
        return self._transitions.state() | {
            "last": np.array(self._last),
            "waiting": np.array(self._waiting),
            "framing_times": np.array(self._framing_times),
            "wide": np.array(self._wide),
        }

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._transitions.restore(state)
        self._last, self._waiting = float(state["last"]), list(state["waiting"])
        self._framing_times = array("d", state["framing_times"].tolist())
        self._wide = array("f", state["wide"].tolist())

    def _judge_framing(self) -> None:
        self._wide.extend(self._framing.wide_probability(self._waiting).tolist())
        self._waiting.clear()

    def _view(self, span: Span) -> Framing:
        """Frames near the ends count less, as they may be part of a transition."""
        times, wide = np.asarray(self._framing_times), np.asarray(self._wide)
        weights = np.clip(np.minimum(times - span.start, span.end - times) + 0.05, 0, 0.5)
        if not weights.any():
            weights = np.arange(len(times)) == np.abs(times - span.middle).argmin()
        return Framing.WIDE if np.average(wide, weights=weights) > 0.5 else Framing.CLOSE


def find_shots(
    footage: Footage, span: Span | None = None, model: Model | None = None
) -> list[Shot]:
    """The shots of some footage, or of a span of it, on the footage's clock."""
    span = (span or footage.span).within(footage.span)
    finder = ShotFinder(model)
    for time in footage.feed([(finder, FRAMING_SIZE)], span, span.duration > QUICK_FROM_SECONDS):
        report("Finding shots", time - span.start, span.duration)
    return finder.finish(span.end, span.start) if span.duration else []
