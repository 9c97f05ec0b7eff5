"""Arrays that were worked out from a recording, kept so that they need not be again."""

import hashlib
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from touchline.system.checkpoint import Arrays
from touchline.system.fingerprint import fingerprint
from touchline.system.output import whole


def shared_cache() -> Path:
    """For footage that has no project."""
    return user_cache_path("touchline") / "features"


def cache_name(kind: str, videos: Iterable[Path], *made_with: object) -> str:
    """A file name that changes with the footage, and with whatever looked at it."""
    facts = [fingerprint(path) for path in videos], made_with
    return f"{kind}-{hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]}.npz"


def load_cached(path: Path) -> Arrays | None:
    """None for what is missing or damaged: it is worked out again."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            return dict(saved)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def save_cached(folder: Path, files: Mapping[str, Arrays]) -> None:
    for name, arrays in files.items():
        with whole(folder / name, overwrite=True) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
