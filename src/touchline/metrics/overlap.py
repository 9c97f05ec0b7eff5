"""How much stretches of time overlap, and thinning out those that say the same thing."""

from collections.abc import Iterable

import numpy as np

from touchline.domain.span import Span


def bounds_of(spans: Iterable[Span]) -> np.ndarray:
    """(spans, 2): start and end."""
    return np.array([(span.start, span.end) for span in spans], float).reshape(-1, 2)


def shared_seconds(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The last axis of both is (start, end). The others broadcast."""
    return np.maximum(np.minimum(a[..., 1], b[..., 1]) - np.maximum(a[..., 0], b[..., 0]), 0)


def span_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union, with shapes as in `shared_seconds`. An empty span gives 0."""
    shared = shared_seconds(a, b)
    union = a[..., 1] - a[..., 0] + b[..., 1] - b[..., 0] - shared
    return shared / np.maximum(union, 1e-12)


def soft_nms(
    bounds: np.ndarray,
    scores: np.ndarray,
    *,
    sigma: float = 0.4,
    most: int | None = None,
    floor: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian soft NMS: take the best span, multiply the others by exp(-IoU^2 / sigma), repeat.

    Args:
        most: Stop after this many.
        floor: Stop when no score is left above this.

    Returns:
        The indices of the spans taken, best first, and their scores when they were taken.
    """
    order = np.argsort(bounds[:, 0], kind="stable")
    bounds, left = bounds[order], scores[order].astype(float)
    # Only the spans between `first` and `last` can overlap a span, which keeps a match cheap.
    first = np.searchsorted(np.maximum.accumulate(bounds[:, 1]), bounds[:, 0], "right")
    last = np.searchsorted(bounds[:, 0], bounds[:, 1])
    taken, kept = [], []
    for _ in range(len(left) if most is None else min(most, len(left))):
        best = int(left.argmax())
        if left[best] <= floor:
            break
        taken.append(best)
        kept.append(left[best])
        near = slice(first[best], last[best])
        left[near] *= np.exp(-(span_iou(bounds[near], bounds[best]) ** 2) / sigma)
        left[best] = 0
    return order[taken], np.array(kept)


def unrepeated(same: np.ndarray) -> np.ndarray:
    """Hard NMS: which items to keep. `same` is (items, items), in order from the best."""
    repeats, kept = np.triu(same, 1), np.ones(len(same), bool)
    for index in np.flatnonzero(repeats.any(1)):
        if kept[index]:
            kept &= ~repeats[index]
    return kept


def runs_of(flags: np.ndarray) -> np.ndarray:
    """(runs, 2): the first index of each run of True, and the index after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
