"""Windows of the training matches, read from disk, so that memory does not grow with the data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from touchline.domain.span import Span
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.segments import balance
from touchline.events.light.reading import Shape
from touchline.events.light.watchers import RATE

PIECE_STEPS, PIECES = 64, 2
STRETCH = 1.2
AT_EVENTS = 0.5
NO_FOLD = -1


@dataclass(frozen=True)
class Stored:
    """One video's rows in a file: both views, the targets, what is known, and the fold."""

    video: LabelledVideo
    path: Path
    steps: int
    columns: int
    labels: int

    @classmethod
    def write(
        cls,
        video: LabelledVideo,
        path: Path,
        views: np.ndarray,
        shapes: Mapping[str, Shape],
        folds: np.ndarray,
    ) -> "Stored":
        _, steps, columns = views.shape
        parts = [*views, *_targets(video, shapes, np.arange(steps) / RATE), folds[:, None]]
        np.concatenate(parts, 1, dtype=np.float16).tofile(path)
        return cls(video, path, steps, columns, len(shapes))

    def rows(self, first: int = 0, stop: int | None = None) -> np.ndarray:
        width = 2 * self.columns + 3 * self.labels + 1
        count = (self.steps if stop is None else stop) - first
        flat = np.fromfile(self.path, np.float16, count * width, offset=2 * first * width)
        return flat.reshape(count, width)

    def split(self, rows: Tensor) -> dict[str, Tensor]:
        sizes = [2 * self.columns, 2 * self.labels, self.labels, 1]
        views, targets, known, folds = rows.split(sizes, 1)
        return {
            "windows": views.unflatten(1, (2, -1)).transpose(0, 1),
            "targets": targets.unflatten(1, (2, -1)),
            "known": known,
            "folds": folds[:, 0].round(),
        }


def covered(spans: Sequence[Span], times: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(times), bool)
    for span in spans:
        inside[slice(*np.searchsorted(times, [span.start, span.end]))] = True
    return inside


def _targets(video: LabelledVideo, shapes: Mapping[str, Shape], times: np.ndarray) -> np.ndarray:
    """(3, steps, labels): the bell at each moment, the inside of each event, and what is known.

    Outside the reviewed stretches, a tag says only that its own label is there.
    """
    table = np.zeros((3, len(times), len(shapes)), np.float32)
    reviewed = covered(video.known, times)
    for (moment, inside, known), (label, shape) in zip(
        table.transpose(2, 0, 1), shapes.items(), strict=True
    ):
        events = [event for event in video.events if event.label == label]
        for event in events:
            np.maximum(moment, np.exp(-(((times - event.time) / shape.blur) ** 2) / 2), out=moment)
        doubts = covered([event for event in video.doubtful if event.label == label], times)
        inside[:] = covered(events, times)
        known[:] = (reviewed & ~doubts) | (inside > 0) | (moment > 0.1)
    return table


class Windows(Dataset):
    """Random windows, each joined from pieces, so that what happened to follow an event in the
    few training matches is no cue for it. Half the pieces hold an event, of each label as often.
    """

    def __init__(self, stored: Sequence[Stored], labels: Sequence[str], count: int) -> None:
        self._stored, self._count = stored, count
        events = [(n, e) for n, s in enumerate(stored) for e in s.video.events if e.label in labels]
        known = [(number, span) for number, one in enumerate(stored) for span in one.video.known]
        reach = 0.35 * PIECE_STEPS / RATE
        around = [(n, min(e.start, e.time - reach), max(e.end, e.time + reach)) for n, e in events]
        self._places = np.array(around + [(n, span.start, span.end) for n, span in known])
        lengths = np.array([span.duration for _, span in known])
        chances = AT_EVENTS * balance([[event.label] for _, event in events])
        self._odds = np.concatenate([chances, (1 - AT_EVENTS) * lengths / lengths.sum()]).cumsum()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        return self._stored[0].split(torch.cat([self._piece() for _ in range(PIECES)]))

    def _piece(self) -> Tensor:
        which, where, pace = torch.rand(3, dtype=torch.float64).tolist()
        number, start, end = self._places[np.searchsorted(self._odds[:-1], which)]
        stored, stride = self._stored[int(number)], STRETCH ** (2 * pace - 1)
        middle = (start + where * (end - start)) * RATE
        steps = middle + stride * (np.arange(PIECE_STEPS) - PIECE_STEPS / 2)
        inside = steps.clip(0, stored.steps - 1)
        first = math.floor(inside[0])
        rows = torch.from_numpy(stored.rows(first, math.ceil(inside[-1]) + 1))
        piece = rows[(inside - first).round().astype(int)].float()
        piece[abs(inside - steps) > 0.5] = 0  # before the recording or after it, nothing is known
        return piece
