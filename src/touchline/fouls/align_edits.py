"""Finds the edits in a second or two of thumbnails, quickly enough to run on every view."""

from itertools import pairwise

import numpy as np

# Not `np.random`: NumPy imports that at first use, which can fail when threads do it at once.
from numpy.random import default_rng

# Colour distances, between neighbours and over five pictures, that mean an edit.
ABRUPT_CHANGE, GRADUAL_CHANGE = 0.27, 0.65
# Half way through a dissolve, the picture lies near the line between an earlier and a later one,
# and has half their detail. Slow motion does the first and a fast pan the second, but not both.
DISSOLVE_LAGS = (3, 5, 7)
LEAST_BLEND, MOST_BEND, MOST_DETAIL = 6.0, 0.5, 0.7
NOISE = 4.0


def uncut_runs(pixels: np.ndarray) -> list[range]:
    """The runs of (pictures, height, width, 3) bytes, at about 25 a second, that hold no edit.

    A plain cut parts two runs. The pictures of a dissolve or a logo belong to none.
    """
    if not len(pixels):
        return []
    colours = _colour_roots(pixels)
    step = np.r_[0, _distance(colours, 1), 0]
    cuts = np.flatnonzero(step[1:-1] > np.maximum(ABRUPT_CHANGE, 2.5 * (step[:-2] + step[2:]) / 2))
    runs = []
    for start, stop in pairwise([0, *(cuts + 1).tolist(), len(pixels)]):
        edited = _recoloured(colours[start:stop]) | _blended(pixels[start:stop])
        edges = start + np.flatnonzero(np.diff(np.r_[0, ~edited, 0])).reshape(-1, 2)
        runs += [range(*pair) for pair in edges.tolist()]
    return runs


def _recoloured(colours: np.ndarray) -> np.ndarray:
    """Which pictures are part of a change in colour that no camera's movement brings."""
    edit = _distance(colours, 1) > ABRUPT_CHANGE
    edit[2:-2] |= _distance(colours, 5) > GRADUAL_CHANGE
    return np.r_[False, edit] | np.r_[edit, False]


def _blended(pixels: np.ndarray) -> np.ndarray:
    """Which pictures are part of a dissolve."""
    pictures = pixels.astype(np.float32)
    detail = np.add(*((np.diff(pictures, axis=axis) ** 2).mean((1, 2, 3)) for axis in (1, 2)))
    detail += NOISE
    blended = np.zeros(len(pixels), bool)
    for lag in DISSOLVE_LAGS:
        around = (detail[: -2 * lag] + detail[2 * lag :]) / 2
        for middle in lag + np.flatnonzero(detail[lag:-lag] < MOST_DETAIL * around):
            before, between, after = pictures[[middle - lag, middle, middle + lag]]
            change, bend = after - before, between - (before + after) / 2
            # By the median, so that a caption that fades is no dissolve.
            if np.median(abs(change)) > LEAST_BLEND and bend.std() < MOST_BEND * change.std():
                blended[middle - lag // 2 : middle + lag // 2 + 1] = True
    return blended


def _distance(colours: np.ndarray, lag: int) -> np.ndarray:
    return np.linalg.norm(colours[lag:] - colours[:-lag], axis=1)


def _colour_roots(pixels: np.ndarray) -> np.ndarray:
    """The square roots of each picture's shares of 64 colours in its top, middle and bottom."""
    height, width = pixels.shape[1:3]
    # Dithered, or a slight change of exposure would move a whole pitch into the next colour.
    dither = default_rng(0).integers(-24, 25, pixels.shape[1:], np.int16)
    levels = np.clip(pixels + dither, 0, 255) >> 6
    bins = levels @ np.array([16, 4, 1]) + 64 * (3 * np.arange(height) // height)[:, None]
    counts = [np.bincount(picture.ravel(), minlength=3 * 64) for picture in bins]
    return np.sqrt(np.array(counts) / (width * height))
