"""An event as another tool lists it, before it is put on a recording's clock."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from touchline.domain.errors import DataError
from touchline.domain.timeline import Details, Status

# A match has some 200 events, or 3,000 with every touch of the ball.
MOST_EVENTS = 100_000
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Tag:
    """A label with a moment, a start, or both.

    Attributes:
        place: Where the file has it, such as `line 4`.
        half: The half from whose start the times count.
        score: A model's confidence. Without a `status`, it marks the tag as a proposal.
        id: The event that it was exported from, in a format too coarse to tell that by its time.
    """

    place: str
    label: str
    time: float | None = None
    start: float | None = None
    end: float | None = None
    half: int | None = None
    score: float | None = None
    status: Status | None = None
    note: str = ""
    details: Details = ()
    id: str = ""


# Tags by the video that their times count in. "" stands for the whole recording.
Listing = dict[str, list[Tag]]


def check_count(count: int, source: object) -> None:
    if count > MOST_EVENTS:
        raise DataError(f"{source}: lists over {MOST_EVENTS:,} events; import one match at a time")


def details_of(pairs: Iterable[tuple[str, str]]) -> Details:
    """Pairs of group and text, in order, without blanks or repeats."""
    return tuple(sorted({(group.strip(), text.strip()) for group, text in pairs if text.strip()}))


def by_group(details: Details) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for group, text in details:
        grouped.setdefault(group, []).append(text)
    return grouped


def printable(text: str) -> str:
    """Text with its accents composed, and a space for each character that XML cannot hold."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
