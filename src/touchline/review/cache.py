"""Keeps what playback made, in a folder of bounded size that may be deleted at any time."""

import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from touchline.system.fingerprint import digest_of

MOST_BYTES = 2 << 30
SUFFIX = ".cached"


class Cache:
    """Drops what was used longest ago. Where it cannot write, things are simply made again."""

    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most_bytes = folder, most_bytes
        self._room = 0  # bytes that may be added before the folder is measured again
        self._lock = threading.Lock()
        self._making: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def get(self, key: object, make: Callable[[], bytes]) -> bytes:
        """The bytes kept under `key`, which is known by its repr. They are made only once."""
        name = digest_of(key)
        path = self._folder / (name + SUFFIX)
        with self._lock:
            making = self._making.setdefault(name, threading.Lock())
        with making:
            with suppress(OSError):
                kept = path.read_bytes()
                if kept[:4] == _checksum(kept[4:]):
                    path.touch()
                    return kept[4:]
            data = make()
            with suppress(OSError):
                self._store(path, _checksum(data) + data)
            return data

    def _store(self, path: Path, data: bytes) -> None:
        """Not written whole or flushed, which would delay playback: the checksum covers that."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(data)
        with self._lock:
            self._room -= len(data)
            if self._room < 0:
                self._trim()

    def _trim(self) -> None:
        files = [(path.stat(), path) for path in self._folder.glob(f"*{SUFFIX}")]
        self._room = self._most_bytes // 10
        left = self._most_bytes - self._room
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
            left -= status.st_size
            if left < 0:
                path.unlink(missing_ok=True)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
