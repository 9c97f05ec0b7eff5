"""Finds whistles and crowd peaks by rule. No model is involved, so there are no probabilities."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from touchline.cues.spectrum import FREQUENCIES, RATE, STEP_SECONDS, band, decibels, spectra
from touchline.domain.event import Cue, CueKind
from touchline.domain.span import Span, merge
from touchline.media import Footage
from touchline.metrics.overlap import runs_of
from touchline.system.progress import report

WHISTLE_BAND, VOICE_BAND, CROWD_BAND = band(2700, 4700), band(500, 2200), band(300, 3000)
STEADY_STEPS = 5
WHISTLE_DECIBELS, ABOVE_VOICE_DECIBELS = 10.0, 3.0
LONGEST_WHISTLE = 5.0  # a longer tone is a machine's
CROWD_DECIBELS = 6.0
ROAR_SECONDS, USUAL_SECONDS = 2.0, 60.0
SILENCE_DECIBELS = -75.0


def find_cues(footage: Footage) -> list[Cue]:
    """The whistles and crowd peaks of some footage, in order."""
    if not footage.has_sound:
        return []
    levels, tones, steps = [], [], 0
    recent = np.zeros((STEADY_STEPS - 1, len(FREQUENCIES)), np.float32)
    for power in spectra(footage.sound(rate=RATE)):
        levels.append(decibels(power[:, CROWD_BAND].sum(1)))
        prominence = np.concatenate([recent, _prominence(decibels(power))])
        recent = prominence[-len(recent) :]
        tones.append(_whistling(prominence))
        steps += len(power)
        report("Listening", steps * STEP_SECONDS, footage.duration)
    cues = [*_whistles(np.concatenate(tones)), *_crowd_peaks(np.concatenate(levels))]
    return sorted(cues, key=lambda cue: cue.start)


def _prominence(spectrum: np.ndarray) -> np.ndarray:
    """How far each frequency stands above the median of those within 500 Hz."""
    around = sliding_window_view(np.pad(spectrum, ((0, 0), (16, 16)), "edge"), 33, axis=1)
    medians = np.median(around[:, ::4, ::2], axis=2).repeat(4, axis=1)
    return spectrum - medians[:, : spectrum.shape[1]]


def _whistling(prominence: np.ndarray) -> np.ndarray:
    """A whistle holds its pitch, and unlike a held shout it has no harmonics below it."""
    count = len(prominence) - STEADY_STEPS + 1
    steady = np.mean([prominence[step : step + count] for step in range(STEADY_STEPS)], axis=0)
    high, low = steady[:, WHISTLE_BAND].max(1), steady[:, VOICE_BAND].max(1)
    return high * (high > low + ABOVE_VOICE_DECIBELS)


def _whistles(tones: np.ndarray) -> Iterator[Cue]:
    for span, strength in _runs(tones, WHISTLE_DECIBELS, gap=0.4):
        if span.duration <= LONGEST_WHISTLE:
            start = max(0.0, span.start - (STEADY_STEPS - 1) * STEP_SECONDS)
            yield Cue(round(start, 2), round(span.end, 2), CueKind.WHISTLE, strength)


def _crowd_peaks(levels: np.ndarray) -> Iterator[Cue]:
    """A roar is louder than the minute around it, without the pauses that speech has."""
    roar, usual = round(ROAR_SECONDS / STEP_SECONDS), round(USUAL_SECONDS / STEP_SECONDS)
    heard = np.flatnonzero(levels > SILENCE_DECIBELS)
    if len(heard) < 3 * roar:
        return
    # Muted stretches are left out, or the sound's return would be a peak.
    marks = np.arange(0, len(heard), roar)
    medians = [np.median(levels[heard[max(0, m - usual // 2) : m + usual // 2]]) for m in marks]
    around = sliding_window_view(np.pad(levels, roar // 2, "edge"), roar // 2 * 2 + 1)
    held = np.quantile(around, 0.2, axis=1)
    above = held - np.interp(np.arange(len(levels)), heard[marks], medians)
    for span, strength in _runs(above, CROWD_DECIBELS, gap=3.0):
        whole = Span(span.start - 0.6, span.end + 0.6).within(Span(0, len(levels) * STEP_SECONDS))
        yield Cue(round(whole.start, 2), round(whole.end, 2), CueKind.CROWD, strength)


def _runs(values: np.ndarray, least: float, gap: float) -> Iterator[tuple[Span, float]]:
    """The stretches in which `values` reach `least`, each with its highest value."""
    runs = (Span(*pair) for pair in runs_of(values >= least).tolist())
    for steps in merge(runs, gap / STEP_SECONDS):
        peak = float(values[int(steps.start) : int(steps.end)].max())
        yield Span(steps.start * STEP_SECONDS, steps.end * STEP_SECONDS), round(peak, 1)
