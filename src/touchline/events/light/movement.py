"""What moves in a picture, found without a model, so that it works on any kit, ground or height."""

import numpy as np
from PIL import Image

GRID = 18, 32  # rows and columns of every map of the picture
SPECKS = 4
CONTRAST = 24  # of 255, in the colour that differs most
SPECK_SPACE = 64  # a ball lies alone in a square whose side is this part of the picture's width
_PIXELS_TRIED = 200
_GLIMPSE = 128, 72
_TAPER = np.outer(*map(np.hanning, _GLIMPSE[::-1])).astype(np.float32)


def planes_of(pixels: np.ndarray) -> np.ndarray:
    """(3, height, width), in which differences have room."""
    return pixels.transpose(2, 0, 1).astype(np.int16, order="C")


def settled(ground: np.ndarray, planes: np.ndarray, count: int) -> np.ndarray:
    """The empty ground after one more picture: a running median, which is quick at first."""
    most = max(1, 64 // (count + 1))
    return ground + (planes - ground).clip(-most, most)


def change(before: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """How much each pixel differs, past `CONTRAST`. A cloud or a new exposure counts for none."""
    difference = planes - before
    overall = np.median(difference[:, ::8, ::8].reshape(3, -1), axis=1).astype(np.int16)
    return (np.abs(difference - overall[:, None, None]).max(0) - CONTRAST).clip(0)


def as_map(changed: np.ndarray) -> np.ndarray:
    """Bytes: the root of the share of each cell that has changed."""
    shares = _averaged((changed > 0).astype(np.float32), GRID[::-1])
    return np.rint(255 * np.sqrt(shares)).astype(np.uint8)


def specks(changed: np.ndarray, planes: np.ndarray, ground: np.ndarray) -> np.ndarray:
    """(SPECKS, 3): x, y and strength of small, bright, lone things. One may be the ball."""
    height, width = changed.shape
    seen, behind = (picture.min(0).ravel() for picture in (planes, ground))
    places = np.flatnonzero((changed.ravel() > 0) & (seen > behind))
    strength = (seen[places] - behind[places]) / 255 * seen[places] / 255
    if len(places) > _PIXELS_TRIED:
        brightest = np.argpartition(-strength, _PIXELS_TRIED)[:_PIXELS_TRIED]
        places, strength = places[brightest], strength[brightest]
    rows, columns = np.divmod(places, width)
    reach = max(3, width // SPECK_SPACE // 2)
    steps = np.arange(-reach, reach + 1)
    around = changed[
        (rows[:, None, None] + steps[:, None]).clip(0, height - 1),
        (columns[:, None, None] + steps).clip(0, width - 1),
    ]
    ring = np.maximum.outer(abs(steps), abs(steps)) > reach / 2
    upright = ring & (abs(steps) <= reach / 3)  # a white shirt has a head above it, and legs below
    strength = strength / (1 + 4 * sum((around[:, near] > 0).mean(1) for near in (ring, upright)))
    found = np.zeros((SPECKS, 3), np.float32)
    for speck in found[: len(strength)]:
        best = strength.argmax()
        speck[:] = (columns[best] + 0.5) / width, (rows[best] + 0.5) / height, strength[best]
        strength[np.maximum(abs(rows - rows[best]), abs(columns - columns[best])) <= reach] = 0
    return found


def pan(before: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """How far the view has moved, in shares of its width and height, and how sure that is."""
    old, new = (_averaged(picture[1].astype(np.uint8), _GLIMPSE) for picture in (before, planes))
    spectra = [np.fft.rfft2((glimpse - glimpse.mean()) * _TAPER) for glimpse in (old, new)]
    cross = spectra[0] * spectra[1].conj()
    fits = np.fft.fftshift(np.fft.irfft2(cross / (abs(cross) + 1e-6)))
    row, column = np.unravel_index(fits.argmax(), fits.shape)
    return np.array([column / _GLIMPSE[0] - 0.5, row / _GLIMPSE[1] - 0.5, fits.max()])


def _averaged(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BOX))
