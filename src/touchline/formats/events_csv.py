"""Events as a table: written for spreadsheets, and read as people save them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from touchline.domain.errors import DataError
from touchline.domain.tag import MOST_EVENTS, Listing, Tag, by_group, check_count, details_of
from touchline.domain.timeline import Status, TimelineEvent
from touchline.formats.table import Table, csv_text, find_table, protected, unprotected
from touchline.formats.times import decimal_mark, parse_score, parse_time, split_half

COLUMNS = ("label", "time", "start", "end", "score", "status", "note")
# Each field's headings, less case, spaces and signs. The first that a table has is used.
HEADINGS = {
    "label": "label event code eventtype eventname action type category tag row ereignis evento",
    "time": "time timestamp videotime eventtime gametime seconds timecode zeit tiempo temps",
    "start": "start starttime begin from in",
    "end": "end endtime stop to out",
    "duration": "duration",
    "half": "half period",
    "video": "video videoname file filename",
    "score": "confidence probability score",
    "status": "status",
    "note": "note notes comment comments description",
}
# Marks the column of a detail whose group would otherwise be taken for one of the fields.
DETAIL = "detail:"
HALF_SECONDS = 45 * 60

_FIELDS = {name: field for field, names in HEADINGS.items() for name in names.split()}
_SUMS = ("total", "totals", "grand total", "sum")
_TIMES = ("time", "start", "end", "duration")
_UNITS = {"": 1, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 0.001}
_UNITS |= dict.fromkeys(("mmss", "hmmss", "hhmmss"), 1)
_HALF = re.compile(r"(?:h|p|half |period )?([1-5])(?:\.0|\.|h|st|nd|rd|th)?(?: half)?")


def write_events_csv(events: Sequence[TimelineEvent]) -> str:
    """Details follow the fixed columns, each under its group's name."""
    widths: Counter[str] = Counter()
    for event in events:
        for group, count in Counter(group for group, _ in event.details).items():
            widths[group] = max(widths[group], count)
    extra = [(group, index) for group in sorted(widths) for index in range(widths[group])]
    rows = [[*COLUMNS, *(_detail_heading(group) for group, _ in extra)]]
    for event in events:
        numbers = (f"{n:.3f}" for n in (event.time, event.start, event.end, event.certainty))
        details = {(g, i): t for g, ts in by_group(event.details).items() for i, t in enumerate(ts)}
        texts = (event.note, *(details.get(column, "") for column in extra))
        rows.append([protected(event.label), *numbers, event.status, *map(protected, texts)])
    return csv_text(rows)


def _detail_heading(group: str) -> str:
    taken = not group or _heading(group)[0] or group.startswith(DETAIL)
    return DETAIL + group if taken else protected(group)


def read_events_csv(text: str, source: object, longest: float = math.inf) -> Listing:
    """Read a list of events. No time in it is expected to be over `longest` seconds."""
    table = find_table(text, source, _is_header)
    if table is None:
        raise DataError(
            f"{source}: no line names a label column and a time or start column; "
            "put a header such as label,time above the events"
        )
    (_, header), *rows = islice(table.rows(), MOST_EVENTS + 2)
    check_count(len(rows), source)
    rows = [(line, cells) for line, cells in rows if cells != header]
    columns = _Columns(table, header, [cells for _, cells in rows], longest)
    listing: Listing = {}
    for line, cells in rows:
        try:
            tag = columns.tag(f"line {line}", cells)
        except ValueError as error:
            raise DataError(f"{source}: line {line}: {error}") from error
        listing.setdefault(columns.cell(cells, "video"), []).append(tag)
    if rows and "status" not in columns.places and tag.label.lower().rstrip(":") in _SUMS:
        raise DataError(f"{source}: {tag.place}: is a row of totals, not an event; remove it")
    if "half" in columns.places:
        _check_clock_restarts([tag for tags in listing.values() for tag in tags], source)
    return listing


def _heading(cell: str) -> tuple[str, float]:
    """The known name in a heading such as `Start time (ms)`, and the seconds in its unit."""
    plain = re.sub(r"[\W_]", "", cell.casefold())
    for unit, seconds in _UNITS.items():
        name = plain.removesuffix(unit)
        if name in _FIELDS and (not unit or _FIELDS[name] in _TIMES):
            return name, seconds
    return "", 1


def _is_header(cells: list[str]) -> bool:
    fields = {_FIELDS.get(_heading(cell)[0]) for cell in cells}
    return "label" in fields and not fields.isdisjoint(("time", "start"))


class _Columns:
    """What a table's columns mean. Those that are no field hold details."""

    def __init__(
        self, table: Table, header: list[str], rows: list[list[str]], longest: float
    ) -> None:
        self._header, self._longest = header, longest
        names, self._units = zip(*map(_heading, header), strict=True)
        self.places: dict[str, int] = {}
        for name, field in _FIELDS.items():
            if name in names and field not in self.places:
                if names.count(name) > 1:
                    place = f"{table.source}: line {table.first_line}"
                    raise DataError(f"{place}: two columns are called {name}; rename one")
                self.places[field] = names.index(name)
        self._release_lookalikes(rows)
        numbers = (self.cell(row, field) for row in rows for field in (*_TIMES, "score"))
        self._mark = decimal_mark(numbers) or ("." if table.separator == "," else "")
        self._details = [place for place in range(len(header)) if place not in self.places.values()]

    def _release_lookalikes(self, rows: list[list[str]]) -> None:
        """A `score` may be the match's, a `status` the user's own; a `duration` needs a start."""
        if not {self.cell(row, "status").lower() for row in rows} & set(Status):
            self.places.pop("status", None)
            if not any(_is_chance(self.cell(row, "score")) for row in rows):
                self.places.pop("score", None)
        if "start" not in self.places or "end" in self.places:
            self.places.pop("duration", None)

    def cell(self, row: list[str], field: str) -> str:
        place = self.places.get(field, len(row))
        return unprotected(row[place]) if place < len(row) else ""

    def tag(self, place: str, row: list[str]) -> Tag:
        if any(row[len(self._header) :]):
            raise ValueError(
                "has more cells than the header; put quotes around a cell that holds the "
                "separator, such as a number with a decimal comma"
            )
        time, start, end, duration = (self._seconds(row, field) for field in _TIMES)
        score, status = self.cell(row, "score"), self.cell(row, "status").lower()
        if status and status not in set(Status):
            raise ValueError(f"the status {status[:40]!r} is none of {', '.join(Status)}")
        details = (
            (unprotected(self._header[i]).removeprefix(DETAIL), unprotected(row[i]))
            for i in self._details
            if i < len(row)
        )
        return Tag(
            place,
            self.cell(row, "label"),
            time,
            start,
            end if start is None or duration is None else start + duration,
            self._half(row),
            parse_score(score) if score else None,
            Status(status) if status else None,
            self.cell(row, "note"),
            details_of(details),
        )

    def _seconds(self, row: list[str], field: str) -> float | None:
        _, text = split_half(self.cell(row, field))
        if not text:
            return None
        unit = 1 if ":" in text else self._units[self.places[field]]
        return unit * parse_time(text, self._mark, self._longest / unit)

    def _half(self, row: list[str]) -> int | None:
        halves = {split_half(self.cell(row, field))[0] for field in _TIMES} - {None}
        if text := self.cell(row, "half"):
            if not (found := _HALF.fullmatch(text.lower())):
                raise ValueError(f"the half {text[:40]!r} is not a number such as 1 or 2")
            halves.add(int(found[1]))
        elif "half" in self.places and not halves:
            raise ValueError("does not say which half it is in")
        if len(halves) > 1:
            raise ValueError("names two different halves")
        return next(iter(halves), None)


def _is_chance(text: str) -> bool:
    with suppress(ValueError):
        return 0 < parse_score(text) < 1
    return False


def _check_clock_restarts(tags: list[Tag], source: object) -> None:
    second = [tag for tag in tags if tag.half == 2]
    if second and all((tag.time or tag.start or 0) >= HALF_SECONDS for tag in second):
        raise DataError(
            f"{source}: {second[0].place}: all times of half 2 are past 45:00, so they may not "
            "count from its start; write them as 2 - 12:34, or as times in the video, and remove "
            "the half column"
        )
