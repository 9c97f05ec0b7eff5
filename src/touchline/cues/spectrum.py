"""Sound as a row of short spectra, made as it streams by."""

from collections.abc import Iterable, Iterator

import numpy as np

RATE = 16_000
WINDOW, WINDOWS_A_STEP = 512, 2
STEP_SECONDS = WINDOW * WINDOWS_A_STEP / RATE
FREQUENCIES = np.fft.rfftfreq(WINDOW, 1 / RATE)

_BATCH_SAMPLES = 20 * RATE
_TAPER = (np.hanning(WINDOW) / WINDOW).astype(np.float32)


def spectra(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Turn blocks of mono samples into batches of (steps, frequencies) power."""
    step, waiting = WINDOW * WINDOWS_A_STEP, [np.zeros(0, np.float32)]
    for block in blocks:
        waiting.append(block[0])
        if sum(map(len, waiting)) >= _BATCH_SAMPLES:
            samples = np.concatenate(waiting)
            waiting = [samples[len(samples) // step * step :]]
            yield _power(samples)
    yield _power(np.concatenate(waiting))


def _power(samples: np.ndarray) -> np.ndarray:
    steps = len(samples) // (WINDOW * WINDOWS_A_STEP)
    windows = samples[: steps * WINDOW * WINDOWS_A_STEP].reshape(steps, WINDOWS_A_STEP, WINDOW)
    return (np.abs(np.fft.rfft(windows * _TAPER)) ** 2).mean(1)


def band(low: float, high: float) -> slice:
    return slice(*np.searchsorted(FREQUENCIES, [low, high]).tolist())


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-12)
