"""Hashes by which a large file, or a piece of work, is known again."""

import hashlib
from pathlib import Path

SAMPLES, SAMPLE_BYTES = 16, 1 << 16


def fingerprint(path: Path) -> str:
    """Of the file's size and of stretches spread over it, so that it need not be read whole."""
    size = path.stat().st_size
    digest = hashlib.blake2b(str(size).encode(), digest_size=16)
    with path.open("rb") as file:
        for sample in range(SAMPLES):
            file.seek(max(0, size - SAMPLE_BYTES) * sample // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()


def digest_of(facts: object) -> str:
    """A hash of values that print the same in every process."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
