"""SoccerDB's `seg_info.csv`: segments of videos, each with its classes and their shared bounds."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from touchline.domain.errors import DataError
from touchline.domain.labels import SOCCERDB_NAMES
from touchline.domain.span import Span
from touchline.domain.tag import Listing, Tag
from touchline.formats.table import (
    Table,
    csv_text,
    find_table,
    protected,
    read_text,
    unprotected,
)
from touchline.formats.times import hours_clock, parse_time

COLUMNS = (
    "seg_id",
    "video_name",
    "start_time",
    "end_time",
    "event_start_time",
    "event_end_time",
    "cls_id",
    "highlight_cls",
)
# In the order of `cls_id`.
CLASSES = (
    "Background",
    "Injured",
    "Red/Yellow Card",
    "Shot",
    "Substitution",
    "Free Kick",
    "Corner",
    "Saves",
    "Penalty Kick",
    "Foul",
    "Goal",
)
BACKGROUND = 0
# The published table has 171,191 segments in about 22 MB.
MOST_MEGABYTES = 300
_ROW = re.compile(r"(\d+:\d\d:\d\d\t){4}[\d ]+\t[\d ]+")


class Highlight(IntEnum):
    NONE = 0
    PLAYBACK = 1
    PLAYED_BACK = 2
    GOAL = 3


class Segment(NamedTuple):
    """One row. Both spans count from the start of the video.

    Attributes:
        classes: Indices into `CLASSES`.
        highlights: Mostly one; the authors do not say that it cannot be several.
        line: Where the file has it.
    """

    id: str
    video: str
    span: Span
    event: Span
    classes: tuple[int, ...]
    highlights: tuple[Highlight, ...]
    line: int = 0


def class_of(label: str) -> int:
    return CLASSES.index(SOCCERDB_NAMES[label])


def write_segments(segments: Iterable[Segment]) -> str:
    """Times are widened to whole seconds."""
    return csv_text([COLUMNS, *map(_cells, segments)], "\n")


def _cells(segment: Segment) -> list[str]:
    names = map(protected, (segment.id, segment.video))
    times = (n for s in (segment.span, segment.event) for n in (int(s.start), math.ceil(s.end)))
    kinds = (" ".join(map(str, numbers)) for numbers in (segment.classes, segment.highlights))
    return [*names, *map(hours_clock, times), *kinds]


def read_segments(path: Path) -> list[Segment]:
    """Read the table, with or without its header. A row that is there twice counts once.

    Raises:
        DataError: Names the first line that is wrong.
    """
    return parse_segments(read_text(path, MOST_MEGABYTES), path)


def is_segments(text: str, source: object) -> bool:
    return find_table(text, source, lambda cells: _is_header(cells) or _is_row(cells)) is not None


def parse_segments(text: str, source: object) -> list[Segment]:
    table = find_table(text, source, _is_header)
    if table is None and (table := find_table(text, source, _is_row)):
        table = replace(table, first_line=1)  # a bad first row is no title
    if table is None:
        raise DataError(f"{source}: not SoccerDB's segments, whose columns are {','.join(COLUMNS)}")
    segments: dict[str, Segment] = {}
    for segment in _segments(table):
        first = segments.setdefault(segment.id, segment)
        if first is not segment and first != segment._replace(line=first.line):
            raise DataError(
                f"{source}: line {segment.line}: has the seg_id of line {first.line}, "
                "but says something else"
            )
    return list(segments.values())


def _segments(table: Table) -> Iterator[Segment]:
    places, width = list(range(len(COLUMNS))), len(COLUMNS)
    for line, cells in table.rows():
        try:
            if line == table.first_line and _is_header(cells):
                places, width = [_names(cells).index(name) for name in COLUMNS], len(cells)
            elif len(cells) <= max(places) or any(cells[width:]):
                raise ValueError(f"has {len(cells)} cells in place of {width}")
            else:
                yield _segment([cells[place] for place in places], line)
        except ValueError as error:
            if not _is_header(cells):  # joined tables repeat their header
                raise DataError(f"{table.source}: line {line}: {error}") from error


def _names(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()) for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return set(COLUMNS) <= set(_names(cells))


def _is_row(cells: list[str]) -> bool:
    return _ROW.fullmatch("\t".join(cells[2:]).rstrip()) is not None


def _segment(cells: list[str], line: int) -> Segment:
    id, video, start, end, event_start, event_end, classes, highlights = cells
    if not id or not video:
        raise ValueError("has no seg_id or no video_name")
    spans = _span(start, end), _span(event_start, event_end)
    return Segment(
        unprotected(id), unprotected(video), *spans, _classes(classes), _kinds(highlights), line
    )


def _span(start: str, end: str) -> Span:
    span = Span(_seconds(start), _seconds(end))
    if not 0 <= span.start <= span.end:
        raise ValueError(f"from {start} to {end} is no stretch of a video")
    return span


# A table repeats a few thousand times and a few dozen sets of classes.
_seconds = lru_cache(1 << 15)(parse_time)


@lru_cache(1 << 10)
def _classes(text: str) -> tuple[int, ...]:
    return _numbers(text, "cls_id", len(CLASSES))


@lru_cache
def _kinds(text: str) -> tuple[Highlight, ...]:
    return tuple(map(Highlight, _numbers(text, "highlight_cls", len(Highlight))))


def _numbers(text: str, column: str, count: int) -> tuple[int, ...]:
    words = {word.removesuffix(".0") for word in text.split()}
    if not words or not words <= set(map(str, range(count))):
        raise ValueError(f"{column} is {text[:40]!r}, not numbers from 0 to {count - 1}")
    return tuple(sorted(map(int, words)))


def segment_id(video: str, event_id: str) -> str:
    """An exported segment names its event, as whole seconds would not tell which one it was."""
    return f"{video}_{event_id}"


def segment_tags(segments: Iterable[Segment]) -> Listing:
    """A tag for each class of each segment, less background and playbacks of earlier events."""
    listing: Listing = {}
    for each in segments:
        tags = listing.setdefault(each.video, [])
        for number in () if Highlight.PLAYBACK in each.highlights else each.classes:
            if number != BACKGROUND:
                start, end = each.event.start, each.event.end
                id = each.id.removeprefix(segment_id(each.video, ""))
                tags.append(Tag(f"line {each.line}", CLASSES[number], None, start, end, id=id))
    return listing
