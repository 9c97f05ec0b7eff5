"""The timecode that a camera stamped on a file's first frame."""

import re
from fractions import Fraction
from pathlib import Path

from touchline.domain.cuts import Timecode
from touchline.media.container import open_container

_TIMECODE = re.compile(r"\d\d:\d\d:\d\d[:;.]\d{2,3}")


def start_timecode(path: Path, rate: Fraction) -> tuple[Timecode, int]:
    """How the file counts its frames, and the number of its first; 0 where it has no stamp."""
    with open_container(path) as container:
        tags = [container.metadata, *(stream.metadata for stream in container.streams)]
    stamps = (text for each in tags for key, text in each.items() if key.lower() == "timecode")
    stamp = next(filter(_TIMECODE.fullmatch, stamps), "00:00:00:00")
    timecode = Timecode(rate, drop=stamp[8] != ":" and round(rate) % 30 == 0)
    return timecode, timecode.frame(stamp)
