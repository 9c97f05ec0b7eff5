"""Finds the places where a stream of thumbnails may pass from one shot to the next."""

import itertools
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from touchline.broadcast.changes import halve, measure_changes
from touchline.domain.shot import Transition
from touchline.models import Model, Network
from touchline.models.probabilities import softmax

TRANSITIONS_FILE = "transitions.onnx"
KINDS = tuple(Transition)  # the network's classes, after "none"

WINDOW = 640
MARGIN = 64  # frames at a window's ends that lack context, and are judged in the next
SUSPECT = 0.1
BRIDGED_SECONDS = 0.25


@dataclass
class Candidate:
    """A run of frames that may be one transition.

    Attributes:
        chances: For each frame, the probability of each of `KINDS`.
        pictures: Each frame, tiny, to compare with other candidates.
        before, after: The same for the shots on either side.
    """

    before: np.ndarray
    after: np.ndarray
    times: list[float] = field(default_factory=list)
    chances: list[np.ndarray] = field(default_factory=list)
    pictures: list[np.ndarray] = field(default_factory=list)

    @property
    def confidence(self) -> float:
        return float(np.sum(self.chances, 1).max())

    @property
    def kind(self) -> Transition:
        return KINDS[np.max(self.chances, 0).argmax()]

    def chance_of(self, kind: Transition) -> float:
        return float(np.max(self.chances, 0)[KINDS.index(kind)])

    def time_as(self, kind: Transition) -> float:
        """A cut's first new frame, or the middle of a gradual transition."""
        if kind is Transition.CUT:
            return self.times[np.argmax(self.chances, 0)[KINDS.index(kind)]]
        return float(np.average(self.times, weights=np.sum(self.chances, 1) ** 2))


class TransitionFinder:
    """Takes thumbnails one by one and holds only a window of them."""

    def __init__(self, model: Model) -> None:
        self._network = Network(model.file(TRANSITIONS_FILE), threads=1, small=True)
        self._times: list[float] = []
        self._thumbnails: list[np.ndarray] = []
        self._judged = 1  # the first frame cannot start a second shot
        self._candidates: list[Candidate] = []
        self._judging: Future[None] | None = None

    def add(self, time: float, thumbnail: np.ndarray) -> None:
        self._times.append(time)
        self._thumbnails.append(thumbnail)
        if len(self._times) == WINDOW:
            self._judge(WINDOW - MARGIN)
            del self._times[: -2 * MARGIN], self._thumbnails[: -2 * MARGIN]
            self._judged = MARGIN

    def finish(self) -> list[Candidate]:
        if len(self._times) > 1:
            self._judge(len(self._times))
        return self._found()

    def state(self) -> dict[str, np.ndarray]:
        found = self._found()
        return {
            "times": np.array(self._times),
            "thumbnails": np.array(self._thumbnails),
            "judged": np.array(self._judged),
            "sides": np.array([(one.before, one.after) for one in found]),
            "run_edges": np.cumsum([0, *(len(one.times) for one in found)]),
            "run_times": np.array([time for one in found for time in one.times]),
            "run_chances": np.array([row for one in found for row in one.chances]),
            "run_pictures": np.array([row for one in found for row in one.pictures]),
        }

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._times, self._thumbnails = state["times"].tolist(), list(state["thumbnails"])
        self._judged = int(state["judged"])
        runs = itertools.starmap(slice, itertools.pairwise(state["run_edges"]))
        self._candidates = [
            Candidate(
                before,
                after,
                state["run_times"][run].tolist(),
                list(state["run_chances"][run]),
                list(state["run_pictures"][run]),
            )
            for (before, after), run in zip(state["sides"], runs, strict=True)
        ]

    def _found(self) -> list[Candidate]:
        if self._judging:
            self._judging.result()
        return self._candidates

    def _judge(self, stop: int) -> None:
        """In a thread that ends with the window, or the decoder would stand still meanwhile."""
        self._found()
        window = list(self._times), np.stack(self._thumbnails), range(self._judged, stop)
        thread = ThreadPoolExecutor(1)
        self._judging = thread.submit(self._search, *window)
        thread.shutdown(wait=False)

    def _search(self, times: list[float], thumbnails: np.ndarray, judged: range) -> None:
        (logits,) = self._network(measure_changes(thumbnails)[None])
        chances, found = softmax(logits[0].T)[:, 1:], self._candidates
        for index in np.flatnonzero(chances.sum(1) > SUSPECT).tolist():
            if index not in judged:
                continue
            after = _tiny(thumbnails, index + 2)
            if not found or times[index] - found[-1].times[-1] > BRIDGED_SECONDS:
                found.append(Candidate(_tiny(thumbnails, index - 2), after))
            found[-1].times.append(times[index])
            found[-1].chances.append(chances[index].copy())
            found[-1].pictures.append(_tiny(thumbnails, index))
            found[-1].after = after


def _tiny(thumbnails: np.ndarray, index: int) -> np.ndarray:
    thumbnail = thumbnails[min(max(index, 0), len(thumbnails) - 1)]
    return halve(halve(thumbnail.transpose(2, 0, 1).astype(float))).astype(np.uint8).ravel()
