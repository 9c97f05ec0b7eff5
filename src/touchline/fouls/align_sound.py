"""The offset and drift between two cameras' clocks, from what both of them heard."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from touchline.domain.span import Span
from touchline.media import Video
from touchline.system.progress import track

SAMPLE_RATE = 8000
HOP, FRAME, BANDS = 80, 256, 16
ONSET_RATE = SAMPLE_RATE / HOP

# Up to this length, waveforms are compared too. They bear more noise, but no drift.
LONGEST_WAVEFORM = 120.0
WINDOW_SECONDS, MOST_WINDOWS = 20.0, 40
SHORTEST_OVERLAP = 1.0
# A few seconds hold so few changes of loudness that unrelated sounds may share them.
TELLING_SECONDS = 8.0
# A rival peak must be further from the best than the echoes of a ground are.
ECHO_SECONDS = 0.25
# Short sounds have few rivals, so a peak is also held against this many standard deviations.
CHANCE_PEAK = 4.0
# Windows agree if they are within a frame of one line, whose slope allows for a 1000/1001 slip.
AGREEMENT_SECONDS, MOST_DRIFT = 0.04, 0.0015
SHORTEST_DRIFT_BASE = 60.0
TRUSTED = 0.35


@dataclass(frozen=True)
class Sync:
    """What the first camera shows at `t`, the other shows at `offset + (1 + drift) * t`.

    Attributes:
        drift: None where the shared stretch is too short to measure it.
        confidence: How far the match stands above its best rival, from 0 to 1. It is no
            probability. Unrelated sounds stay under TRUSTED.
        heard: The stretch of the first camera's time over which the match was found.
    """

    offset: float
    drift: float | None
    confidence: float
    heard: Span

    @property
    def trusted(self) -> bool:
        return self.confidence >= TRUSTED

    def time_in_other(self, time: float) -> float:
        return self.offset + (1 + (self.drift or 0.0)) * time


class _Match(NamedTuple):
    """A stretch of the first camera's time, and how much later the other's clock reads."""

    span: Span
    offset: float
    confidence: float


class Soundtrack:
    """A video's sound, reduced as it streams to what matching needs.

    Attributes:
        onsets: (BANDS, steps): how the loudness of each band changes. This survives other
            microphones, other places in the ground and automatic gain.
        waveform: (1, samples) with a flat spectrum, for short videos only.
    """

    def __init__(self, blocks: Iterable[np.ndarray], duration: float) -> None:
        self.waveform = None
        if duration <= LONGEST_WAVEFORM:
            blocks = [np.hstack([np.zeros(0, np.float32), *blocks])]
            self.waveform = _whitened(blocks[0])[None]
        self.onsets = _onsets(blocks)

    @classmethod
    def read(cls, video: Video) -> "Soundtrack":
        blocks = (block[0] for block in video.sound(rate=SAMPLE_RATE))
        step = f"Listening to {video.path.name}"
        return cls(track(blocks, step, math.ceil(video.duration)), video.duration)


def synchronise(first: Soundtrack, other: Soundtrack) -> Sync:
    """The best match at any offset, however poor: look at its confidence."""
    syncs = [_fit_line(list(_window_matches(first.onsets, other.onsets)))]
    if first.waveform is not None and other.waveform is not None:
        (match,) = _matches([(0, first.waveform)], other.waveform, SAMPLE_RATE)
        syncs.append(_fit_line([match]))
    return max(syncs, key=lambda sync: sync.confidence)


def _window_matches(first: np.ndarray, other: np.ndarray) -> Iterator[_Match]:
    """Look for windows of the shorter sound in the longer. Within one, drift is negligible."""
    swapped = first.shape[1] > other.shape[1]
    short, long = (other, first) if swapped else (first, other)
    size = round(WINDOW_SECONDS * ONSET_RATE)
    count = min(MOST_WINDOWS, math.ceil(short.shape[1] / size))
    starts = np.linspace(0, max(0, short.shape[1] - size), max(1, count)).astype(int).tolist()
    windows = [(start, short[:, start : start + size]) for start in starts]
    for span, offset, confidence in _matches(windows, long, ONSET_RATE):
        if swapped:
            span, offset = span.later_by(offset), -offset
        yield _Match(span, offset, confidence * min(1, span.duration / TELLING_SECONDS) ** 0.5)


def _matches(
    windows: list[tuple[int, np.ndarray]], other: np.ndarray, rate: float
) -> Iterator[_Match]:
    """Where in `other` each window fits best. Windows are equally long, and may hang over."""
    length, total = windows[0][1].shape[1], other.shape[1]
    correlate = _correlator(other, length)
    lags = np.arange(1 - length, total)
    overlap = np.minimum(lags + length, total) - np.maximum(lags, 0)
    # Chance likeness grows with the root of the overlap.
    weight = (overlap >= SHORTEST_OVERLAP * rate) / np.sqrt(np.maximum(overlap, 1))
    for start, window in track(windows, "Matching sound"):
        likeness = correlate(window)
        # A waveform may be recorded upside down.
        peak, confidence = _peak((likeness if len(other) > 1 else abs(likeness)) * weight, rate)
        lag = peak + 1 - length
        shared = Span(0, length).within(Span(-lag, total - lag))
        span = Span((start + shared.start) / rate, (start + shared.end) / rate)
        yield _Match(span, (lag - start) / rate, confidence)


def _correlator(other: np.ndarray, length: int) -> Callable[[np.ndarray], np.ndarray]:
    """Gives a window's likeness to `other` at each lag from 1 - `length` on, summed over rows.

    A long sound is cut into overlapping blocks, so that a window needs no transform of its size.
    """
    lags = length + other.shape[1] - 1
    size = 1 << min(lags + length, 4 * length).bit_length()
    hop = size - length + 1
    padded = np.pad(other, ((0, 0), (length - 1, size)))
    spectra = np.fft.rfft(sliding_window_view(padded, size, axis=1)[:, :lags:hop])

    def correlate(window: np.ndarray) -> np.ndarray:
        product = np.einsum("rbf,rf->bf", spectra, np.fft.rfft(window, size).conj())
        return np.fft.irfft(product, size)[:, :hop].ravel()[:lags]

    return correlate


def _peak(likeness: np.ndarray, rate: float) -> tuple[int, float]:
    if not (likeness > 0).any():
        return 0, 0.0
    best = int(likeness.argmax())
    rivals = likeness[np.abs(np.arange(len(likeness)) - best) > ECHO_SECONDS * rate]
    if not (rivals > 0).any():
        return best, 0.0
    chance = CHANCE_PEAK * np.sqrt(np.mean(rivals[rivals != 0] ** 2))
    return best, max(0.0, float(1 - max(rivals.max(), chance) / likeness[best]))


def _fit_line(matches: list[_Match]) -> Sync:
    """Fit offset and drift to the windows that agree. The others heard something else."""
    times = np.array([match.span.middle for match in matches])
    offsets = np.array([match.offset for match in matches])
    confidences = np.array([match.confidence for match in matches])
    agree = max(_agreeing_sets(times, offsets), key=lambda chosen: confidences[chosen].sum())
    spans = [match.span for match in itertools.compress(matches, agree)]
    heard = Span(min(span.start for span in spans), max(span.end for span in spans))
    times, offsets, confidences = times[agree], offsets[agree], confidences[agree]
    # Any two windows lie on some line, so only a third adds to the confidence.
    if len(times) < 3:
        return Sync(float(offsets[confidences.argmax()]), None, float(confidences.max()), heard)
    confidence = float(1 - np.prod(1 - confidences))
    if np.ptp(times) < SHORTEST_DRIFT_BASE:
        return Sync(float(np.median(offsets)), None, confidence, heard)
    drift, offset = np.polyfit(times, offsets, 1)
    return Sync(float(offset), float(drift), confidence, heard)


def _agreeing_sets(times: np.ndarray, offsets: np.ndarray) -> Iterator[np.ndarray]:
    """For each plausible line through one or two windows, which windows lie on it."""
    for a, b in itertools.combinations_with_replacement(range(len(times)), 2):
        apart = times[b] - times[a]
        drift = (offsets[b] - offsets[a]) / apart if apart else 0.0
        if abs(drift) <= MOST_DRIFT:
            yield np.abs(offsets[a] + drift * (times - times[a]) - offsets) <= AGREEMENT_SECONDS


def _whitened(samples: np.ndarray) -> np.ndarray:
    """Give every frequency and every moment the same weight, so that no hum or bang dominates."""
    if len(samples) < FRAME:
        return samples
    spectrum = np.fft.rfft(samples, size := 1 << len(samples).bit_length())
    level = np.abs(spectrum)
    white = np.fft.irfft(spectrum / (level + 1e-3 * level.mean() + 1e-12), size)[: len(samples)]
    return np.sign(white) * (samples != 0)


def _onsets(blocks: Iterable[np.ndarray]) -> np.ndarray:
    energy = np.vstack([np.zeros((0, BANDS), np.float32), *_band_energies(blocks)])
    if len(energy) < 3:
        return np.zeros((BANDS, 1), np.float32)
    loudness = np.log(energy + 1e-3 * energy.mean(0) + 1e-20).T
    change = loudness[:, 2:] - loudness[:, :-2]
    # Limited, so that one click, or the start of the sound, cannot pass for a match.
    return np.tanh(change / (2 * change.std(1, keepdims=True) + 1e-9))


def _band_energies(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    taper = np.hanning(FRAME).astype(np.float32)
    # From 125 Hz, above the wind's rumble, in bands that widen with the pitch.
    edges = np.geomspace(12, FRAME // 2 + 8, BANDS + 1).astype(int)[:-1] - 8
    waiting = np.zeros(0, np.float32)
    for block in blocks:
        waiting = np.r_[waiting, block]
        if len(waiting) >= FRAME:
            frames = sliding_window_view(waiting, FRAME)[::HOP]
            yield np.add.reduceat(np.abs(np.fft.rfft(frames * taper)) ** 2, edges, axis=1)
            waiting = waiting[len(frames) * HOP :]
