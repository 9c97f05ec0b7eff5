"""What is settled before the network learns: the scale, each label's shape, and the folds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from touchline.domain.event import Event
from touchline.events.data.labelled import LabelledVideo
from touchline.events.data.splits import by_match
from touchline.events.light.reading import Shape
from touchline.events.light.sequence import Described, Scaling
from touchline.events.light.watchers import RATE
from touchline.training.light.examples import NO_FOLD, covered

LOOK_COLUMNS = 48
FOLDS = 3
CONSTANT = 1e-3
SHORTEST_SIDE = 0.5  # seconds; a tag without a length would overlap nothing
BLUR_SHARE, BLURS = 0.12, (1.0, 6.0)


class Columns(NamedTuple):
    scaling: Scaling
    groups: list[int]


def fit_scaling(recordings: Iterable[Described]) -> Columns:
    """The look keeps its principal components. What never varied is silenced for good."""
    products, moments = np.zeros(()), np.zeros(())
    for described in recordings:
        rows = np.concatenate(list(described.groups.values()), 2, dtype=np.float32)
        rows, look = rows.reshape(-1, rows.shape[2]), described.look.astype(np.float32)
        products = products + look.T @ look
        moments = moments + np.stack([(rows**power).sum(0, float) for power in range(3)])
        groups = [group.shape[2] for group in described.groups.values()]
    count, total, squares = moments
    mean = total / count
    deviation = np.sqrt((squares / count - mean**2).clip(0))
    scale = (deviation > CONSTANT) / (deviation + 0.02)
    arrays = (_components(products / (count[0] / 2)), mean, scale)
    return Columns(Scaling(*(a.astype(np.float32) for a in arrays)), [LOOK_COLUMNS, *groups])


def _components(covariance: np.ndarray) -> np.ndarray:
    deviations = np.sqrt(np.diag(covariance))
    scale = 1 / (deviations + 0.3 * deviations.mean() + CONSTANT)
    variances, directions = np.linalg.eigh(covariance * np.outer(scale, scale))
    variances, directions = variances[-LOOK_COLUMNS:], directions[:, -LOOK_COLUMNS:]
    return scale[:, None] * directions / np.sqrt(variances + variances.mean() + CONSTANT)


def shape_of(events: Sequence[Event]) -> Shape:
    """Medians, as a few tags are cut short by the recording's ends or trimmed by hand."""
    sides = np.array([(event.time - event.start, event.end - event.time) for event in events])
    sides[sides.sum(1) < SHORTEST_SIDE] = SHORTEST_SIDE
    logs = np.log1p(sides.clip(0))
    usual = np.median(logs, axis=0)
    deviation = np.quantile(abs(logs - usual), 0.8, axis=0) / 1.28  # that of a normal curve
    lead, lag = np.column_stack([usual, deviation]).round(4).tolist()
    blur = np.clip(BLUR_SHARE * np.expm1(usual).sum(), *BLURS)
    return Shape(lead=lead, lag=lag, blur=round(float(blur), 2))


class Folds:
    """Holds out whole matches where two are reviewed, and otherwise thirds of the one."""

    def __init__(self, videos: Sequence[LabelledVideo]) -> None:
        reviewed = [match for match in by_match(videos) if any(video.known for video in match)]
        self.by_match = len(reviewed) > 1
        self._folds = {v: n % FOLDS for n, match in enumerate(reviewed) for v in match}

    def of(self, video: LabelledVideo, steps: int) -> np.ndarray:
        if self.by_match or video not in self._folds:
            return np.full(steps, self._folds.get(video, NO_FOLD))
        so_far = covered(video.known, np.arange(steps) / RATE).cumsum()
        return so_far * FOLDS // (so_far[-1] + 1)
