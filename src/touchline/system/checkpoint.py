"""Where long work stands, kept in the user's cache so that it can go on after a kill."""

import logging
import shutil
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from platformdirs import user_cache_path

from touchline.domain.errors import TouchlineError
from touchline.system.arrays import Arrays, load_arrays, save_arrays
from touchline.system.fingerprint import digest_of

log = logging.getLogger(__name__)


SECONDS_BETWEEN_SAVES = 5.0
WORK_FOR_EACH_SAVE = 50  # saves are spaced so that they take a fiftieth of the time at most
DAYS_KEPT = 30


class Checkpoint:
    """Arrays by part and name, for the work that `facts` describe and no other.

    The work never depends on it: one that cannot be written or read is done without.
    """

    def __init__(self, *facts: object) -> None:
        self.path = user_cache_path("touchline") / "unfinished" / f"{digest_of(facts)[:32]}.npz"
        self._due = time.monotonic() + SECONDS_BETWEEN_SAVES

    def load(self) -> dict[str, Arrays]:
        parts: dict[str, Arrays] = defaultdict(dict)
        for key, array in (load_arrays(self.path) or {}).items():
            part, _, name = key.partition(".")
            parts[part][name] = array
        return dict(parts)

    def save_when_due(self, state: Callable[[], dict[str, Arrays]]) -> None:
        if (start := time.monotonic()) < self._due:
            return
        flat = {f"{part}.{n}": a for part, arrays in state().items() for n, a in arrays.items()}
        try:
            save_arrays(self.path, flat)
        except (OSError, TouchlineError) as error:
            log.warning("%s; if this work is stopped, it will not resume from here", error)
            self._due = float("inf")
            return
        now = time.monotonic()
        self._due = now + max(SECONDS_BETWEEN_SAVES, WORK_FOR_EACH_SAVE * (now - start))

    def clear(self) -> None:
        """Delete it, and what other work left long ago."""
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            for old in self.path.parent.iterdir():
                if time.time() - old.stat().st_mtime > DAYS_KEPT * 86_400:
                    shutil.rmtree(old) if old.is_dir() else old.unlink()
