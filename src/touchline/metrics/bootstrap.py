"""Intervals for scores on small test sets."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Estimate:
    """A score and its 95% interval. A format such as `.2f` applies to all three numbers."""

    value: float
    low: float
    high: float

    def __format__(self, style: str) -> str:
        return f"{self.value:{style}} ({self.low:{style}}-{self.high:{style}})"


def bootstrap(
    statistic: Callable[[np.ndarray], float],
    groups: int | Sequence[Hashable],
    *,
    rounds: int = 1000,
    seed: int = 0,
) -> Estimate:
    """Score all items, and find the percentile interval by drawing groups with replacement.

    Args:
        statistic: Scores the items at some indices, which may repeat. It may give NaN for a
            draw that it cannot score, and that draw is left out.
        groups: The number of items, or the group of each where items are not independent.
    """
    numbers: dict[Hashable, int] = {}
    names = range(groups) if isinstance(groups, int) else groups
    group_of = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    items, count = np.arange(len(group_of)), len(numbers)
    draws = np.random.default_rng(seed).integers(count, size=(rounds, count))
    times_drawn = (np.bincount(draw, minlength=count) for draw in draws)
    scores = [statistic(items.repeat(times[group_of])) for times in times_drawn]
    low, high = np.nanpercentile(scores, (2.5, 97.5))
    return Estimate(float(statistic(items)), float(low), float(high))
