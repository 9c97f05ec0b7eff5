"""Turns a stream of frames into tracks. It keeps boxes and kit colours, and no pictures."""

import itertools
from array import array
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from touchline.domain.boxes import NONE, Boxes, Kind
from touchline.domain.size import Size, size_of
from touchline.domain.span import Span
from touchline.media import Frame
from touchline.objects.ball import follow_ball
from touchline.objects.detector import MIN_SCORE, Detector
from touchline.objects.kits import kits_of
from touchline.objects.linking import fill_gaps, link_players
from touchline.objects.teams import with_teams
from touchline.objects.tracks import Tracks, rows_by

FAINTEST = 0.08  # a box that is too faint to report may still carry a track on
MOST_BALLS = 4
SHORTEST_TRACK = 0.12  # seconds
FRAMES_A_BLOCK = 200


class ObjectTracker:
    """Feed it frames in order, all of one size; then `finish`.

    Args:
        size: The size of picture that the boxes are given in.
        rate: The most frames a second to look at. None looks at all.
    """

    def __init__(
        self,
        detector: Detector,
        size: Size,
        rate: float | None = None,
        min_score: float = MIN_SCORE,
    ) -> None:
        self._detector, self._size, self._min_score = detector, size, min_score
        self._step, self._due = 1 / rate if rate else 0.0, -np.inf
        self._times = array("d")
        self._boxes, self._kits = [Boxes.of()], [np.zeros((0, 6), np.float16)]
        self._waiting: list[np.ndarray] = []
        self._thread = ThreadPoolExecutor(1)
        self._working: Future[None] = Future()
        self._working.set_result(None)

    def wants(self, time: float) -> bool:
        return time >= self._due - 0.001 and not (self._times and time <= self._times[-1])

    def add(self, frame: Frame) -> None:
        if not self.wants(frame.time):
            return
        on_time = frame.time - self._due < self._step
        self._due = (self._due if on_time else frame.time) + self._step
        self._times.append(frame.time)
        self._waiting.append(frame.pixels)
        if len(self._waiting) == self._detector.batch:
            self._hand_over()

    def _hand_over(self) -> None:
        """The detector works on one batch in its thread while the caller decodes the next."""
        self._working.result()
        pictures, self._waiting = self._waiting, []
        self._working = self._thread.submit(self._look, pictures, len(self._times) - len(pictures))

    def _catch_up(self) -> None:
        if self._waiting:
            self._hand_over()
        self._working.result()

    def _look(self, pictures: list[np.ndarray], first: int) -> None:
        found = self._detector.each(pictures, min(FAINTEST, self._min_score))
        for number, (pixels, boxes) in enumerate(zip(pictures, found, strict=True), first):
            self._keep(pixels, boxes, number)

    def _keep(self, pixels: np.ndarray, boxes: Boxes, number: int) -> None:
        ball = boxes.kind == Kind.BALL
        boxes = boxes[~ball | (ball.cumsum() <= MOST_BALLS)].having(frame=number)
        self._kits.append(kits_of(pixels, boxes))
        self._boxes.append(boxes.moved(np.divide(self._size, size_of(pixels))))
        if (number + 1) % FRAMES_A_BLOCK == 0:  # small arrays are mostly overhead
            last = slice(-FRAMES_A_BLOCK, None)
            self._boxes[last] = [Boxes.join(self._boxes[last])]
            self._kits[last] = [np.concatenate(self._kits[last])]

    def state(self) -> dict[str, np.ndarray]:
        """All that it has seen so far, for `restore`."""
        self._catch_up()
        own = {"due": np.array(self._due), "times": np.array(self._times)}
        return own | {"kits": np.concatenate(self._kits)} | Boxes.join(self._boxes).columns()

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._due, self._times = float(state["due"]), array("d", state["times"].tolist())
        self._boxes = [Boxes(**{name: state[name] for name in Boxes.of().columns()})]
        self._kits = [state["kits"]]

    def finish(self, shots: Sequence[Span] = ()) -> Tracks:
        """Link the boxes, starting afresh with each of `shots`, and split the teams."""
        self._catch_up()
        times, found = np.array(self._times), Boxes.join(self._boxes)
        kits = np.concatenate(self._kits)
        cuts = np.searchsorted(times, [shot.start - 0.001 for shot in shots[1:]])
        edges = np.searchsorted(found.frame, [0, *cuts, len(times)])
        numbers, balls, count = np.full(len(found), NONE), [], 1
        for first, stop in itertools.pairwise(edges):
            rows = np.arange(first, stop)
            for kind in (Kind.PLAYER, Kind.GOAL):
                own = rows[found.kind[rows] == kind]
                for track in self._tracks(found[own], kits[own], times):
                    numbers[own[track]], count = count, count + 1
            ball = follow_ball(found[rows].only(Kind.BALL), times, self._min_score)
            balls.append(ball.having(track=ball.track + count))
            count += ball.track.max(initial=-1) + 1
        found, kept = found.having(track=numbers), found.score >= self._min_score
        people = kept & (found.kind == Kind.PLAYER)
        players, colours = with_teams(found[people], kits[people])
        hidden = fill_gaps(players, times)
        hidden = hidden[hidden.score >= self._min_score]
        boxes = Boxes.join([players, hidden, *balls, found[kept].only(Kind.GOAL)])
        return Tracks(self._size, times, boxes[np.argsort(boxes.frame, kind="stable")], colours)

    @staticmethod
    def _tracks(boxes: Boxes, kits: np.ndarray, times: np.ndarray) -> list[np.ndarray]:
        """The rows of each track. A flicker gets no number, unless the shot is as short."""
        numbers, when = link_players(boxes, kits, times), times[boxes.frame]
        shortest = min(SHORTEST_TRACK, np.ptp(when)) if len(when) else 0
        linked = (rows for rows in rows_by(numbers) if numbers[rows[0]] != NONE)
        return [rows for rows in linked if np.ptp(when[rows]) >= shortest]


def in_a_still(detector: Detector, pixels: np.ndarray, min_score: float) -> Tracks:
    """One picture's boxes, with teams but without track numbers."""
    found = detector(pixels, min_score)
    people = found.only(Kind.PLAYER)
    players, colours = with_teams(people, kits_of(pixels, people))
    boxes = Boxes.join([players, found[found.kind != Kind.PLAYER]])
    return Tracks(size_of(pixels), np.zeros(1), boxes, colours)
