"""Links a replay to the live event that it shows again."""

from collections.abc import Sequence

import numpy as np

from touchline.domain.event import Event
from touchline.domain.labels import SOCCERNET_NAMES

# Seconds from an event to the start of its replay. Goals are shown again many minutes later, and
# a restart that the broadcast missed can fall inside its own replay.
_LAG_EDGES = np.array(
    [-15, -5, 0, 3, 5, 7, 9, 11, 14, 18, 23, 30, 40, 55, 80, 120, 200, 400, 900, 3000]
)
LAGS = len(_LAG_EDGES) - 1

_LABEL_INDEX = {label: index for index, label in enumerate(SOCCERNET_NAMES)}


def lag_bins(lags: np.ndarray) -> np.ndarray:
    return np.searchsorted(_LAG_EDGES[1:-1], lags, "right")


class Linker:
    """Chooses among the events of one recording."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._times = np.array([event.time for event in events])
        self._scores = np.array([event.score for event in events])
        self._labels = np.array([_LABEL_INDEX[event.label] for event in events], int)

    def live_time(self, start: float, labels: np.ndarray, lags: np.ndarray) -> float | None:
        """The time of the event that best fits a replay, or None where none fits.

        Args:
            start: When the replay starts.
            labels: The probability that it shows each label.
            lags: The probability of each bin of lag.
        """
        behind = start - self._times
        bins = lag_bins(behind)
        # The square favours the events that are shown, and links slightly better on validation.
        fit = self._scores**2 * labels[self._labels] * (lags / np.diff(_LAG_EDGES))[bins]
        fit[(behind < _LAG_EDGES[0]) | (behind > _LAG_EDGES[-1])] = 0
        return float(self._times[fit.argmax()]) if fit.max(initial=0) > 0 else None
