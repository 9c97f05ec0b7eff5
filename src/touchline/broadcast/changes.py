"""How each thumbnail differs from those before it: what the transition network reads.

The network sees these measures, never the pictures, so it cannot learn one league's look or logo.
"""

import numpy as np

THUMBNAIL = (64, 36)
LAGS = (1, 2, 4, 8, 16, 32)
MOTION_LAGS = (1, 3)
COLOUR_LEVELS = 8

_TO_YUV = np.array([[0.3, -0.17, 0.5], [0.59, -0.33, -0.42], [0.11, 0.5, -0.08]], np.float32) / 255
_WINDOW = np.sqrt(np.outer(np.hanning(38)[1:-1], np.hanning(66)[1:-1])).astype(np.float32)


def measure_changes(thumbnails: np.ndarray) -> np.ndarray:
    """Turn (frames, 36, 64, 3) RGB bytes into (measures, frames) floats of about unit size."""
    pictures = np.moveaxis(thumbnails.astype(np.float32) @ _TO_YUV, 3, 1)
    small = np.ascontiguousarray(halve(pictures))
    tiny, colours = halve(small), _colour_shares(small)
    measures = _looks(pictures[:, 0], tiny)
    for lag in LAGS:
        measures += _differences(tiny, colours, lag)
    for lag in LAGS[:-1]:
        measures += _passing_through(small if lag <= 4 else tiny, colours, lag)
    spectra = _whitened_spectra(pictures[:, 0])
    for lag in MOTION_LAGS:
        measures += _after_motion(spectra, small, lag)
    return np.stack(measures).astype(np.float32)


def halve(pictures: np.ndarray) -> np.ndarray:
    rows = pictures[..., 0::2, :] + pictures[..., 1::2, :]
    return (rows[..., 0::2] + rows[..., 1::2]) / 4


def _earlier(values: np.ndarray, lag: int) -> np.ndarray:
    return values[np.maximum(np.arange(len(values)) - lag, 0)]


def _log(values: np.ndarray, floor: float = 0.002) -> np.ndarray:
    return np.log(values / floor + 1) / 2 - 1


def _mean(values: np.ndarray) -> np.ndarray:
    return values.reshape(len(values), -1).mean(1)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(second), -1))


def _colour_shares(pictures: np.ndarray) -> np.ndarray:
    """The root of each colour's share of the picture."""
    count, levels = len(pictures), COLOUR_LEVELS
    scale = np.array([1, 2.2, 2.2], np.float32)[:, None, None] * levels
    offset = np.array([0, 0.5, 0.5], np.float32)[:, None, None] * levels
    y, u, v = np.clip(pictures * scale + offset, 0, levels - 1).astype(np.int32).swapaxes(0, 1)
    bins = (np.arange(count)[:, None, None] * levels + y) * levels**2 + u * levels + v
    counts = np.bincount(bins.ravel(), minlength=count * levels**3).reshape(count, -1)
    return np.sqrt(counts.astype(np.float32) / y[0].size)


def _looks(luma: np.ndarray, tiny: np.ndarray) -> list[np.ndarray]:
    """Brightness, contrast, detail and green. Detail dips in a dissolve; a flash lifts the rest."""
    across, down = np.diff(luma, axis=2), np.diff(luma, axis=1)
    levels = [
        _mean(tiny[:, 0]),
        tiny[:, 0].std((1, 2)),
        np.sqrt(_dot(across, across) / across[0].size),
        np.sqrt(_dot(down, down) / down[0].size),
        _mean(np.abs(tiny[:, 1:])),
    ]
    logs = [_log(level) for level in levels]
    green = _mean((tiny[:, 1] < -0.01) & (tiny[:, 2] < 0.01))
    return [green, *logs, *(np.tanh(20 * (log - _earlier(log, 1))) for log in logs)]


def _differences(tiny: np.ndarray, colours: np.ndarray, lag: int) -> list[np.ndarray]:
    before = _earlier(tiny, lag)
    change = tiny - before
    by_place = np.sort(np.abs(change).sum(1).reshape(len(tiny), -1), 1)
    now, then = (luma - luma.mean((1, 2), keepdims=True) for luma in (tiny[:, 0], before[:, 0]))
    return [
        _log(1 - np.minimum(_dot(colours, _earlier(colours, lag)), 1)),
        _log(by_place[:, by_place.shape[1] // 4]),
        _log(by_place.mean(1)),
        _log(_mean(np.abs(change.mean(3)))),  # by rows, which a pan leaves alone
        _log(_mean(np.abs(change[:, 1:].mean((2, 3)))), 0.0005),
        _dot(now, then) / np.sqrt(_dot(now, now) * _dot(then, then) + 1e-6),
    ]


def _passing_through(pictures: np.ndarray, colours: np.ndarray, lag: int) -> list[np.ndarray]:
    """Whether the picture `lag` ago lies between its neighbours, or has colours of its own."""
    middle = _earlier(pictures, lag)
    step_out = pictures - middle
    step_in = _earlier(step_out, lag)
    energy = _dot(step_out, step_out)
    straightness = _dot(step_in, step_out) / np.sqrt(energy * _earlier(energy, lag) + 1e-6)
    shares = colours * colours
    foreign = np.maximum(_earlier(shares, lag) - shares - _earlier(shares, 2 * lag), 0).sum(1)
    return [2 * straightness, _log(foreign, 0.01)]


def _whitened_spectra(luma: np.ndarray) -> np.ndarray:
    spectra = np.fft.rfft2((luma - luma.mean((1, 2), keepdims=True)) * _WINDOW)
    return spectra / (np.abs(spectra) + 0.01)


def _after_motion(spectra: np.ndarray, small: np.ndarray, lag: int) -> list[np.ndarray]:
    """Follow the camera by phase correlation, and measure what is left of the change."""
    count, (width, height) = len(small), THUMBNAIL
    surface = np.fft.irfft2(spectra * _earlier(spectra, lag).conj()).reshape(count, -1)
    down, across = np.divmod(surface.argmax(1), width)
    down = (down + height // 2) % height - height // 2
    across = (across + width // 2) % width - width // 2
    margin = ((0, 0), (0, 0), (height // 4,) * 2, (width // 4,) * 2)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(small, margin, "edge"), small.shape[2:], (2, 3)
    )
    top, left = height // 4 - (down / 2).astype(int), width // 4 - (across / 2).astype(int)
    moved = windows[_earlier(np.arange(count), lag), :, top, left]
    by_place = np.sort(halve(np.abs(small - moved).sum(1)).reshape(count, -1), 1)
    return [
        np.log(np.maximum(surface.max(1), 0.02)) + 1.5,
        _log(np.hypot(down, across), 0.5),
        *(_log(by_place[:, round(share * by_place.shape[1])]) for share in (0.15, 0.5, 0.85)),
    ]
