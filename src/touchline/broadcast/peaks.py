"""Gathers the network's density of events into single events."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BLUR = 2.0  # seconds: the network learns each event as a bell of this deviation and of height 1

_REACH = 15
_OFFSETS = np.arange(-_REACH, _REACH + 1)
_BELL = np.exp(-0.5 * (_OFFSETS / BLUR) ** 2)
_NEARNESS = 1 - abs(_OFFSETS) / 20
_SMALLEST = 0.005
_ROUNDS = 3


class Peaks(NamedTuple):
    """Likely events, in order.

    Attributes:
        places: Seconds from the first row.
        evidence: For each, what calibration weighs: log-odds by mass, log height, and 1.
    """

    places: np.ndarray
    evidence: np.ndarray


def find_peaks(heat: np.ndarray) -> Peaks:
    """One label's events, from its probability at each second.

    Editing often tells surely that something happened, but only roughly when, so a peak's height
    undersells it. Each peak also takes up to one event's worth of the density around it, nearest
    first. Later rounds find the events in what is left.
    """
    density = np.pad(heat / _BELL.sum(), _REACH)
    found = []
    for _ in range(_ROUNDS):
        tops = _summits(np.convolve(density, _BELL, "valid"))
        around = tops[:, None] + _REACH + _OFFSETS
        taken = _nearest_unit(density[around])
        np.subtract.at(density, around, taken)
        density = density.clip(0)
        heights = taken @ _BELL
        found.append([tops + (taken * _BELL) @ _OFFSETS / heights, taken @ _NEARNESS, heights])
    peaks = np.concatenate(found, axis=1)
    peaks = peaks[:, peaks[1] >= _SMALLEST]
    places, masses, heights = peaks[:, np.argsort(peaks[0])]
    odds = masses / (1.01 - masses)
    return Peaks(places, np.stack([np.log(odds), np.log(heights), np.ones(len(odds))], axis=1))


def _summits(values: np.ndarray) -> np.ndarray:
    """Where `values` is highest within reach; the first place, where several are level."""
    windows = sliding_window_view(np.pad(values, _REACH), len(_OFFSETS))
    rising = np.flatnonzero((values > _SMALLEST / 4) & (values > windows[:, _REACH - 1]))
    return rising[windows[rising].argmax(axis=1) == _REACH]


def _nearest_unit(windows: np.ndarray) -> np.ndarray:
    """The part of each window, from its middle outwards, that sums to at most 1."""
    outwards = np.argsort(abs(_OFFSETS), kind="stable")
    totals = windows[:, outwards].cumsum(axis=1).clip(max=1)
    return np.diff(totals, axis=1, prepend=0)[:, np.argsort(outwards)]
