"""Fills a timeline from a recogniser, whose window is slid over the whole recording."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from touchline.domain.errors import ModelError
from touchline.domain.event import Event, Replay
from touchline.domain.shot import Shot
from touchline.domain.span import Span
from touchline.events.recognition.recogniser import Recogniser
from touchline.events.recognition.sliding import SlidingWindows
from touchline.events.spotter import Findings, Viewing, Watchers
from touchline.metrics.overlap import runs_of
from touchline.models import Model

STEPS_A_WINDOW, NEIGHBOURS = 8, 2
LIVE_PART = 0.75  # of a window, about its middle, that must be free of replays
LIKELY, FAINTEST = 0.5, 0.02


class ClipSpotter:
    """A model for events finds those, and one for replays finds replays.

    A window is as long as the segments that the model learnt from, so that play moves in it as
    it did there.
    """

    every_frame = True

    def __init__(self, model: Model, viewing: Viewing) -> None:
        recogniser, footage = Recogniser(model, viewing.detector), viewing.footage
        self._settings, self._labels = recogniser.settings, recogniser.labels
        if not (window := self._settings.window):
            raise ModelError(
                f"{model.folder}: gives features, and knows no events; train events takes it as "
                "--weights"
            )
        self._window, self._span = window, footage.span
        step, rate = math.ceil(recogniser.frames / STEPS_A_WINDOW), recogniser.frames / window
        size = footage.size
        self._windows = SlidingWindows(recogniser, size, step, rate, features=False)

    def watchers(self) -> Watchers:
        return {"clips": (self._windows, self._windows.size)}

    def finish(self, shots: Sequence[Shot]) -> Findings:
        times, seen = self._windows.finish(self._span.end)
        if seen.highlight is not None:
            return Findings(replays=tuple(self._replays(times, seen.highlight, shots)))
        outside = partial(self._events, times, seen.scores)
        return replace(outside(()), outside=outside)

    def _events(self, times: np.ndarray, seen: np.ndarray, replays: Sequence[Replay]) -> Findings:
        """SoccerDB gives a replay its event's labels, so windows that show one do not count."""
        live = np.ones(len(times), bool)
        for replay in replays:
            live &= abs(times - replay.middle) > (replay.duration + self._window * LIVE_PART) / 2
        scores = dict(zip(self._labels, seen.T, strict=True))
        events = [
            self._event(label, middle, score)
            for label in self._settings.bounds
            for middle, score in _peaks(times, _agreed(scores[label], live), self._window)
        ]
        events.sort(key=lambda event: event.time)
        likely = tuple(event for event in events if (event.score or 0) >= LIKELY)
        return Findings(likely, tuple(events), labels=tuple(self._settings.bounds))

    def _event(self, label: str, middle: float, score: float) -> Event:
        before, after = self._settings.bounds[label]
        time = middle + (before - after) / 2
        span = Span(time - before, time + after).within(self._span)
        return Event(span.start, span.end, label, min(max(time, span.start), span.end), score)

    def _replays(
        self, times: np.ndarray, scores: np.ndarray, shots: Sequence[Shot]
    ) -> Iterator[Replay]:
        """Windows blur the ends of a replay, so each goes to the nearest cut, if one is near."""
        cuts = np.array([shot.start for shot in shots] + [self._span.end])
        edges = np.array([0, *(times[1:] + times[:-1]) / 2, self._span.end])
        last = 0.0
        for first, stop in runs_of(scores >= LIKELY):
            ends = edges[[first, stop]]
            nearest = cuts[np.abs(cuts - ends[:, None]).argmin(1)]
            start, end = np.where(abs(nearest - ends) < self._window / 2, nearest, ends).tolist()
            if end > (start := max(start, last)):
                yield Replay(start, last := end, float(scores[first:stop].mean()))


def _agreed(scores: np.ndarray, live: np.ndarray) -> np.ndarray:
    """The mean of the live windows that show each moment; a single one is easily mistaken."""
    total, count = (
        sliding_window_view(np.pad(values, NEIGHBOURS), 2 * NEIGHBOURS + 1).sum(1)
        for values in (scores * live, live)
    )
    return live * total / count.clip(1)


def _peaks(times: np.ndarray, scores: np.ndarray, window: float) -> Iterator[tuple[float, float]]:
    """The middle and the height of each rise. One event shows in the windows all around it."""
    left = scores.copy()
    while (height := float(left.max(initial=0))) >= FAINTEST:
        top = int(left.argmax())
        high = (left >= height / 2) & (abs(times - times[top]) <= window * 1.5)
        runs = np.cumsum(~high)
        own = high & (runs == runs[top])
        middle = float(np.average(times[own], weights=left[own]))
        left[own | (abs(times - middle) < window)] = 0
        yield middle, height
