"""Reads the network's two curves for each label as events.

One curve peaks at the moment of an event; the other is high from its start to its end.
"""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from touchline.domain.event import Event
from touchline.events.light.watchers import RATE
from touchline.metrics.overlap import soft_nms
from touchline.models.probabilities import sigmoid

FAINTEST = 0.003
UNCALIBRATED = (1.0, 0.5, 0.0)
_DEVIATIONS = np.linspace(-3, 3, 49)
_SUREST, _FALL = 6.0, 2.0  # in log-odds
_CURVE_WEIGHT = 0.5  # of a second of the curve, against the tags' usual length


class Shape(BaseModel):
    """What is usual for one label.

    Attributes:
        lead, lag: The mean and deviation of log(1 + seconds) before and after the moment.
        blur: The deviation, in seconds, of the bell that the network learns for the moment.
        calibration: The weights that turn a candidate's evidence into log-odds.
    """

    lead: tuple[float, float]
    lag: tuple[float, float]
    blur: float
    calibration: tuple[float, float, float] = UNCALIBRATED


class Candidates(NamedTuple):
    times: np.ndarray
    bounds: np.ndarray
    evidence: np.ndarray

    def events(self, label: str, calibration: tuple[float, float, float]) -> list[Event]:
        scores = sigmoid(self.evidence @ calibration).round(6).tolist()
        rows = zip(self.bounds.round(2).tolist(), self.times.round(2).tolist(), scores, strict=True)
        return [Event(start, end, label, time, score) for (start, end), time, score in rows]


def find_candidates(
    moment: np.ndarray, inside: np.ndarray, shape: Shape, duration: float
) -> Candidates:
    """From one label's logits at each step."""
    times, heights = _peaks(sigmoid(moment.astype(float)), shape.blur * RATE)
    times = times.clip(max=np.floor(duration * 100) / 100)
    edges = (np.arange(len(inside) + 1) - 0.5) / RATE
    area = np.concatenate([[0], np.cumsum(inside.clip(-_SUREST, _SUREST), dtype=float)]) / RATE

    # A doubtful event ends where the curve falls away from it, though that is low all along.
    level = (np.interp(times * RATE, np.arange(len(inside)), inside) - _FALL).clip(-_SUREST + 1, 0)

    def bound(usual: tuple[float, float], direction: int) -> np.ndarray:
        """Tags with a set lead and lag have no deviation, so the curve cannot move their ends."""
        tried = times[:, None] + direction * np.expm1(usual[0] + usual[1] * _DEVIATIONS).clip(0)
        above = np.interp(tried, edges, area) - level[:, None] * tried
        fit = _CURVE_WEIGHT * direction * above - _DEVIATIONS**2 / 2
        return tried[np.arange(len(times)), fit.argmax(1)]

    bounds = np.column_stack([bound(shape.lead, -1), bound(shape.lag, 1)])
    bounds = bounds.clip(0, np.floor(duration * 100) / 100)
    kept, heights = soft_nms(bounds, heights, floor=FAINTEST)
    times, bounds = times[kept], bounds[kept]
    filled = np.diff(np.interp(bounds, edges, area))[:, 0] / np.diff(bounds)[:, 0].clip(0.5)
    odds = np.log(heights / (1.001 - heights))
    return Candidates(times, bounds, np.column_stack([odds, filled, np.ones(len(kept))]))


def _peaks(chances: np.ndarray, blur: float) -> tuple[np.ndarray, np.ndarray]:
    """The time and height of each summit. Its time is the centre of the mass around it."""
    offsets = np.arange(-(reach := round(2 * blur)), reach + 1)
    bell = np.exp(-((offsets / blur) ** 2))
    smooth = np.convolve(np.pad(chances, reach, "edge"), bell / bell.sum(), "valid")
    before, after = np.pad(smooth, 1)[:-2], np.pad(smooth, 1)[2:]
    tops = np.flatnonzero((smooth > before) & (smooth >= after) & (smooth > FAINTEST))
    around = np.pad(chances, reach)[tops[:, None] + reach + offsets] ** 2
    return (tops + around @ offsets / around.sum(1).clip(1e-12)) / RATE, smooth[tops]
