"""Where the features of a recording are kept, so that they are worked out once."""

from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from touchline.system.fingerprint import digest_of, fingerprint


def shared_cache() -> Path:
    """For footage that has no project."""
    return user_cache_path("touchline") / "features"


def cache_name(kind: str, videos: Iterable[Path], *made_with: object) -> str:
    """A file name that changes with the footage, and with whatever looked at it."""
    facts = [fingerprint(path) for path in videos], made_with
    return f"{kind}-{digest_of(facts)[:24]}.npz"
