"""HDR colours as a standard display should show them (ITU-R BT.2100 and BT.2408).

FFmpeg's scaler has a mapping too, but it takes seconds to set up and turns white to grey.
"""

import atexit
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

PQ, HLG = 16, 18
TRANSFERS = (PQ, HLG)
WHITE_NITS, HLG_PEAK_NITS = 203, 1000
KNEE = 0.55  # the share of white above which highlights are squeezed, so that none is clipped
GRID = 33

_LUMA = np.array([0.2627, 0.678, 0.0593])
_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_mapping(transfer: int) -> list[str]:
    """Filter steps that bring pictures of this transfer to BT.709 RGB."""
    quoted = _table(transfer).as_posix().replace("'", r"'\''")
    return [
        "format=gbrp12le",
        f"lut3d=file='{quoted}'",
        "setparams=color_primaries=bt709:color_trc=bt709",
    ]


@cache
def _table(transfer: int) -> Path:
    """The filter takes its table only from a file."""
    signal = np.indices((GRID,) * 3).reshape(3, -1)[::-1].T / (GRID - 1)
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    with tempfile.NamedTemporaryFile("w", suffix=".cube", delete=False) as file:
        atexit.register(Path(file.name).unlink, missing_ok=True)
        np.savetxt(file, _standard(nits), "%.4f", header=f"LUT_3D_SIZE {GRID}", comments="")
    return Path(file.name)


def _pq_nits(signal: np.ndarray) -> np.ndarray:
    root = signal ** (1 / 78.84375)
    ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return 10_000 * ratio ** (1 / 0.1593017578125)


def _hlg_nits(signal: np.ndarray) -> np.ndarray:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return HLG_PEAK_NITS * scene * (scene @ _LUMA)[:, None] ** 0.2


def _standard(nits: np.ndarray) -> np.ndarray:
    """All three channels are squeezed alike, which keeps the hue."""
    light = np.maximum(nits @ _TO_BT709.T / WHITE_NITS, 0)
    peak = np.maximum(light.max(1, keepdims=True), KNEE)
    excess = (peak - KNEE) / (1 - KNEE)
    return (light * (KNEE + (1 - KNEE) * excess / (1 + excess)) / peak) ** (1 / 2.4)
