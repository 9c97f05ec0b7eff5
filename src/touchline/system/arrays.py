"""Named arrays in a file, for what can be worked out again."""

import zipfile
from pathlib import Path

import numpy as np

from touchline.system.output import whole

Arrays = dict[str, np.ndarray]


def load_arrays(path: Path) -> Arrays | None:
    """None for a file that is missing or damaged."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            return dict(saved)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def save_arrays(path: Path, arrays: Arrays, *, compressed: bool = False) -> None:
    with whole(path, overwrite=True) as draft:
        (np.savez_compressed if compressed else np.savez)(draft, allow_pickle=False, **arrays)
