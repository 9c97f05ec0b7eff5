"""A recording's sound, as a few levels a step."""

import math
from itertools import pairwise

import numpy as np

from touchline.cues import spectrum
from touchline.cues.listener import WHISTLE_BAND
from touchline.events.light.watchers import RATE
from touchline.media import Footage

_EDGES = 60, 250, 600, 1300, 2700, 4700, 8000
_BANDS = [spectrum.band(*pair) for pair in pairwise(_EDGES)]
LEVELS = len(_BANDS) + 2
SILENCE = -110.0


def sound_levels(footage: Footage) -> np.ndarray:
    """(steps, LEVELS) decibels: each band, the loudest moment, and the purest whistle."""
    steps = math.ceil(footage.duration * RATE)
    if not footage.has_sound:
        return np.full((steps, LEVELS), SILENCE, np.float32)
    batches = spectrum.spectra(footage.sound(rate=spectrum.RATE))
    powers = np.concatenate([*map(_powers, batches), np.zeros((1, LEVELS))])
    starts = (np.arange(steps) - 0.5) / RATE / spectrum.STEP_SECONDS
    firsts = starts.round().astype(int).clip(0, len(powers) - 1)
    counts = np.diff(firsts, append=len(powers)).clip(1)
    means = np.add.reduceat(powers[:, : len(_BANDS)], firsts) / counts[:, None]
    peaks = np.maximum.reduceat(powers[:, len(_BANDS) :], firsts)
    return spectrum.decibels(np.hstack([means, peaks])).clip(SILENCE).astype(np.float32)


def _powers(power: np.ndarray) -> np.ndarray:
    high = power[:, WHISTLE_BAND]
    purity = high.max(1) / (np.median(high, axis=1) + 1e-12)
    return np.column_stack([*(power[:, band].sum(1) for band in _BANDS), power.sum(1), purity])
