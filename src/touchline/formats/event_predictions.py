"""Predictions for SoccerDB's tasks: a table of scores or spans, or ActivityNet's results file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from touchline.domain.errors import DataError
from touchline.domain.event import UNLABELLED
from touchline.domain.span import Span
from touchline.formats.soccerdb_segments import CLASSES
from touchline.formats.table import (
    Table,
    csv_text,
    decode,
    find_table,
    protected,
    read_bytes,
    unprotected,
)
from touchline.formats.times import decimal_mark, parse_score, parse_time
from touchline.system.records import parse_json

COLUMNS = ("seg_id", "video", "label", "start", "end", "score")
MOST_MEGABYTES = 300
# Each field's headings, less case, spaces and signs.
HEADINGS = {
    "seg_id": "segid segment segmentid",
    "video": "video videoname videoid",
    "label": "label class event",
    "cls_id": "clsid",
    "start": "start starttime eventstarttime tstart",
    "end": "end endtime eventendtime tend",
    "score": "score confidence probability",
}
_FIELDS = {name: field for field, names in HEADINGS.items() for name in names.split()}


class Prediction(NamedTuple):
    """A score for a label, in a segment or else in a video.

    Attributes:
        place: Where the file has it, such as `line 4`.
        span: On the video's clock. None where the score is of the whole segment.
        relative: The span counts from the start of the segment instead.
    """

    place: str
    segment: str
    video: str
    label: str
    span: Span | None
    score: float
    relative: bool = False


def write_predictions(predictions: Iterable[Prediction]) -> str:
    return csv_text(chain([COLUMNS], map(_cells, predictions)), "\n")


def _cells(row: Prediction) -> list[str]:
    times = (f"{row.span.start:.4f}", f"{row.span.end:.4f}") if row.span else ("", "")
    return [*map(protected, (row.segment, row.video, row.label)), *times, f"{row.score:.9g}"]


def read_predictions(path: Path) -> Iterator[Prediction]:
    """Raises DataError, which names the first line that is wrong."""
    data = read_bytes(path, MOST_MEGABYTES)
    text = decode(data, path)
    if text.lstrip().startswith("{"):
        return _of_results(parse_json(data, TypeAdapter(_Results), path), path)
    if (table := find_table(text, path, _is_header)) is None:
        raise DataError(
            f"{path}: no line names the columns; put a header such as seg_id,label,score or "
            "video,label,start,end,score above the predictions"
        )
    return _of_table(table)


class _Result(BaseModel, coerce_numbers_to_str=True):
    segment: tuple[FiniteFloat, FiniteFloat]
    score: float = Field(ge=0, le=1)
    label: str | None = None


class _Results(BaseModel):
    results: dict[str, list[_Result]]


def _of_results(document: _Results, source: Path) -> Iterator[Prediction]:
    for id, results in document.results.items():
        for number, result in enumerate(results):
            place, span = f"results.{id}.{number}", Span(*result.segment)
            if span.duration < 0:
                raise DataError(f"{source}: {place}: ends before it starts")
            label = (result.label or UNLABELLED).strip()
            yield Prediction(place, id.strip(), "", label, span, result.score, relative=True)


def _field(heading: str) -> str:
    return _FIELDS.get(re.sub(r"\((?:s|sec|seconds)\)|[\W_]", "", heading.casefold()), "")


def _is_header(cells: list[str]) -> bool:
    fields = set(map(_field, cells))
    return ("seg_id" in fields and len(cells) > 1) or {"start", "end", "score"} <= fields


def _of_table(table: Table) -> Iterator[Prediction]:
    rows = table.rows()
    line, header = next(rows)
    try:
        columns = _Columns.of(table, header)
        for line, cells in rows:
            if cells != header:  # joined tables repeat their header
                yield from columns.predictions(f"line {line}", cells)
    except ValueError as error:
        raise DataError(f"{table.source}: line {line}: {error}") from error


@dataclass(frozen=True)
class _Columns:
    """Where the fields are. A table without a `score` has a column of scores for each label."""

    places: dict[str, int]
    labels: dict[int, str]
    width: int
    mark: str

    @classmethod
    def of(cls, table: Table, header: list[str]) -> "_Columns":
        fields = list(map(_field, header))
        if twice := next((field for field in fields if field and fields.count(field) > 1), None):
            raise ValueError(f"two columns give the {twice}; remove one")
        places = {field: place for place, field in enumerate(fields) if field}
        others = {n: unprotected(name) for n, name in enumerate(header) if name and not fields[n]}
        if "score" not in places and not (others and places.keys() <= {"seg_id", "video"}):
            raise ValueError("has no column called score")
        numbers = {places.get(field) for field in ("start", "end", "score")}
        cells = (cell for _, row in table.rows() for n, cell in enumerate(row) if n in numbers)
        mark = "." if table.separator == "," else decimal_mark(cells)
        return cls(places, {} if "score" in places else others, len(header), mark)

    def predictions(self, place: str, cells: list[str]) -> Iterator[Prediction]:
        if any(cells[self.width :]):
            raise ValueError(f"has {len(cells)} cells in place of {self.width}")
        cells += [""] * (self.width - len(cells))
        row = {field: unprotected(cells[column]) for field, column in self.places.items()}
        segment, video, span = row.get("seg_id", ""), row.get("video", ""), self._span(row)
        if not segment and span is None:
            raise ValueError("has neither a seg_id nor a start and an end")
        scores = [(label, cells[column]) for column, label in self.labels.items()]
        for label, score in scores or [(_label(row), row["score"])]:
            yield Prediction(place, segment, video, label, span, self._score(label, score))

    def _score(self, label: str, cell: str) -> float:
        try:
            return parse_score(cell)
        except ValueError as error:
            if self.labels:
                raise ValueError(f"under {label!r}, which is taken for a label, {error}") from error
            raise

    def _span(self, row: dict[str, str]) -> Span | None:
        start, end = row.get("start", ""), row.get("end", "")
        if not start and not end:
            return None
        if not start or not end:
            raise ValueError("has only one of start and end")
        span = Span(parse_time(start, self.mark), parse_time(end, self.mark))
        if span.duration < 0:
            raise ValueError(f"ends at {end}, before it starts at {start}")
        return span


def _label(row: dict[str, str]) -> str:
    if row.get("label") or not (number := row.get("cls_id", "").removesuffix(".0")):
        return row.get("label", UNLABELLED)
    if number not in map(str, range(len(CLASSES))):
        raise ValueError(f"cls_id is {number[:40]!r}, not a number from 0 to {len(CLASSES) - 1}")
    return CLASSES[int(number)]
