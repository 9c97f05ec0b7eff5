"""From an edit to events and replays, with a network that is either exported or in training."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import numpy as np

from touchline.broadcast.links import Linker
from touchline.broadcast.peaks import Peaks, find_peaks
from touchline.broadcast.timeline import STRIDE, Edit, describe
from touchline.domain.event import Event, Replay
from touchline.domain.labels import SOCCERNET_NAMES
from touchline.domain.span import Span
from touchline.models.probabilities import sigmoid, softmax

LIKELY = 0.5

_FAINTEST_REPLAY = 0.05
_MARGIN = 16  # empty seconds at each end, as the network saw them in training
# The seconds worth watching before and after an event.
_USUAL_SPAN = (6.0, 6.0)
_SPANS = {
    "goal": (12.0, 10.0),
    "penalty": (8.0, 8.0),
    "shot-on-target": (9.0, 5.0),
    "shot-off-target": (9.0, 5.0),
    "offside": (8.0, 4.0),
    "corner": (5.0, 9.0),
    "direct-free-kick": (5.0, 8.0),
    "substitution": (8.0, 10.0),
    "yellow-card": (12.0, 6.0),
    "red-card": (12.0, 10.0),
    "second-yellow-card": (12.0, 10.0),
}

EventNetwork = Callable[[np.ndarray], Sequence[np.ndarray]]
Calibration = Mapping[str, Sequence[float]]
UNCALIBRATED = dict.fromkeys(SOCCERNET_NAMES, (1.0, 0.0, 0.0))


class Reading:
    """What the network makes of one recording."""

    def __init__(self, edit: Edit, network: EventNetwork) -> None:
        self._edit, self._span = edit, Span(float(edit.bounds[0]), float(edit.bounds[-1]))
        seconds = int(np.ceil(self._span.duration))
        rows = np.arange(-_MARGIN, -(-seconds // STRIDE) * STRIDE + _MARGIN)
        times = self._span.start + rows + 0.5
        inside = slice(_MARGIN, _MARGIN + max(1, edit.covers(times).sum()))
        outputs = network(describe(edit, times)[None])
        self._times = times[inside]
        self._heat, self._replay, self._linked, self._lags = (part[0, inside] for part in outputs)

    def peaks(self) -> dict[str, Peaks]:
        """Each label's likely events, placed on the recording's clock."""
        found = map(find_peaks, sigmoid(self._heat.astype(float)).T)
        return {
            label: Peaks(self._times[0] + places, evidence)
            for label, (places, evidence) in zip(SOCCERNET_NAMES, found, strict=True)
        }

    def events(self, calibration: Calibration) -> list[Event]:
        events = []
        for label, (times, evidence) in self.peaks().items():
            before, after = _SPANS.get(label, _USUAL_SPAN)
            times = times.clip(self._span.start, self._span.end)
            starts = (times - before).clip(self._span.start)
            ends = (times + after).clip(max=self._span.end)
            rows = np.stack([starts, ends, times, sigmoid(evidence @ calibration[label])], axis=1)
            events += [Event(start, end, label, time, p) for start, end, time, p in rows.tolist()]
        return sorted(events, key=lambda event: event.time)

    def replays(self, events: Sequence[Event]) -> list[Replay]:
        """Each shot that may be a replay. Likely ones in a row share a link to one of `events`."""
        bounds, scores = self._edit.bounds.tolist(), self._shot_scores().tolist()
        linker, replays = Linker(events), []
        for likely, run in groupby(range(len(scores)), lambda shot: scores[shot] >= LIKELY):
            shots = [shot for shot in run if scores[shot] >= _FAINTEST_REPLAY]
            link = self._link(bounds[shots[0]], bounds[shots[-1] + 1], linker) if likely else None
            replays += [Replay(bounds[i], bounds[i + 1], scores[i], link) for i in shots]
        return replays

    def _link(self, start: float, end: float, linker: Linker) -> float | None:
        rows = self._rows(start, end)
        labels, lags = (softmax(part[rows]).mean(axis=0) for part in (self._linked, self._lags))
        return linker.live_time(start, labels, lags)

    def _shot_scores(self) -> np.ndarray:
        bounds = self._edit.bounds
        totals = np.concatenate([[0], self._replay[:, 0].cumsum(dtype=float)])
        areas = np.diff(np.interp(bounds - bounds[0], np.arange(len(totals)), totals))
        lengths = np.diff(bounds)
        return sigmoid(areas / np.maximum(lengths, 1e-6)) * (lengths > 0)

    def _rows(self, start: float, end: float) -> slice:
        """The seconds of a span; at least one."""
        first, last = np.searchsorted(self._times, [start, end])
        first = min(first, len(self._times) - 1)
        return slice(first, max(last, first + 1))
